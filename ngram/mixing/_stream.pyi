import numpy as np
from numpy.typing import NDArray

from ngram.mixing._blend import Blend
from ngram.mixing._network import Network

EXAMPLE_BYTES: int

class BlendReader:
    def __init__(self, blend: Blend) -> None: ...
    def probabilities(
        self, words: NDArray[np.uint32], starts: NDArray[np.int64], masks_as_unknown: bool
    ) -> NDArray[np.float64]: ...

def examples(
    blend: Blend,
    tokens: NDArray[np.uint32],
    bounds: NDArray[np.int64],
    sources: NDArray[np.int64],
) -> NDArray[np.uint32]: ...
def train_gate(
    gate: Network,
    rows: NDArray[np.uint32],
    order: NDArray[np.int64],
    done: int,
    steps: int,
    rate: float,
) -> float: ...
