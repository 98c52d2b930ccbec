"""How the weights of a mix follow a line: what each word says about who wrote it.

`python -m bench.following` fits the constants.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS
from ngram.mixing._following import LineWeights
from ngram.scoring.commonest import commonest_ids

WINDOW = 8  # tokens

_COMPARED_WORDS = 100  # of each member's commonest
_LEAST_RATIO = 1e-3  # of two members' frequencies of such a word, which one of them may lack
_TINY = 1e-30  # so that a word which no member has says nothing


class Response(NamedTuple):
    """How far a line moves the weights. `_following.pxd` explains the fields."""

    temper: float = 1.0
    decay: float = 0.75
    lag: float = 4.0


FITTED = Response()


def line_weights(
    frequencies: NDArray[np.float64],
    hidden: NDArray[np.uint8],
    weights: Sequence[float],
    response: Response = FITTED,
) -> LineWeights:
    """Make weights that start as given. Row i has member i's frequency of each word id.

    A word also counts for the members that resemble the one which has it. One word can therefore
    settle the language, while two kinds of English, which do best together, both keep a say.
    """
    likeness = _likeness(frequencies, hidden)
    pooled = likeness @ frequencies / likeness.sum(axis=1, keepdims=True)
    evidence = np.log(np.ascontiguousarray(pooled.T, np.float32) + np.float32(_TINY))
    evidence[: len(MARKERS)] = 0
    return LineWeights(evidence, weights, WINDOW, *response)


def _likeness(frequencies: NDArray[np.float64], hidden: NDArray[np.uint8]) -> NDArray[np.float64]:
    """Rate each pair of members from 0 to 1, by how often one uses the other's commonest words."""
    likeness, count = np.eye(len(frequencies)), min(_COMPARED_WORDS, len(hidden) - 1)
    for member, own in enumerate(frequencies * (hidden == 0)):
        commonest = commonest_ids(own, count)
        if len(commonest := commonest[own[commonest] > 0]):
            ratios = np.clip(frequencies[:, commonest] / own[commonest], _LEAST_RATIO, 1)
            likeness[member] = np.exp(np.log(ratios).mean(axis=1))
    return np.maximum(likeness, likeness.T)
