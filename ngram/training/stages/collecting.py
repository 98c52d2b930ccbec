"""Read all the text into blocks of tokens and one tally of their spellings: the first pass."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable
from ngram.text.pieces import PIECE_BYTES, Piece
from ngram.text.settings import TextSettings
from ngram.training._distinct import unseen
from ngram.training.estimates import (
    VocabularySample,
    check_budget,
    most_reserved,
    vocabulary_memory,
)
from ngram.training.options import BEST, BuildOptions
from ngram.training.runtime.memory import VOCABULARY
from ngram.training.runtime.scratch import Handle
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.renumbering import renumber
from ngram.training.stages.scanning import (
    Scanned,
    ScannedBlock,
    StoredPieces,
    Text,
    batches,
    scan_batch,
    splitter,
)
from ngram.training.stages.shuffle import TrainingRecords
from ngram.training.stages.tally import Tally

_READ_AHEAD = 2 * PIECE_BYTES
_QUICK_BYTES = 4 << 20  # less text is built first, so that a refusal can be exact
_SURVEYED_BYTES = 128 << 20  # text that is read after memory ran out, to suggest a cap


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


class CorpusScan:
    """Reads texts, has the workspace scan them in batches, and adds each batch to one tally.

    If the vocabulary outgrows memory, the scan goes on with only a sample of the spellings, so
    that its refusal can say how much memory would do.
    """

    def __init__(
        self,
        texts: Sequence[Text],
        settings: TextSettings,
        options: BuildOptions,
        workspace: Workspace,
    ) -> None:
        self.texts, self.settings, self.options = texts, settings, options
        self.held_out = StoredPieces()
        self.blocks: list[ScannedBlock] = []
        self._workspace, self._memory = workspace, workspace.memory
        self._tally, self._sample = Tally(), VocabularySample()
        self._refused = 0  # the memory that the vocabulary was first refused
        self._pending: deque[tuple[Future[Scanned], int]] = deque()  # with each batch's size
        sizes = [text.size for text in texts if text.size is not None]
        self._total = sum(sizes) if len(sizes) == len(texts) else None
        self._consumed = 0  # bytes as they are stored
        self._text_bytes = 0  # bytes of training text
        self._share_read: float | None = 1.0  # None if reading stopped in text of unknown size
        self._memory.expect_text(0)
        if sum(sizes) > _QUICK_BYTES:
            check_budget(settings, options)

    def run(self) -> ScannedText:
        self.read(self.texts)
        return self.finish()

    def read(self, texts: Iterable[Text]) -> None:
        """Read these texts in this process, and wait until they are scanned."""
        workspace, sent, surveyed = self._workspace, 0, 0
        task = partial(scan_batch, self.settings, self.options.preset, workspace.scratch)
        for source, batch in self._batches(texts):
            if surveyed > _SURVEYED_BYTES:
                scanned = sent / (self._text_bytes + _READ_AHEAD)
                self._share_read = scanned * self._consumed / self._total if self._total else None
                break
            size = sum(len(piece.text) for piece in batch)
            self._make_way(size)
            self._pending.append((workspace.submit(task, (source, batch)), size))
            sent += size
            surveyed += size if self._refused else 0
        while self._pending:
            self.add(self._pending.popleft()[0].result())

    def advance(self, stored_bytes: int) -> None:
        self._consumed += stored_bytes
        self._workspace.progress("Reading", self._consumed, self._total)

    def count_text(self, size: int) -> None:
        """Note that `size` more bytes of training text have been read."""
        if self._text_bytes <= _QUICK_BYTES < self._text_bytes + size:
            check_budget(self.settings, self.options)
        self._text_bytes += size
        self._memory.expect_text(self._text_bytes)

    def add(self, scanned: Scanned) -> None:
        if not self._refused:
            self._reserve_for(scanned.spellings)
        if self._refused:
            self._sample.add(scanned.spellings)
            self.blocks += scanned.blocks
        else:
            self.blocks += scanned.add_to(self._tally, self._workspace.scratch)
            self._memory.reserve_vocabulary(self._tally.spellings)

    def finish(self, tally: Handle[Tally] | None = None) -> ScannedText:
        """Return the text, or refuse it if its vocabulary did not fit.

        A `tally` that was made elsewhere takes the place of this scan's own.
        """
        memory, options, share = self._memory, self.options, self._share_read
        sources = dict.fromkeys(text.source for text in self.texts)
        vocabulary = self._sample.memory if self._refused else memory.reserved
        if share:  # a vocabulary grows no faster than its text
            tokens = sum(len(block.tokens) for block in self.blocks)
            most = most_reserved(
                options, int(vocabulary / share), int(tokens / share), any(sources)
            )
            memory.expect_at_most(most - memory.reserved)
        if self._refused:
            raise memory.refusal(self._refused if share else vocabulary, VOCABULARY)
        # A model lists its sources in the order of their blocks.
        ranks = {source: rank for rank, source in enumerate(sources)}
        self.blocks.sort(key=lambda block: ranks[block.source])
        tally = tally or self._workspace.scratch.handle(self._tally)
        reusable = bool(options.max_size) or options.preset == BEST  # these count the tokens again
        return ScannedText(tally, self.blocks, self.held_out, self._workspace, reusable)

    def _reserve_for(self, new: StringTable) -> None:
        """Reserve memory for these spellings to join the tally, or else turn it into a sample."""
        known = self._tally.spellings
        needed = vocabulary_memory(known, len(new), new.text_bytes)
        if not self._memory.fits(needed):  # only now is it worth finding which are really new
            needed = vocabulary_memory(known, *unseen(known, new))
        if self._memory.fits(needed):
            self._memory.reserve(needed, VOCABULARY)
        else:
            self._sample.add(known)
            self._refused, self._tally = needed, Tally()

    def _make_way(self, *more: int) -> None:
        """Finish the oldest batches, until the rest leave room for batches of these sizes."""
        pending = self._pending
        while pending and not self._workspace.can_scan([*more, *(size for _, size in pending)]):
            self.add(pending.popleft()[0].result())

    def _reserve_for_reading(self, size: int, purpose: str) -> None:
        self._memory.reserve_for_reading(size, purpose)
        self._make_way()

    def _batches(self, texts: Iterable[Text]) -> Iterator[tuple[str | None, list[Piece]]]:
        for source, group in groupby(texts, lambda text: text.source):
            for batch in batches(self._training_pieces(group), self._workspace.batch_limit):
                yield source, batch

    def _training_pieces(self, texts: Iterable[Text]) -> Iterator[Piece]:
        split = splitter(self.settings, self.options)
        for text in texts:
            for held_out, piece in split(text.read(self.advance, self._reserve_for_reading)):
                if held_out:
                    self.held_out.add(piece, self._workspace.scratch)
                else:
                    self.count_text(len(piece.text))
                    yield piece


def scan_corpus(
    texts: Sequence[Text], settings: TextSettings, options: BuildOptions, workspace: Workspace
) -> ScannedText:
    """Turn all the texts into blocks of tokens, and count their spellings."""
    scan = CorpusScan(texts, settings, options, workspace)
    with workspace.memory.frugal():
        return workspace.scan(scan)
