"""Put a site's files together, and write them into its folder."""

import gzip
import io
import json
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple
from zipfile import ZipFile, ZipInfo

from xxhash import xxh3_64_hexdigest

from ngram.errors import LimitError, OutputError
from ngram.public.api import mix
from ngram.public.model import Model
from ngram.serve.site.packages import python_files
from ngram.serve.site.runtime import read_runtime
from ngram.store.atomic import FilePath, check_unprotected, replacing
from ngram.system.permissions import PUBLIC
from ngram.text.units import require_words

MOST_MODEL_BYTES = 500_000_000  # a browser holds a model twice or more while it loads

_HERE = Path(__file__).parent
_MANIFEST, _MARK = "site.json", "ngram-site"
_POLICY = (
    """<meta http-equiv="Content-Security-Policy" content="default-src 'self'; """
    """base-uri 'none'; form-action 'none'">\n"""
)


class Sizes(NamedTuple):
    """The bytes that a first visit downloads from a host that compresses nothing itself."""

    page: int
    models: int


def write_site(
    models: Sequence[Model],
    folder: FilePath,
    *,
    weights: Sequence[float] | None = None,
    follow: bool = True,
    runtime: FilePath | None = None,
) -> Sizes:
    """Write the page for a model or a mix. Of the folder's files, only an earlier site's change."""
    _check(models, weights, follow)
    engine = read_runtime(runtime)
    languages = {code for each in models for code in each.file.metadata.text.languages}
    parts = {
        "python": engine["pyodide.asm.wasm"],
        "stdlib": _zipped(_within("stdlib/", engine)),
        "packages": _zipped(_within("packages/", engine) | python_files(languages)),
    }
    weighed = {f"model{n}": b"".join(each.file.strides()) for n, each in enumerate(models)}
    packed = {part: _packed(part, data) for part, data in (parts | weighed).items()}
    files = _page_files() | {
        "pyodide.js": engine["pyodide.mjs"],  # not every host knows `.mjs` as JavaScript
        "pyodide.asm.js": engine["pyodide.asm.mjs"],
    }
    manifest = {
        "kind": _MARK,
        "parts": {
            part: {"name": name, "bytes": len(data)} for part, (name, data) in packed.items()
        },
        "page": [*files, _MANIFEST],
        "lock": {"info": json.loads(engine["pyodide-lock.json"])["info"], "packages": {}},
        "session": {"models": list(weighed), "weights": weights, "follow": follow},
    }
    # A browser renews its offline copy when this script changes, so it has the page's digest.
    state = xxh3_64_hexdigest(b"".join(files.values()))
    listed = f"const FILES = {json.dumps(list(files))}; // {state}\n"
    files[_MANIFEST] = json.dumps(manifest, indent=1).encode()
    files = (
        dict(packed.values()) | {"offline.js": listed.encode() + files.pop("offline.js")} | files
    )
    limits = {
        packed[part][0]: each.file.permission_limit
        for part, each in zip(weighed, models, strict=True)
    }
    _replace_site(Path(folder), files, limits)
    model_bytes = sum(len(files[name]) for name in limits)
    return Sizes(sum(map(len, files.values())) - model_bytes, model_bytes)


def _check(models: Sequence[Model], weights: Sequence[float] | None, follow: bool) -> None:
    """Refuse here what the browser would refuse."""
    for model in models:
        require_words(model.file.metadata.text, "a typing page")
    if (size := sum(model.file.size for model in models)) > MOST_MODEL_BYTES:
        raise LimitError(
            f"the model has {size / 1e6:,.0f} MB, and a page takes {MOST_MODEL_BYTES / 1e6:.0f} MB "
            "at most; build a smaller one with --max-size"
        )
    if models[1:]:
        mix(models, weights, follow=follow)


def _page_files() -> dict[str, bytes]:
    """Read the server's page. This folder's `api.js` takes the place of the server's."""
    files = {
        path.name: path.read_bytes()
        for folder in (_HERE.parent / "static", _HERE / "static")
        for path in sorted(folder.iterdir())
        if path.suffix in (".html", ".css", ".js", ".svg", ".txt") and path.name != "locked.html"
    }
    files["index.html"] = files["index.html"].replace(b"<title>", f"{_POLICY}<title>".encode(), 1)
    return files


def _within(prefix: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    return {name[len(prefix) :]: data for name, data in files.items() if name.startswith(prefix)}


def _zipped(files: Mapping[str, bytes]) -> bytes:
    """Make a zip file without compression, since the whole compresses better than its members."""
    with ZipFile(stream := io.BytesIO(), "w") as archive:
        for name in sorted(files):
            archive.writestr(ZipInfo(name), files[name])
    return stream.getvalue()


def _packed(part: str, data: bytes) -> tuple[str, bytes]:
    """Compress a part, and name it after its content. A host might unpack a file named `.gz`."""
    return f"{part}-{xxh3_64_hexdigest(data)}.bin", gzip.compress(data, 6, mtime=0)


def _earlier_site(folder: Path) -> set[str]:
    try:
        manifest = json.loads((folder / _MANIFEST).read_bytes())
        names = {*manifest["page"], *(part["name"] for part in manifest["parts"].values())}
        return names if manifest["kind"] == _MARK else set()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return set()


def _replace_site(folder: Path, files: Mapping[str, bytes], limits: Mapping[str, int]) -> None:
    """Write the files in order, and then remove what is left of an earlier site."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        present, earlier = set(os.listdir(folder)), _earlier_site(folder)
        for name in sorted(present & files.keys()):
            # A file with the right bytes is from a run that was interrupted.
            if name not in earlier and (folder / name).read_bytes() != files[name]:
                raise OutputError(
                    f"{folder / name}: exists and is no part of a site; choose another folder"
                )
            check_unprotected(str(folder / name))
        for name, data in files.items():
            with replacing(folder / name, limits.get(name, PUBLIC)) as stream:
                stream.write(data)
        for name in present & earlier - files.keys():
            (folder / name).unlink()
    except OSError as error:
        raise OutputError(
            f"{error.filename}: cannot be written ({error.strerror}); choose another folder"
        ) from None
