import numpy as np
from numpy.typing import NDArray

from ngram.scoring._scorer import Scorer

class Search:
    def __init__(self, scorer: Scorer, hidden: NDArray[np.uint8]) -> None: ...
