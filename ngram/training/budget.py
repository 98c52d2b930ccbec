"""Fit a model into --max-size, by a smaller vocabulary and by dropping its lesser n-grams."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.errors import LimitError
from ngram.parallel import thread_map
from ngram.scoring._scorer import Scorer
from ngram.scoring.tries import KNESER_NEY, MAIN, open_scorer
from ngram.store._packing import unpack
from ngram.store._walk import walk
from ngram.training._pruning import PRIORITIES, pruned_segment, rank_ngrams
from ngram.training.contents import Contents
from ngram.training.counting import CountedTrie
from ngram.training.options import BuildOptions
from ngram.training.workspace import Workspace

_VOCABULARY_SHARE = 0.18
_BYTES_PER_WORD = 11
# Ranking holds the whole trie. One that is this many times too large is first pruned by count,
# which leaves more than the budget can take, since about a seventh of n-grams occur twice.
_EXCESS_PER_COUNT = 12


def _priorities(
    scorer: Scorer, hidden: NDArray[np.uint8], workspace: Workspace
) -> NDArray[np.uint16]:
    trie, done = scorer.trie, 0
    priorities = np.zeros(trie.node_count, np.uint16)

    def rank(batch: tuple[NDArray[np.uint32], NDArray[np.uint64], NDArray[np.uint64]]) -> int:
        rank_ngrams(scorer, hidden, priorities, batch[0], batch[1])
        return len(batch[0])

    for length in range(trie.order, 1, -1):
        for count in thread_map(rank, walk(trie, length, 1 << 15), workspace.memory.threads):
            done += count
            workspace.progress("Ranking", done, trie.node_count)
    return priorities


def _prune(contents: Contents, budget: int, workspace: Workspace) -> Contents:
    """The largest pruning that fits, or else the smallest."""
    facts = contents.facts["tries"][MAIN]
    file = contents.open(workspace)
    with workspace.reserving(file.size + 2 * sum(facts["ngrams"]), "pruning to --max-size"):
        scorer = open_scorer(file)
        hidden = unpack(file.section("words.hidden")).astype(np.uint8)
        priorities = _priorities(scorer, hidden, workspace)

        def keeping(least: int) -> Contents:
            workspace.progress("Pruning", 0, None)
            keeps_lost = facts["smoothing"] == KNESER_NEY
            copy = partial(pruned_segment, scorer.trie, priorities, least, keeps_lost)
            segments, ngrams = [], np.zeros(scorer.trie.order, np.int64)
            for data, nodes in thread_map(
                copy, range(len(scorer.trie.segments)), workspace.memory.threads
            ):
                segments.append(workspace.scratch.keep(np.frombuffer(data, np.uint8)))
                ngrams += nodes
            return contents.with_trie(CountedTrie(segments, facts | {"ngrams": ngrams.tolist()}))

        least = bisect_left(range(PRIORITIES), True, key=lambda at: keeping(at).size <= budget)
        return keeping(least)


def _refuse(budget: int, smallest: Contents) -> LimitError:
    size = smallest.size
    for _ in range(2):  # the file records its own budget
        smallest.facts["options"]["max_size"] = size
        size = smallest.size
    return LimitError(
        f"--max-size of {budget:,} bytes cannot be met; "
        f"the smallest possible model of this text takes {size} bytes"
    )


def fit_budget(
    assemble: Callable[[BuildOptions], Contents], options: BuildOptions, workspace: Workspace
) -> Contents:
    budget = options.max_bytes
    contents = assemble(options)
    if budget is None or contents.size <= budget:
        return contents
    recorded, excess = options.recorded(), contents.size // (_EXCESS_PER_COUNT * budget)
    words = min(
        int(_VOCABULARY_SHARE * budget / _BYTES_PER_WORD), options.vocab_size or contents.size
    )
    first, *rest = options.thresholds
    prune = [first, *(max(threshold, excess) for threshold in rest)]
    while True:
        del contents
        contents = assemble(replace(options, vocab_size=max(words, 1), prune=prune))
        contents.facts["options"] = dict(recorded)
        contents = _prune(contents, budget, workspace)
        if contents.size <= budget:
            return contents
        if words <= 1:
            raise _refuse(budget, contents)
        words //= 8
