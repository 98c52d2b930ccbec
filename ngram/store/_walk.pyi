from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ngram.store._trie import Trie

_Batch: TypeAlias = tuple[NDArray[np.uint32], NDArray[np.uint64], NDArray[np.uint64]]

class Walk(Iterator[_Batch]):
    def __init__(self, trie: Trie, segment: int, length: int, batch: int) -> None: ...
    def __next__(self) -> _Batch: ...

def walk(trie: Trie, length: int, batch: int = ...) -> Iterator[_Batch]: ...
