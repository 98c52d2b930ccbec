import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable

PAYLOAD_FIELDS: int

class MalformedLineError(Exception): ...

def stored_probability(log10: float) -> int: ...
def read_entries(
    text: bytes, line: int, length: int, order: int, words: StringTable, masked: bool
) -> tuple[NDArray[np.uint32], int]: ...
