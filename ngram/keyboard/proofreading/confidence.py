"""The one model that decides how likely each reading of a suspect word is.

It is a network with one hidden layer. It gives each reading a score from the facts in
evidence.py, the typed word scores 0, and a softmax turns the scores into probabilities.
scripts/fit_confidence.py fits it by maximum likelihood and writes confidence.json.
"""

import json
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.proofreading.evidence import FEATURES

WEIGHTS_PATH = Path(__file__).with_suffix(".json")
# BLAS shares a larger product among threads, which then spin for far longer than it takes.
_ROWS_AT_ONCE = 32


class Weights(NamedTuple):
    hidden: NDArray[np.float64]
    """A row for each of the `FEATURES`, and a column for each hidden unit."""
    bias: NDArray[np.float64]
    output: NDArray[np.float64]


@cache
def fitted_weights() -> Weights:
    stored = json.loads(WEIGHTS_PATH.read_text("utf-8"))
    hidden = np.array([stored[name] for name in FEATURES])
    return Weights(hidden, np.array(stored["bias"]), np.array(stored["output"]))


def activations(weights: Weights, facts: NDArray[np.float64]) -> NDArray[np.float64]:
    """Compute the hidden layer, for a row of facts about each reading."""
    return np.maximum(facts @ weights.hidden + weights.bias, 0)


def probabilities(scores: NDArray[np.float64], starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Apply a softmax to each suspect's rows, which begin at `starts`.

    What a suspect's probabilities lack of 1 is the probability that it is right as typed.
    """
    sizes = np.diff(starts, append=len(scores))
    top = np.maximum(np.maximum.reduceat(scores, starts), 0)
    odds = np.exp(scores - np.repeat(top, sizes))
    totals = np.add.reduceat(odds, starts) + np.exp(-top)
    shares: NDArray[np.float64] = odds / np.repeat(totals, sizes)
    return shares


def estimate(facts: NDArray[np.float64], starts: NDArray[np.int64]) -> NDArray[np.float64]:
    """Give the probability of each row's reading."""
    weights = fitted_weights()
    blocks = (facts[at : at + _ROWS_AT_ONCE] for at in range(0, len(facts), _ROWS_AT_ONCE))
    scores = [activations(weights, block) @ weights.output for block in blocks]
    return probabilities(np.concatenate(scores), starts)
