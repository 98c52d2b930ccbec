"""Digits that were hit for the letters below them, as in `a4e`."""

import re
from functools import cache
from itertools import product

from ngram.keyboard.layouts import neighbours

_MOST_DIGITS = 2
_LONGEST_WORD = 64
# A number with its unit or ending. Only those that a letter for the digit may make a word matter.
_AMOUNT = re.compile(
    r"\d\d|\d(?:[ap]m|st|nd|rd|th|ish|in|ft|yd|mi|oz|lb|hr|min|sec|yr|up|[cmk][mgl]|[kmgt]b)s?$"
)

_neighbours = cache(neighbours)


def without_digits(typed: str, language: str) -> list[str]:
    """List the spellings with a letter for each digit, if the word is mostly letters."""
    digits = sum(map(str.isdigit, typed))
    if not 0 < digits <= _MOST_DIGITS or not 2 * digits < len(typed) <= _LONGEST_WORD:
        return []
    if _AMOUNT.match(typed) or not typed.replace("'", "").isalnum():
        return []
    near = _neighbours(language)
    keys = [filter(str.isalpha, near.get(key, "")) if key.isdigit() else key for key in typed]
    return list(dict.fromkeys(map("".join, product(*keys))))
