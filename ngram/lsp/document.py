"""Keep an open document as lines, so that a change costs only the lines that it touches.

pygls's own store splits the whole text at each edit, and also at form feeds and U+2028.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from ngram.keyboard.proofreading.findings import Finding
from ngram.lsp.origins import OPENED, Change, Known, narrowed, origins_after
from ngram.lsp.positions import Units
from ngram.prose.lines import START, LineReading, LineState, Role, Syntax, has_text

_ENDING = re.compile(r"(\r\n|\r|\n)")
_UNREAD = LineReading("", Role.CODE, START)
_READ_AHEAD = 30  # lines. If an edit changes the meaning of more, they are read when needed


class Position(NamedTuple):
    line: int
    column: int


@dataclass(slots=True, eq=False)
class Line:
    """A line and what is known about it. A change makes a new line, so nothing goes stale."""

    text: str
    ending: str
    origins: bytes
    """The origin of each character of the text and the ending."""
    state: LineState | None = None
    """The markup reader's state at the start of the line, when it was last read."""
    reading: LineReading = _UNREAD
    findings: tuple[Finding, ...] = ()
    words: frozenset[str] = frozenset()
    """The words on whose counts the findings depend, which include those of nearby lines."""
    new_words: tuple[str, ...] = ()
    """The words that the model lacks."""

    @property
    def is_text(self) -> bool:
        return has_text(self.reading.prose)


class Document:
    def __init__(self, text: str, syntax: Syntax, units: Units) -> None:
        self.units, self._syntax = units, syntax
        self.lines = _lines(text, OPENED * len(text))
        self.known = Known(text)
        self.unchecked = bytearray(b"\1" * len(self.lines))
        """A flag for each line that has yet to be checked."""
        self.edited: dict[Line, None] = {}
        """The lines that have changed since this was last emptied."""
        self.caret = Position(0, 0)
        """The end of the latest change."""
        self.is_typing = False
        """Whether the latest change typed or deleted only a few letters."""
        self.lines_read = 0

    @property
    def end(self) -> Position:
        return Position(len(self.lines) - 1, len(self.lines[-1].text))

    def position(self, line: int, units: int) -> Position:
        if line >= len(self.lines):
            return self.end
        return Position(line, self.units.column(self.lines[line].text, units))

    def replace(self, start: Position, end: Position, new: str) -> None:
        start, end = sorted((start, end))
        # A CR before the edit may meet an LF in it.
        first = start.line - (start.line > 0 and self.lines[start.line - 1].ending == "\r")
        old = self.lines[first : end.line + 1]
        text = "".join([line.text + line.ending for line in old])
        origins = b"".join([line.origins for line in old])
        low = start.column + (len(old[0].origins) if first < start.line else 0)
        high = len(text) - len(old[-1].origins) + end.column
        low, high, new = edit = narrowed(text, Change(low, high, new))
        origins = origins_after(text, origins, edit, self.known)
        lines = _lines(text[:low] + new + text[high:], origins)
        self.caret = _position_in(lines, first, low + len(new))
        self.is_typing = (new.isalpha() and len(new) <= 3) or (not new and high - low == 1)
        if old[-1].ending:
            lines.pop()
        self._splice(first, old, lines)

    def read(self, stop: int) -> None:
        """Bring the readings of the lines before `stop` up to date."""
        stop = min(stop, len(self.lines))
        for number in range(self.lines_read, stop):
            self._read_line(number)
        self.lines_read = max(self.lines_read, stop)

    def joins(self, number: int) -> bool:
        """Test whether a line continues the paragraph before it. Both must have been read."""
        if not 0 < number < len(self.lines):
            return False
        before, line = self.lines[number - 1 : number + 1]
        is_open = before.is_text and before.reading.role is not Role.ALONE
        return is_open and line.reading.role is Role.CONTINUES

    def paragraph(self, first: int, stop: int, reach: float) -> range:
        """Widen a range of lines within its paragraph, by up to `reach` characters each way."""
        self.read(stop + 1)
        left = reach
        while self.joins(first) and (left := left - len(self.lines[first - 1].origins)) >= 0:
            first -= 1
        left = reach
        while self.joins(stop) and self.lines[stop].is_text:
            if (left := left - len(self.lines[stop].origins)) < 0:
                break
            stop += 1
            self.read(stop + 1)
        return range(first, stop)

    def recheck(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            if 0 <= number < len(self.lines):
                self.unchecked[number] = True

    def _splice(self, first: int, old: list[Line], new: list[Line]) -> None:
        """Replace lines. Unchanged lines at either end stay, and so keep their findings."""
        while old and new and _is_same(old[-1], new[-1]):
            del old[-1], new[-1]
        kept = 0
        while kept < min(len(old), len(new)) and _is_same(old[kept], new[kept]):
            kept += 1
        first, old, new = first + kept, old[kept:], new[kept:]
        stop, old_stop = first + len(new), first + len(old)
        self.lines[first:old_stop] = new
        self.unchecked[first:old_stop] = b"\1" * len(new)
        self.recheck((first - 1, stop))
        for line in old:
            self.edited.pop(line, None)
        self.edited.update(dict.fromkeys(new))

        were_read = self.lines_read + stop - old_stop if self.lines_read > old_stop else 0
        self.lines_read = min(self.lines_read, first)
        for number in range(first, min(were_read, first + _READ_AHEAD)):
            self.lines_read = number + 1
            if not self._read_line(number) and number >= stop:
                self.lines_read = were_read
                break

    def _read_line(self, number: int) -> bool:
        """Read a line's markup. Return False if it was already read in the same state."""
        line, state = self.lines[number], self.lines[number - 1].reading.state if number else START
        if line.state == state:
            return False
        line.state, line.reading = state, self._syntax(line.text, state)
        self.unchecked[number] = True
        return True


def _lines(text: str, origins: bytes) -> list[Line]:
    if "\r" in text:
        parts = _ENDING.split(text)
        texts, endings = parts[::2], [*parts[1::2], ""]
    else:  # much quicker on a long line
        texts = text.split("\n")
        endings = ["\n"] * (len(texts) - 1) + [""]
    lines, start = [], 0
    for each, ending in zip(texts, endings, strict=True):
        stop = start + len(each) + len(ending)
        lines.append(Line(each, ending, origins[start:stop]))
        start = stop
    return lines


def _is_same(one: Line, other: Line) -> bool:
    return (one.text, one.ending, one.origins) == (other.text, other.ending, other.origins)


def _position_in(lines: list[Line], first: int, offset: int) -> Position:
    for number, line in enumerate(lines, first):
        if offset < len(line.origins) or line is lines[-1]:
            return Position(number, min(offset, len(line.text)))
        offset -= len(line.origins)
    raise AssertionError("an edit leaves at least one line")
