"""How often each spelling occurs in the whole corpus, and the word ids that follow from that."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ngram.errors import LimitError
from ngram.markers import MARKERS, UNKNOWN
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

MAX_SPELLINGS = 2**31

# Measured peaks over numbering, spelling and compressing the vocabulary.
_BYTES_PER_SPELLING = 250
_TEXT_COPIES = 7


def vocabulary_memory(spellings: StringTable, more: int = 0) -> int:
    """What these spellings need, with room to read `more`."""
    return _BYTES_PER_SPELLING * (len(spellings) + more) + _TEXT_COPIES * spellings.text_bytes


class Tally:
    def __init__(self) -> None:
        self.spellings = StringTable(MARKERS)
        self._counts = np.zeros((2, len(MARKERS)), np.uint64)

    @property
    def counts(self) -> NDArray[np.uint64]:
        return self._counts[0, : len(self.spellings)]

    @property
    def initial(self) -> NDArray[np.uint64]:
        """The occurrences as the first word of a sentence."""
        return self._counts[1, : len(self.spellings)]

    def add(
        self, spellings: StringTable, counts: NDArray[np.uint64], initial: NDArray[np.uint64]
    ) -> NDArray[np.uint32]:
        """Return the place in this tally of each of the spellings."""
        places = self.spellings.absorb(spellings)
        if len(self.spellings) > MAX_SPELLINGS:
            raise LimitError(f"the text has over {MAX_SPELLINGS:,} distinct words; use --sample")
        if len(self.spellings) > self._counts.shape[1]:
            self._counts = np.pad(self._counts, [(0, 0), (0, len(self.spellings))])
        np.add.at(self._counts[0], places, counts)
        np.add.at(self._counts[1], places, initial)
        return places


@dataclass(frozen=True)
class Numbering:
    """Ids are the markers, then the words by falling count, then by UTF-8 bytes."""

    words: StringTable
    counts: NDArray[np.uint64]
    id_of_spelling: NDArray[np.uint32]
    limited: bool
    """Whether some words became `<unk>`."""


def number_words(tally: Tally, scanner: Scanner, most: int | None, min_count: int) -> Numbering:
    words, word_of = scanner.fold(tally.spellings)
    counts = np.zeros(len(words), np.uint64)
    np.add.at(counts, word_of, tally.counts)
    ranked = words.by_falling_count(counts)
    counts = counts[ranked]
    common = int(np.count_nonzero(counts[len(MARKERS) :] >= min_count))
    size = len(MARKERS) + (common if most is None else min(common, most))
    dropped = counts[size:].sum()
    counts[UNKNOWN] += dropped
    id_of_word = np.full(len(words), UNKNOWN, np.uint32)
    id_of_word[ranked[:size]] = np.arange(size, dtype=np.uint32)
    return Numbering(words.take(ranked[:size]), counts[:size], id_of_word[word_of], bool(dropped))
