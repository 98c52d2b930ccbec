"""Score each line of a text on its own."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import UNKNOWN
from ngram.scoring.evaluation import Scored

_LINE_END = ord("\n")


class LineScores(NamedTuple):
    """Entry i belongs to line i. A line without words has 0 tokens and nan for its scores."""

    log10: NDArray[np.float64]
    tokens: NDArray[np.int64]
    """With one `</s>` for each sentence."""
    unknown: NDArray[np.int64]
    perplexity: NDArray[np.float64]

    @classmethod
    def of_sums(cls, sums: NDArray[np.float64]) -> "LineScores":
        """From the three rows that `line_sums` gives."""
        log10, tokens, unknown = sums
        log10 = np.where(tokens > 0, log10, np.nan)
        return cls(
            log10, tokens.astype(np.int64), unknown.astype(np.int64), 10 ** (-log10 / tokens)
        )


def line_sums(stream: Iterable[Scored]) -> Iterator[NDArray[np.float64]]:
    """For batches of lines: the summed log10 probability, the tokens and the unknown tokens."""
    unfinished = None
    for piece, words, log10, offsets in stream:
        assert offsets is not None
        ends = piece.line_ends()
        lines = np.searchsorted(ends, offsets)
        sums = np.array(
            [np.bincount(lines, each, len(ends) + 1) for each in (log10, None, words == UNKNOWN)],
            np.float64,
        )
        if unfinished is not None:
            sums[:, :1] += unfinished
        unfinished = None if piece.text[piece.stop - 1] == _LINE_END else sums[:, -1:]
        yield sums[:, :-1]
    if unfinished is not None:
        yield unfinished
