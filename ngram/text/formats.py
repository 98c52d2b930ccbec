"""Tell a file's format from its first bytes: unpack what is compressed, refuse what is not text."""

import io
import re
from collections.abc import Iterator
from itertools import chain
from typing import Any, BinaryIO, cast

from ngram.errors import InputError

ZIP = re.compile(rb"PK(\x03\x04|\x05\x06)")

_COMPRESSED = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zst": rb"\x28\xb5\x2f\xfd",
}
_SAVE_AS_TEXT = "save it as plain text first"
_UNPACK = "unpack it and give the folder"
_NOT_TEXT = (
    (rb'(?s).{4}\x00{4}\{"', "a model file", "give the text files instead"),
    (rb"%PDF-\d", "a PDF document", _SAVE_AS_TEXT),
    (rb"\{\\rtf1", "an RTF document", _SAVE_AS_TEXT),
    (rb"\xd0\xcf\x11\xe0", "an office document", _SAVE_AS_TEXT),
    (rb"PAR1\x15", "a Parquet table", "save it as CSV or JSON Lines, and give --column"),
    (rb"\x89PNG|\xff\xd8\xff", "an image", "give the text files instead"),
    (rb"(?s).{257}ustar(\x0000|  \x00)", "a tar archive", _UNPACK),
    (rb"7z\xbc\xaf|Rar!\x1a\x07", "a 7z or RAR archive", _UNPACK),
    (ZIP.pattern, "a zip inside a pipe or another archive", "give it as a file of its own"),
)


class _BlockStream(io.RawIOBase):
    """Blocks as a file again, since a pipe cannot go back over the bytes that gave its format."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = blocks
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._block or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(block))
        buffer[:size] = block[:size]
        self._block = block[size:]
        return size


def unpack(name: str, stored: Iterator[bytes], size: int) -> Iterator[bytes]:
    """The uncompressed content of a text file, in blocks of `size` bytes."""
    first = next(stored, b"")
    blocks = stored
    for compression, signature in _COMPRESSED.items():
        if re.match(signature, first):
            blocks = _decompress(name, chain([first], stored), compression, size)
            first = next(blocks, b"")
            break
    if not first:
        raise InputError(f"{name}: is empty; give a file that holds text")
    for signature, kind, remedy in _NOT_TEXT:
        if re.match(signature, first):
            refuse_spreadsheet(name)
            raise InputError(f"{name}: is {kind}, not text; {remedy}")
    yield first
    yield from blocks


def refuse_spreadsheet(name: str) -> None:
    """Give the remedy that suits a workbook, for a file that is known not to be text."""
    if name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")):
        raise InputError(
            f"{name}: is a spreadsheet, not text; save it as CSV UTF-8, and give --column"
        )


def _decompress(name: str, stored: Iterator[bytes], compression: str, size: int) -> Iterator[bytes]:
    from xopen import xopen

    source = cast(BinaryIO, io.BufferedReader(_BlockStream(stored)))
    try:
        with xopen(source, "rb", threads=0, format=compression) as stream:
            while block := stream.read(size):
                yield block
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each decompressor that xopen may pick has its own error class
        raise damaged(name, compression, error) from None


def damaged(name: str, kind: str, error: Exception) -> InputError:
    """The error for an archive that its library could not read."""
    detail = f" ({error})" if str(error) else ""
    return InputError(
        f"{name}: the {kind} data is damaged or cut short{detail}; download or copy it again"
    )
