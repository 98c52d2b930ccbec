"""Build the web runtime for `ngram site`, as dist/ngram-web-VERSION.zip. Needs micromamba.

The tools and downloads are kept in .web. So is each compiled module, under a digest of all that
went into it, and a second run compiles only what has changed.
"""

import hashlib
import io
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).resolve().parents[1]
WORK = (ROOT / ".web").resolve()
TOOLS = WORK / "toolchain"

# Pyodide was built with Emscripten 5.0.3, which conda-forge lacks. The tests prove this pair.
CONDA = ["emscripten=4.0.9", "clang=21.1.8", "python=3.14.8", "pip"]
BUILD_TOOLS = ["Cython==3.3.2", "setuptools==84.2.1"]
PYODIDE = "pyodide@314.0.8"
WHEELS = ["numpy==2.6.0", "xxhash==4.1.0"]
MARISA = "marisa-trie==1.4.2"
PLATFORM = "pyemscripten_2026_0_wasm32"

COMPILE = ["-O2", "-g0", "-DNDEBUG", "-fPIC", "-fwasm-exceptions", "-msimd128", "-fwrapv"]
COMPILE += ["-ffp-contract=off", "-fvisibility=hidden", "-Werror=shift-count-overflow"]
# Higher levels would run wasm-opt, and the one that comes with this Emscripten is too old.
LINK = ["-O0", "-sSIDE_MODULE=2", "-fwasm-exceptions", "-Wl,--strip-all", "-Wl,-O2"]

BUILDING_ONLY = {"_core", "_heap", "_writer"}
UNUSED = re.compile(
    r"""
    /tests/ | _tests\. | /_simd\. | lapack_lite | \.(pyi|pxd|h|a)$ | \.dist-info/(?!licenses/)
    | ^numpy/(f2py|fft|polynomial|random|testing|_core/include|_core/lib)/
    | ^(_pyrepl|unittest|xmlrpc|wsgiref|multiprocessing)/
    | ^(doctest|imaplib|optparse|pdb|pickletools|pydoc|smtplib)\.py
    """,
    re.VERBOSE,
)


def run(*command, cwd=ROOT):
    subprocess.run(list(map(str, command)), cwd=cwd, check=True)


def digest(*parts):
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


def cached(name, key, make):
    """Return a folder that `make` has filled for this key. Those of other keys are removed."""
    folder = WORK / "cache" / name / digest(key)
    if not folder.exists():
        print(f"Making {name}", flush=True)
        shutil.rmtree(folder.parent, ignore_errors=True)
        folder.parent.mkdir(parents=True)
        draft = Path(tempfile.mkdtemp(dir=folder.parent))
        make(draft)
        draft.rename(folder)
    return folder


def pip(*arguments):
    run(TOOLS / "bin/python", "-m", "pip", "--quiet", "--disable-pip-version-check", *arguments)


def install_tools():
    stamp = TOOLS / f"has-{digest(CONDA, BUILD_TOOLS)}"
    if stamp.exists():
        return
    if not shutil.which("micromamba"):
        sys.exit("micromamba is needed, to install Emscripten from conda-forge.")
    print("Installing Emscripten", flush=True)
    shutil.rmtree(TOOLS, ignore_errors=True)
    run("micromamba", "create", "-qy", "--prefix", TOOLS, "--channel", "conda-forge", *CONDA)
    pip("install", "--root-user-action", "ignore", *BUILD_TOOLS)
    stamp.touch()


def copy_headers(folder):
    """Adapt the headers of the tools' own Python to a machine with 32-bit pointers."""
    shutil.copytree(TOOLS / "include/python3.14", folder, dirs_exist_ok=True)
    config = folder / "pyconfig.h"
    narrow = r"(#define (?:SIZE|ALIGN)OF_(?:LONG|SIZE_T|VOID_P|UINTPTR_T|PTHREAD_T)) 8"
    config.write_text(re.sub(narrow, r"\1 4", config.read_text()))


def link(module, sources, includes, folder):
    """Compile C or C++ sources into `folder`, as the one file that Python imports."""
    objects = [folder / f"{number}.o" for number in range(len(sources))]
    flags = [f"-I{each}" for each in (cached("headers", CONDA, copy_headers), *includes)]
    for source, target in zip(sources, objects, strict=True):
        standard = [] if source.suffix == ".c" else ["-std=c++17"]
        run("emcc", "-c", *COMPILE, *standard, *flags, source, "-o", target)
    entry = f"-sEXPORTED_FUNCTIONS=_PyInit_{module.rpartition('.')[2]}"
    run("emcc", *LINK, entry, *objects, "-o", folder / "module.so")
    for each in folder.iterdir():
        if each.suffix in (".o", ".c", ".cpp"):
            each.unlink()


def compiled(module, key, make):
    folder = cached(module, [key, CONDA, BUILD_TOOLS, COMPILE, LINK], make)
    return {f"{module.replace('.', '/')}.so": (folder / "module.so").read_bytes()}


def own_module(source):
    from Cython.Build.Dependencies import create_dependency_tree

    from setup import DIRECTIVES, SHARED

    name = ".".join(source.with_suffix("").parts)
    directives = ",".join(f"{key}={value}" for key, value in DIRECTIVES.items())

    def make(folder):
        generated = folder / "module.cpp"
        options = ["--cplus", "-I", ".", "--shared", SHARED, "--module-name", name]
        run("cython", *options, "-X", directives, source, "-o", generated)
        link(name, [generated], [ROOT, source.parent], folder)

    needs = {
        *create_dependency_tree().all_dependencies(str(source)),
        *map(str, Path("ngram").glob("*.h")),
    }
    texts = sorted(Path(each).read_bytes() for each in needs)
    return compiled(name, [texts, directives], make)


def shared_module():
    from setup import SHARED

    def make(folder):
        run("cython", "--generate-shared", folder / "_cython.c")
        link(SHARED, [folder / "_cython.c"], [], folder)

    return compiled(SHARED, None, make)


def marisa_module():
    def download(folder):
        options = ["--no-deps", "--no-binary", ":all:", "--no-build-isolation"]
        pip("download", *options, "--dest", folder, MARISA)
        shutil.unpack_archive(next(folder.iterdir()), folder, filter="data")

    (source,) = cached("marisa-source", MARISA, download).glob("*/")
    library = source / "marisa-trie"

    def make(folder):
        run("cython", "--cplus", "-3", source / "src/marisa_trie.pyx", "-o", folder / "module.cpp")
        sources = [folder / "module.cpp", *sorted(library.glob("lib/**/*.cc"))]
        link("marisa_trie", sources, [library / "lib", library / "include"], folder)

    notices = (source / "LICENSE", library / "COPYING.md")
    licences = {f"licenses/marisa-trie/{each.name}": each.read_bytes() for each in notices}
    return compiled("marisa_trie", MARISA, make) | licences


def used_members(file):
    with ZipFile(file) as archive:
        names = (name for name in archive.namelist() if not name.endswith("/"))
        return {name: archive.read(name) for name in names if not UNUSED.search(name)}


def wheel_files():
    def download(folder):
        target = ["--only-binary", ":all:", "--platform", PLATFORM]
        pip("download", "--no-deps", *target, "--dest", folder, *WHEELS)

    wheels = cached("wheels", [WHEELS, PLATFORM], download).iterdir()
    return {name: data for wheel in wheels for name, data in used_members(wheel).items()}


def pyodide_files():
    folder = cached("pyodide", PYODIDE, lambda to: run("npm", "pack", "--silent", PYODIDE, cwd=to))
    with tarfile.open(next(folder.iterdir())) as archive:

        def read(name):
            return archive.extractfile(f"package/{name}").read()

        library = used_members(io.BytesIO(read("python_stdlib.zip")))
        names = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "pyodide-lock.json")
        return {name: read(name) for name in names} | within("stdlib", library)


def within(folder, files):
    return {f"{folder}/{name}": data for name, data in files.items()}


def build():
    from ngram.serve.site.runtime import BUILT, native_digest, page_files

    sources_digest = native_digest()
    files = pyodide_files()
    packages = wheel_files() | shared_module() | marisa_module()
    packages["licenses/python/LICENSE.txt"] = (TOOLS / "lib/python3.14/LICENSE.txt").read_bytes()
    for source in page_files(".pyx"):
        if source.stem not in BUILDING_ONLY:
            packages |= own_module(source.relative_to(ROOT))
    BUILT.parent.mkdir(exist_ok=True)
    draft = BUILT.with_suffix(".new")
    with ZipFile(draft, "w") as archive:
        archive.comment = sources_digest
        for name, data in sorted((files | within("packages", packages)).items()):
            archive.writestr(ZipInfo(name), data, ZIP_DEFLATED)
    draft.replace(BUILT)
    print(f"Wrote {BUILT.relative_to(ROOT)}")


if __name__ == "__main__":
    os.chdir(ROOT)
    if Path(sys.prefix).resolve() == TOOLS:
        sys.path.insert(0, str(ROOT))
        build()
    else:
        install_tools()
        os.environ["PATH"] = f"{TOOLS / 'bin'}{os.pathsep}{os.environ['PATH']}"
        os.execv(
            TOOLS / "bin/python", [str(TOOLS / "bin/python"), str(ROOT / "scripts/build_web.py")]
        )
