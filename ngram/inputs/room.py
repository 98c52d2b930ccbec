"""Account for the memory that reading one file takes beyond its blocks."""

import re
from collections.abc import Callable, Iterator
from typing import TypeAlias

from ngram.errors import LimitError
from ngram.inputs.coverage import Coverage

Reserve: TypeAlias = Callable[[int, str], None]
"""A function that sets the bytes reserved for a purpose, or raises LimitError."""

_STEP_BYTES = 1 << 20
_UNCOUNTED_BYTES = 4 << 20  # lets the default settings of bz2 and zstd read under any cap
# A row is copied several times as a str, whose characters take up to 4 bytes each if one does.
_COPIES_OF_ASCII, _COPIES_OF_OTHERS = 11, 20
_PART_BYTES = 72  # a str and its place in a list, for each line or cell
_LONGEST_ROW = 50_000_000 * _COPIES_OF_OTHERS  # as the longest cell of a CSV table takes
_ESCAPE = re.compile(rb"\\u[0-9a-fA-F]{4}")


class Room:
    """The memory reserved for a reader: the sum of the most that each of its parts has needed."""

    def __init__(self, reserve: Reserve | None = None) -> None:
        self._reserve = reserve or (lambda size, purpose: None)
        self._needs: dict[str, int] = {}

    def need(self, part: str, size: int, purpose: str, at_most: int = 0) -> None:
        """Reserve `size` bytes before use. A refusal suggests a cap that allows `at_most`."""
        if size <= self._needs.get(part, _UNCOUNTED_BYTES):
            return
        self._needs[part] = size + _STEP_BYTES
        total = sum(self._needs.values())
        try:
            self._reserve(total, purpose)
        except LimitError:
            self._reserve(total + max(0, at_most - size), purpose)
            raise

    def release(self) -> None:
        if self._needs:
            self._needs.clear()
            self._reserve(0, "reading")

    def for_rows(self, name: str, blocks: Iterator[bytes], coverage: Coverage) -> Iterator[bytes]:
        """Pass `blocks` on to a reader, and reserve memory for the row that it has not finished."""
        rows, last = -1, b""
        for block in blocks:
            if rows != coverage.read + coverage.left_out:
                rows, size, parts, is_ascii = coverage.read + coverage.left_out, 0, 0, True
            else:  # the last block gave no row, which is rare
                is_ascii = is_ascii and all(map(_is_ascii, (last, block)))
                parts += sum(map(block.count, b"\n\t,;|"))
                copies = _COPIES_OF_ASCII if is_ascii else _COPIES_OF_OTHERS
                need = (size + len(block)) * copies + parts * _PART_BYTES
                self.need("row", need, f"a long row of {name}", max(2 * need, _LONGEST_ROW))
            size, last = size + len(block), block
            yield block


def _is_ascii(block: bytes) -> bool:
    """Tell whether a block is ASCII, even after JSON's escapes are undone."""
    return block.isascii() and not _ESCAPE.search(block)
