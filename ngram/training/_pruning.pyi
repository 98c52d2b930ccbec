import numpy as np
from numpy.typing import NDArray

from ngram.scoring._scorer import Scorer
from ngram.store._trie import Trie

PRIORITIES: int

def rank_ngrams(
    scorer: Scorer,
    hidden: NDArray[np.uint8],
    priorities: NDArray[np.uint16],
    ngrams: NDArray[np.uint32],
    counts: NDArray[np.uint64],
) -> None: ...
def pruned_segment(
    trie: Trie, priorities: NDArray[np.uint16], least: int, keeps_lost: bool, segment: int
) -> tuple[bytes, list[int]]: ...
