from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.scoring._forecast import Forecast
from ngram.scoring._lines import LineScorer
from ngram.scoring._scorer import Scorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

def fits_after(
    predictor: TriePredictor, histories: list[list[int]], after: list[int]
) -> list[float]: ...
def best_between(
    predictor: TriePredictor,
    before: list[int],
    after: list[int],
    likeliest: int,
    fitting: int,
    wider_gap: float,
    k: int,
) -> list[tuple[int, float, int]]: ...

class TriePredictor:
    scanner: Scanner
    vocabulary: Vocabulary
    scorer: Scorer
    lines: LineScorer
    reads_lines: bool
    def __init__(self, scanner: Scanner, vocabulary: Vocabulary, scorer: Scorer) -> None: ...
    def forecast(self, history: str, source: str | None = None) -> Forecast: ...
    def forecast_after(self, context: Sequence[int] = ()) -> Forecast: ...
    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None = None
    ) -> NDArray[np.float64]: ...
