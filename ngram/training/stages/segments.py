"""Plan the shape of a trie, and cut its first words into segments."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

SEGMENT_TOKENS = 1 << 18  # about what one core sorts within its cache
_SEGMENTS_WANTED = 2048  # beyond this, segments grow instead


def cut_segments(counts: NDArray[np.uint64]) -> NDArray[np.int64]:
    """Return each segment's first word. Only the counts decide, so builds are reproducible."""
    ends = np.cumsum(counts, dtype=np.int64)
    tokens = max(SEGMENT_TOKENS, int(ends[-1]) // _SEGMENTS_WANTED)
    bounds = [0]
    while (first := bounds[-1]) < len(counts):
        limit = (int(ends[first - 1]) if first else 0) + tokens
        bounds.append(max(first + 1, int(np.searchsorted(ends, limit, side="right"))))
    return np.array(bounds, np.int64)


@dataclass(frozen=True, eq=False)
class TriePlan:
    bounds: NDArray[np.int64]
    words: int
    """One more than any id in a record."""
    thresholds: tuple[int, ...]
    kept_words: int
    """Unigrams from this id on are pruned."""
    continuation: bool = False
    weighted: bool = False
    payload: int = 0
    """The number of further fields in a record, which sorting carries along."""

    @property
    def order(self) -> int:
        return len(self.thresholds)

    @property
    def width(self) -> int:
        """The number of fields in a record."""
        return self.order + self.continuation + 2 * self.weighted + self.payload

    @property
    def segments(self) -> int:
        return len(self.bounds) - 1

    @cached_property
    def segment_of(self) -> NDArray[np.uint32]:
        return np.repeat(np.arange(self.segments, dtype=np.uint32), np.diff(self.bounds))

    def first_words(self, segment: int) -> tuple[int, int]:
        return int(self.bounds[segment]), int(self.bounds[segment + 1])
