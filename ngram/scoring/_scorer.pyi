from collections.abc import Sequence

from ngram.store._trie import Trie

class Scorer:
    trie: Trie
    def __init__(
        self,
        trie: Trie,
        smoothing: str,
        discounts: Sequence[Sequence[float]],
        lost: int,
        masked: bool,
    ) -> None: ...
