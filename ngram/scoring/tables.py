"""Read a trie's counts out as tables."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.store._trie import Trie
from ngram.store._vocabulary import Vocabulary
from ngram.store._walk import walk

_ROWS_AT_A_TIME = 1 << 16

Table = tuple[NDArray[np.uint32], NDArray[np.uint64]]


def _commonest(tables: list[Table], top: int | None) -> Table:
    words, counts = (np.concatenate(column) for column in zip(*tables, strict=True))
    rows = np.argsort(~counts, kind="stable")[: np.count_nonzero(counts)][:top]
    return words[rows], counts[rows]


def commonest_first(
    trie: Trie, vocabulary: Vocabulary, length: int, top: int | None
) -> Iterator[tuple[tuple[str, ...], int]]:
    """Equal counts keep the trie's order, in which commoner words come first."""
    tables: list[Table] = [(np.empty((0, length), np.uint32), np.empty(0, np.uint64))]
    for words, counts, _ in walk(trie, length):
        tables.append((words, counts))
        if top is not None and sum(len(table[1]) for table in tables) > 2 * top:
            tables = [_commonest(tables, top)]
    words, counts = _commonest(tables, top)
    del tables
    name = vocabulary.word if words.size < vocabulary.size else vocabulary.words().__getitem__
    for start in range(0, len(counts), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        columns = [map(name, column) for column in words[rows].T.tolist()]
        yield from zip(zip(*columns, strict=True), counts[rows].tolist(), strict=True)
