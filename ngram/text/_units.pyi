from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ngram.text._scanner import LineReader
from ngram.text._strings import StringTable

SPACE: str

class Splitter:
    def __init__(self, encode: Callable[[str], list[str]] | None, tokenized: bool) -> None: ...
    @property
    def units(self) -> StringTable: ...
    def split(
        self, words: StringTable, tokens: NDArray[np.uint32]
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]: ...
    def split_words(self, words: list[str], after_word: bool) -> list[str]: ...

class UnitReader(LineReader): ...
