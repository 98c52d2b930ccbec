"""Read all the text into blocks of tokens and one tally of their spellings: the first pass."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable
from ngram.text.pieces import PIECE_BYTES, Piece
from ngram.text.settings import TextSettings
from ngram.training.estimates import check_budget, most_reserved, vocabulary_memory
from ngram.training.options import BuildOptions
from ngram.training.runtime.scan_queue import ScanQueue
from ngram.training.runtime.scratch import Handle, Stored
from ngram.training.runtime.workspace import SCANNING_BYTES, Workspace
from ngram.training.stages.renumbering import renumber
from ngram.training.stages.scanning import (
    Scanned,
    ScannedBlock,
    StoredPieces,
    Text,
    batch_limit,
    batches,
    scan_batch,
    splitter,
)
from ngram.training.stages.shuffle import TrainingRecords
from ngram.training.stages.tally import Tally, VocabularySample

_READ_AHEAD = 2 * PIECE_BYTES
_QUICK_BYTES = 4 << 20  # less text is built first, so that a refusal can be exact
_SURVEYED_BYTES = 128 << 20  # text that is read after memory ran out, to suggest a cap
_VOCABULARY = "this text's vocabulary"


@dataclass
class ScannedText:
    """Training data that has been read from text."""

    tally: Handle[Tally]
    blocks: list[ScannedBlock]
    held_out: StoredPieces
    workspace: Workspace
    reusable: bool
    """Whether `records` may be called again. Otherwise it frees each block as it goes."""

    def records(
        self, id_of_spelling: NDArray[np.uint32], variant_of_spelling: NDArray[np.uint32] | None
    ) -> TrainingRecords:
        blocks = list(self.blocks) if self.reusable else self.blocks
        return renumber(blocks, self.workspace, id_of_spelling, variant_of_spelling)


class Collector:
    """Adds scanned batches to one tally, for as long as the vocabulary fits in memory.

    Once it does not, the collector only samples spellings, to say how much memory would do.
    """

    def __init__(self, options: BuildOptions, workspace: Workspace) -> None:
        self.held_out = StoredPieces()
        self.text_bytes = self.surveyed_bytes = 0
        self._options, self._workspace = options, workspace
        self._tally = Tally()
        self._adopted: Handle[Tally] | None = None
        self._blocks: list[ScannedBlock] = []
        self._tokens = 0
        self._labelled = False
        self._sample = VocabularySample()
        self._unmet = 0  # the bytes that the vocabulary was first refused

    def add_batch(self, scanned: Scanned) -> None:
        self.text_bytes += scanned.text_bytes
        self._count([scanned])
        if places := self._add_spellings(scanned):
            self._blocks.append(scanned.block(places))
        else:
            self.surveyed_bytes += scanned.text_bytes

    def add_tally(self, tally: Tally, blocks: list[ScannedBlock]) -> None:
        """Add blocks whose spellings have been counted in a tally of their own."""
        self._count(blocks)
        if places := self._add_spellings(tally):
            self._blocks += (block.moved(places) for block in blocks)

    def adopt_tally(self, tally: Handle[Tally], size: int, blocks: list[ScannedBlock]) -> bool:
        """Use this tally without loading it, if nothing else was read and `size` bytes fit."""
        if self._blocks or self._unmet or not self._workspace.memory.fits(size):
            return False
        self._count(blocks)
        self._workspace.reserve(size, _VOCABULARY)
        self._adopted, self._blocks = tally, blocks
        return True

    def finish(self, share_read: float | None) -> ScannedText:
        """Return the text, or refuse it if its vocabulary did not fit."""
        workspace, memory = self._workspace, self._workspace.memory
        if share_read:  # a vocabulary grows no faster than its text
            vocabulary = self._sample.memory if self._unmet else memory.reserved
            whole = int(vocabulary / share_read), int(self._tokens / share_read)
            memory.at_most = most_reserved(self._options, *whole, self._labelled)
        if self._unmet:
            raise memory.refusal(self._unmet if share_read else self._sample.memory, _VOCABULARY)
        tally = self._adopted or workspace.scratch.handle(self._tally)
        reusable = bool(self._options.max_size)  # fitting a budget may count the tokens again
        return ScannedText(tally, self._blocks, self.held_out, workspace, reusable)

    def _count(self, blocks: Iterable[Scanned | ScannedBlock]) -> None:
        for block in blocks:
            self._tokens += len(block.tokens)
            self._labelled |= block.source is not None

    def _add_spellings(self, new: Scanned | Tally) -> Stored | None:
        """Return each spelling's place in the tally, or None if the tally has outgrown memory."""
        if not (self._unmet or self._admit(new.spellings)):
            self._sample.add(self._tally.spellings)
            self._tally, self._blocks, self.held_out = Tally(), [], StoredPieces()
        if self._unmet:
            self._sample.add(new.spellings)
            return None
        places = self._workspace.scratch.keep(
            self._tally.add(new.spellings, new.counts, new.initial)
        )
        self._workspace.reserve(vocabulary_memory(self._tally.spellings), _VOCABULARY)
        return places

    def _admit(self, new: StringTable) -> bool:
        memory = self._workspace.memory
        needed = vocabulary_memory(self._tally.spellings, len(new), new.text_bytes)
        if not memory.fits(needed):
            needed = self._tally.memory_with(new)
        if memory.fits(needed):
            self._workspace.reserve(needed, _VOCABULARY)
        else:
            self._unmet = needed
        return not self._unmet


class CorpusScan:
    """Reads texts, cuts them into batches, and has the workspace scan each for the collector."""

    def __init__(
        self,
        texts: Sequence[Text],
        settings: TextSettings,
        options: BuildOptions,
        workspace: Workspace,
    ) -> None:
        self.texts, self.settings, self.options = texts, settings, options
        self.collector, self._workspace = Collector(options, workspace), workspace
        task = partial(scan_batch, settings, options.preset is not None, workspace.scratch)
        self.queue = ScanQueue(task, self.collector.add_batch, workspace)
        self.share_read: float | None = 1.0
        """How much of the text was read, or None if reading stopped and its size is unknown."""
        sizes = [text.size for text in texts if text.size is not None]
        self._total = sum(sizes) if len(sizes) == len(texts) else None
        self._consumed = 0  # bytes as they are stored
        self._cut = 0  # bytes of training text
        self._check_budget_once = cache(partial(check_budget, settings, options))
        if sum(sizes) > _QUICK_BYTES:
            self._check_budget_once()

    def run(self) -> None:
        self.read(self.texts)

    def read(self, texts: Iterable[Text]) -> None:
        """Read these texts in this process, and wait until they are scanned."""
        for source, batch in self._batches(texts):
            if self._cut > _QUICK_BYTES:
                self._check_budget_once()
            if self.collector.surveyed_bytes > _SURVEYED_BYTES:
                scanned = self.collector.text_bytes / (self._cut + _READ_AHEAD)
                self.share_read = scanned * self._consumed / self._total if self._total else None
                break
            self.queue.add((source, batch), sum(len(piece.text) for piece in batch))
        self.queue.finish()

    def advance(self, stored_bytes: int) -> None:
        self._consumed += stored_bytes
        self._workspace.progress("Reading", self._consumed, self._total)

    def count_text(self, text_bytes: int) -> None:
        """Note more training text, which raises the most memory that one task can need."""
        self._cut += text_bytes
        self._workspace.memory.expect_tasks(SCANNING_BYTES * self._cut)

    def _batches(self, texts: Iterable[Text]) -> Iterator[tuple[str | None, list[Piece]]]:
        limit = partial(batch_limit, self._workspace)
        for source, group in groupby(texts, lambda text: text.source):
            for batch in batches(self._training_pieces(group), limit):
                yield source, batch

    def _training_pieces(self, texts: Iterable[Text]) -> Iterator[Piece]:
        workspace, split = self._workspace, splitter(self.settings, self.options)
        for text in texts:
            for held_out, piece in split(text.read(self.advance, workspace.reserve_for_reading)):
                if held_out:
                    self.collector.held_out.add(piece, workspace.scratch)
                else:
                    self.count_text(len(piece.text))
                    yield piece


def scan_corpus(
    texts: Sequence[Text], settings: TextSettings, options: BuildOptions, workspace: Workspace
) -> ScannedText:
    """Turn all the texts into blocks of tokens, and count their spellings."""
    scan = CorpusScan(texts, settings, options, workspace)
    workspace.memory.expect_tasks(0)
    with workspace.memory.frugal(), workspace.reading(scan.queue.make_way):
        workspace.scan(scan)
        corpus = scan.collector.finish(scan.share_read)
    # A model lists its sources in the order of their blocks.
    ranks = {source: rank for rank, source in enumerate(dict.fromkeys(t.source for t in texts))}
    corpus.blocks.sort(key=lambda block: ranks[block.source])
    return corpus
