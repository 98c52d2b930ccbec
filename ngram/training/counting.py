"""Count records into a compressed trie, a segment at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ngram._core import Counter
from ngram.scoring.tries import KNESER_NEY, STUPID_BACKOFF
from ngram.training.scratch import Scratch, Stored
from ngram.training.segments import TriePlan
from ngram.training.shuffle import RecordSource, Slice, shuffle, slices_of
from ngram.training.sorting import sorted_batches
from ngram.training.workspace import Workspace

_SORTING_SHARE = 0.6  # of a task's memory; the counter and its output take the rest


@dataclass(frozen=True)
class CountedTrie:
    segments: list[Stored]
    facts: dict[str, Any]
    """What `ngram.scoring.tries.open_scorer` needs, and the n-grams of each order."""


@dataclass(frozen=True)
class _Segment:
    data: Stored
    nodes: list[int]
    spectra: NDArray[np.int64]
    lost: int


def _count_segment(
    plan: TriePlan, memory: int, scratch: Scratch, job: tuple[int, list[Slice]]
) -> _Segment:
    segment, slices = job
    first, stop = plan.first_words(segment)
    stop = min(stop, plan.kept_words)
    counter = Counter(first, stop, plan.words, plan.thresholds, plan.continuation, plan.weighted)
    for batch in sorted_batches(slices, plan, segment, memory, scratch):
        counter.add(*batch)
        del batch
    data, nodes, spectra, lost = counter.finish()
    return _Segment(scratch.keep(np.frombuffer(data, np.uint8)), nodes, spectra, lost)


def count_trie(
    sources: Sequence[RecordSource], plan: TriePlan, workspace: Workspace
) -> CountedTrie:
    runs = shuffle(sources, plan, workspace)
    task = partial(
        _count_segment, plan, int(_SORTING_SHARE * workspace.task_bytes), workspace.scratch
    )
    jobs = ((segment, slices_of(runs, segment)) for segment in range(plan.segments))
    segments = workspace.run("Counting", task, jobs, plan.segments)
    del runs
    workspace.scratch.set_limit(workspace.memory.waiting_bytes)
    facts = {
        "smoothing": KNESER_NEY if plan.continuation else STUPID_BACKOFF,
        "ngrams": np.sum([segment.nodes for segment in segments], axis=0).tolist(),
        "lost": sum(segment.lost for segment in segments),
    }
    if plan.continuation:
        facts["spectra"] = np.sum([segment.spectra for segment in segments], axis=0).tolist()
    return CountedTrie([segment.data for segment in segments if segment.nodes[0]], facts)
