"""Read the members of a tar archive, which may be compressed."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, Self

from ngram.inputs import formats
from ngram.inputs.compression import as_file, damaged
from ngram.inputs.decoding import BLOCK_BYTES
from ngram.inputs.room import Room
from ngram.inputs.spooling import Spool
from ngram.inputs.stored import StoredFile, member_name

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo


def is_tar(file: StoredFile) -> bool:
    with closing(file.blocks(formats.HEAD_BYTES)) as stored:
        content = formats.uncompressed(file.name, stored, formats.HEAD_BYTES, Room())
        return formats.TAR.match(next(content, b"")) is not None


def tar_members(
    archive: StoredFile, is_wanted: Callable[[str], bool], spool: Spool
) -> Iterator[tuple[str, StoredFile]]:
    """List each regular file with its path in the archive. Only wanted ones can be read.

    A compressed archive can only be read from its start, so one pass copies them to `spool`.
    """
    import tarfile

    with closing(archive.blocks(BLOCK_BYTES)) as stored:
        content = as_file(formats.uncompressed(archive.name, stored, BLOCK_BYTES, Room()))
        try:
            for entry, stream in _regular_files(content):
                name = member_name(entry.name)
                path, blocks = f"{archive.path}/{name}", _Summed(stream)
                member = replace(archive, name=path, size=entry.size)
                if is_wanted(name):
                    member = spool.copy(member, blocks)
                identity = archive.identity, name, entry.size, blocks.crc
                yield name, replace(member, identity=identity)
        except (tarfile.TarError, ValueError) as error:
            raise damaged(archive.name, "tar", error) from None


class _Summed:
    """A member's blocks, and the checksum that tells it from another of the same name."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.crc = stream, 0

    def __iter__(self) -> Iterator[bytes]:
        for block in iter(partial(self._stream.read, BLOCK_BYTES), b""):
            self.crc = zlib.crc32(block, self.crc)
            yield block


def _regular_files(content: IO[bytes]) -> Iterator[tuple["TarInfo", IO[bytes]]]:
    """Left to itself, tarfile stops in silence at a bad header, a cut, or a second archive."""
    import tarfile

    class Entry(tarfile.TarInfo):
        @classmethod
        def fromtarfile(cls, archive: "TarFile") -> Self:
            try:
                return super().fromtarfile(archive)
            except (tarfile.InvalidHeaderError, tarfile.TruncatedHeaderError) as error:  # type: ignore[attr-defined]
                raise tarfile.ReadError(error) from None

    with tarfile.open(fileobj=content, mode="r|", tarinfo=Entry, ignore_zeros=True) as tar:
        end = 0
        for entry in tar:
            end = tar.offset
            if entry.isfile() and (stream := tar.extractfile(entry)):
                yield entry, stream
        if tar.offset == end:
            raise tarfile.ReadError("its end marker is missing")
