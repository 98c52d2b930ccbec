"""What a keyboard offers."""

from typing import Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["next", "completion", "correction", "shortcut"]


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


def by_rank(suggestion: Suggestion) -> tuple[bool, float]:
    """Give the key that sorts a shortcut first, and then the best suggestions."""
    return suggestion.kind != "shortcut", -suggestion.score


class Share(NamedTuple):
    """Holds one of the candidates given to `choose`, with its share of their probability."""

    candidate: str
    share: float

    def __repr__(self) -> str:
        return repr(tuple(self))
