"""Read the `.combined` word lists of Android's keyboard (AOSP) as counts."""

import re
from collections.abc import Iterable, Iterator

from ngram.errors import InputError

_START = re.compile(r"dictionary=|\s*word=.*,f=")
_ENTRY = re.compile(r"\s*(word|bigram)=(.+?),((?:\w+=[^,]*,)*?f=(\d{1,3})(?:,.*)?)")
_IGNORED = re.compile(r"\s*(?:#|shortcut=|dictionary=)")
_OFFENSIVE = re.compile(r"(?:possibly_offensive|blacklisted)=true|flags=[^,]*offensive")
_NO_WORD = re.compile(r"not_a_word=true|flags=[^,]*nonword")
STEP, CERTAIN = 1.15, 255  # the format's scale: each step down divides the probability
_COUNT_IF_CERTAIN = 1e12


def is_combined(head: list[str]) -> bool:
    return bool(_START.match(next((line for line in head if not line.startswith("#")), "")))


def entries(
    name: str, lines: Iterable[tuple[int, str]], keep_offensive: bool
) -> Iterator[tuple[str, int]]:
    """Yield each word and bigram with its count, except those that the keyboard would not offer."""
    left_out: set[str] = set()
    bigrams: dict[tuple[str, int], dict[str, float]] = {}
    word, count = "", 0
    for number, line in lines:
        if _IGNORED.match(line):
            continue
        found = _ENTRY.fullmatch(line)
        if not found or int(found[4]) > CERTAIN:
            raise InputError(
                f"{name}: line {number} is no entry of a .combined list; "
                "write it as in `word=cat,f=120`, with f from 0 to 255"
            )
        kind, text, fields, level = found[1], found[2], found[3], int(found[4])
        if kind == "bigram":
            if count:
                bigrams.setdefault((word, count), {})[text] = STEP**level
        elif _NO_WORD.search(fields) or (
            not keep_offensive and (level == 0 or _OFFENSIVE.search(fields))
        ):
            left_out.add(text)
            count = 0
        else:  # adding the level keeps the rarest words apart
            word, count = text, 1 + level + int(_COUNT_IF_CERTAIN * STEP ** (level - CERTAIN))
            yield word, count
    # A bigram's level only ranks it among those of its word, so they share that word's count.
    for (word, count), followers in bigrams.items():
        total = sum(followers.values())
        for follower, weight in followers.items():
            if follower not in left_out:
                yield f"{word} {follower}", max(1, int(count * weight / total))
