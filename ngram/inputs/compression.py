"""Unpack gz, bz2, xz and zst files. Every stream in a file is read, or an error is raised."""

import io
import re
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO, cast

from ngram.errors import InputError, NgramError
from ngram.inputs.decoding import peek
from ngram.inputs.room import Room

_SIGNATURES = {
    "gz": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9](1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zst": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",  # or a skippable frame, as pzstd begins
}
_STEP_BYTES = 1 << 15  # what is left of a step is copied at the end of each stream
_HEADER_BYTES = 12 + 1024  # xz's stream header, and its longest block header
_BZ2_BYTES = 3_700_000
_LZMA2_FILTER = re.compile(rb"\x21\x01([\x00-\x28])\x00*\Z")


class _BlockStream(io.RawIOBase):
    """A file that reads from blocks, since a pipe cannot rewind after its format is detected."""

    def __init__(self, blocks: Iterator[bytes]) -> None:
        self._blocks = filter(None, blocks)
        self._block = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._block or memoryview(next(self._blocks, b""))
        size = min(len(buffer), len(block))
        buffer[:size] = block[:size]
        self._block = block[size:]
        return size


def as_file(blocks: Iterator[bytes]) -> BinaryIO:
    return cast(BinaryIO, io.BufferedReader(_BlockStream(blocks)))


def compression_of(head: bytes) -> str | None:
    return next((kind for kind, mark in _SIGNATURES.items() if re.match(mark, head)), None)


def decompress(name: str, stored: Iterator[bytes], size: int, room: Room) -> Iterator[bytes]:
    """Yield the content of a file, which may not be compressed, in blocks of `size` bytes."""
    first, stored = peek(stored)
    if not (compression := compression_of(first)):
        yield from stored
        return
    try:
        if compression == "gz":
            from xopen import xopen

            content = xopen(as_file(stored), "rb", threads=0, format="gz")
        else:
            content = as_file(_streams(name, as_file(stored), compression, size, room))
        with content:
            while block := content.read(size):
                yield block
    except (NgramError, MemoryError):
        raise
    except Exception as error:  # each decompressor has its own error class
        raise damaged(name, compression, error) from None


def damaged(name: str, kind: str, error: Exception) -> InputError:
    """Return the error for an archive that its library could not read."""
    detail = f" ({error})" if str(error) else ""
    return InputError(
        f"{name}: the {kind} data is damaged or cut short{detail}; download or copy it again"
    )


def _streams(
    name: str, source: BinaryIO, compression: str, size: int, room: Room
) -> Iterator[bytes]:
    """Unpack each stream, since `lzma.open` and `bz2.open` silently stop at padding or damage."""
    data = b""
    while data := _next_stream(data, source):
        decompressor, window = _start(compression, data)
        purpose = f"the {compression} window of {name}"
        written = 0
        while not decompressor.eof:
            if decompressor.needs_input and not (data := data or source.read(_STEP_BYTES)):
                raise EOFError("it ends within a stream")
            # A window takes up memory only as far as it has been written to.
            room.need("window", min(written + size, window), purpose, at_most=window)
            block = decompressor.decompress(data, size)
            data, written = b"", written + len(block)
            yield block
        data = decompressor.unused_data


def _next_stream(data: bytes, source: BinaryIO) -> bytes:
    """Skip any padding, and return at least the whole header of the next stream."""
    data = data.lstrip(b"\0")
    while len(data) < _HEADER_BYTES and (more := source.read(_STEP_BYTES)):
        data = (data + more).lstrip(b"\0")
    return data


def _start(compression: str, head: bytes) -> tuple[Any, int]:
    """Return a stream's decompressor, and the size of its window in bytes."""
    if compression == "bz2":
        import bz2

        return bz2.BZ2Decompressor(), _BZ2_BYTES
    if compression == "xz":
        import lzma

        # The .xz specification, 3.1 and 5.3.1: a block header's last filter gives the dictionary.
        filters = head[12 : 12 + 4 * int.from_bytes(head[12:13])]
        bits = match[1][0] if (match := _LZMA2_FILTER.search(filters)) else 0
        return lzma.LZMADecompressor(lzma.FORMAT_XZ), (2 | bits & 1) << (bits // 2 + 11)
    if sys.version_info >= (3, 14):
        from compression import zstd
    else:
        from backports import zstd

    # RFC 8878, 3.1.1.1: a frame's window is given, or else is its whole content.
    window = zstd.get_frame_info(head).decompressed_size or 0
    if head.startswith(b"\x28") and not head[4] & 0x20:
        window = (8 + (head[5] & 7)) << (7 + (head[5] >> 3))
    limit = zstd.DecompressionParameter.window_log_max
    return zstd.ZstdDecompressor(options={limit: limit.bounds()[1]}), window
