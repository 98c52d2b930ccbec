"""Read the members of a zip, or of a tar archive, which may be compressed."""

import re
import stat
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from typing import IO, TYPE_CHECKING, Self, TypeAlias

from xxhash import xxh3_64

from ngram.errors import InputError
from ngram.inputs import formats
from ngram.inputs.compression import as_file, damaged, decompress
from ngram.inputs.decoding import BLOCK_BYTES, peek, tapped
from ngram.inputs.room import Room
from ngram.inputs.stored import Spool, StoredFile

if TYPE_CHECKING:
    from tarfile import TarFile, TarInfo
    from zipfile import ZipFile, ZipInfo

_Members: TypeAlias = Iterator[tuple[str, StoredFile]]
_OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}
_STEP_BYTES = 1 << 16


def members_of(file: StoredFile, is_wanted: Callable[[str], bool], spool: Spool) -> _Members | None:
    """List each file in an archive with its path there, which may recur. Other files give None."""
    with closing(file.blocks(formats.HEAD_BYTES)) as blocks:
        first, stored = peek(blocks)
        content = next(decompress(file.name, stored, formats.HEAD_BYTES, Room()), b"")
    if formats.ZIP.match(first):
        return _zip_members(file)
    return _tar_members(file, is_wanted, spool) if formats.TAR.match(content) else None


def _member(archive: StoredFile, path: str, size: int) -> tuple[str, StoredFile]:
    """Name a member, without the parts of its path that would lead outside the archive."""
    name = "/".join(p for p in re.split(r"[/\\]", path) if p not in (".", "..")).lstrip("/")
    return name, replace(archive, name=f"{archive.path}/{name}", size=size)


def _zip_members(archive: StoredFile) -> _Members:
    path, listing = archive.path, object()
    entries = _open_zip(path, listing).infolist()
    if path.endswith(".numbers") or any(entry.filename in _OFFICE_MEMBERS for entry in entries):
        raise InputError(f"{path}: is an office document or e-book; {formats.OFFICE_REMEDY}")
    if entries and min(entry.header_offset for entry in entries) > 0:
        raise InputError(
            f"{path}: has data that its directory does not list, as when zips are joined end to "
            "end; give each zip on its own, or repair it with zip -FF"
        )
    for entry in entries:
        name, member = _member(archive, entry.filename, entry.file_size)
        # A link's content is only the path of its target.
        if not name.endswith("/") and not stat.S_ISLNK(entry.external_attr >> 16):
            identity = archive.identity, name, entry.file_size, entry.CRC
            opener = partial(_zip_blocks, member.name, listing, entry)
            yield name, replace(member, identity=identity, opener=opener)


@lru_cache(maxsize=1)
def _open_zip(path: str, listing: object) -> "ZipFile":
    """Open a zip. The last is cached, as parsing it again for each member takes quadratic time."""
    import zipfile

    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(path, "zip", error) from None


def _zip_blocks(name: str, listing: object, entry: "ZipInfo", path: str) -> Iterator[bytes]:
    """Read a file in a zip. Members that were found together share `listing`, and so one zip."""
    from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipExtFile

    # With other methods, read(n) unpacks n stored bytes, however large they become.
    is_bounded = entry.compress_type in (ZIP_STORED, ZIP_DEFLATED)
    size = _STEP_BYTES if is_bounded else ZipExtFile.MIN_READ_SIZE
    try:
        with _open_zip(path, listing).open(entry) as stream:
            yield from iter(partial(stream.read, size), b"")
    except RuntimeError:  # NotImplementedError is one too
        raise InputError(
            f"{name}: the zip needs a password or an unsupported compression method; "
            "unpack it and give the folder"
        ) from None
    except (InputError, MemoryError):
        raise
    except Exception as error:  # zipfile lets each decompressor's own error through
        raise damaged(name, "zip", error) from None


def _tar_members(archive: StoredFile, is_wanted: Callable[[str], bool], spool: Spool) -> _Members:
    """Copy the wanted files to `spool` in one pass, since a tar is read only from its start."""
    import tarfile

    with closing(archive.blocks(BLOCK_BYTES)) as stored:
        content = as_file(decompress(archive.name, stored, BLOCK_BYTES, Room()))
        try:
            for entry, stream in _regular_files(content):
                name, member = _member(archive, entry.name, entry.size)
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
