from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable

def encoded_words(words: StringTable, ids: NDArray[np.uint32]) -> Iterator[bytes]: ...
def keys_by_bytes(trie: bytes, count: int) -> NDArray[np.uint32]: ...
