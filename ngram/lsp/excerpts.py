"""A document's lines as running text, and the way back to their places."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from ngram.keyboard.proofreading.passage import Passage
from ngram.lsp.document import Document, Line, Place
from ngram.markers import BOS
from ngram.prose.visible import MASK, Visible, visible
from ngram.text.sentences import ends_sentence

__all__ = ["MASK", "Excerpt", "Sentence", "around", "sentences_of", "visible"]

_HISTORY, _MOST_LINES, _AFTER = 500, 12, 100


class Excerpt:
    """Lines of one paragraph, with a space for each hard wrap."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.lines = lines
        self._visible = Visible("\n".join(line.reading.prose for line in lines), unwrap=True)
        self.text = self._visible.text
        self._line_starts = [0, *accumulate(len(line.text) + 1 for line in lines[:-1])]

    def place(self, at: int) -> Place:
        """Find a character of `text`. Lines count from the excerpt's first."""
        at = self._visible.origin(at)
        line = bisect_right(self._line_starts, at) - 1
        return Place(line, at - self._line_starts[line])

    def spans(self, start: int, end: int) -> Iterator[tuple[Line, slice]]:
        """The columns of each line that text[start:end] comes from."""
        first, last = self.place(start), self.place(end - 1)
        for number in range(first.line, last.line + 1):
            line = self.lines[number]
            stop = last.column + 1 if number == last.line else len(line.text)
            yield line, slice(first.column if number == first.line else 0, stop)


class Sentence(NamedTuple):
    start: int
    end: int
    is_finished: bool


def sentences_of(passage: Passage) -> list[Sentence]:
    text = passage.text
    starts = [passage.starts[at + 1] for at, ids in enumerate(passage.cells) if ids == (BOS,)]
    is_closed = ends_sentence(passage.scanner, text + " ")
    return [
        Sentence(start, start + len(text[start:stop].rstrip()), stop < len(text) or is_closed)
        for start, stop in pairwise([*starts, len(text)])
        if text[start:stop].strip()
    ]


def around(document: Document, place: Place) -> tuple[str, str]:
    """The text before a place, reaching into earlier paragraphs, and its own paragraph's after."""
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
