"""Count training data into a model. Building and merging share these stages."""

from dataclasses import replace
from typing import TYPE_CHECKING, Protocol

import numpy as np
from numpy.typing import NDArray

from ngram.store.metadata import KNESER_NEY, MAIN, source_trie
from ngram.text.settings import TextSettings
from ngram.training.estimates import finished_vocabulary, vocabulary_memory
from ngram.training.options import BEST, BuildOptions
from ngram.training.runtime.memory import VOCABULARY
from ngram.training.runtime.scratch import Handle
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.contents import Contents
from ngram.training.stages.counting import CountedTrie, count_trie
from ngram.training.stages.emoji import emoji_sections
from ngram.training.stages.scanning import scanner_for
from ngram.training.stages.segments import TriePlan, cut_segments
from ngram.training.stages.shuffle import TrainingRecords
from ngram.training.stages.tally import Tally
from ngram.training.stages.vocabulary import NumberedVocabulary
from ngram.training.stages.word_list import WordList
from ngram.training.widening import widen

if TYPE_CHECKING:
    from ngram.training.preset.parts import Preset


class TrainingData(Protocol):
    """What a model is counted from: scanned text, tables of counts, or other models."""

    @property
    def tally(self) -> Handle[Tally]:
        """How often each spelling occurs."""

    def records(
        self, id_of_spelling: NDArray[np.uint32], variant_of_spelling: NDArray[np.uint32] | None, /
    ) -> TrainingRecords:
        """Write the data in word ids. Pairs are left out if there are no variant numbers."""


class Assembler:
    """Makes a model from the same data as often as --max-size needs, each time with new options."""

    def __init__(
        self, data: TrainingData, settings: TextSettings, language: str | None, workspace: Workspace
    ) -> None:
        """Read the word list of `language`, if one is given."""
        self._data, self._settings, self._workspace = data, settings, workspace
        self._scanner = scanner_for(settings)
        self._word_list = WordList.read(language, self._scanner, workspace) if language else None
        self._vocabulary_bytes = workspace.memory.reserved
        if self._word_list:
            self._vocabulary_bytes += vocabulary_memory(self._word_list.words)

    def assemble(self, options: BuildOptions) -> Contents:
        self._workspace.memory.reserve(self._vocabulary_bytes, VOCABULARY)
        contents = self._run_stages(options)
        self._workspace.memory.tidy()
        self._workspace.memory.reserve(finished_vocabulary(self._vocabulary_bytes), VOCABULARY)
        return contents

    def _run_stages(self, options: BuildOptions) -> Contents:
        workspace = self._workspace

        # 1. Number the words, and write the data in those numbers.
        vocabulary = NumberedVocabulary(self._data.tally, self._settings, options, workspace)
        records = self._data.records(vocabulary.id_of_spelling, vocabulary.variant_of_spelling)
        plan = _main_plan(vocabulary, options, records.weighted)

        # 2. Start the preset, whose network learns while the tries are counted.
        preset = None
        if options.preset:
            from ngram.training.preset.parts import Preset

            preset = Preset(records.text, vocabulary.counts, plan, options, workspace)

        # 3. Count all the data into the main trie.
        main = count_trie(records.main, plan, workspace)
        records = records._replace(main=(), text=())  # frees their memory
        contents = vocabulary.contents().with_metadata(from_tables=options.counts is not None)
        if records.sources or preset:
            counts = vocabulary.packed_counts(pruned_as_unknown=options.preset == BEST)
            contents = contents.with_sections({"mixture.counts": [counts]})

        # 4. Count each source into a trie of its own.
        source_plan = _source_plan(plan, vocabulary, len(records.sources), preset)
        contents, sources = _add_sources(contents, records, source_plan, workspace)
        records = records._replace(sources={})

        # 5. Choose how each word is spelled.
        mergeable = not (contents.metadata.limited or contents.metadata.is_pruned or preset)
        spellings = vocabulary.spelling_sections(records, main, mergeable)
        contents = contents.with_sections(spellings).with_trie(main)

        # 6. Count the words that each emoji follows. They are pruned as bigrams are.
        ids, threshold = len(vocabulary.counts), options.thresholds[:2][-1]
        contents = contents.with_sections(emoji_sections(records.emoji, ids, threshold, workspace))

        # 7. Add the preset's classes and network.
        if preset:
            contents = preset.add_to(contents, source_plan)

        # 8. Add the listed words that the data lacks.
        if self._word_list:
            words = self._word_list.after(vocabulary.words(), options.vocab_size)
            tries = {MAIN: (main, plan), **sources}
            contents = widen(contents, tries, words, self._scanner, workspace)
        return contents


def _main_plan(vocabulary: NumberedVocabulary, options: BuildOptions, weighted: bool) -> TriePlan:
    counts, continuation = vocabulary.counts, options.smoothing == KNESER_NEY
    bounds = cut_segments(counts)
    return TriePlan(
        bounds, len(counts), options.thresholds, vocabulary.kept, continuation, weighted
    )


def _source_plan(
    main: TriePlan, vocabulary: NumberedVocabulary, sources: int, preset: "Preset | None"
) -> TriePlan | None:
    """Plan the sources' tries. They use Kneser-Ney, which gives every word a probability."""
    if not sources:
        return None
    bounds = cut_segments(vocabulary.counts // np.uint64(sources))
    plan = replace(main, bounds=bounds, continuation=True)
    return preset.for_sources(plan) if preset else plan


def _add_sources(
    contents: Contents, records: TrainingRecords, plan: TriePlan | None, workspace: Workspace
) -> tuple[Contents, dict[str, tuple[CountedTrie, TriePlan]]]:
    """Return the model with a trie for each source, and those tries by name."""
    if plan is None:
        return contents, {}
    contents, tries = contents.with_metadata(sources=tuple(records.sources)), {}
    for number, blocks in enumerate(records.sources.values()):
        name, trie = source_trie(number), count_trie(blocks, plan, workspace)
        contents, tries[name] = contents.with_trie(trie, name), (trie, plan)
    return contents, tries
