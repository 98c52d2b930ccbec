"""Tables of contexts and their followers: joining them in time order, and keeping them small."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

HALF_LIFE = 50_000  # a word's weight halves each time this many tokens are learned
MAX_FOLLOWERS = 256
NO_WORD = 0
ID_BITS = 32

_ID_MASK = (1 << ID_BITS) - 1
_SPARED_USES = 32  # or a full context would shut out every newcomer
_RECENT_WORTH = 9  # a use just now is worth ten old ones

# The n-th use of a context takes 1.5 / (n + 0.5) of the whole, so it weighs about √n times the
# first, but it takes no less than the last of these shares.
_SHARES = 1.5 / (np.arange(2, 1500) + 0.5)
_SLOWEST_CHANGE = 1 / 1000
_LOG_WHOLE = np.concatenate([[-np.inf, 0], -np.log1p(-_SHARES).cumsum()])

Integers = NDArray[np.int64]


def _log_whole(uses: Integers) -> NDArray[np.float64]:
    """Give the log of what so many uses weigh together, if the first weighs 1."""
    listed = np.minimum(uses, len(_LOG_WHOLE) - 1)
    whole: NDArray[np.float64] = _LOG_WHOLE[listed] - (uses - listed) * np.log1p(-_SLOWEST_CHANGE)
    return whole


def fade(age: Any) -> Any:
    """Give the share of a weight that is left after so many tokens."""
    return 2.0 ** (-age / HALF_LIFE)


def by_worth(uses: NDArray[Any], weights: NDArray[np.float64]) -> NDArray[np.intp]:
    """Sort for eviction: what was used once, and then the rest. `weights` are the faded uses."""
    return np.lexsort((weights, uses + _RECENT_WORTH * weights, uses > 1))


def context_keys(last: Integers, earlier: Integers | int) -> Integers:
    return last << ID_BITS | earlier


def groups(values: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """Sort the values stably.

    Give that order, and where each run of equal values starts and stops in it.
    """
    order = np.argsort(values, kind="stable")
    ranked = values[order]
    bounds = np.flatnonzero(np.concatenate([[True], ranked[1:] != ranked[:-1], [True]]))
    return (order, bounds[:-1], bounds[1:]) if len(values) else (order, order, order)


class Ngrams(NamedTuple):
    """A row is some successive uses of a context. Each has `sizes` followers, back to back."""

    keys: Integers
    uses: Integers
    used: Integers
    sizes: Integers
    followers: Integers
    shares: NDArray[np.float64]
    """Those of a row sum to 1."""
    ages: Integers
    """Uses of the context since the follower's last."""

    @classmethod
    def of_uses(cls, keys: Integers, followers: Integers, clocks: Integers) -> Self:
        ones = np.ones_like(keys)
        return cls(keys, ones, clocks, ones, followers, np.ones(len(keys)), np.zeros_like(keys))

    @classmethod
    def unpacked(cls, rows: Integers, packed: bytes) -> Self:
        """Read rows of (key, uses, used, size), and their blobs of followers end to end."""
        keys, uses, used, sizes = rows.T
        is_id = _id_cells(sizes)
        followers = np.frombuffer(packed, "<u4")[is_id].astype(np.int64)
        shares = np.frombuffer(packed, "<f4")[~is_id].astype(np.float64)
        ages = np.full_like(followers, _SPARED_USES)
        return cls(keys, uses, used, sizes, followers, shares, ages)

    def packed(self) -> Iterator[tuple[int, int, int, int, bytes]]:
        """Yield the rows as the table `contexts` stores them."""
        order = np.lexsort((-self.shares, self._rows()))
        is_id = _id_cells(self.sizes)
        cells = np.empty(len(is_id), "<u4")
        cells[is_id], cells.view("<f4")[~is_id] = self.followers[order], self.shares[order]
        data, stops = cells.tobytes(), (2 * cells.itemsize * self.sizes.cumsum()).tolist()
        blobs = map(data.__getitem__, map(slice, [0, *stops], stops))
        columns = (*self._context_words(), self.uses, self.used)
        return zip(*(column.tolist() for column in columns), blobs, strict=True)

    def _rows(self) -> NDArray[np.intp]:
        return np.repeat(np.arange(len(self.keys)), self.sizes)

    def _context_words(self) -> tuple[Integers, Integers]:
        return self.keys >> ID_BITS, self.keys & _ID_MASK

    def moved(self, ids: Integers, clock: int) -> Self:
        """Copy the n-grams with each word's id looked up in `ids`, and `clock` tokens later."""
        last, earlier = self._context_words()
        keys = context_keys(ids[last], ids[earlier])
        return self._replace(keys=keys, used=self.used + clock, followers=ids[self.followers])

    def only(self, rows: NDArray[np.bool_]) -> "Ngrams":
        return self._keeping(np.repeat(rows, self.sizes))

    def _keeping(self, kept: NDArray[np.bool_]) -> "Ngrams":
        """Keep only these followers, and the rows that still have one."""
        rows, shares = self._rows()[kept], self.shares[kept]
        sizes = np.bincount(rows, minlength=len(self.keys))
        totals = np.bincount(rows, shares, len(self.keys))
        shares = shares / np.where(totals > 0, totals, 1)[rows]
        left = sizes > 0
        columns = (self.keys[left], self.uses[left], self.used[left], sizes[left])
        return Ngrams(*columns, self.followers[kept], shares, self.ages[kept])

    def without(self, words: Collection[int]) -> "Ngrams":
        """Remove every n-gram that holds one of the words, and subtract its uses."""
        if not words:
            return self
        ids = np.array(list(words))
        last, earlier = self._context_words()
        rows = self._rows()
        kept = ~(np.isin(last, ids) | np.isin(earlier, ids))[rows] & ~np.isin(self.followers, ids)
        share = np.bincount(rows, self.shares * kept, len(self.keys))
        sizes = np.bincount(rows[kept], minlength=len(self.keys))
        fewer = np.maximum(sizes, np.rint(self.uses * share).astype(np.int64))
        return self._replace(uses=np.where(sizes < self.sizes, fewer, self.uses))._keeping(kept)

    def capped(self) -> "Ngrams":
        """Drop the lightest followers of each context that has too many, but never the latest."""
        rows = self._rows()
        crowded = np.flatnonzero((self.sizes > MAX_FOLLOWERS)[rows])
        if not len(crowded):
            return self
        worst_last = (-self.shares[crowded], self.ages[crowded] >= _SPARED_USES, rows[crowded])
        places = crowded - (self.sizes.cumsum() - self.sizes)[rows[crowded]]
        kept = np.ones(len(rows), np.bool_)
        kept[crowded[np.lexsort(worst_last)]] = places < MAX_FOLLOWERS
        return self._keeping(kept)

    def best(self, count: int, clock: int) -> "Ngrams":
        """Keep at most `count` n-grams, in the contexts with the most uses for each follower."""
        uses = self.uses / self.sizes
        order = by_worth(uses, uses * fade(clock - self.used))[::-1]
        rows = np.empty(len(order), np.bool_)
        rows[order] = self.sizes[order].cumsum() <= count
        return self.only(rows)


def _id_cells(sizes: Integers) -> NDArray[np.bool_]:
    """Mark the cells that hold ids. A blob has the ids of its followers, then as many shares."""
    return np.repeat(np.tile([True, False], len(sizes)), np.repeat(sizes, 2))


def joined(tables: Sequence[Ngrams]) -> Ngrams:
    """Merge tables into one row for each context, sorted by key.

    Rows and tables come oldest first.
    """
    keys, uses, used, sizes, followers, shares, ages = map(
        np.concatenate, zip(*tables, strict=True)
    )
    order, starts, stops = groups(keys)
    context = np.empty(len(order), np.int64)
    context[order] = np.repeat(np.arange(len(starts)), stops - starts)
    keys, used = keys[order[starts]], used[order[stops - 1]]
    totals = np.zeros(len(starts), np.int64)
    np.add.at(totals, context, uses)

    # A row stands for the uses of its context after `until - uses` and up to `until`.
    until = np.empty_like(uses)
    until[order] = uses[order].cumsum()
    until -= (totals.cumsum() - totals)[context]
    whole = _log_whole(totals)[context]
    shares *= np.repeat(
        np.exp(_log_whole(until) - whole) - np.exp(_log_whole(until - uses) - whole), sizes
    )
    ages += np.repeat(totals[context] - until, sizes)

    pairs = np.repeat(context, sizes) << ID_BITS | followers
    order, starts, _ = groups(pairs)
    pairs = pairs[order[starts]]
    sizes = np.bincount(pairs >> ID_BITS, minlength=len(keys))
    shares, ages = np.add.reduceat(shares[order], starts), np.minimum.reduceat(ages[order], starts)
    return Ngrams(keys, totals, used, sizes, pairs & _ID_MASK, shares, ages)
