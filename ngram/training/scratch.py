"""Arrays that wait between stages: in memory while there is room, else on disk."""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ngram.errors import OutputError

Array = NDArray[Any]


class Place(Protocol):
    def read(self, offset: int, out: memoryview) -> None: ...


class Stored:
    """An array, wherever it is."""

    def __init__(self, shape: tuple[int, ...], dtype: DTypeLike, where: Array | Place) -> None:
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
            where.read(start * (out.nbytes // len(out)), out.data.cast("B"))

    def load(self) -> Array:
        where = self.where
        if isinstance(where, np.ndarray):
            return where
        array = np.empty(self.shape, self.dtype)
        self.read(0, array)
        return array


@contextmanager
def disk_errors(folder: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"{folder}: cannot hold the temporary files ({error.strerror or error}), so no model "
            "was written; free some disk space or choose another --temp-dir"
        ) from None


def read_at(file: IO[bytes], offset: int, out: memoryview) -> None:
    while out:
        count = os.preadv(file.fileno(), [out], offset)
        if count == 0:
            raise OSError("a temporary file is cut short")
        out, offset = out[count:], offset + count


class Scratch:
    """Keeps every array on disk. Subclasses say where."""

    folder: str

    def _write(self, size: int, parts: Iterable[Array]) -> Place:
        raise NotImplementedError

    def write(self, shape: tuple[int, ...], dtype: DTypeLike, parts: Iterable[Array]) -> Stored:
        """Put an array on disk part by part."""
        with disk_errors(self.folder):
            place = self._write(math.prod(shape) * np.dtype(dtype).itemsize, parts)
        return Stored(shape, dtype, place)

    def keep(self, array: Array) -> Stored:
        return self.write(array.shape, array.dtype, [array])

    def set_limit(self, size: int) -> None:
        """Allow the kept arrays this much memory."""

    @property
    def room(self) -> int:
        return 0

    def close(self) -> None:
        """Remove what is on disk."""


class _Span:
    def __init__(self, file: IO[bytes], start: int) -> None:
        self._file = file
        self._start = start

    def read(self, offset: int, out: memoryview) -> None:
        read_at(self._file, self._start + offset, out)


class LocalScratch(Scratch):
    """Spills to one file without a name, so that even a killed process leaves nothing behind."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._limit = 0
        self._lock = threading.RLock()
        self._held: weakref.WeakSet[Stored] = weakref.WeakSet()
        self._file: IO[bytes] | None = None
        self._end = 0

    def _write(self, size: int, parts: Iterable[Array]) -> Place:
        with self._lock:
            self._file = file = self._file or tempfile.TemporaryFile(dir=self.folder)  # noqa: SIM115
            start = offset = self._end
            self._end += size
        for part in parts:
            rest = part.reshape(-1).view(np.uint8).data
            while rest:
                count = os.pwrite(file.fileno(), rest, offset)
                rest, offset = rest[count:], offset + count
        return _Span(file, start)

    def keep(self, array: Array) -> Stored:
        with self._lock:
            if array.nbytes <= self.room:
                stored = Stored(array.shape, array.dtype, array)
                self._held.add(stored)
                return stored
        return super().keep(array)

    def set_limit(self, size: int) -> None:
        with self._lock:
            self._limit = size
            while self.room < 0 and self._held:
                stored = self._held.pop()
                stored.where = super().keep(stored.load()).where

    @property
    def room(self) -> int:
        with self._lock:
            return self._limit - sum(stored.nbytes for stored in self._held)

    def close(self) -> None:
        if self._file:
            self._file.close()
