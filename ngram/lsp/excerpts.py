"""Join a document's lines into running text, and map that text back to the lines."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

from ngram.lsp.document import Document, Line, Position
from ngram.prose.visible import Visible, visible

_HISTORY, _MOST_LINES, _AFTER = 500, 12, 100


class Excerpt:
    """Lines of one paragraph, with a space for each hard wrap."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._visible = Visible("\n".join(line.reading.prose for line in lines), unwrap=True)
        self.text = self._visible.text
        self._line_starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

    def position(self, at: int) -> Position:
        """Find a character of `text`. Lines count from the excerpt's first."""
        at = self._visible.origin(at)
        line = bisect_right(self._line_starts, at) - 1
        return Position(line, at - self._line_starts[line])

    def index(self, position: Position) -> int:
        """Find the first character of `text` that comes from this position or a later one."""
        return bisect_left(range(len(self.text)), position, key=self.position)

    def spans(self, start: int, end: int) -> Iterator[tuple[Line, slice]]:
        """Yield each line that text[start:end] comes from, with its columns."""
        first, last = self.position(start), self.position(end - 1)
        for number in range(first.line, last.line + 1):
            line = self.lines[number]
            stop = last.column + 1 if number == last.line else len(line.text)
            yield line, slice(first.column if number == first.line else 0, stop)


def around(document: Document, place: Position) -> tuple[str, str]:
    """Return the prose before a position, and the prose after it in the same paragraph."""
    number, column = place
    document.read(number + 2)
    lines = document.lines
    prose = lines[number].reading.prose
    # The start moves in steps, so that a network can keep what it has read.
    start = max(column // _HISTORY - 1, 0) * _HISTORY
    parts, length = [prose[start:column]], _HISTORY if start else 0
    for earlier in range(number - 1, max(number - _MOST_LINES, -1), -1):
        if length >= _HISTORY:
            break
        if lines[earlier].is_text:
            part = lines[earlier].reading.prose[-_HISTORY:].strip()
            goes_on = earlier + 1 == number or lines[earlier + 1].is_text
            parts += " " if goes_on and document.joins(earlier + 1) else "\n\n", part
            length += len(part)
    after = prose[column : column + _AFTER]
    is_wrapped = document.joins(number + 1) and lines[number + 1].is_text
    if is_wrapped and len(after) < _AFTER:
        after += " " + lines[number + 1].reading.prose[:_AFTER].lstrip()
    return visible("".join(reversed(parts))), visible(after).rstrip()
