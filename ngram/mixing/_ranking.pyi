from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.mixing._blend import Blend
from ngram.scoring._forecast import Forecast
from ngram.scoring._scorer import Scorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

class BlendPredictor:
    scanner: Scanner
    vocabulary: Vocabulary
    main: Scorer
    reads_lines: bool
    def __init__(
        self, scanner: Scanner, vocabulary: Vocabulary, blend: Blend, sources: Sequence[str]
    ) -> None: ...
    def forecast(self, history: str, source: str | None = None) -> Forecast: ...
    @property
    def reach(self) -> int: ...
    def step(self, context: list[int], word: int) -> tuple[float, int]: ...
    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]: ...
