import numpy as np
from numpy.typing import NDArray

class Layer:
    outputs: int
    inputs: int
    def __init__(
        self, weights: NDArray[np.int8], scales: NDArray[np.float32], biases: NDArray[np.float32]
    ) -> None: ...

class Recurrent:
    def __init__(
        self,
        words: Layer,
        gates: Layer,
        projection: Layer,
        counts: NDArray[np.float64],
        masked: bool,
        shortlist: int,
    ) -> None: ...

class Recall:
    def __init__(self, network: Recurrent) -> None: ...
    def probabilities(self, line: NDArray[np.uint32]) -> NDArray[np.float32]: ...
