import numpy as np
from numpy.typing import NDArray

from ngram.mixing._network import Network

class Classes:
    size: int
    def __init__(self, of_word: NDArray[np.uint32], counts: NDArray[np.float64]) -> None: ...

def network_inputs(own_rows: int, coarse: int, fine: int) -> int: ...

class ClassNetwork:
    targets: Classes
    def __init__(
        self, network: Network, own_rows: int, coarse: Classes, fine: Classes, targets: Classes
    ) -> None: ...
    def train(
        self,
        tokens: NDArray[np.uint32],
        source_stops: NDArray[np.int64],
        start: int,
        stop: int,
        steps: int,
        rate: float,
    ) -> None: ...
