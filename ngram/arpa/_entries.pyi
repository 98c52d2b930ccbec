import numpy as np
from numpy.typing import NDArray

from ngram.scoring._scorer import Scorer
from ngram.text._strings import StringTable

def entries(
    scorer: Scorer, words: StringTable, masked: bool, ngrams: NDArray[np.uint32]
) -> bytes: ...
