"""Keep copies of what can be read only once or in order: pipes, and the members of a tar."""

import os
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import IO, TypeVar

from ngram.errors import LimitError
from ngram.inputs.decoding import BLOCK_BYTES
from ngram.inputs.stored import StoredFile

File = TypeVar("File", bound=StoredFile)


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
