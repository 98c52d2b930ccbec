"""Read a file twice, even if it comes through a pipe."""

import os
import stat
from collections.abc import Generator, Iterator
from contextlib import suppress

from ngram.inputs.stored import STANDARD_INPUT, StoredFile, standard_input
from ngram.system.portable import has_input

_MOST_HELD = 32_000_000  # bytes
_PAUSE = 0.3  # seconds, after which a writer is taken to be waiting for an answer


class Rereader:
    """Gives the bytes of one file. Call `prepare` before `blocks`."""

    def __init__(self, stored: StoredFile) -> None:
        self._stored, self._held = stored, list[bytes]()
        self._rest: Iterator[bytes] | None = None  # of a pipe
        self._place: int | None = None  # of standard input that is redirected from a file

    def prepare(self) -> bool:
        """Hold what a pipe gives without a pause, and tell whether `blocks` can be called twice."""
        is_standard = self._stored.path == STANDARD_INPUT
        self._place = _input_place() if is_standard else None
        if self._stored.size is not None or self._place is not None:
            return True
        self._rest, size = self._stored.arriving(), 0
        for block in self._rest:
            self._held.append(block)
            size += len(block)
            if size > _MOST_HELD or (is_standard and not has_input(standard_input(), _PAUSE)):
                return False
        return True

    def blocks(self) -> Generator[bytes, None, None]:
        if self._place is not None:
            standard_input().seek(self._place)
        yield from self._held
        yield from self._stored.arriving() if self._rest is None else self._rest


def _input_place() -> int | None:
    """Return the place to which standard input can go back, if it is redirected from a file."""
    with suppress(OSError):  # on Windows even a pipe claims that it can seek
        if stat.S_ISREG(os.fstat(standard_input().fileno()).st_mode):
            return standard_input().tell()
    return None
