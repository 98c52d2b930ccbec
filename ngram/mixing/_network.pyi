import numpy as np
from numpy.typing import NDArray

class Network:
    inputs: int
    hidden: int
    outputs: int
    def __init__(self, first: NDArray[np.float32], second: NDArray[np.float32]) -> None: ...
