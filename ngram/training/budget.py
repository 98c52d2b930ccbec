"""Fit a model into --max-size by shrinking its vocabulary and dropping its least useful n-grams."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.errors import LimitError
from ngram.markers import MARKERS
from ngram.scoring._scorer import Scorer
from ngram.scoring.tries import open_scorer
from ngram.store._packing import unpack
from ngram.store._walk import walk
from ngram.store.emoji import SEQUENCES, TRIE, StoredEmoji
from ngram.store.file import ModelFile, file_size
from ngram.store.metadata import CLASS_TRIES, KNESER_NEY, MAIN
from ngram.training._pruning import PRIORITIES, pruned_segment, rank_ngrams
from ngram.training.assembly import Assembler
from ngram.training.compacting import compacted
from ngram.training.estimates import (
    RANK_BYTES,
    class_models,
    class_trie_size,
)
from ngram.training.options import ACCURATE, BuildOptions
from ngram.training.recounting import emoji_records
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.counting import CountedTrie
from ngram.training.stages.emoji import emoji_sections

_VOCABULARY_SHARE = 0.18  # the share of a size budget that the commonest words get
_BYTES_PER_WORD = 11
_EMOJI_SHARE = 0.05  # the most that emoji get of a budget that the whole model exceeds
# Ranking holds the whole trie. One that is this many times too large is first pruned by count,
# which leaves more than the budget can take, since about a seventh of n-grams occur twice.
_EXCESS_PER_COUNT = 16
_MOST_COMPACTED = 4  # compacting shrinks a model by less than this factor, or than its order
_SECANT_STEPS = 10  # after these the search bisects, which is sure to end soon
_FULL = 0.997  # the share of the budget that counts as filling it
_HANDICAP = 2048  # an n-gram of a source or of classes must contribute four times as much


def _priorities(
    scorer: Scorer, hidden: NDArray[np.uint8], workspace: Workspace
) -> NDArray[np.uint16]:
    trie, done = scorer.trie, 0
    priorities = np.zeros(trie.node_count, np.uint16)

    def rank(batch: tuple[NDArray[np.uint32], NDArray[np.uint64], NDArray[np.uint64]]) -> int:
        rank_ngrams(scorer, hidden, priorities, batch[0], batch[1])
        return len(batch[0])

    for length in range(trie.order, 1, -1):
        for count in workspace.map_here(rank, walk(trie, length, 1 << 15)):
            done += count
            workspace.progress("Ranking", done, trie.node_count)
    return priorities


class _PrunableTrie:
    """A trie whose n-grams have been ranked, so that it can be pruned to any priority."""

    def __init__(self, file: ModelFile, name: str, workspace: Workspace) -> None:
        self._metadata, self._workspace = file.metadata.tries[name], workspace
        self._handicap = 0 if name == MAIN else _HANDICAP
        scorer = open_scorer(file, name)
        hidden = unpack(file.section("words.hidden")).astype(np.uint8)
        if name.startswith(CLASS_TRIES):
            hidden = (np.arange(scorer.trie.stop_word) < len(MARKERS)).astype(np.uint8)
        self._trie, self._priorities = scorer.trie, _priorities(scorer, hidden, workspace)

    def sizes(self) -> NDArray[np.int64]:
        """Count the n-grams that `keeping` would leave, for each `least` up to PRIORITIES."""
        counts = np.zeros(PRIORITIES + 1 + self._handicap, np.int64)
        np.add.at(counts, self._priorities, 1)
        return np.cumsum(counts[::-1])[::-1][self._handicap :]

    def keeping(self, least: int) -> CountedTrie:
        workspace, trie = self._workspace, self._trie
        workspace.progress("Pruning", 0, None)
        keeps_lost = self._metadata.smoothing == KNESER_NEY
        copy = partial(pruned_segment, trie, self._priorities, least + self._handicap, keeps_lost)
        segments, ngrams = [], np.zeros(trie.order, np.int64)
        for data, nodes in workspace.map_here(copy, range(len(trie.segments))):
            segments.append(workspace.scratch.keep(np.frombuffer(data, np.uint8)))
            ngrams += nodes
        return CountedTrie(segments, replace(self._metadata, ngrams=ngrams.tolist()))


@contextmanager
def _ranking(
    contents: Contents, names: Collection[str], spare: int, workspace: Workspace
) -> Iterator[dict[str, _PrunableTrie]]:
    nodes = sum(sum(contents.metadata.tries[name].ngrams) for name in names)
    need = contents.size + RANK_BYTES * nodes + spare
    if contents.tuning is None:
        workspace.memory.expect_at_most(need)
    with workspace.memory.reserving(need, "pruning to --max-size"):
        file = contents.open(workspace)
        tries = {name: _PrunableTrie(file, name, workspace) for name in names}
        yield tries
        tries.clear()


def _search(
    keeping: Callable[[int], Contents], ngrams: NDArray[np.int64], whole: int, budget: int
) -> tuple[int, Contents]:
    """Find the priority to prune at that best fills the budget, and return it with the model.

    Bytes are nearly linear in the n-grams kept, so the secant method takes only a few tries.
    """
    too_low, least, best = -1, PRIORITIES, keeping(PRIORITIES)
    points, aim = [(int(ngrams[0]), whole), (0, best.size)], (1 + _FULL) / 2 * budget
    while best.size < _FULL * budget and too_low + 1 < least:
        (before, size_before), (last, size) = points[-2:]
        guess = (too_low + least) // 2
        if size != size_before and len(points) < _SECANT_STEPS:
            wanted = last + (aim - size) * (last - before) / (size - size_before)
            guess = min(max(int(np.count_nonzero(ngrams > wanted)), too_low + 1), least - 1)
        pruned = keeping(guess)
        points.append((int(ngrams[guess]), pruned.size))
        alike = np.flatnonzero(ngrams == ngrams[guess])
        if pruned.size <= budget:
            least, best = int(alike[0]), pruned
        else:
            too_low = int(alike[-1])
    return least, best


def _with_fewer_emoji(contents: Contents, budget: int, workspace: Workspace) -> Contents:
    """Drop the rarest pairs of an emoji and a word, until the rest fit their share."""
    names = SEQUENCES, TRIE, f"{TRIE}.directory"
    others = {name: parts for name, parts in contents.sections.items() if name not in names}
    without, words = replace(contents, sections=others), contents.metadata.word_ids
    most = without.size + _EMOJI_SHARE * budget
    if contents.size <= most or not (stored := StoredEmoji.of(contents.open(workspace))):
        return contents
    records = emoji_records([(stored, np.arange(words, dtype=np.uint32))], workspace.scratch)
    threshold = 0
    while contents.size > most:
        threshold += 1 + threshold // 3
        contents = without.with_sections(emoji_sections(records, words, threshold, workspace))
    return contents


def _prune(contents: Contents, budget: int, workspace: Workspace) -> Contents:
    """Return the largest compact model that fits, or the smallest one if none does."""
    contents = _with_fewer_emoji(contents, budget, workspace)
    to_compact = min(contents.size, 2 * budget)
    with _ranking(contents, contents.metadata.tries, to_compact, workspace) as tries:

        def keeping(least: int) -> Contents:
            pruned = contents
            for name, trie in tries.items():
                pruned = pruned.with_trie(trie.keeping(least), name)
            return compacted(pruned, workspace)

        ngrams = np.sum([trie.sizes() for trie in tries.values()], axis=0)
        least, pruned = _search(keeping, ngrams, contents.size, budget)
    if contents.tuning is None:
        return pruned
    # The gate has to be fitted to tries that are as sparse as the final ones.
    with _ranking(contents.on_trial(), contents.tuning.trial, 0, workspace) as tries:
        trial = {name: trie.keeping(least) for name, trie in tries.items()}
    return replace(pruned, tuning=contents.tuning._replace(trial=trial))


def _refuse(budget: int, smallest: Contents) -> LimitError:
    size = smallest.size
    for _ in range(2):  # the file records its own budget
        smallest.metadata.options["max_size"] = size
        size = smallest.size
    return LimitError(
        f"--max-size of {budget:,} bytes cannot be met; "
        f"the smallest possible model of this text takes {size} bytes"
    )


class _Unpruned(NamedTuple):
    size: int
    tries: int
    words: int


def _unpruned(contents: Contents, options: BuildOptions) -> _Unpruned:
    """Describe the whole model, with a guess for a preset that is yet to be added."""
    metadata, classes = contents.metadata, 0
    if options.preset == ACCURATE and metadata.mixture is None:
        tokens = metadata.tokens + 2 * (metadata.sentences or 0)
        classes = len(class_models(tokens, metadata.vocabulary, metadata.order))
    main = file_size(metadata, {"main": contents.sections[f"tries.{MAIN}"]})
    size = contents.size + classes * class_trie_size(main)
    return _Unpruned(size, len(metadata.tries) + classes, metadata.vocabulary)


def _affordable_words(budget: int, tries: int) -> int:
    per_word = _BYTES_PER_WORD + tries - 1  # each trie lists every word
    return int(_VOCABULARY_SHARE * budget / per_word)


def fit_budget(assembler: Assembler, options: BuildOptions, workspace: Workspace) -> Contents:
    """Assemble the model, and shrink it if it is larger than --max-size."""
    budget = options.max_bytes
    if budget is None:
        return assembler.assemble(options)
    # A preset is slow to train, so a model without it first shows whether it could fit whole.
    contents = assembler.assemble(replace(options, preset=None))
    if options.preset and contents.size <= budget:
        del contents
        contents = assembler.assemble(options)
    if contents.size <= budget and not options.compact:
        return contents
    is_complete = bool(options.preset) == bool(contents.metadata.mixture)
    most_compacted = max(_MOST_COMPACTED, contents.metadata.order)
    if is_complete and contents.size <= most_compacted * budget:
        if (whole := compacted(contents, workspace)).size <= budget:
            return whole
        del whole
    words = _affordable_words(budget, len(contents.metadata.tries))
    if is_complete and contents.metadata.vocabulary <= words and options.preset:
        contents = _prune(contents, budget, workspace)
        if contents.size <= budget:
            return contents
    unpruned = _unpruned(contents, options)
    del contents
    return _with_fewer_words(assembler, unpruned, budget, options, workspace)


def _with_fewer_words(
    assembler: Assembler,
    unpruned: _Unpruned,
    budget: int,
    options: BuildOptions,
    workspace: Workspace,
) -> Contents:
    """Assemble and prune with smaller or larger vocabularies until the model fills the budget."""
    recorded, excess = options.recorded(), unpruned.size // (_EXCESS_PER_COUNT * budget)
    allowed = options.vocab_size or unpruned.size
    most_words = min(unpruned.words, allowed)
    words = min(_affordable_words(budget, unpruned.tries), allowed)
    first, *rest = options.thresholds
    may_grow = True
    while True:
        prune = [first, *(max(threshold, excess) for threshold in rest)]
        contents = assembler.assemble(replace(options, vocab_size=max(words, 1), prune=prune))
        counted = contents.metadata.tries
        contents = _prune(contents.with_metadata(options=recorded), budget, workspace)
        has_room = (
            may_grow and contents.metadata.tries == counted and contents.size < _FULL * budget
        )
        if contents.size > budget:
            if words <= 1:
                raise _refuse(budget, contents)
            words, may_grow = words // 8, False
        elif has_room and excess:
            excess //= 2
        elif has_room and words < most_words:
            words = min(2 * words + 1, most_words)
        else:
            return contents
        del contents
