"""The share of `<unk>`'s probability that one unknown word gets. See docs/models.md."""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MASKED, UNKNOWN
from ngram.scoring._states import Stepper
from ngram.scoring.predictor import Predictor, TextScorer
from ngram.text._scanner import Scanner

_UNKNOWN_WORD_FREQUENCY = 1e-7  # once in ten million tokens


def share_of_one_word(model: Predictor) -> float:
    """Find the largest share that keeps an unknown word rare enough in a model, out of context."""
    log10 = Stepper(model).step([], UNKNOWN)[0]
    return min(_UNKNOWN_WORD_FREQUENCY / math.pow(10, log10), 1.0)


def unknown_share(scanner: Scanner, models: Iterable[Predictor]) -> float:
    """Find the share with which texts are scored, which is the least among the models'.

    A mix's weights play no part, so fitting them need not know of it. Tokenised text has KenLM's
    numbers, where every unknown word gets the whole.
    """
    return 1.0 if scanner.settings.tokenized else min(map(share_of_one_word, models))


class WordScorer:
    """Scores an unknown or masked word as one word, where `scorer` scores all of them together."""

    def __init__(self, scorer: TextScorer, share: float) -> None:
        self._scorer, self._share = scorer, share
        self.scanner, self.vocabulary = scorer.scanner, scorer.vocabulary
        self.reads_lines = scorer.reads_lines

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        found = self._scorer.probabilities(tokens, lines)
        if self._share < 1:
            found[(tokens == UNKNOWN) | (tokens == MASKED)] *= self._share
        return found
