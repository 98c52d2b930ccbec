"""Turn a tally of spellings into a model's words, their ids and their usual spellings."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS, UNKNOWN
from ngram.store._packing import pack
from ngram.store.file import SectionPart
from ngram.store.metadata import RecordedOptions
from ngram.text._strings import StringTable
from ngram.text.settings import TextSettings
from ngram.training.options import BuildOptions
from ngram.training.runtime.scratch import Handle, Scratch, Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.counting import CountedTrie, count_trie
from ngram.training.stages.scanning import scanner_for
from ngram.training.stages.segments import TriePlan
from ngram.training.stages.shuffle import TrainingRecords
from ngram.training.stages.spellings import Spellings
from ngram.training.stages.tally import Numbering, Tally, number_words


class NumberedVocabulary:
    """The words of the model that is being made.

    The strings stay behind handles, so that the workspace can choose where to work on them.
    """

    def __init__(
        self,
        tally: Handle[Tally],
        settings: TextSettings,
        options: BuildOptions,
        workspace: Workspace,
    ) -> None:
        self._workspace, scratch = workspace, workspace.scratch
        self._numbering, self.counts, self.id_of_spelling = workspace.call(
            partial(_number, tally, settings, options.vocab_size, options.min_count, scratch)
        )
        common = self.counts[len(MARKERS) :] > options.thresholds[0]
        self.kept = len(MARKERS) + int(np.count_nonzero(common))
        """The number of ids that are left after --prune."""
        recorded, threads = options.recorded(), workspace.memory.threads
        self.contents = workspace.begin(
            partial(_compress, self._numbering, self.kept, settings, recorded, threads)
        )
        """Waits for the compressed words, and returns a model that has no tries yet."""
        self._spellings = self.variant_of_spelling = self._variant_plan = None
        if not settings.tokenized:
            self._spellings, self.variant_of_spelling, self._variant_plan = workspace.call(
                partial(_spell, tally, self._numbering, self.kept, settings, scratch)
            )
        if options.order == 1:  # a variant is chosen by the word before it
            self.variant_of_spelling = self._variant_plan = None

    def words(self) -> StringTable:
        return self._numbering().words(self.kept)

    def packed_counts(self, pruned_as_unknown: bool) -> bytes:
        """Pack the markers' counts, and then how far each word's count exceeds the next one's."""
        falls = self.counts[: self.kept].copy()
        if pruned_as_unknown:  # as a recurrent network has read them
            falls[UNKNOWN] += self.counts[self.kept :].sum()
        falls[len(MARKERS) : -1] -= self.counts[len(MARKERS) + 1 : self.kept]
        return pack(falls)

    def spelling_sections(
        self, records: TrainingRecords, main: CountedTrie, mergeable: bool
    ) -> dict[str, Sequence[SectionPart]]:
        """Count which words come before each variant, and store how every word is spelled."""
        if self._spellings is None:
            return {}
        variants = None
        if self._variant_plan:
            plan = replace(self._variant_plan, weighted=records.weighted)
            variants = count_trie(records.pairs, plan, self._workspace)
        return self._workspace.call(
            partial(_spelling_sections, self._spellings, variants, main.segments, mergeable)
        )


def _number(
    tally: Handle[Tally], settings: TextSettings, most: int | None, min_count: int, scratch: Scratch
) -> tuple[Handle[Numbering], NDArray[np.uint64], NDArray[np.uint32]]:
    numbering = number_words(tally(), scanner_for(settings), most, min_count)
    return scratch.handle(numbering), numbering.counts, numbering.id_of_spelling


def _compress(
    numbering: Handle[Numbering],
    kept: int,
    settings: TextSettings,
    options: RecordedOptions,
    threads: int,
) -> Contents:
    return Contents.of_vocabulary(numbering(), kept, scanner_for(settings), options, threads)


def _spell(
    tally: Handle[Tally],
    numbering: Handle[Numbering],
    kept: int,
    settings: TextSettings,
    scratch: Scratch,
) -> tuple[Handle[Spellings], NDArray[np.uint32], TriePlan | None]:
    numbered = numbering()
    spellings = Spellings(tally(), numbered, kept, scanner_for(settings))
    plan = spellings.variant_plan(len(numbered.counts))
    return scratch.handle(spellings), spellings.variant_of_spelling, plan


def _spelling_sections(
    spellings: Handle[Spellings], variants: CountedTrie | None, main: list[Stored], mergeable: bool
) -> dict[str, Sequence[SectionPart]]:
    return spellings().sections(variants, main, mergeable)
