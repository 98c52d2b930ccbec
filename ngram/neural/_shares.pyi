import numpy as np
from numpy.typing import NDArray

from ngram.scoring._forecast import Forecast

class FirstSubwords:
    size: int
    def __init__(
        self, subwords: NDArray[np.uint32], weights: NDArray[np.float32], size: int
    ) -> None: ...
    def claimed(
        self,
        weight: float,
        table: NDArray[np.float64],
        words: NDArray[np.uint32],
        extras: NDArray[np.float64],
    ) -> NDArray[np.float32]: ...

class SubwordForecast(Forecast):
    def __init__(
        self,
        base: Forecast,
        prior: NDArray[np.float64],
        subwords: FirstSubwords,
        rates: NDArray[np.float32],
        prior_weight: float,
    ) -> None: ...
