"""Divide files into parts that other processes can read separately, giving the same text."""

import os
import re
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple, Self

from xxhash import xxh3_64_intdigest

from ngram.inputs.coverage import Ledger
from ngram.inputs.decoding import BLOCK_BYTES
from ngram.inputs.files import TextFile
from ngram.inputs.room import Reserve
from ngram.inputs.wraps import WrapCheck

_PROBE_BYTES = 4096
_LINE_END = re.compile(rb"\n")
_PARAGRAPH_END = re.compile(rb"\n[ \t]{,61}\r?\n")
_LONGEST_END = 64


class Fingerprint(NamedTuple):
    """What identifies the file at a path on any machine, where inode numbers may differ."""

    path: str
    size: int
    modified: int
    head: int

    @classmethod
    def of(cls, path: str) -> Self | None:
        with suppress(OSError):
            status = os.stat(path)
            if stat.S_ISREG(status.st_mode):
                with open(path, "rb") as stream:
                    head = xxh3_64_intdigest(stream.read(_PROBE_BYTES))
                return cls(path, status.st_size, status.st_mtime_ns, head)
        return None


@dataclass(frozen=True)
class FilePart:
    """A whole file, or the range of a plain one between the first `end` after `start` and `stop`.

    Neighbouring parts find the same boundary, so each line or paragraph is in exactly one.
    """

    file: TextFile
    fingerprint: Fingerprint
    size: int
    end: re.Pattern[bytes] | None = None
    start: int = 0
    stop: int = sys.maxsize

    def is_in_reach(self) -> bool:
        return Fingerprint.of(self.fingerprint.path) == self.fingerprint

    def elsewhere(self, wraps: WrapCheck, ledger: Ledger) -> Self:
        """Return a copy for another process, which has its own working folder and open files."""
        file = replace(self.file, path=self.fingerprint.path, wraps=wraps, ledger=ledger)
        return replace(self, file=file)

    def read(
        self, advance: Callable[[int], None], reserve: Reserve, line: int = 1
    ) -> Iterator[bytes]:
        """Stream the part as `TextFile.read` does. An error numbers a range's lines from `line`."""
        if self.end is None:
            yield from self.file.read(advance, reserve=reserve)
            return
        start = self.start and self._after(self.end, self.start, self.stop)
        if start < sys.maxsize:
            yield from self.file.read_range(start, self._after(self.end, self.stop), line)
        advance(self.size)

    def _after(self, end: re.Pattern[bytes], start: int, stop: int = sys.maxsize) -> int:
        """Return the place after the first `end` that begins in [start, stop), if any."""
        for at in range(start, min(stop, self.fingerprint.size), BLOCK_BYTES):
            window = b"".join(self.file.blocks(BLOCK_BYTES, at, at + BLOCK_BYTES + _LONGEST_END))
            if (match := end.search(window)) and match.start() < min(BLOCK_BYTES, stop - at):
                return at + match.end()
        return sys.maxsize


def parts_of(file: TextFile, size: int | None, paragraphs: bool) -> list[FilePart]:
    """Divide a file into ranges of about `size` bytes. A pipe or a copy has no parts."""
    fingerprint = Fingerprint.of(os.path.realpath(file.path)) if file.size else None
    if not (file.size and fingerprint) or file.is_copy:
        return []
    if size is None or file.size <= max(size, BLOCK_BYTES) or not file.is_plain():
        return [FilePart(file, fingerprint, file.size)]
    end = _PARAGRAPH_END if paragraphs else _LINE_END
    # The first block stays whole, since warnings about the file are based on it.
    cuts = [0, *range(max(size, BLOCK_BYTES), file.size, size), sys.maxsize]
    return [
        FilePart(file, fingerprint, min(stop, file.size) - start, end, start, stop)
        for start, stop in pairwise(cuts)
    ]
