"""What a proofreader finds in a text, and which of its findings are sure enough to apply."""

from collections.abc import Iterable
from numbers import Real
from typing import Literal, NamedTuple, TypeAlias

from ngram.errors import OptionError

SURE = 0.5
"""The least confidence of a fix that `correct` puts in, by default."""

FindingKind: TypeAlias = Literal["misspelling", "confusion", "unknown", "repeat"]


class Finding(NamedTuple):
    """A place in a text that its writer should look at."""

    start: int
    end: int
    words: list[str]
    """What text[start:end] may have been meant for, best first. There may be none."""
    kind: FindingKind
    confidence: float
    """The probability that the first of `words` is right, or 0 if there is none."""


class Correction(NamedTuple):
    """A change that `correct` makes."""

    start: int
    end: int
    words: list[str]
    """What text[start:end] should be, best first."""


def checked_confidence(confidence: float) -> float:
    """Return the confidence if it is a probability."""
    if not (isinstance(confidence, Real) and 0 <= confidence <= 1):
        raise OptionError(f"confidence is {confidence!r}; give a number from 0 to 1")
    return confidence


def sure(findings: Iterable[Finding], confidence: float = SURE) -> list[Correction]:
    """Choose the findings to apply. A word that may well be a real one is only ever pointed out."""
    return [
        Correction(each.start, each.end, each.words)
        for each in findings
        if each.kind == "misspelling" and each.words and each.confidence >= confidence
    ]


def corrected(text: str, corrections: Iterable[Correction]) -> str:
    """Put the first word of each correction into the text."""
    parts: list[str] = []
    done = 0
    for start, end, words in corrections:
        parts += text[done:start], words[0]
        done = end
    return "".join([*parts, text[done:]])
