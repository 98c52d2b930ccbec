"""Group records by segment, so that each segment can be counted on its own."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from operator import methodcaller
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ngram._core import group
from ngram.store._records import gather
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.segments import TriePlan

Records = NDArray[np.uint32]
RecordReader = Callable[[int, Records], None]
"""Fills an array with the records from a given row on."""

_RECORDS_PER_WRITE = 1 << 16


class GroupedRecords(NamedTuple):
    """Records in segment order. Segment i has those from starts[i] up to starts[i + 1]."""

    read: RecordReader
    starts: NDArray[np.int64]


class Slice(NamedTuple):
    read: RecordReader
    start: int
    stop: int


class RecordSource(Protocol):
    def run_bytes(self, plan: TriePlan) -> int:
        """Return the memory that the result of `run` takes up."""

    def run(self, plan: TriePlan) -> GroupedRecords:
        """Group the records by segment."""


@dataclass(frozen=True)
class TokenBlock:
    """Whole sentences as word ids. Each position within `spans` starts a record."""

    tokens: Stored
    spans: NDArray[np.int64]
    tuning: NDArray[np.bool_] = field(default_factory=lambda: np.zeros(0, bool))
    """Whether each span is a line that the preset's gate is tuned on."""
    lines: Stored | None = None
    """The start and stop of each other line, if a recurrent network is to read them."""

    def run_bytes(self, plan: TriePlan) -> int:
        return self.tokens.nbytes * (1 if self.tokens.in_memory else 2)

    def run(self, plan: TriePlan) -> GroupedRecords:
        tokens = self.tokens.load()
        positions, starts = group(tokens, self.spans, plan.segment_of, plan.segments)

        # Making records only when they are read takes far less memory.
        def read(start: int, out: Records) -> None:
            gather(tokens, positions[start : start + len(out)], plan.order, out)

        return GroupedRecords(read, starts)


@dataclass(frozen=True)
class RecordBlock:
    """Records that are stored whole, one in each row."""

    records: Stored

    def run_bytes(self, plan: TriePlan) -> int:
        return self.records.nbytes

    def run(self, plan: TriePlan) -> GroupedRecords:
        records = self.records.load()
        everything = np.array([[0, len(records)]], np.int64)
        rows, starts = group(records[:, 0], everything, plan.segment_of, plan.segments)
        grouped = Stored(records.shape, records.dtype, records.take(rows, axis=0))
        return GroupedRecords(grouped.read, starts)


@dataclass(frozen=True)
class Weighted:
    """Unweighted records, each given the weight 1 as it is read."""

    source: RecordSource

    def run_bytes(self, plan: TriePlan) -> int:
        return self.source.run_bytes(plan)

    def run(self, plan: TriePlan) -> GroupedRecords:
        read_bare, starts = self.source.run(replace(plan, weighted=False))

        def read(start: int, out: Records) -> None:
            bare = np.empty((len(out), out.shape[1] - 2), np.uint32)
            read_bare(start, bare)
            out[:, :-2], out[:, -2:] = bare, np.ones(1, np.uint64).view(np.uint32)

        return GroupedRecords(read, starts)


def slices_of(runs: Sequence[GroupedRecords], segment: int) -> list[Slice]:
    slices = (Slice(read, *starts[segment : segment + 2].tolist()) for read, starts in runs)
    return [part for part in slices if part.start < part.stop]


def read_slices(slices: Sequence[Slice], width: int, capacity: int) -> Iterator[Records]:
    """Yield the records in batches of up to `capacity`. Each overwrites the one before."""
    total = sum(stop - start for _, start, stop in slices)
    batch, filled = np.empty((min(total, capacity), width), np.uint32), 0
    for read, start, stop in slices:
        while start < stop:
            count = min(stop - start, len(batch) - filled)
            read(start, batch[filled : filled + count])
            start, filled = start + count, filled + count
            if filled == len(batch):
                yield batch
                filled = 0
    if filled:
        yield batch[:filled]


def _spill(plan: TriePlan, scratch: Scratch, sources: list[RecordSource]) -> GroupedRecords:
    runs = [source.run(plan) for source in sources]
    starts = np.sum([run.starts for run in runs], axis=0)
    slices = [part for segment in range(plan.segments) for part in slices_of(runs, segment)]
    parts = read_slices(slices, plan.width, _RECORDS_PER_WRITE)
    stored = scratch.write((int(starts[-1]), plan.width), np.uint32, parts)
    return GroupedRecords(stored.read, starts)


def shuffle(
    sources: Sequence[RecordSource], plan: TriePlan, workspace: Workspace
) -> list[GroupedRecords]:
    """Group each source's records by segment, in memory if they fit and otherwise on disk."""
    sizes = [source.run_bytes(plan) for source in sources]
    if sum(sizes) < workspace.scratch.room:
        runs = workspace.run("Sorting", methodcaller("run", plan), sources, len(sources))
        for run, size in zip(runs, sizes, strict=True):
            workspace.scratch.occupy(size, run.starts)
        return runs
    bundles: list[list[RecordSource]] = []
    room = 0
    for source, size in zip(sources, sizes, strict=True):
        if size > room or not bundles:
            bundles.append([])
            room = min(workspace.task_bytes // 2, sum(sizes) // workspace.slots + 1)
        bundles[-1].append(source)
        room -= size
    return workspace.run("Sorting", partial(_spill, plan, workspace.scratch), bundles, len(bundles))


class EmojiRecords(NamedTuple):
    uses: Mapping[str, int] = {}
    """How often each emoji was used, in the order of their numbers."""
    pairs: Sequence[RecordSource] = ()
    """Records of (emoji's number, word that it followed), and one with `</s>` for each use."""
    weighted: bool = False


class TrainingRecords(NamedTuple):
    main: Sequence[RecordSource]
    pairs: Sequence[RecordSource]
    """Records of (variant, previous word)."""
    sources: Mapping[str, Sequence[RecordSource]]
    """The records of each source, by its label."""
    weighted: bool
    text: Sequence[Sequence[TokenBlock]] = ()
    """Each source's tokens in order, if the records come from text."""
    emoji: EmojiRecords = EmojiRecords()
