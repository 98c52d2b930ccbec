"""Score many short runs of word ids at once."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, UNKNOWN
from ngram.scoring.predictor import Predictor

_LEAST = 1e-30  # a predictor may give a word no chance at all


def token_scores(predictor: Predictor, tokens: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Give the natural log of the probability of each token of whole sentences."""
    tokens = np.where(tokens < predictor.vocabulary.size, tokens, np.uint32(UNKNOWN))
    lines = np.append(np.flatnonzero(tokens == BOS), len(tokens)).astype(np.int64)
    found = predictor.probabilities(tokens, lines if predictor.reads_lines else None)
    return np.log(np.maximum(found, _LEAST))


def token_lifts(predictor: Predictor, tokens: NDArray[np.uint32]) -> NDArray[np.float64]:
    """Give ln P(token | context) less ln P(token after a context that says nothing)."""
    distinct, places = np.unique(np.where(tokens == BOS, EOS, tokens), return_inverse=True)
    alone = np.array(run_scores(predictor, [((UNKNOWN,), (id_,)) for id_ in distinct.tolist()]))
    lifts: NDArray[np.float64] = token_scores(predictor, tokens) - alone[places]
    return lifts


def run_scores(
    predictor: Predictor,
    runs: Sequence[tuple[Sequence[int], Sequence[int]]],
    measure: Callable[[Predictor, NDArray[np.uint32]], NDArray[np.float64]] = token_scores,
) -> list[float]:
    """Give ln P(run | context) for each (context, run), or the sum of another `measure`.

    Only a run's last token may be `</s>`.
    """
    if not runs:
        return []
    parts: list[Sequence[int]] = []
    for context, run in runs:
        parts += (BOS,), context, run, () if run[-1] == EOS else (EOS,)
    edges = np.fromiter(map(len, parts), np.intp, len(parts)).cumsum()
    tokens = np.fromiter(chain.from_iterable(parts), np.uint32, edges[-1])
    spans = edges.reshape(-1, 4)[:, 1:3].ravel()
    sums = np.add.reduceat(np.append(measure(predictor, tokens), 0), spans)
    return list(sums[::2].tolist())
