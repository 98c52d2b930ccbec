"""Read a trie's n-grams out as tables."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.store._trie import Trie
from ngram.store._vocabulary import Vocabulary
from ngram.store._walk import walk

_ROWS_AT_A_TIME = 1 << 16

Table = tuple[NDArray[np.uint32], NDArray[np.uint64]]
"""A row of words, and a count, for each n-gram."""
Score = Callable[[NDArray[np.uint32], NDArray[np.uint64]], NDArray[Any]]


class NgramCount(NamedTuple):
    tokens: tuple[str, ...]
    count: int  # type: ignore[assignment]

    def __repr__(self) -> str:
        return repr(tuple(self))


def best_ngrams(
    trie: Trie,
    length: int,
    top: int | None,
    score: Score = lambda _, counts: counts.view(np.int64),
    wanted: NDArray[np.bool_] | None = None,
) -> Table:
    """Find the best n-grams that score above 0, among those whose words are all `wanted`.

    Equal scores keep the trie's order, in which commoner words come first.
    """

    def best(tables: list[Table]) -> Table:
        words, counts = (np.concatenate(column) for column in zip(*tables, strict=True))
        rows = np.argsort(-score(words, counts), kind="stable")[:top]
        return words[rows], counts[rows]

    tables: list[Table] = [(np.empty((0, length), np.uint32), np.empty(0, np.uint64))]
    least = 0
    for words, counts, _ in walk(trie, length) if top != 0 else ():
        rows = np.flatnonzero(score(words, counts) > least)
        if wanted is not None:
            rows = rows[wanted[words[rows]].all(axis=1)]
        tables.append((words[rows], counts[rows]))
        if top and sum(len(table[1]) for table in tables) > 2 * top:
            tables = [best(tables)]
            least = score(*tables[0])[-1]
    return best(tables)


def commonest_first(
    trie: Trie, vocabulary: Vocabulary, length: int, top: int | None
) -> Iterator[tuple[tuple[str, ...], int]]:
    words, counts = best_ngrams(trie, length, top)
    name = vocabulary.word if words.size < vocabulary.size else vocabulary.words().__getitem__
    for start in range(0, len(counts), _ROWS_AT_A_TIME):
        rows = slice(start, start + _ROWS_AT_A_TIME)
        columns = [map(name, column) for column in words[rows].T.tolist()]
        yield from zip(zip(*columns, strict=True), counts[rows].tolist(), strict=True)
