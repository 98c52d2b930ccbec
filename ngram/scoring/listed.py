"""Join a word list's frequencies to a text's counts. See docs/word-lists.md."""

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.store._packing import unpack
from ngram.store._trie import Trie
from ngram.store.file import ModelFile

_UNITS = 2**44  # in all, so that stupid backoff's products stay exact in a double
_WITHOUT_TEXT = 1e9  # words that a list stands for when it is alone


class ListedCounts:
    """A word of frequency f gains nf / (1 + nf) occurrences in a text of n words.

    That is less than one, so the list never overturns the text's counts. Counts are therefore
    given in `unit`s to an occurrence.
    """

    def __init__(self, file: ModelFile) -> None:
        metadata, centibels = file.metadata, unpack(file.section("words.listed"))
        frequencies = np.where(centibels > 0, 10 ** (centibels / -100), 0)
        words = metadata.tokens
        expected = frequencies * (words or _WITHOUT_TEXT)
        self.gains = expected / (1 + expected) if words else expected
        self.unit = max(1, int(_UNITS / (words + len(centibels) + self.gains.sum())))
        self._masked = metadata.masked

    def unigrams(self, trie: Trie) -> NDArray[np.uint64]:
        """Give each word's count in units. Every token that can follow has at least one."""
        counts = trie.unigram_counts()
        counts[[EOS, UNKNOWN, MASKED]] = np.maximum(counts[[EOS, UNKNOWN, MASKED]], 1)
        counts *= np.uint64(self.unit)
        counts = np.maximum(counts + (self.gains * self.unit).astype(np.uint64), 1)
        counts[BOS] = 0
        counts[MASKED] *= self._masked
        return counts
