"""Have the workers add up the tallies that they made of parts of the text."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

from ngram.system.machine import UNLIMITED
from ngram.training.estimates import vocabulary_memory
from ngram.training.runtime.scratch import Handle, Scratch
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.scanning import Scanned, ScannedBlock
from ngram.training.stages.tally import Tally

_FAN_IN = 8  # the most tallies that one task adds together


class Subtotal(NamedTuple):
    tally: Handle[Tally]
    memory: int
    """The tally's `vocabulary_memory`, which is over twice what the tally alone takes."""
    blocks: list[ScannedBlock]

    def load(self) -> Scanned:
        tally = self.tally()
        return Scanned(tally.spellings, tally.counts, tally.initial, self.blocks)


def summed(parts: Iterable[Scanned], scratch: Scratch, limit: int = UNLIMITED) -> list[Subtotal]:
    """Add the parts up, and start a new subtotal whenever one needs over `limit` bytes."""
    subtotals, tally = [], Tally()
    blocks: list[ScannedBlock] = []
    for part in parts:
        blocks += part.add_to(tally, scratch)
        if (memory := vocabulary_memory(tally.spellings)) > limit:
            subtotals.append(Subtotal(scratch.handle(tally), memory, blocks))
            tally, blocks = Tally(), []
    return [*subtotals, Subtotal(scratch.handle(tally), memory, blocks)] if blocks else subtotals


def _add(scratch: Scratch, group: list[Subtotal]) -> Subtotal:
    return summed(map(Subtotal.load, group), scratch)[0]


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
        subtotals += workspace.run("Adding", partial(_add, workspace.scratch), groups, len(groups))
    return subtotals
