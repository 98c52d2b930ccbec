import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable

def unseen(known: StringTable, other: StringTable) -> tuple[int, int]: ...
def lots(
    strings: StringTable, start: int, stop: int
) -> tuple[NDArray[np.float64], NDArray[np.float64]]: ...
