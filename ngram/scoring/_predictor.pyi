from typing import Literal, overload

from ngram.scoring._scorer import Scorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

class Predictor:
    def __init__(self, scanner: Scanner, vocabulary: Vocabulary, scorer: Scorer) -> None: ...
    @overload
    def best(self, text: str, k: int, scored: Literal[False]) -> list[str]: ...
    @overload
    def best(self, text: str, k: int, scored: Literal[True]) -> list[tuple[str, float, int]]: ...
