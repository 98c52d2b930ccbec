"""Group words that occur in similar contexts into classes, and count n-grams of classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ngram.mixing.loading import Ids
from ngram.store._records import look_up
from ngram.store._trie import Trie
from ngram.store._walk import walk
from ngram.training.estimates import MOST_BIGRAMS, clustering_memory
from ngram.training.preset._exchange import exchange
from ngram.training.runtime.scratch import Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.counting import CountedTrie, count_trie
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.shuffle import GroupedRecords, TokenBlock

_Neighbours: TypeAlias = tuple[NDArray[np.int64], NDArray[np.uint16], NDArray[np.float32]]

_CLUSTERED_WORDS = 40_000  # the rest share a class
_PASSES = (2_000, 2_000, 8_000, _CLUSTERED_WORDS, 4_000, 16_000)


def _bigrams(trie: CountedTrie, rare: int) -> tuple[NDArray[np.uint16], NDArray[np.float32]]:
    """Return bigrams and their counts, treating the words from `rare` on as one word.

    If there are too many bigrams, the rarest are left out.
    """
    least = 1 + trie.metadata.ngrams[1] // MOST_BIGRAMS
    pairs, counts = [np.empty((0, 2), np.uint16)], [np.empty(0, np.float32)]
    for segment in trie.segments:
        for words, seen, _ in walk(Trie([segment.mapped()]), 2):
            pairs.append(np.minimum(words[seen >= least], rare).astype(np.uint16))
            counts.append(seen[seen >= least].astype(np.float32))
    return np.concatenate(pairs)[:MOST_BIGRAMS], np.concatenate(counts)[:MOST_BIGRAMS]


def _neighbours(
    own: NDArray[np.uint16], other: NDArray[np.uint16], counts: NDArray[np.float32], words: int
) -> _Neighbours:
    starts = np.concatenate([[0], np.cumsum(np.bincount(own, minlength=words))])
    order = np.argsort(own, kind="stable")
    return starts, other[order], counts[order]


def _cluster(before: _Neighbours, after: _Neighbours, size: int) -> Ids:
    found = exchange(before, after, size, _PASSES)
    return np.unique(found, return_inverse=True)[1].astype(np.uint32)


def cluster_words(
    trie: CountedTrie, words: int, sizes: Sequence[int], workspace: Workspace
) -> list[Ids]:
    """Cluster the commonest words once for each number of classes. No class is empty."""
    words = min(words, _CLUSTERED_WORDS)
    need = clustering_memory(trie.metadata.ngrams[1], sizes)
    with workspace.memory.reserving(need, "finding word classes"):
        pairs, counts = _bigrams(trie, words - 1)
        before = _neighbours(pairs[:, 1], pairs[:, 0], counts, words)
        after = _neighbours(pairs[:, 0], pairs[:, 1], counts, words)
        del pairs, counts
        task = partial(_cluster, before, after)
        return workspace.run("Clustering", task, reversed(sizes), len(sizes))[::-1]


@dataclass(frozen=True)
class _ClassBlock:
    """A block of words, read as their classes."""

    words: TokenBlock
    classes: Ids

    def run_bytes(self, plan: TriePlan) -> int:
        return 2 * self.words.tokens.nbytes

    def run(self, plan: TriePlan) -> GroupedRecords:
        tokens = look_up(self.classes, self.words.tokens.load())
        return TokenBlock(Stored(tokens.shape, tokens.dtype, tokens), self.words.spans).run(plan)


def count_classes(
    blocks: Sequence[TokenBlock],
    classes: Ids,
    counts: NDArray[np.uint64],
    thresholds: tuple[int, ...],
    workspace: Workspace,
) -> CountedTrie:
    """Count the n-grams of classes. `classes` and `counts` cover every id in the blocks."""
    totals = np.bincount(classes, counts).astype(np.uint64)
    plan = TriePlan(cut_segments(totals), len(totals), thresholds, len(totals), continuation=True)
    return count_trie([_ClassBlock(block, classes) for block in blocks], plan, workspace)
