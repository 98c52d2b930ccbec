from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable

class LineWeights:
    def __init__(
        self,
        evidence: NDArray[np.float32],
        weights: Sequence[float],
        window: int,
        temper: float,
        decay: float,
        lag: float,
    ) -> None: ...
    def after(
        self, tokens: list[int] | list[str], words: StringTable | None = None
    ) -> list[float]: ...
    def along(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64]
    ) -> NDArray[np.float64]: ...
