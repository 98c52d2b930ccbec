"""Turn an unpruned model back into weighted records, which the counter can add to others.

Raw counts are stored for the top order and for n-grams that start with `<s>`. Those of them that
nothing extends, and their suffixes, stand for every position of the text.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, UNKNOWN
from ngram.scoring._scorer import Scorer
from ngram.scoring.tries import open_scorer, open_trie, scorer_with
from ngram.store._trie import Trie
from ngram.store._walk import Walk, walk
from ngram.store.emoji import StoredEmoji
from ngram.store.file import ModelFile
from ngram.store.metadata import KNESER_NEY, MAIN, STUPID_BACKOFF
from ngram.training.options import BuildOptions
from ngram.training.runtime.scratch import Scratch
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.counting import count_trie
from ngram.training.stages.emoji import emoji_numbers, ranked_uses, renumbered
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.shuffle import EmojiRecords, RecordBlock, Records
from ngram.training.stages.spellings import NO_VARIANT

_BATCH = 1 << 16


class Occurrences(NamedTuple):
    """Rows of n-grams. A count of 0 only records that `previous` came before the words."""

    previous: NDArray[np.uint32]
    words: NDArray[np.uint32]
    counts: NDArray[np.uint64]


def _longest(trie: Trie) -> Iterator[tuple[NDArray[np.uint32], NDArray[np.uint64]]]:
    for words, counts, _ in walk(trie, trie.order, _BATCH):
        yield (words, counts) if counts.all() else (words[counts > 0], counts[counts > 0])
    for length in range(2, trie.order):
        for words, counts, _ in Walk(trie, 0, length, _BATCH):
            sentences = (words[:, 0] == BOS) & (words[:, -1] == EOS)
            yield words[sentences], counts[sentences]


def occurrences(file: ModelFile, witnesses: bool, trie: str = MAIN) -> Iterator[Occurrences]:
    for words, counts in _longest(open_trie(file, trie)):
        file.release()
        yield Occurrences(np.full(len(words), EOS, np.uint32), words, counts)
        ends = words[:, -1] == EOS
        ended = words.compress(ends, axis=0), counts.compress(ends)
        for start in range(1, words.shape[1]):
            rows, weights = (words, counts * ends) if witnesses and start == 1 else ended
            yield Occurrences(rows[:, start - 1], rows[:, start:], weights)


def unigram_counts(file: ModelFile) -> NDArray[np.uint64]:
    return _first_words(occurrences(file, witnesses=False), open_trie(file))


def _first_words(batches: Iterable[Occurrences], trie: Trie) -> NDArray[np.uint64]:
    counts = np.zeros(trie.stop_word, np.uint64)
    for batch in batches:
        np.add.at(counts, batch.words[:, 0], batch.counts)
    return counts


def weighted_records(
    words: NDArray[np.uint32],
    order: int,
    previous: NDArray[np.uint32] | None,
    counts: NDArray[np.uint64],
) -> Records:
    """Build records for the counter: the words, any previous word, and a 64-bit weight."""
    records = np.zeros((len(words), order + (previous is not None) + 2), np.uint32)
    records[:, : words.shape[1]] = words
    if previous is not None:
        records[:, order] = previous
    records[:, -2:] = counts.view(np.uint32).reshape(-1, 2)
    return records


def variant_pairs(
    variants: NDArray[np.uint32], previous: NDArray[np.uint32], counts: NDArray[np.uint64]
) -> Records:
    rows = (variants != NO_VARIANT) & (previous != BOS) & (counts != 0)
    return weighted_records(np.column_stack([variants, previous])[rows], 2, None, counts[rows])


def emoji_records(
    models: Sequence[tuple[StoredEmoji, NDArray[np.uint32]]], scratch: Scratch
) -> EmojiRecords:
    """Read the emoji of some models back. Each comes with the new id of each of its words."""
    uses = ranked_uses(
        dict(zip(stored.sequences, stored.after().tolist(), strict=True)) for stored, _ in models
    )
    numbers, blocks = emoji_numbers(uses), []
    for stored, ids in models:
        for pairs, counts, _ in walk(stored.trie, 2):
            pairs = renumbered(pairs, stored.sequences, numbers)
            pairs[:, 1] = ids[pairs[:, 1]]
            records = weighted_records(pairs, 2, None, counts)[pairs[:, 1] != UNKNOWN]
            blocks.append(RecordBlock(scratch.keep(records)))
    return EmojiRecords(uses, blocks, weighted=True)


def _counted(batches: list[Occurrences], trie: Trie, order: int) -> Trie:
    """Count these occurrences into a trie with the same vocabulary."""
    totals = _first_words(batches, trie)
    plan = TriePlan(cut_segments(totals), len(totals), (0,) * order, len(totals), weighted=True)
    with Workspace(BuildOptions()) as workspace:
        blocks = [
            RecordBlock(
                workspace.scratch.keep(weighted_records(words[:, :order], order, None, counts))
            )
            for _, words, counts in batches
        ]
        return Trie(segment.load().data for segment in count_trie(blocks, plan, workspace).segments)


def raw_counts(file: ModelFile, order: int) -> Trie:
    """Recount a Kneser-Ney model's n-grams up to `order`, with raw counts for adjusted ones."""
    return _counted(list(occurrences(file, witnesses=False)), open_trie(file), order)


def frequency_scorer(file: ModelFile) -> Scorer:
    """Open the main trie so that words and bigrams score by how often they occur, if that is known.

    Kneser-Ney scores them by how many words they follow, which puts `and` far above `the`.
    """
    metadata = file.metadata
    if metadata.smoothing != KNESER_NEY or metadata.is_pruned or metadata.from_tables:
        return open_scorer(file)
    return scorer_with(file, MAIN, STUPID_BACKOFF, [], raw_counts(file, min(metadata.order, 2)))


def ending_counts(file: ModelFile) -> Trie:
    """Count the positions that are too near a sentence's end to start a top-order n-gram."""
    trie = open_trie(file)
    batches = occurrences(file, witnesses=False)
    return _counted(
        [each for each in batches if each.words.shape[1] < trie.order], trie, trie.order
    )
