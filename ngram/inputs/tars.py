"""Read the members of a tar archive, which may be compressed."""

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import IO, TYPE_CHECKING, Self

from xxhash import xxh3_64

from ngram.inputs import formats
from ngram.inputs.compression import as_file, damaged
from ngram.inputs.decoding import BLOCK_BYTES, tapped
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
                member = replace(archive, name=f"{archive.path}/{name}", size=entry.size)
                checksum = xxh3_64()  # tells two members of one name apart
                if is_wanted(name):
                    blocks = iter(partial(stream.read, BLOCK_BYTES), b"")
                    member = spool.copy(member, tapped(blocks, checksum.update))
                identity = archive.identity, name, entry.size, checksum.intdigest()
                yield name, replace(member, identity=identity)
        except (tarfile.TarError, ValueError) as error:
            raise damaged(archive.name, "tar", error) from None


def _regular_files(content: IO[bytes]) -> Iterator[tuple["TarInfo", IO[bytes]]]:
    """Yield each file. Raise at a bad header or a cut, where tarfile alone would silently stop."""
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
