"""Make the n-grams of tables agree with each other, as those of a text do.

Tables may lack an order, or stop at their commonest rows. So, from the longest down, an n-gram
occurred at least as often as all that extend it to the right, and all that extend it to the left.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.training.recounting import weighted_records
from ngram.training.runtime.scratch import Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.shuffle import Records
from ngram.training.tables.reading import Ngrams

# Where evidence comes from. A table of order n is _TABLE + n.
_AS_PREFIX, _AS_SUFFIX, _TABLE = range(3)
_WORKING_COPIES = 16  # copies of a part that exist while it is summed
_MIXER = np.uint64(0x9E3779B97F4A7C15)


class Reconciled(NamedTuple):
    places: NDArray[np.uint32]
    counts: NDArray[np.uint64]
    continued: NDArray[np.uint64]
    """How many of those occurrences have a known next token."""
    preceded: NDArray[np.uint64]
    """How many have a known token before them."""


class Evidence:
    """Collects rows of an n-gram, a count and that count's origin in scratch space."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._by_length: dict[int, list[Stored]] = defaultdict(list)

    def add(self, ngrams: Ngrams) -> None:
        self._keep(ngrams.places, ngrams.written + _TABLE, ngrams.counts)

    def _keep(
        self,
        places: NDArray[np.uint32],
        origin: NDArray[np.uint32] | int,
        counts: NDArray[np.uint64],
    ) -> None:
        length, origins = places.shape[1], np.full(len(places), origin, np.uint32)
        rows = weighted_records(places, length, origins, counts)
        self._by_length[length].append(self._workspace.scratch.keep(rows))

    def reconciled(self, trust_words: bool) -> Iterator[Reconciled]:
        """Yield the reconciled n-grams, longest first.

        With `trust_words`, a word keeps its own count even if more n-grams end in it.
        """
        for length in range(max(self._by_length, default=0), 0, -1):
            for rows in self._parts(length):
                found = _summed(rows, length, trust_words and length == 1)
                if length > 1:
                    self._keep(found.places[:, :-1], _AS_PREFIX, found.counts)
                    self._keep(found.places[:, 1:], _AS_SUFFIX, found.counts)
                yield found

    def _parts(self, length: int) -> Iterator[Records]:
        """Split the rows into parts that fit in memory, keeping each n-gram's rows together."""
        blocks, workspace = self._by_length.pop(length), self._workspace
        count = 1 + _WORKING_COPIES * sum(each.nbytes for each in blocks) // workspace.task_bytes
        parts: dict[int, list[Stored]] = defaultdict(list)
        while blocks:
            rows = blocks.pop().load()
            hashes = np.zeros(len(rows), np.uint64)
            for column in rows.T[:length]:
                hashes = (hashes + column) * _MIXER
            part_of = (hashes >> np.uint64(32)) % np.uint64(count)
            for part in np.unique(part_of).tolist():
                parts[part].append(workspace.scratch.keep(rows[part_of == part]))
        for done, part in enumerate(list(parts)):
            workspace.progress("Summing", done, count)
            yield np.concatenate([each.load() for each in parts.pop(part)])


def _summed(rows: Records, length: int, trusted: bool) -> Reconciled:
    """Sum each n-gram's counts by origin and take the largest, since all describe one text."""
    rows = rows[np.lexsort(rows.T[length::-1])]
    counts = np.ascontiguousarray(rows[:, -2:]).view(np.uint64).ravel()
    begins = np.append(True, (rows[1:, :length] != rows[:-1, :length]).any(axis=1))
    places, ngram_of = rows[begins, :length], np.cumsum(begins) - 1

    def total(origin: int) -> NDArray[np.uint64]:
        sums, chosen = np.zeros(len(places), np.uint64), rows[:, length] == origin
        np.add.at(sums, ngram_of[chosen], counts[chosen])
        return sums

    continued, preceded = total(_AS_PREFIX), total(_AS_SUFFIX)
    most = np.where(trusted & (total(_TABLE + length) > 0), np.uint64(0), preceded)
    for origin in set(np.unique(rows[:, length]).tolist()) - {_AS_SUFFIX}:
        most = np.maximum(most, total(origin))
    return Reconciled(places, most, continued, np.where(preceded > most, np.uint64(0), preceded))
