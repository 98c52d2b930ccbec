"""Read a model's emoji, and its counts of the words that they follow."""

from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import EOS
from ngram.store._trie import Trie

if TYPE_CHECKING:
    from ngram.store.file import ModelFile

SEQUENCES, TRIE = "emoji", "tries.emoji"


class StoredEmoji(NamedTuple):
    """The trie counts pairs of an emoji's number and a word id. `</s>` stands for any use."""

    sequences: list[str]
    trie: Trie

    @classmethod
    def of(cls, file: "ModelFile") -> Self | None:
        """Open a file's emoji, or give None if its text had none."""
        if SEQUENCES not in file:
            return None
        sequences = str(file.section(SEQUENCES), "utf-8").rstrip("\0").split("\n")
        return cls(sequences, Trie(file.segments(TRIE)))

    def after(self, word: int = EOS) -> NDArray[np.uint64]:
        """Count how often each emoji followed a word, or how often it was used at all."""
        pairs = np.full((len(self.sequences), 2), word, np.uint32)
        pairs[:, 0] = np.arange(len(pairs))
        return self.trie.counts(pairs)
