from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.slips import Slips
from ngram.keyboard.suggestion import Choice
from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary
from ngram.store.vocabulary import Layer

class PrefixIndex:
    def __init__(self, layer: Layer) -> None: ...

def starts_a_word(vocabulary: Vocabulary, letters: str) -> bool: ...
def word_lengths(vocabulary: Vocabulary) -> bytearray: ...
def best_matches(
    forecast: Forecast, typed: str, k: int, last: str | None = None
) -> list[Choice]: ...
def next_letters(
    forecast: Forecast, typed: str, barred: Sequence[int] = ()
) -> dict[str, float]: ...

# From _corrector.pxi.

class Corrector:
    def __init__(
        self, slips: Slips, frequencies: NDArray[np.float64], policy: Mapping[str, object]
    ) -> None: ...
    def prepare(self, vocabulary: Vocabulary) -> None: ...
    def corrections(
        self, forecast: Forecast, typed: str, k: int, rivals: list[float], favour: float
    ) -> list[Choice]: ...
    def whole_words(
        self, vocabulary: Vocabulary, typed: str, k: int, rivals: list[float], least: float
    ) -> list[tuple[int, float, float]]: ...
    def splits(
        self, vocabulary: Vocabulary, typed: str, space_keys: str
    ) -> list[tuple[int, int, bool]]: ...
