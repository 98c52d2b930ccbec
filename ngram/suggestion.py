"""What a model offers, and how many it may be asked for."""

import operator
from typing import Literal, NamedTuple, TypeAlias

from ngram.errors import OptionError

Kind: TypeAlias = Literal["next", "completion", "correction"]


class Suggestion(NamedTuple):
    word: str
    score: float
    """The stupid-backoff score for such a model, else the probability. A correction's is
    multiplied by the likelihood of its slips."""
    order: int
    """The length of the longest n-gram that matched."""
    start: int
    """The word replaces text[start:]."""
    kind: Kind


def amount(name: str, value: int) -> int:
    if operator.index(value) < 0:
        raise OptionError(f"{name} is {value}; it must be 0 or more")
    return min(value, 2**62)
