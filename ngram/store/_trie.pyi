from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

HIGHEST_ORDER: int
HIGHEST_BLEND_ORDER: int

class Trie:
    order: int
    ranked: bool
    is_tight: bool
    stop_word: int
    node_count: int
    wide_count: int
    segments: list[memoryview]
    def __init__(self, segments: Iterable[bytes | memoryview]) -> None: ...
    def check_directories(self, segment: int, words: int) -> None: ...
    @property
    def bounds(self) -> NDArray[np.int64]: ...
    @property
    def sizes(self) -> NDArray[np.int64]: ...
    def unigram_counts(self) -> NDArray[np.uint64]: ...
    def counts(self, ngrams: NDArray[np.uint32], followers: bool = False) -> NDArray[np.uint64]: ...
