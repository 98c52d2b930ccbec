"""Find where lines and paragraphs end. The scanner's `blank_lines` defines a paragraph."""

import re
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ngram.text._scanner import blank_lines

_LINE_END = re.compile(rb"[\r\n]")
_REACH = 1 << 17  # characters: more than the scanner reads of a context


def line_ends(paragraphs: bool, text: bytes, start: int = 0) -> list[int]:
    """Return the places after each line end, or after each paragraph's."""
    if paragraphs:
        return [stop for _, stop in blank_lines(text, start)]
    return [match.end() for match in _LINE_END.finditer(text, start)]


def last_line(paragraphs: bool, text: str) -> str:
    """Return the last line of a text or, with `paragraphs`, its last paragraph."""
    text = text[-_REACH:]
    after = text[max(text.rfind("\n"), text.rfind("\r")) + 1 :]
    return _paragraphs(text)[-1] if paragraphs and len(after) < len(text) else after


def line_bounds(paragraphs: bool, text: bytes, offsets: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Return `bounds`, such that line i has the tokens from bounds[i] up to bounds[i + 1]."""
    ends = np.array([0, *line_ends(paragraphs, text), len(text) + 1], np.uint32)
    return np.searchsorted(offsets, ends).astype(np.int64)


def passage_ends(text: bytes, start: int = 0, stop: int | None = None) -> list[tuple[int, int]]:
    """Find the blank lines, except those within a row of a table, which have no LF."""
    return [span for span in blank_lines(text, start, stop) if text[span[1] - 1] == ord("\n")]


def passages(text: bytes) -> list[bytes]:
    """List the paragraphs, or the rows of a table."""
    return _between(text, passage_ends(text))


def unwrapped_paragraphs(text: str) -> Iterator[str]:
    """Yield each paragraph on one line."""
    for each in _paragraphs(text):
        yield each.replace("\r\n", " ").replace("\r", " ").replace("\n", " ")


def _paragraphs(text: str) -> list[str]:
    encoded = text.encode("utf-8", "surrogatepass")
    parts = _between(encoded, blank_lines(encoded))
    return [part.decode("utf-8", "surrogatepass") for part in parts]


def _between(text: bytes, gaps: list[tuple[int, int]]) -> list[bytes]:
    return [text[one[1] : other[0]] for one, other in pairwise([(0, 0), *gaps, (len(text), 0)])]
