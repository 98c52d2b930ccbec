"""Keep the texts whose perplexity lies within limits."""

from collections.abc import Callable, Iterable, Iterator
from itertools import compress, islice, tee
from numbers import Real
from typing import Any

from ngram.errors import InputError, OptionError
from ngram.inputs.strings import line_pieces
from ngram.scoring.line_scores import LineScores
from ngram.scoring.lines import line_sums
from ngram.scoring.predictor import TextScorer
from ngram.system.parallel import Item


def check_limits(least: float, most: float) -> None:
    if not (isinstance(most, Real) and float(most) >= 1):
        raise OptionError(
            f"--max-perplexity {most!r}: no perplexity is below 1; give a number such as 1000"
        )
    if not (isinstance(least, Real) and 0 <= float(least) <= float(most)):
        raise OptionError(
            f"--min-perplexity {least!r}: must be a number from 0 up to --max-perplexity"
        )


def passing(
    items: Iterable[Item],
    key: Callable[[Item], str] | None,
    least: float,
    most: float,
    scorer: TextScorer,
) -> Iterator[Item]:
    """Yield the items whose perplexity is within limits.

    The arguments are checked at once, and the items are read a few pieces ahead.
    """
    check_limits(least, most)
    if isinstance(items, str | bytes):
        raise InputError("lines must be an iterable, not one text; pass text.splitlines()")
    waiting, read = tee(items)
    texts: Iterable[Any] = map(key, read) if key else read
    sums = line_sums(line_pieces(texts, scorer.scanner.settings.paragraphs), scorer)
    found = (LineScores.of_sums(each).perplexity for each in sums)
    return (
        item
        for each in found
        for item in compress(
            islice(waiting, len(each)), ((least <= each) & (each <= most)).tolist()
        )
    )
