"""Static interpolation: one backoff model that stands for a mix with fixed weights.

The model has every n-gram of every member, with the probability that the mix gives it. Any other
n-gram backs off, by the weight that makes its context's probabilities sum to 1.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.mixing.members import AdaptedMember, Ids, Member
from ngram.mixing.union import UnionVocabulary
from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.tries import TrieModel, open_scorer
from ngram.store._records import sort_records
from ngram.store._vocabulary import StoredVocabulary
from ngram.store._walk import walk
from ngram.store.file import ModelFile
from ngram.system.machine import usable_cores
from ngram.system.parallel import thread_map
from ngram.text._scanner import Scanner
from ngram.text.wordlists import text_settings

Numbers = NDArray[np.float64]

_BATCH_TOKENS = 1 << 18
_NOISE = 1e-6  # an imported probability has seven digits, so a smaller remainder means nothing


class _Level(NamedTuple):
    """The sorted n-grams of one order, and where their two parts are in the order below."""

    ngrams: Ids
    contexts: Ids
    suffixes: Ids


class StaticMix:
    """Interpolates the weighted files of which `vocabulary` is the union. None may be a blend."""

    def __init__(self, files: list[tuple[ModelFile, float]], vocabulary: UnionVocabulary) -> None:
        # A scanner of raw text would have `_UNK_` scored as `<unk>`.
        scanner, self._size = Scanner(text_settings(tokenized=True)), vocabulary.size
        self._terms, self._tries = [], []
        for (file, weight), ids in zip(files, vocabulary.ids_of, strict=True):
            model = TrieModel(scanner, StoredVocabulary(file), open_scorer(file))
            adapted = AdaptedMember(Member(file, model), scanner, vocabulary, ids)
            self._terms.append((weight, adapted))
            self._tries.append((model.scorer.trie, ids))
        unigrams = self._probabilities(np.arange(self._size, dtype=np.uint32)[:, np.newaxis])
        # A file lists its words likeliest first, and the rows of `_levels` hold those ranks.
        ranked = len(MARKERS) + np.argsort(-unigrams[len(MARKERS) :], kind="stable")
        self._ids = np.concatenate([np.arange(len(MARKERS)), ranked]).astype(np.uint32)
        self._unigrams = unigrams[self._ids] / unigrams.sum()
        self._levels = self._union()
        self._listed = (self._ids != MASKED) | vocabulary.masked
        self.counts = [int(self._listed.sum()), *(len(each.ngrams) for each in self._levels)]

    def _union(self) -> list[_Level]:
        """Collect the orders from 2 up, adding any suffix that a pruned ARPA file lacked."""
        ranks = np.argsort(self._ids).astype(np.uint32)
        tries = [(trie, ranks[ids]) for trie, ids in self._tries]
        order = max(trie.order for trie, _ in tries)
        levels, longer = [], np.empty((0, order + 1), np.uint32)
        for length in range(order, 1, -1):
            own = (
                ids[batch[0]]
                for trie, ids in tries
                if length <= trie.order
                for batch in walk(trie, length)
            )
            rows = np.concatenate([longer[:, :-1], longer[:, 1:], *own])
            ngrams, places = _distinct(rows, self._size)
            del rows
            levels.append(_Level(longer, *places[: 2 * len(longer)].reshape(2, -1).copy()))
            longer = ngrams
        levels.append(_Level(longer, longer[:, 0], longer[:, 1]))
        return levels[:0:-1]  # the first was beyond the highest order

    def _probabilities(self, ngrams: Ids) -> Numbers:
        """Give the mix's probability of each row's last word after its other words."""

        def score(rows: Ids) -> Numbers:
            # `</s>` is no context, so each row is scored apart from the one before it.
            padded = np.pad(rows, [(1, 0), (0, 1)], constant_values=EOS)
            padded[0, 0] = BOS
            tokens = padded.ravel()
            found = sum(weight * each.probabilities(tokens, None) for weight, each in self._terms)
            return np.where(rows[:, -1] == BOS, 0, np.reshape(found, padded.shape)[1:, -2])

        step = _BATCH_TOKENS // ngrams.shape[1]
        batches = (ngrams[start : start + step] for start in range(0, len(ngrams), step))
        return np.concatenate([np.empty(0), *thread_map(score, batches, usable_cores())])

    def sections(self) -> Iterator[tuple[Ids, *tuple[Numbers, ...]]]:
        """Yield each order's n-grams in the mix's ids, their probabilities, and their backoffs."""
        ngrams, probabilities = self._ids[:, np.newaxis], self._unigrams
        listed: NDArray[np.bool_] | slice = self._listed
        for level in self._levels:
            longer = self._ids[level.ngrams]
            found = self._probabilities(longer)
            # backoff(h) = (1 - Σ P(w|h)) / (1 - Σ P(w|h')), over the followers w of h
            taken = np.bincount(level.contexts, found, len(ngrams))
            left = 1 - np.bincount(level.contexts, probabilities[level.suffixes], len(ngrams))
            backoffs = (1 - taken) / np.maximum(left, _NOISE)
            # Where every word follows, or rounded probabilities leave nothing over, the context
            # backs off as the mix does for an unknown word, and is scaled to sum to 1.
            full = np.flatnonzero(np.minimum(1 - taken, left) < _NOISE)
            backoffs[full] = self._unknown_ratios(ngrams[full])
            totals = np.maximum(taken + backoffs * np.maximum(left, 0), LEAST_PROBABILITY)
            yield ngrams[listed], probabilities[listed], (backoffs / totals)[listed]
            ngrams, probabilities, listed = longer, found / totals[level.contexts], slice(None)
        yield ngrams[listed], probabilities[listed]

    def _unknown_ratios(self, contexts: Ids) -> Numbers:
        ngrams = np.pad(contexts, [(0, 0), (0, 1)], constant_values=UNKNOWN)
        shorter = np.maximum(self._probabilities(ngrams[:, 1:]), LEAST_PROBABILITY)
        return np.minimum(self._probabilities(ngrams) / shorter, 1)


def _distinct(rows: Ids, words: int) -> tuple[Ids, Ids]:
    """Give the distinct rows in order, and each row's place among them. `rows` is overwritten."""
    shift = EOS + 1  # the sort takes a lower id for the end of a record
    rows += np.uint32(shift)
    order = sort_records(rows, rows.shape[1], 0, words + shift, words + shift)
    is_new = np.arange(len(rows)) == 0
    for column in rows.T:
        ordered = column[order]
        is_new[1:] |= ordered[1:] != ordered[:-1]
    places = np.empty(len(rows), np.uint32)
    places[order] = np.cumsum(is_new, dtype=np.uint32) - 1
    return rows[order[is_new]] - np.uint32(shift), places
