"""Notice text that was wrapped to a width, and join such lines again."""

import re
import warnings
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ngram.errors import InputWarning
from ngram.inputs.decoding import peek
from ngram.text.wraps import rejoined

ENDS_SENTENCE = re.compile(r"[.!?…。！？؟।][\"'”’»)\]_*」]*$")

_NARROWEST, _WIDEST = 50, 125
_SAMPLED_BYTES = 1 << 15
_FEWEST_WRAPS = 4


class WrapCheck:
    """A check that warns once per run if a wrapped file's lines are read as whole sentences."""

    def __init__(self, needless: bool, quiet: bool = False) -> None:
        self._is_done, self._is_quiet = needless, quiet
        self.note: str | None = None

    def quiet(self) -> "WrapCheck":
        """Return a silent check for another process. Its `note` is later given to `tell`."""
        return WrapCheck(self._is_done, quiet=True)

    def tell(self, note: str | None) -> None:
        if note and not self._is_done:
            self._is_done, self.note = True, note
            if not self._is_quiet:
                warnings.warn(note, InputWarning, stacklevel=2)

    def watch(self, name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
        """Pass on the decoded `blocks` of a file, and warn if the first looks wrapped."""
        first, blocks = peek(blocks)
        if not self._is_done and (width := _wrap_width(first[:_SAMPLED_BYTES])):
            self.tell(
                f"{name}: looks wrapped at about {width} columns, yet each line end is read as "
                "the end of a sentence; to join the lines, build with --paragraphs"
            )
        yield from blocks


def unwrapped(lines: Iterable[str]) -> Iterator[str]:
    """Join each line to the next, if the next line's first word would hardly have fitted on it."""
    return filter(None, rejoined(_filled(lines)))


def _filled(lines: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for line in map(str.strip, lines):
        if held and not (line and _is_full(held[-1], line)):
            yield " ".join(held)
            held.clear()
        if line:
            held.append(line)
        else:
            yield ""
    if held:
        yield " ".join(held)


def _is_full(line: str, following: str) -> bool:
    narrowest = _NARROWEST if following[0].islower() else _NARROWEST + 15
    return len(line) <= _WIDEST and _joined_width(line, following) > narrowest


def _joined_width(line: str, following: str) -> int:
    """Return how wide a line would be with the first word of the next."""
    return len(line) + 1 + len(following.split(maxsplit=1)[0][:20])


def _wrap_width(start: bytes) -> int:
    """Return the width at which lines are cut in mid-sentence, or 0 if they are not wrapped."""
    if b"\r\r" in start or start.count(b"\n") < _FEWEST_WRAPS:  # rows are whole as they are
        return 0
    lines = [line.rstrip() for line in start.decode(errors="ignore").split("\n")]
    lengths = sorted(map(len, filter(None, lines)))
    width = lengths[len(lengths) * 19 // 20] if lengths else 0
    if not _NARROWEST <= width <= _WIDEST:
        return 0
    full = [pair for pair in pairwise(lines) if pair[1] and _joined_width(*pair) > 0.93 * width]
    wraps = sum(
        not ENDS_SENTENCE.search(line) and not following.lstrip()[0].isupper()
        for line, following in full
    )
    # Sentences without capitals and stops look cut too, but then none ends within a line.
    stops = sum(". " in line or "? " in line for line, _ in full)
    ends = sum(bool(ENDS_SENTENCE.search(line)) for line in lines)
    is_wrapped = wraps >= max(_FEWEST_WRAPS, len(full) / 3, len(lengths) / 3)
    return width if is_wrapped and 20 * (stops + ends) >= wraps else 0
