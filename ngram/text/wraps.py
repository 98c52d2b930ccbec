"""Keep a number or address whole where it runs over a line end within one text.

The lines of a file may have nothing to do with each other, so the scanner reads them apart. Code
that knows some lines to be one message or one block of a page passes them through `rejoined`.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import accumulate, chain

from ngram.markers import EOS, MASKED
from ngram.text._scanner import Scanner
from ngram.text.settings import RULES, TextSettings

# What has a space in it and is masked by its shape is a number, an IBAN or `bo at example dot org`.
_SIGN = re.compile(r"(?i)\d|\b(?:at|dot)\b")
_REACH = 12  # characters from a line end, within which such a text shows a sign
_WORD = re.compile(r"[^\W_]")


@cache
def _scanner() -> Scanner:
    return Scanner(
        TextSettings(
            tokenized=False,
            paragraphs=True,
            language="en",
            blocked=(),
            abbreviations=(),
            rules=RULES,
        )
    )


def within_masks(text: str, places: Iterable[int]) -> Iterator[bool]:
    """Tell of each place, in ascending order, whether a number or address runs over it.

    A single line end counts as a space.
    """
    encoded = text.encode("utf-8", "replace")
    scan = _scanner().scan([(encoded, 0, len(encoded))], offsets=True)
    written = scan.tokens > EOS
    starts, tokens = scan.offsets[written].tolist(), scan.tokens[written].tolist()
    passed = offset = word = 0
    for place in places:
        offset += len(text[passed:place].encode("utf-8", "replace"))
        if word <= place:
            word = found.start() if (found := _WORD.search(text, place)) else len(text)
        if word == len(text):
            yield False
        else:
            last = bisect_right(starts, offset + len(text[place:word].encode("utf-8", "replace")))
            yield last > 0 and tokens[last - 1] == MASKED and starts[last - 1] < offset
        passed = place


def may_go_on(line: str) -> bool:
    """Test quickly whether a line may end within a number or address."""
    return _SIGN.search(line, max(len(line) - _REACH, 0)) is not None


def rejoined(lines: Iterable[str]) -> Iterator[str]:
    """Move a line up to the one before if a number or address runs from that one into it.

    An empty line takes its place. Nothing runs over an empty line.
    """
    held: list[str] = []
    for line in chain(lines, [None]):
        if held and not (
            line and held[-1] and (may_go_on(held[-1]) or _SIGN.search(line, 0, _REACH))
        ):
            yield from _rejoined(held) if len(held) > 1 else held
            held = []
        held.append(line or "")


def _rejoined(lines: list[str]) -> list[str]:
    starts = accumulate((len(line) + 1 for line in lines[:-1]), initial=0)
    groups: list[list[str]] = []
    for line, goes_on in zip(lines, within_masks(" ".join(lines), starts), strict=True):
        if not goes_on:
            groups.append([])
        groups[-1].append(line)
    return [line for each in groups for line in (" ".join(each), *[""] * (len(each) - 1))]
