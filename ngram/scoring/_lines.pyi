from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngram.scoring._scorer import Scorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

LEAST_PROBABILITY: float

class LineScorer:
    scanner: Scanner
    vocabulary: Vocabulary
    order: int
    indexed: bool
    unknown_share: float
    def __init__(self, scanner: Scanner, vocabulary: Vocabulary, scorer: Scorer) -> None: ...
    def build_index(self) -> None: ...
    def score(self, text: str, bos: bool = True, eos: bool = True) -> float: ...
    def full_scores(
        self, text: str, bos: bool = True, eos: bool = True
    ) -> list[tuple[float, int, bool]]: ...
    def score_lines(
        self, lines: object, most_characters: int
    ) -> tuple[NDArray[Any], ...] | None: ...
    def probabilities(self, tokens: NDArray[np.uint32]) -> NDArray[np.float64]: ...
