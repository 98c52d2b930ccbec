"""Count how often each spelling occurs in the corpus, and number the words by those counts."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ngram.errors import LimitError
from ngram.markers import MARKERS, UNKNOWN
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

MAX_SPELLINGS = 2**31


def _add_at(sums: NDArray[np.uint64], at: NDArray[np.uint32], counts: NDArray[np.uint64]) -> None:
    # An unpickled array has a dtype object of its own, which puts NumPy on a far slower path.
    np.add.at(sums.view(np.uint64), at, counts.view(np.uint64))


class Tally:
    """Counts spellings. A spelling's *place* is its index here."""

    def __init__(self) -> None:
        self.spellings = StringTable(MARKERS)
        self._counts = np.zeros((2, len(MARKERS)), np.uint64)

    def __getstate__(self) -> dict[str, object]:
        return {"spellings": self.spellings, "_counts": self._counts[:, : len(self.spellings)]}

    @property
    def counts(self) -> NDArray[np.uint64]:
        return self._counts[0, : len(self.spellings)]

    @property
    def initial(self) -> NDArray[np.uint64]:
        """How often each spelling is the first word of a sentence."""
        return self._counts[1, : len(self.spellings)]

    def add(
        self, spellings: StringTable, counts: NDArray[np.uint64], initial: NDArray[np.uint64]
    ) -> NDArray[np.uint32]:
        """Add these counts, and return the place of each spelling in this tally."""
        places = self.spellings.absorb(spellings)
        if len(self.spellings) > MAX_SPELLINGS:
            raise LimitError(f"the text has over {MAX_SPELLINGS:,} distinct words; use --sample")
        if len(self.spellings) > self._counts.shape[1]:
            self._counts = np.pad(self._counts, [(0, 0), (0, len(self.spellings))])
        _add_at(self._counts[0], places, counts)
        _add_at(self._counts[1], places, initial)
        return places


@dataclass(frozen=True)
class Numbering:
    """The words' ids: the markers first, then by falling count, then by UTF-8 bytes."""

    table: StringTable
    """Holds the words, in any order. Sorting them into a new table is slow, and seldom needed."""
    places: NDArray[np.uint32]
    """Each word's place in `table`, by id."""
    counts: NDArray[np.uint64]
    id_of_spelling: NDArray[np.uint32]
    limited: bool = False
    """Whether some words became `<unk>`."""
    unknown_words: int = 0
    """How often those words occurred, leaving out context marks and blocked words."""

    @classmethod
    def of_sorted(
        cls, words: StringTable, counts: NDArray[np.uint64], id_of_spelling: NDArray[np.uint32]
    ) -> Self:
        """Number words that are in id order already."""
        return cls(words, np.arange(len(words), dtype=np.uint32), counts, id_of_spelling)

    def words(self, most: int | None = None) -> StringTable:
        """Return the first words in id order, or all of them."""
        return self.table.take(self.places[:most])


def number_words(tally: Tally, scanner: Scanner, most: int | None, min_count: int) -> Numbering:
    words, word_of = scanner.fold(tally.spellings)
    counts = np.zeros(len(words), np.uint64)
    _add_at(counts, word_of, tally.counts)
    ranked = words.by_falling_count(counts)
    by_word, counts = counts, counts[ranked]
    common = int(np.count_nonzero(counts[len(MARKERS) :] >= min_count))
    size = len(MARKERS) + (common if most is None else min(common, most))
    dropped = counts[size:].sum()
    counts[UNKNOWN] += dropped
    id_of_word = np.full(len(words), UNKNOWN, np.uint32)
    id_of_word[ranked[:size]] = np.arange(size, dtype=np.uint32)
    if not dropped:
        return Numbering(words, ranked[:size], counts[:size], id_of_word.take(word_of))
    by_word[scanner.unsuggestible(words)] = 0
    kept = Numbering.of_sorted(words.take(ranked[:size]), counts[:size], id_of_word.take(word_of))
    return replace(kept, limited=True, unknown_words=int(by_word[ranked[size:]].sum()))
