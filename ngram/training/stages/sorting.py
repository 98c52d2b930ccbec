"""Put one segment's records in order, however many there are."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.store._records import sort_records
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.stages.segments import TriePlan
from ngram.training.stages.shuffle import Records, Slice, read_slices

Batch = tuple[Records, NDArray[np.uint64]]

_FEWEST_BUFFERED = 64


def sorted_batches(
    slices: Sequence[Slice], plan: TriePlan, segment: int, memory: int, scratch: Scratch
) -> Iterator[Batch]:
    """Yield batches of records with their sorted row numbers. The batches are in order too."""

    def in_order(records: Records) -> Batch:
        return records, sort_records(records, plan.order, *plan.first_words(segment), plan.words)

    capacity = memory // (4 * plan.width + 8)
    if sum(stop - start for _, start, stop in slices) <= capacity:
        yield from map(in_order, read_slices(slices, plan.width, capacity))
        return
    capacity //= 2  # from here on, records are held twice
    runs = [
        scratch.write(records.shape, np.uint32, [records.take(rows.view(np.int64), axis=0)])
        for records, rows in map(in_order, read_slices(slices, plan.width, capacity))
    ]
    yield from map(in_order, _merge(runs, plan.order, max(capacity // len(runs), _FEWEST_BUFFERED)))


def _merge(runs: list[Stored], order: int, buffered: int) -> Iterator[Records]:
    """Merge sorted runs. A batch ends at the smallest record that ends any run's buffer."""

    def words(record: Records) -> list[int]:
        return list(record[:order].tolist())

    done = [0] * len(runs)
    buffers = [np.empty((0, run.shape[1]), np.uint32) for run in runs]
    while True:
        for i, run in enumerate(runs):
            if len(buffers[i]) <= buffered // 2 and done[i] + len(buffers[i]) < len(run):
                buffers[i] = np.empty((min(buffered, len(run) - done[i]), run.shape[1]), np.uint32)
                run.read(done[i], buffers[i])
        limit = min((words(buffer[-1]) for buffer in buffers if len(buffer)), default=None)
        if limit is None:
            return
        taken = []
        for i, buffer in enumerate(buffers):
            count = bisect_right(buffer, limit, key=words)
            taken.append(buffer[:count])
            buffers[i], done[i] = buffer[count:], done[i] + count
        yield np.concatenate(taken)
