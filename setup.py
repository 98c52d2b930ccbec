"""Compile the Cython modules. NGRAM_BOUNDS_CHECK=1 gives a slower build that checks its indices."""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

CHECKED = os.environ.get("NGRAM_BOUNDS_CHECK") == "1"

DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
}

# Fused multiply-adds round differently, and scores must be the same on every processor.
FLAGS = ["-std=c++17", "-O2", "-ffp-contract=off"]
FLAGS += ["-UNDEBUG", "-D_GLIBCXX_ASSERTIONS"] if CHECKED else ["-g0"]
if sysconfig.get_platform().endswith("x86_64"):
    FLAGS.append("-mpopcnt")


class BuildExtensions(build_ext):
    """Generates the C++ only when compiling, so that none of it reaches the sdist or the tree."""

    def build_extensions(self):
        # Timestamps cannot tell a checked build's leftovers from a plain one's.
        self.force = True
        self.parallel = self.parallel or os.cpu_count()
        generated = cythonize(
            self.extensions,
            build_dir=self.build_temp,
            compiler_directives=DIRECTIVES,
            nthreads=self.parallel,
            force=True,
        )
        sources = {module.name: module.sources for module in generated}
        for module in self.extensions:
            module.sources = sources[module.name]
        super().build_extensions()


def extension(source):
    return Extension(
        ".".join(source.with_suffix("").parts),
        [source.as_posix()],
        language="c++",
        include_dirs=[".", source.parent.as_posix()],
        extra_compile_args=FLAGS,
    )


if __name__ == "__main__":
    setup(
        packages=[*find_packages(include=["ngram", "ngram.*"]), "ngram.data"],
        package_dir={"ngram": "ngram", "ngram.data": "data"},
        ext_modules=[extension(source) for source in sorted(Path("ngram").rglob("*.pyx"))],
        cmdclass={"build_ext": BuildExtensions},
    )
