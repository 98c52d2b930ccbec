"""The web runtime: a zip file with Pyodide and the compiled modules, which `make web` builds.

`scripts/build_web.py` imports this module, so it needs only the standard library.
"""

import hashlib
import os
from pathlib import Path
from zipfile import BadZipFile, ZipFile
from zlib import error as InflateError

from ngram.errors import InputError
from ngram.version import __version__

PACKAGE = Path(__file__).parents[2]
NAME = f"ngram-web-{__version__}.zip"
BUILT = PACKAGE.parent / "dist" / NAME
PARTS = (
    *("inputs", "keyboard", "mixing", "personal", "prose", "public"),
    *("scoring", "serve", "store", "system", "text"),
)
"""The package's folders that the page imports from."""

_REMEDY = (
    f"run `make web` in a clone, or download {NAME} from the release of version {__version__}; "
    "then give its path with --runtime"
)


def page_files(*suffixes: str) -> list[Path]:
    """List the package's files of these kinds, without the parts that the page never imports."""
    inner = (path for part in PARTS for path in (PACKAGE / part).rglob("*"))
    return sorted(path for path in (*PACKAGE.iterdir(), *inner) if path.suffix in suffixes)


def native_digest() -> bytes:
    """Identify the native sources. Python code of one state must not call modules of another."""
    sources = page_files(".pyx", ".pxd", ".pxi", ".h")
    text = "".join(sorted(path.read_text("utf-8") for path in sources))
    return hashlib.sha256(text.encode()).hexdigest().encode()


def read_runtime(path: str | os.PathLike[str] | None) -> dict[str, bytes]:
    """Read a runtime's files by name, after checking that it belongs to this installation."""
    if path is None and not BUILT.exists():
        raise InputError(f"the web runtime is missing; {_REMEDY}")
    path = BUILT if path is None else path
    try:
        with ZipFile(path) as archive:
            if archive.comment != native_digest():
                raise InputError(f"{path}: is not the web runtime of this code; {_REMEDY}")
            return {name: archive.read(name) for name in archive.namelist()}
    except (OSError, BadZipFile, InflateError) as error:
        cause = getattr(error, "strerror", error)
        raise InputError(f"{path}: cannot be read as a web runtime ({cause}); {_REMEDY}") from None
