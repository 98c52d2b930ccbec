"""Count records into a compressed trie, a segment at a time."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram._core import Counter
from ngram.parallel import Result
from ngram.scoring.tries import KNESER_NEY, STUPID_BACKOFF
from ngram.training.scratch import Scratch, Stored
from ngram.training.segments import TriePlan
from ngram.training.shuffle import RecordSource, Slice, shuffle, slices_of
from ngram.training.sorting import Batch, sorted_batches
from ngram.training.workspace import Workspace

_SORTING_SHARE = 0.6  # of a task's memory; the counter and its output take the rest


@dataclass(frozen=True)
class CountedTrie:
    segments: list[Stored]
    facts: dict[str, Any]
    """What `ngram.scoring.tries.open_scorer` needs, and the n-grams of each order."""


class _Totals(NamedTuple):
    nodes: list[int]
    spectra: NDArray[np.int64]
    lost: int


def _encode_segment(
    encode: Callable[[int, Iterator[Batch]], tuple[bytes, Result]],
    plan: TriePlan,
    memory: int,
    scratch: Scratch,
    job: tuple[int, list[Slice]],
) -> tuple[Stored, Result]:
    segment, slices = job
    data, result = encode(segment, sorted_batches(slices, plan, segment, memory, scratch))
    return scratch.keep(np.frombuffer(data, np.uint8)), result


def map_segments(
    encode: Callable[[int, Iterator[Batch]], tuple[bytes, Result]],
    sources: Sequence[RecordSource],
    plan: TriePlan,
    workspace: Workspace,
) -> tuple[list[Stored], list[Result]]:
    """Give `encode` each segment's number and sorted records. Collect its bytes and results."""
    runs = shuffle(sources, plan, workspace)
    memory = int(_SORTING_SHARE * workspace.task_bytes)
    task = partial(_encode_segment, encode, plan, memory, workspace.scratch)
    jobs = ((segment, slices_of(runs, segment)) for segment in range(plan.segments))
    done = workspace.run("Counting", task, jobs, plan.segments)
    runs.clear()
    workspace.scratch.set_limit(workspace.memory.waiting_bytes)
    return [data for data, _ in done], [result for _, result in done]


def _count(plan: TriePlan, segment: int, batches: Iterator[Batch]) -> tuple[bytes, _Totals]:
    first, stop = plan.first_words(segment)
    stop = min(stop, plan.kept_words)
    counter = Counter(first, stop, plan.words, plan.thresholds, plan.continuation, plan.weighted)
    for batch in batches:
        counter.add(*batch)
        del batch
    data, nodes, spectra, lost = counter.finish()
    return data, _Totals(nodes, spectra, lost)


def count_trie(
    sources: Sequence[RecordSource], plan: TriePlan, workspace: Workspace
) -> CountedTrie:
    segments, totals = map_segments(partial(_count, plan), sources, plan, workspace)
    facts = {
        "smoothing": KNESER_NEY if plan.continuation else STUPID_BACKOFF,
        "ngrams": np.sum([total.nodes for total in totals], axis=0).tolist(),
        "lost": sum(total.lost for total in totals),
    }
    if plan.continuation:
        facts["spectra"] = np.sum([total.spectra for total in totals], axis=0).tolist()
    with_words = sum(total.nodes[0] > 0 for total in totals)
    return CountedTrie(segments[:with_words], facts)
