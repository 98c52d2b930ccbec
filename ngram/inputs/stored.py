"""Read a file's bytes as they are stored: on disk, in a zip, or arriving through a pipe."""

import io
import os
import re
import stat
import sys
from collections.abc import Callable, Generator, Hashable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import IO, TYPE_CHECKING, cast

from ngram.errors import InputError
from ngram.inputs import formats
from ngram.inputs.compression import as_file, damaged
from ngram.system.permissions import PUBLIC, limit_of

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

STANDARD_INPUT = "-"

_OFFICE_MEMBERS = {"[Content_Types].xml", "META-INF/manifest.xml", "META-INF/container.xml"}
_PIPE_BYTES = 1 << 16


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    name: str
    size: int | None
    """The size in bytes, or None for a pipe."""
    path: str
    identity: Hashable
    """A value that is the same under each of the file's names."""
    permission_limit: int
    opener: Callable[[str], IO[bytes]] | None = None
    """A function that is given `path` and opens an archive's member or a temporary copy."""
    is_copy: bool = False
    """Whether the bytes are in a temporary file, which only this process can reach."""

    @property
    def can_seek(self) -> bool:
        return self.size is not None and self.opener is None

    def blocks(
        self, size: int, start: int = 0, stop: int = sys.maxsize
    ) -> Generator[bytes, None, None]:
        try:
            with self._open() as stream:
                if start:
                    stream.seek(start)
                read = partial(_read_pipe, stream) if self.size is None else stream.read
                while block := read(min(size, stop - start)):
                    start += len(block)
                    yield block
        except (InputError, MemoryError):
            raise
        except Exception as error:  # zipfile lets each decompressor's own error through
            if self.opener and not self.is_copy:
                raise damaged(self.name, "zip", error) from None
            if isinstance(error, OSError):
                raise unreadable(self.name, error) from None
            raise

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self.opener:
            try:
                return self.opener(self.path)
            except RuntimeError:  # NotImplementedError is one too
                raise InputError(
                    f"{self.name}: the zip needs a password or an unsupported compression method; "
                    "unpack it and give the folder"
                ) from None
        if self.path != STANDARD_INPUT:
            return open(self.path, "rb")
        return nullcontext(standard_input())


def _read_pipe(stream: IO[bytes], size: int) -> bytes:
    """Read in small parts, since `read` would hold back a signal until the pipe gave more."""
    parts = []
    while size and (part := cast(io.BufferedReader, stream).read1(min(size, _PIPE_BYTES))):
        parts.append(part)
        size -= len(part)
    return b"".join(parts)


def identity_of(path: str, status: os.stat_result) -> Hashable:
    """Identify a file by its inode or, where a file system has none, by its real path."""
    return (status.st_dev, status.st_ino) if status.st_ino else os.path.realpath(path)


def on_disk(path: str, status: os.stat_result, folder_limit: int = PUBLIC) -> StoredFile:
    size = status.st_size if stat.S_ISREG(status.st_mode) else None
    identity, limit = identity_of(path, status), limit_of(status) & folder_limit
    return StoredFile(name=path, size=size, path=path, identity=identity, permission_limit=limit)


def from_standard_input() -> StoredFile:
    limit = PUBLIC
    with suppress(OSError):
        limit = limit_of(os.fstat(0))
    name, path = "standard input", STANDARD_INPUT
    return StoredFile(name=name, size=None, path=path, identity=path, permission_limit=limit)


def standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise InputError("standard input: is closed; pipe text in or name a file")
    return cast(io.BufferedReader, sys.stdin.buffer)


def is_zip(path: str) -> bool:
    with open(path, "rb") as stream:
        return formats.ZIP.match(stream.read(4)) is not None


def zip_members(archive: StoredFile) -> Iterator[tuple[str, StoredFile]]:
    """Yield each file with its path in the zip. Two files may have the same path."""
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
        name = member_name(entry.filename)
        # A link's content is only the path of its target.
        if not name.endswith("/") and not stat.S_ISLNK(entry.external_attr >> 16):
            identity = (archive.identity, name, entry.file_size, entry.CRC)
            member = replace(archive, name=f"{path}/{name}", size=entry.file_size)
            yield name, replace(member, identity=identity, opener=partial(_member, listing, entry))


def member_name(path: str) -> str:
    """Drop the parts of a path in an archive that would lead outside it."""
    return "/".join(p for p in re.split(r"[/\\]", path) if p not in (".", "..")).lstrip("/")


def unreadable(name: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{name}: no such file or folder; check the path")
    return InputError(
        f"{name}: cannot be read ({error.strerror or error}); check the path and its permissions"
    )


@lru_cache(maxsize=1)
def _open_zip(path: str, listing: object) -> "ZipFile":
    """Open a zip. The last is cached, as parsing it again for each member takes quadratic time."""
    import zipfile

    try:
        return zipfile.ZipFile(path)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise damaged(path, "zip", error) from None


def _member(listing: object, entry: "ZipInfo", path: str) -> IO[bytes]:
    """Open a file in a zip. Members that were found together share `listing`, and so one zip."""
    import zipfile

    stream = _open_zip(path, listing).open(entry)
    if entry.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return stream

    # With other methods, read(n) unpacks n stored bytes, however large they become.
    def small_reads() -> Iterator[bytes]:
        with stream:
            yield from iter(lambda: stream.read(zipfile.ZipExtFile.MIN_READ_SIZE), b"")

    return as_file(small_reads())
