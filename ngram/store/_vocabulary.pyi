import marisa_trie
import numpy as np
from numpy.typing import NDArray

from ngram.store.file import ModelFile

LOWER: int
CAPITALISED: int
UPPER: int
IRREGULAR: int

class Vocabulary:
    file: ModelFile
    keys: marisa_trie.Trie
    irregular: marisa_trie.Trie
    hidden: NDArray[np.uint8]
    masked: bool
    cased: bool
    size: int
    def __init__(self, file: ModelFile) -> None: ...
    def id(self, word: str) -> int: ...
    def ids(self, words: list[str]) -> NDArray[np.uint32]: ...
    def word(self, id_: int) -> str: ...
    def words(self) -> list[str]: ...
    def styled(self, id_: int, style: int) -> str: ...
    def spell(self, id_: int, previous: int, first: bool) -> str: ...
