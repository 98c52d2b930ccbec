"""Turn tables of counts into weighted records, which the counter adds to those of any text."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from ngram.errors import InputError, LimitError
from ngram.inputs.count_tables import counted_entries
from ngram.inputs.files import TextFile
from ngram.markers import BOS, EOS
from ngram.store.metadata import KNESER_NEY
from ngram.text._scanner import Scanner
from ngram.text.settings import TextSettings
from ngram.training.options import BuildOptions
from ngram.training.recounting import variant_pairs, weighted_records
from ngram.training.runtime.scratch import Stored
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.collecting import ScannedText
from ngram.training.stages.scanning import scanner_for
from ngram.training.stages.shuffle import (
    RecordBlock,
    Records,
    RecordSource,
    TrainingRecords,
    Weighted,
)
from ngram.training.stages.tally import Tally
from ngram.training.tables.reading import read_entries
from ngram.training.tables.reconciling import Evidence, Reconciled

_BYTES_PER_ENTRY = 2000  # while a batch is read
_BATCH = 1 << 15
_MOST_TOKENS = 2**55  # so that a trie can hold any sum


class CountTables:
    """Training data that consists of tables of counts, and of any text that was given too."""

    def __init__(
        self,
        files: Sequence[TextFile],
        text: ScannedText,
        settings: TextSettings,
        options: BuildOptions,
        workspace: Workspace,
    ) -> None:
        self._options, self._workspace, self._tokens = options, workspace, 0
        self._text, tally, scanner = text, text.tally(), scanner_for(settings)
        evidence, keep = Evidence(workspace), workspace.scratch.keep
        for done, file in enumerate(files):
            workspace.progress("Reading", done, len(files))
            self._read(file, tally, scanner, evidence)
        self._blocks: list[tuple[Stored, Stored]] = []  # the places and counts of a `Reconciled`
        # Pruning a word must prune all the n-grams that end in it.
        for found in evidence.reconciled(trust_words=not options.thresholds[0]):
            places, length = found.places, found.places.shape[1]
            if length == 1:
                tally.counts[places[:, 0]] += found.counts
            if length == 2:
                first = places[:, 0] == BOS
                tally.initial[places[first, 1]] += found.counts[first]
            if length <= options.order:
                self._blocks.append((keep(places), keep(np.column_stack(found[1:]))))
        np.minimum(tally.initial, tally.counts, out=tally.initial)
        self.tally = workspace.scratch.handle(tally)

    def _read(self, file: TextFile, tally: Tally, scanner: Scanner, evidence: Evidence) -> None:
        workspace, has_words = self._workspace, False
        blocks = file.read(reserve=workspace.memory.reserve_for_reading)
        entries = counted_entries(file.name, blocks, self._options.keep_profanity)
        while batch := list(islice(entries, min(_BATCH, workspace.task_bytes // _BYTES_PER_ENTRY))):
            for ngrams in read_entries(file.name, batch, scanner, tally):
                self._tokens += int(ngrams.counts.sum(dtype=float)) * ngrams.places.shape[1]
                has_words |= bool(ngrams.places.max() > EOS)
                evidence.add(ngrams)
            if self._tokens > _MOST_TOKENS:
                raise LimitError(
                    f"{file.name}: the counts add up to over {_MOST_TOKENS:,} tokens; divide them"
                )
            workspace.memory.reserve_vocabulary(tally.spellings)
        if not has_words:
            raise InputError(f"{file.name}: has no words to learn from; give a word on each line")

    def records(
        self, ids: NDArray[np.uint32], variants: NDArray[np.uint32] | None, /
    ) -> TrainingRecords:
        """Return the text's records, each with a weight of 1, and those of the tables."""
        text = self._text.records(ids, variants)
        main: list[RecordSource] = [*map(Weighted, text.main)]
        pairs: list[RecordSource] = [*map(Weighted, text.pairs)]
        keep, words = self._workspace.scratch.keep, int(ids.max()) + 1
        for stored, counts in self._blocks:
            places = stored.load()
            found = Reconciled(ids[places], *counts.load().T.copy())
            main += (RecordBlock(keep(each)) for each in self._records(found, words) if len(each))
            if variants is not None and places.shape[1] == 2:
                rows = variant_pairs(variants[places[:, 1]], found.places[:, 0], found.counts)
                pairs += [RecordBlock(keep(rows))] if len(rows) else []
        return TrainingRecords(main, pairs, {}, weighted=True, emoji=text.emoji)

    def _records(self, found: Reconciled, unstated: int) -> Iterator[Records]:
        """Yield the records. `unstated` is the id for a previous word that no table gives."""
        ngrams, counts, continued, preceded = found
        order, length = self._options.order, ngrams.shape[1]

        def records(previous: int | None, weights: NDArray[np.uint64]) -> Records:
            rows = weights > 0
            before = None if previous is None else np.full(rows.sum(), previous, np.uint32)
            return weighted_records(ngrams[rows], order, before, weights[rows])

        continuation = self._options.smoothing == KNESER_NEY
        yield records(EOS if continuation else None, counts - continued * (length < order))
        if continuation and length < order:
            yield records(unstated, counts - preceded)
        if continuation and length > 1:
            yield weighted_records(ngrams[:, 1:], order, ngrams[:, 0], np.zeros_like(counts))
