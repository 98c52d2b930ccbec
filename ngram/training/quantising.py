"""Replace an imported trie's probabilities and backoffs by short codes, order by order."""

import heapq
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.arpa._filler import recoded_segment
from ngram.store._trie import Trie
from ngram.store._walk import walk
from ngram.store.metadata import Codebooks
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.counting import CountedTrie

Numbers = NDArray[np.int64]

LEAST_BITS, MOST_BITS = 2, 16
_BIN_SHIFT = 12  # values within 0.0004 of each other, in log10, may always share a code
_BINS = 1 << (32 - _BIN_SHIFT)
_ZERO = 1 << 31  # a backoff of 0, among values that rise with the backoff
_BATCH = 1 << 15


def _rising(backoffs: Numbers) -> Numbers:
    """Convert stored backoffs, whose lowest bit is the sign, to numbers that sort by value.

    In both forms, 0 means that there is no backoff.
    """
    steps = backoffs >> 1
    return np.where(steps, _ZERO + np.where(backoffs & 1, -steps, steps), 0)


def _stored(rising: Numbers) -> Numbers:
    return np.where(rising, np.abs(rising - _ZERO) << 1 | (rising < _ZERO), 0)


def _cells(counts: Numbers, sums: NDArray[np.float64], most: int) -> list[int]:
    """Cut the bins into cells, and return their starts. Each cut lowers squared error most."""
    below = np.concatenate([[0], np.cumsum(counts)])
    mass = np.concatenate([[0], np.cumsum(sums)])
    starts: list[int] = [0]
    cuts: list[tuple[float, int, int, int]] = []

    def offer(start: int, stop: int) -> None:
        if stop - start > 1:
            inner = slice(start + 1, stop)
            left, right = below[inner] - below[start], below[stop] - below[inner]
            apart = (mass[stop] - mass[inner]) / right - (mass[inner] - mass[start]) / left
            gains = apart**2 / (1 / left + 1 / right)
            heapq.heappush(cuts, (-gains.max(), start, start + 1 + int(gains.argmax()), stop))

    offer(0, len(counts))
    while cuts and len(starts) < most:
        _, start, cut, stop = heapq.heappop(cuts)
        starts.append(cut)
        offer(start, cut)
        offer(cut, stop)
    return sorted(starts)


class _Quantiser(NamedTuple):
    bounds: Numbers
    """The least value of each cell after the first, which holds only 0."""
    codes: Numbers
    """The code of each cell."""
    values: Numbers
    """The value of each code, which is the mean of its cell."""

    def encode(self, values: Numbers) -> Numbers:
        return self.codes[np.searchsorted(self.bounds, values, side="right")]


class _Histogram:
    """A histogram of 32-bit values. It leaves out 0, which always has the code 0."""

    def __init__(self) -> None:
        self._counts, self._sums = np.zeros(_BINS, np.int64), np.zeros(_BINS, np.float64)

    def add(self, values: Numbers) -> None:
        values = values[values > 0]
        np.add.at(self._counts, values >> _BIN_SHIFT, 1)
        np.add.at(self._sums, values >> _BIN_SHIFT, values.astype(np.float64))

    def quantiser(self, bits: int, keep_order: bool) -> _Quantiser:
        """Choose the codes. Without `keep_order`, the commonest values get the cheapest ones."""
        bins = np.flatnonzero(self._counts)
        starts = _cells(self._counts[bins], self._sums[bins], 2**bits - 1) if len(bins) else []
        counts = np.add.reduceat(self._counts[bins], starts)
        means = np.rint(np.add.reduceat(self._sums[bins], starts) / counts).astype(np.int64)
        cells = np.argsort(means if keep_order else -counts, kind="stable")
        return _Quantiser(
            np.maximum(bins[starts] << _BIN_SHIFT, 1),
            np.concatenate([[0], 1 + np.argsort(cells)]),
            np.concatenate([[0], means[cells]]),
        )


def _fit(segments: Sequence[Stored], bits: int, length: int) -> tuple[_Quantiser, _Quantiser]:
    probabilities, backoffs = _Histogram(), _Histogram()
    for segment in segments:
        for _, values, weights in walk(Trie([segment.mapped()]), length, _BATCH):
            probabilities.add(values.astype(np.int64))
            backoffs.add(_rising(weights.astype(np.int64)))
    return probabilities.quantiser(bits, True), backoffs.quantiser(bits, False)


def _recode(
    quantisers: Sequence[tuple[_Quantiser, _Quantiser]], scratch: Scratch, segment: Stored
) -> Stored:
    trie, levels = Trie([segment.mapped()]), []
    for length, (probabilities, backoffs) in enumerate(quantisers, 1):
        level, done = np.empty((trie.sizes[0, length - 1], 2), np.uint32), 0
        for _, values, weights in walk(trie, length, _BATCH):
            rows = level[done : done + len(values)]
            rows[:, 0] = probabilities.encode(values.astype(np.int64))
            rows[:, 1] = backoffs.encode(_rising(weights.astype(np.int64)))
            done += len(rows)
        levels.append(level)
    return scratch.keep(np.frombuffer(recoded_segment(trie, levels), np.uint8))


def quantised(trie: CountedTrie, bits: int, workspace: Workspace) -> CountedTrie:
    order, segments = len(trie.metadata.ngrams), trie.segments
    fit = partial(_fit, segments, bits)
    quantisers = workspace.run("Binning", fit, range(1, order + 1), order)
    codebooks = Codebooks(
        [probabilities.values.tolist() for probabilities, _ in quantisers],
        [_stored(backoffs.values).tolist() for _, backoffs in quantisers],
    )
    recode = partial(_recode, quantisers, workspace.scratch)
    recoded = workspace.run("Quantising", recode, segments, len(segments))
    return CountedTrie(recoded, replace(trie.metadata, codebooks=codebooks))
