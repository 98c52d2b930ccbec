"""Have the workers add up the tallies that they made of parts of the text."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Self

from ngram.training.estimates import vocabulary_memory
from ngram.training.runtime.scratch import Handle, Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.scanning import ScannedBlock
from ngram.training.stages.tally import Tally

_FAN_IN = 8  # the most tallies that one task adds together


class Subtotal(NamedTuple):
    tally: Handle[Tally]
    memory: int
    """The tally's `vocabulary_memory`, which is over twice what the tally alone takes."""
    blocks: list[ScannedBlock]

    @classmethod
    def of(cls, tally: Tally, blocks: list[ScannedBlock], scratch: Scratch) -> Self:
        return cls(scratch.handle(tally), vocabulary_memory(tally.spellings), blocks)


def _add(scratch: Scratch, tallies: list[Handle[Tally]]) -> tuple[Subtotal, list[Stored]]:
    total = Tally()
    places = [
        scratch.keep(total.add(tally.spellings, tally.counts, tally.initial))
        for tally in (handle() for handle in tallies)
    ]
    return Subtotal.of(total, [], scratch), places


def _groups(subtotals: list[Subtotal], fits_worker: Callable[[int], bool]) -> list[list[Subtotal]]:
    """Group the subtotals so that each group fits a worker, even if no spelling is shared."""
    groups: list[list[Subtotal]] = []
    size = 0
    for each in subtotals:
        size += each.memory
        if not groups or len(groups[-1]) == _FAN_IN or not fits_worker(size // 2):
            groups.append([])
            size = each.memory
        groups[-1].append(each)
    return groups


def add_up(
    subtotals: list[Subtotal], workspace: Workspace, fits_worker: Callable[[int], bool]
) -> list[Subtotal]:
    """Add tallies in rounds, until one is left or no worker has room for a larger sum."""
    while len(groups := _groups(subtotals, fits_worker)) < len(subtotals):
        subtotals = [group[0] for group in groups if len(group) == 1]
        groups = [group for group in groups if len(group) > 1]
        jobs = ([each.tally for each in group] for group in groups)
        sums = workspace.run("Adding", partial(_add, workspace.scratch), jobs, len(groups))
        for group, (total, steps) in zip(groups, sums, strict=True):
            for each, places in zip(group, steps, strict=True):
                total.blocks.extend(block.moved(places) for block in each.blocks)
            subtotals.append(total)
    return subtotals
