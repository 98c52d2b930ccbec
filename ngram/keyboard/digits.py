"""Digits that were hit for the letters below them, as in `a4e`."""

import re
from functools import cache
from itertools import product
from math import exp

from ngram.keyboard._prefixes import Choice
from ngram.keyboard.costs import KINDS
from ngram.keyboard.layouts import neighbours
from ngram.markers import MARKERS, MASKED
from ngram.scoring._forecast import Forecast
from ngram.text._scanner import Scanner

_MOST_DIGITS = 2
_LONGEST_WORD = 64
_NEAR_KEY = exp(-KINDS["near key"])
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


def corrected_digits(
    scanner: Scanner, language: str, forecast: Forecast, text: str, start: int, k: int
) -> list[Choice]:
    """List the words for the one slip that a short word with digits, text[start:], is forgiven."""
    vocabulary, typed = forecast.vocabulary, text[start:]
    spellings = without_digits(scanner.alphabet.fold(typed), language)
    if not spellings or scanner.context(text, 1)[0] == [MARKERS[MASKED]]:
        return []
    ids = {vocabulary.id(vocabulary.folded(each)) for each in spellings}
    likelihood = _NEAR_KEY ** sum(map(str.isdigit, typed))
    return [
        Choice(id_, likelihood * score, order, "correction")
        for id_, score, order in forecast.top(k, ids)
    ]
