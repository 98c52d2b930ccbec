"""Find the commonest words by their frequencies, alike on every processor."""

import numpy as np
from numpy.typing import NDArray


def commonest_ids(frequencies: NDArray[np.float64], count: int) -> NDArray[np.intp]:
    """Give the ids of fewer than all words, commonest first. A tie goes to the lower id.

    `np.argpartition` would leave ties to whichever instructions the processor has.
    """
    least = -np.partition(-frequencies, count)[count]
    ids = np.flatnonzero(frequencies >= least)
    return ids[np.argsort(-frequencies[ids], kind="stable")[:count]]
