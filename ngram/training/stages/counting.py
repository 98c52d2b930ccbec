"""Count records into a compressed trie, a segment at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ngram._core import Counter
from ngram.store._writer import SegmentWriter
from ngram.store.metadata import KNESER_NEY, STUPID_BACKOFF, TrieMetadata
from ngram.system.parallel import Result
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Outcome, Workspace
from ngram.training.stages.segments import TriePlan
from ngram.training.stages.shuffle import Records, RecordSource, Slice, shuffle, slices_of
from ngram.training.stages.sorting import sorted_batches

_SORTING_SHARE = 0.6  # the share of a task's memory; the counter and its output take the rest


@dataclass(frozen=True)
class CountedTrie:
    segments: list[Stored]
    metadata: TrieMetadata


class Encoder(Protocol[Outcome]):
    """Turns one segment's sorted records into nodes."""

    writer: SegmentWriter

    def add(self, records: Records, sorted_rows: NDArray[np.uint64]) -> None: ...
    def finish(self) -> Outcome: ...


def _encode_segment(
    new_encoder: Callable[[int], Encoder[Result]],
    plan: TriePlan,
    memory: int,
    scratch: Scratch,
    job: tuple[int, list[Slice]],
) -> tuple[Stored, list[int], Result]:
    segment, slices = job
    encoder = new_encoder(segment)
    for batch in sorted_batches(slices, plan, segment, memory, scratch):
        if any(encoder.writer.nodes):  # a segment this large may not fit even compressed
            encoder.writer.set_aside(scratch.write_bytes)
        encoder.add(*batch)
        del batch
    outcome = encoder.finish()
    return scratch.join(encoder.writer.finish()), encoder.writer.nodes, outcome


def map_segments(
    new_encoder: Callable[[int], Encoder[Result]],
    sources: Sequence[RecordSource],
    plan: TriePlan,
    workspace: Workspace,
) -> tuple[list[Stored], list[int], list[Result]]:
    """Return the non-empty segments, each order's n-gram count and each encoder's outcome."""
    runs = shuffle(sources, plan, workspace)
    memory = int(_SORTING_SHARE * workspace.task_bytes)
    task = partial(_encode_segment, new_encoder, plan, memory, workspace.scratch)
    jobs = ((segment, slices_of(runs, segment)) for segment in range(plan.segments))
    done = workspace.run("Counting", task, jobs, plan.segments)
    return (
        [data for data, nodes, _ in done if nodes[0]],
        np.sum([nodes for _, nodes, _ in done], axis=0).tolist(),
        [outcome for _, _, outcome in done],
    )


def _counter(plan: TriePlan, segment: int) -> Counter:
    first, stop = plan.first_words(segment)
    stop = min(stop, plan.kept_words)
    return Counter(first, stop, plan.words, plan.thresholds, plan.continuation, plan.weighted)


def with_unseen_words(
    trie: CountedTrie, plan: TriePlan, stop: int, scratch: Scratch
) -> CountedTrie:
    """Extend the trie with a unigram of count 0 for each further id below `stop`."""
    first, *longer = trie.metadata.ngrams
    if first == stop:
        return trie
    counter = Counter(first, stop, stop, plan.thresholds, plan.continuation, plan.weighted)
    counter.finish()
    segments = [*trie.segments, scratch.join(counter.writer.finish())]
    return CountedTrie(segments, replace(trie.metadata, ngrams=[stop, *longer]))


def count_trie(
    sources: Sequence[RecordSource], plan: TriePlan, workspace: Workspace
) -> CountedTrie:
    segments, ngrams, outcomes = map_segments(partial(_counter, plan), sources, plan, workspace)
    lost = sum(lost for _, lost in outcomes)
    if not plan.continuation:
        return CountedTrie(segments, TrieMetadata(STUPID_BACKOFF, ngrams, lost))
    spectra = np.sum([spectra for spectra, _ in outcomes], axis=0).tolist()
    return CountedTrie(segments, TrieMetadata(KNESER_NEY, ngrams, lost, spectra))
