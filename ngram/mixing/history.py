"""A mixture looks back to the start of the line, or of the paragraph where lines are wrapped."""

import re

import numpy as np
from numpy.typing import NDArray

_LINE_END = r"[\r\n]"
_PARAGRAPH_END = r"(?:\n|\r(?!\n))[ \t]*[\r\n]"  # two line ends of any kind
_REACH = 1 << 17  # characters: more than the scanner reads of a context

_IN_BYTES = {False: re.compile(_LINE_END.encode()), True: re.compile(_PARAGRAPH_END.encode())}
_UP_TO_LAST_PARAGRAPH = re.compile(f"(?s).*{_PARAGRAPH_END}")


def last_line(paragraphs: bool, text: str) -> str:
    earliest = max(0, len(text) - _REACH)
    if paragraphs:
        match = _UP_TO_LAST_PARAGRAPH.match(text, earliest)
        return text[match.end() if match else earliest :]
    return text[max(text.rfind("\n", earliest), text.rfind("\r", earliest), earliest - 1) + 1 :]


def line_ends(paragraphs: bool, text: bytes, start: int = 0) -> list[int]:
    return [match.end() for match in _IN_BYTES[paragraphs].finditer(text, start)]


def line_bounds(paragraphs: bool, text: bytes, offsets: NDArray[np.uint32]) -> NDArray[np.int64]:
    """Line i has the tokens from bounds[i] up to bounds[i + 1], given where each token begins."""
    ends = np.array([0, *line_ends(paragraphs, text), len(text) + 1], np.uint32)
    return np.searchsorted(offsets, ends).astype(np.int64)
