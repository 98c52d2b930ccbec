"""Scan batches of text into blocks of tokens, each with a count of its own spellings."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ngram.inputs.files import TextFile
from ngram.inputs.room import Reserve
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.paragraphs import line_bounds, line_ends
from ngram.text.pieces import Piece, split
from ngram.text.scan import Scan
from ngram.text.settings import TextSettings
from ngram.text.units import open_scanner
from ngram.training.options import BEST, BuildOptions
from ngram.training.runtime.scratch import Scratch, Stored
from ngram.training.stages.emoji import EmojiBlock, emoji_block
from ngram.training.stages.tally import Tally

TUNING_SHARE = 0.04  # the share at the end of each piece that is set aside to fit the gate


class Text(NamedTuple):
    """A text to build from.

    `read(advance, reserve)` yields blocks of UTF-8. It tells `advance` how much of `size` it has
    consumed, and `reserve` how much memory it needs.
    """

    name: str
    size: int | None
    read: Callable[[Callable[[int], None], Reserve], Iterable[bytes]]
    source: str | None = None
    file: TextFile | None = None
    """The file behind `read`, which a cluster's worker may read instead."""


class ScannedBlock(NamedTuple):
    """A batch of text as ids into a table of its own spellings."""

    tokens: Stored
    spans: NDArray[np.int64]
    source: str | None
    tuning: NDArray[np.bool_]
    lines: Stored | None
    emoji: EmojiBlock | None
    places: tuple[Stored, ...] = ()
    """Maps from those ids to places in a tally, and on to any tally that it was added to."""

    def tally_places(self) -> NDArray[np.uint32]:
        places = self.places[0].load()
        for step in self.places[1:]:
            places = step.take(places)
        return places


class StoredPieces(list[tuple[Stored, int, int]]):
    """Pieces of text that wait in scratch space."""

    def add(self, piece: Piece, scratch: Scratch) -> None:
        self.append((scratch.keep(np.frombuffer(piece.text, np.uint8)), piece.start, piece.stop))

    def pieces(self) -> Iterator[Piece]:
        return (Piece(text.load().tobytes(), start, stop) for text, start, stop in self)


class Scanned(NamedTuple):
    """Blocks of tokens, with the counts of the spellings in them."""

    spellings: StringTable
    counts: NDArray[np.uint64]
    initial: NDArray[np.uint64]
    blocks: list[ScannedBlock]

    def add_to(self, tally: Tally, scratch: Scratch) -> list[ScannedBlock]:
        """Add the counts to a tally, and return the blocks with their places in it."""
        places = scratch.keep(tally.add(self.spellings, self.counts, self.initial))
        return [block._replace(places=(*block.places, places)) for block in self.blocks]


@lru_cache(maxsize=1)
def scanner_for(settings: TextSettings) -> Scanner:
    return open_scanner(settings)


def _set_lines_aside(piece: Piece, paragraphs: bool) -> list[Piece]:
    """Split a piece's last lines off as pieces of their own, to tune the preset's gate on."""
    text, start, stop = piece
    if start or stop < len(text):  # part of a line that is longer than a piece
        return [piece]
    ends = line_ends(paragraphs, text, int(stop * (1 - TUNING_SHARE)))
    if not ends or not text[ends[0] :].strip():
        # A short file has no line that starts so late, so a hash decides about its last line.
        last = max(line_ends(paragraphs, text.rstrip()), default=0)
        chosen = xxh3_64_intdigest(text) / 2**64 * (stop - last) < TUNING_SHARE * stop
        return (
            [Piece(text[:last], 0, last), Piece(text[last:], 0, stop - last)] if chosen else [piece]
        )
    cuts = pairwise(dict.fromkeys([0, *ends, stop]))
    return [Piece(text[start:stop], 0, stop - start) for start, stop in cuts]


def _line_spans(
    scan: Scan, pieces: list[Piece], tuning: NDArray[np.bool_], paragraphs: bool
) -> NDArray[np.int64]:
    """Return the start and stop of each line's tokens, leaving out the tuning lines."""
    spans = []
    for number in np.flatnonzero(~tuning):
        start, stop = scan.owned[number]
        ends = start + line_bounds(paragraphs, pieces[number].text, scan.offsets[start:stop])
        spans.append(np.column_stack([ends[:-1], ends[1:]])[np.diff(ends) > 0])
    return np.concatenate(spans)


def scan_batch(
    settings: TextSettings,
    preset: str | None,
    scratch: Scratch,
    batch: tuple[str | None, list[Piece]],
) -> Scanned:
    source, pieces = batch
    parts = [_set_lines_aside(each, settings.paragraphs) if preset else [each] for each in pieces]
    pieces = [part for each in parts for part in each]
    scan = scanner_for(settings).scan(pieces, offsets=preset == BEST, emoji=True)
    tuning = np.concatenate([np.arange(len(each)) > 0 for each in parts])
    lines = None
    if preset == BEST:
        lines = scratch.keep(_line_spans(scan, pieces, tuning, settings.paragraphs))
    emoji = emoji_block(scan, scratch)
    block = ScannedBlock(scratch.keep(scan.tokens), scan.owned, source, tuning, lines, emoji)
    return Scanned(scan.spellings, scan.counts, scan.initial, [block])


def splitter(
    settings: TextSettings, options: BuildOptions
) -> Callable[[Iterable[bytes]], Iterator[tuple[bool, Piece]]]:
    return partial(
        split,
        paragraphs=settings.paragraphs,
        sample=options.sample,
        seed=options.seed,
        holdout=options.holdout,
    )


def batches(pieces: Iterable[Piece], limit: Callable[[], int]) -> Iterator[list[Piece]]:
    batch: list[Piece] = []
    size = 0
    for piece in pieces:
        if batch and size + len(piece.text) > limit():
            yield batch
            batch, size = [], 0
        batch.append(piece)
        size += len(piece.text)
    if batch:
        yield batch
