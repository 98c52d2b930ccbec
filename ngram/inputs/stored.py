"""Read a file's bytes as they are stored: on disk, in an archive, or arriving through a pipe."""

import io
import os
import stat
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable, Generator, Hashable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import IO, TypeVar, cast

from ngram.errors import InputError, LimitError
from ngram.inputs.compression import as_file
from ngram.inputs.decoding import BLOCK_BYTES
from ngram.system.permissions import PUBLIC, limit_of

STANDARD_INPUT = "-"

_PIPE_BYTES = 1 << 16
File = TypeVar("File", bound="StoredFile")


@dataclass(frozen=True, kw_only=True)
class StoredFile:
    name: str
    size: int | None
    """The size in bytes, or None for a pipe."""
    path: str
    identity: Hashable
    """A value that is the same under each of the file's names."""
    permission_limit: int
    opener: Callable[[str], Iterator[bytes]] | None = None
    """A function that is given `path` and yields the bytes of a zip's member or of a copy."""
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
        except OSError as error:
            raise unreadable(self.name, error) from None

    def arriving(self) -> Generator[bytes, None, None]:
        """Yield blocks, and those of standard input without waiting for them to fill."""
        piped = iter(lambda: standard_input().read1(BLOCK_BYTES), b"")
        yield from piped if self.path == STANDARD_INPUT else self.blocks(BLOCK_BYTES)

    def _open(self) -> AbstractContextManager[IO[bytes]]:
        if self.opener:
            return as_file(self.opener(self.path))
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


def unreadable(name: str, error: OSError) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(f"{name}: no such file or folder; check the path")
    return InputError(
        f"{name}: cannot be read ({error.strerror or error}); check the path and its permissions"
    )


class Spool:
    """One nameless temporary file, which lasts as long as any copy in it is in use."""

    def __init__(self, folder: str | os.PathLike[str] | None = None) -> None:
        self._folder, self._lock = folder, threading.Lock()

    @cached_property
    def _stream(self) -> IO[bytes]:
        stream = tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115
        weakref.finalize(self, _close, stream)
        return stream

    def copy(self, file: File, blocks: Iterable[bytes]) -> File:
        """Store the `blocks` of a file, and return the file that reads them back."""
        try:
            start = self._stream.seek(0, 2)
            self._stream.writelines(blocks)
            self._stream.flush()
        except OSError as error:
            raise LimitError(
                f"{file.name}: cannot be copied to a temporary file ({error.strerror or error}); "
                "give the text as plain files, or set TMPDIR to a folder with room"
            ) from None
        stop = self._stream.tell()
        return replace(file, opener=lambda _: self._blocks(start, stop), is_copy=True)

    def _blocks(self, start: int, stop: int) -> Iterator[bytes]:
        for place in range(start, stop, BLOCK_BYTES):
            with self._lock:
                self._stream.seek(place)
                block = self._stream.read(min(BLOCK_BYTES, stop - place))
            yield block


def _close(stream: IO[bytes]) -> None:
    with suppress(OSError):  # closing can fail as writing did
        stream.close()
