"""Decide which sentences of a text are learned: those that are finished and wholly typed."""

import re
from bisect import bisect_right
from itertools import pairwise

import numpy as np

from ngram.markers import BOS
from ngram.text._scanner import Scanner
from ngram.text.raw import raw_scanner
from ngram.text.sentences import ends_sentence
from ngram.text.wraps import within_masks

Range = tuple[int, int]

_OPENING_MARKS = re.compile(r"(?<!\S)[^\w\s]+\Z")
_SURROGATE = re.compile(r"[\ud800-\udfff]")
_LOOK_BACK = 200  # characters that tell whether a sentence has ended


def typed_sentences(scanner: Scanner, text: str, typed: list[Range]) -> list[Range]:
    """Find the finished sentences that lie within a typed range. The ranges are in order.

    A sentence is finished by a line break, or by its stop and a space, unless a number or address
    runs on from there.
    """
    scanner, text = raw_scanner(scanner), _SURROGATE.sub("\ufffd", text)
    bounds = {0, *_sentence_starts(scanner, text)}
    # A sentence that was taken for finished stays so, whatever is written after it.
    bounds.update(
        at for at in (*(start for start, _ in typed), len(text)) if _is_boundary(scanner, text, at)
    )
    found, places = [], sorted(bounds)
    kept = (at for at, within in zip(places, within_masks(text, places), strict=True) if not within)
    for start, stop in pairwise(kept):
        sentence = text[start:stop]
        start, end = stop - len(sentence.lstrip()), start + len(sentence.rstrip())
        place = bisect_right(typed, (start, len(text))) - 1
        teaches = any(map(str.isalnum, sentence)) or scanner.tokens(sentence, emoji=True).scan.emoji
        if place >= 0 and end <= typed[place][1] and teaches:
            found.append((start, end))
    return found


def _sentence_starts(scanner: Scanner, text: str) -> list[int]:
    """Find where each sentence starts, including its opening quotes and brackets."""
    encoded = text.encode()
    tokens = scanner.tokens((encoded, 0, len(encoded)), True)
    offsets = tokens.offsets[np.flatnonzero(tokens.ids == BOS) + 1].astype(np.int64)
    continuing = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 == 0x80)
    return [
        marks.start() if (marks := _OPENING_MARKS.search(text, max(0, at - 8), at)) else at
        for at in (offsets - np.searchsorted(continuing, offsets)).tolist()
    ]


def _is_boundary(scanner: Scanner, text: str, at: int) -> bool:
    """Test whether a line break, or a sentence's end and a space, comes just before `at`."""
    before = text[max(0, at - _LOOK_BACK) : at]
    gap = before[len(before.rstrip()) :]
    return "\n" in gap or (bool(gap) and ends_sentence(scanner, before))
