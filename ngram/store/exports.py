"""Write a text file for another program, compressed if its name says so."""

import os
from collections.abc import Callable, Iterable
from typing import Literal

from xopen import xopen

from ngram.errors import OptionError
from ngram.store.atomic import FilePath, check_output, replacing

_COMPRESSIONS: dict[str, Literal["gz", "bz2", "xz", "zst"]] = {
    **dict.fromkeys([".gz", ".gzip"], "gz"),
    **dict.fromkeys([".bz2", ".bzip2"], "bz2"),
    **dict.fromkeys([".zst", ".zstd"], "zst"),
    ".xz": "xz",
}
_OTHER_ARCHIVES = {".7z", ".br", ".lz", ".lz4", ".lzma", ".rar", ".tar", ".tgz", ".z", ".zip"}


def format_suffix(path: FilePath) -> str:
    """Give the suffix that names a file's format, such as the `.tsv` of `en.tsv.gz`."""
    name, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(name)[1] if suffix in _COMPRESSIONS else suffix


def write_export(
    text: Iterable[bytes],
    path: FilePath,
    limit: int,
    kind: str,
    is_kind: Callable[[FilePath], bool],
) -> None:
    """Write the text atomically. Only a file of the same kind is ever replaced."""
    suffix = os.path.splitext(path)[1].lower()
    if suffix in _OTHER_ARCHIVES:
        raise OptionError(f"{path}: {suffix} cannot be written; use .gz, .bz2, .xz or .zst")
    check_output(path, kind, is_kind)
    compression = _COMPRESSIONS.get(suffix)
    with replacing(path, limit) as stream:
        if compression is None:
            stream.writelines(text)
            return
        with xopen(stream, "wb", threads=0, format=compression) as packed:
            packed.writelines(text)
