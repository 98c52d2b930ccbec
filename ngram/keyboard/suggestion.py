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


class Choice(NamedTuple):
    """A suggestion before it is spelled."""

    word: int
    """The word's id. That of `<unk>` stands for the letters as they were typed."""
    score: float
    order: int
    kind: Kind
    prefix: str = ""
    """Typed letters that stay before the word, such as an elided article."""

    def times(self, factor: float) -> "Choice":
        """Copy the choice with its score multiplied."""
        return tuple.__new__(Choice, (self.word, self.score * factor, *self[2:]))
