"""Hold arrays between stages, in memory while there is room and otherwise on disk."""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from itertools import chain
from typing import IO, Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngram.errors import LimitError, OutputError
from ngram.store.atomic import FilePath
from ngram.store.file import SectionPart, part_chunks, part_size
from ngram.system.machine import is_in_memory
from ngram.system.portable import map_at, read_at, write_at
from ngram.training.runtime.memory import MemoryPlan

Array = NDArray[Any]
Value = TypeVar("Value")
Handle: TypeAlias = Callable[[], Value]
"""A small stand-in for a large value. Calling it, in any process, gives the value."""
Location: TypeAlias = Callable[[], AbstractContextManager[tuple[int, int]]]
"""Opens the file that holds an array, and gives its descriptor and the array's offset."""

_CHUNK_BYTES = 1 << 21
_LARGE_FILES_FOLDER = "/var/tmp"


class Stored:
    """An array that is held in memory or on disk."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, where: Array | Location) -> None:
        self.shape = shape
        self.dtype = np.dtype(dtype)
        self.where = where

    def __len__(self) -> int:
        return self.shape[0]

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    def in_memory(self) -> bool:
        return isinstance(self.where, np.ndarray)

    def read(self, start: int, out: Array) -> None:
        """Fill `out` with the rows from `start` on."""
        where = self.where
        if isinstance(where, np.ndarray):
            out[:] = where[start : start + len(out)]
        elif out.size:
            with where() as (descriptor, offset):
                read_at(descriptor, offset + start * (out.nbytes // len(out)), out.data.cast("B"))

    def load(self) -> Array:
        where = self.where
        if isinstance(where, np.ndarray):
            return where
        array = np.empty(self.shape, self.dtype)
        self.read(0, array)
        return array

    def take(self, indices: NDArray[np.uint32]) -> Array:
        """Read some items of a flat array without reading the rest."""
        return np.frombuffer(self.mapped(), self.dtype).take(indices)

    def chunks(self) -> Iterator[Array]:
        """Read an array of bytes in small chunks."""
        for start in range(0, len(self), _CHUNK_BYTES):
            chunk = np.empty(min(_CHUNK_BYTES, len(self) - start), np.uint8)
            self.read(start, chunk)
            yield chunk

    def mapped(self) -> memoryview:
        """Map an array of bytes, so that only the parts that are read take up memory."""
        where = self.where
        if isinstance(where, np.ndarray):
            return where.data
        with where() as (descriptor, offset):
            return map_at(descriptor, offset, self.nbytes)


def _is_writable(folder: str) -> bool:
    return os.path.isdir(folder) and os.access(folder, os.W_OK | os.X_OK)


def temporary_folder(given: FilePath | None) -> str:
    """Return the folder that the user chose, or else a system folder, preferably on a disk."""
    folder = os.fspath(given or tempfile.gettempdir())
    if not _is_writable(folder):
        raise OutputError(f"{folder}: is not a writable folder; choose another --temp-dir")
    chosen = given or os.environ.get("TMPDIR")
    if not chosen and is_in_memory(folder) and _is_writable(_LARGE_FILES_FOLDER):
        return _LARGE_FILES_FOLDER
    return folder


@contextmanager
def disk_errors(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot hold the temporary files ({error.strerror or error}), so no model "
            "was written; free some disk space or choose another --temp-dir"
        ) from None


def write_arrays(descriptor: int, offset: int, parts: Iterable[Array]) -> None:
    for part in parts:
        write_at(descriptor, offset, part.reshape(-1).view(np.uint8).data)
        offset += part.nbytes


class Scratch:
    """Keeps arrays in memory while the plan has room, and the rest in one unnamed file.

    Having no name, the file is removed even if the process is killed.
    """

    def __init__(self, folder: str, memory: MemoryPlan) -> None:
        self.folder, self._memory, self._is_tmpfs = folder, memory, is_in_memory(folder)
        self._held_bytes = self._end = 0
        self._lock = threading.RLock()
        self._held: weakref.WeakSet[Stored] = weakref.WeakSet()
        self._file: IO[bytes] | None = None
        memory.make_room = self._spill

    @property
    def room(self) -> int:
        return self._memory.waiting_bytes - self._held_bytes

    def keep(self, array: Array) -> Stored:
        """Store an array in memory if there is room, or else on disk."""
        with self._lock:
            if array.nbytes <= self.room:
                self._held.add(stored := self.share(array))
                self.occupy(array.nbytes, array)
                return stored
        return self.write(array.shape, array.dtype, [array])

    def occupy(self, size: int, owner: Array) -> None:
        """Take `size` bytes of the room until `owner` is freed."""
        self._count(size)
        weakref.finalize(owner, self._count, -size)

    def share(self, array: Array) -> Stored:
        """Let tasks read an array that the caller holds in memory anyway."""
        return Stored(array.shape, array.dtype, array)

    def handle(self, value: Value) -> Handle[Value]:
        return lambda: value

    def write(self, shape: tuple[int, ...], dtype: DTypeLike, parts: Iterable[Array]) -> Stored:
        """Put an array on disk part by part."""
        with disk_errors(self.folder):
            location = self._write(math.prod(shape) * np.dtype(dtype).itemsize, parts)
        return Stored(shape, dtype, location)

    def write_bytes(self, data: bytes) -> Stored:
        return self.write((len(data),), np.uint8, [np.frombuffer(data, np.uint8)])

    def join(self, parts: Sequence[SectionPart]) -> Stored:
        """Join parts into one array of bytes, which is on disk if any of the parts is."""
        chunks = chain.from_iterable(map(part_chunks, parts))
        if all(isinstance(part, bytes) for part in parts):
            return self.keep(np.concatenate(list(chunks)))
        return self.write((sum(map(part_size, parts)),), np.uint8, chunks)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def _write(self, size: int, parts: Iterable[Array]) -> Location:
        with self._lock:
            self._file = file = self._file or tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
            start = self._end
            self._end += size + -size % 8
            if self._is_tmpfs and self._end > self._memory.spare_bytes:
                raise LimitError(
                    f"{self.folder}: keeps its files in memory, of which too little is left for "
                    "the temporary files; give a --temp-dir on a disk"
                )
        write_arrays(file.fileno(), start, parts)
        return lambda: nullcontext((file.fileno(), start))

    def _count(self, size: int) -> None:
        with self._lock:
            self._held_bytes += size

    def _spill(self) -> None:
        with self._lock:
            while self.room < 0 and self._held:
                stored = self._held.pop()
                stored.where = self.write(stored.shape, stored.dtype, [stored.load()]).where
