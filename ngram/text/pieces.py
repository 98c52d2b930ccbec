"""Cut a stream of text into pieces that can be scanned apart, and pick samples of its lines."""

import random
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest

from ngram.text.paragraphs import passage_ends, passages

PIECE_BYTES = 1 << 20
OVERLAP_BYTES = 1 << 16

_HASHED_BYTES = 4096
_TO_LAST_SPACE = re.compile(rb"(?s).*[^ \t\n](?=[ \t\n])")


class Piece(NamedTuple):
    """About a megabyte of text to scan.

    It owns the tokens that begin in text[start:stop]. The text around that range is only their
    context.
    """

    text: bytes
    start: int
    stop: int

    def line_ends(self) -> NDArray[np.intp]:
        """Return the places in `text` of the LFs in text[start:stop]."""
        own = np.frombuffer(self.text, np.uint8)[self.start : self.stop]
        return self.start + np.flatnonzero(own == ord("\n"))


class _Cutter:
    """A buffer that turns blocks into pieces. The cuts do not depend on the blocks' sizes."""

    def __init__(self, paragraphs: bool) -> None:
        self._paragraphs = paragraphs
        self._blocks: list[bytes] = []
        self._size = 0
        self._before = b""

    def add(self, block: bytes) -> Iterator[Piece]:
        self._blocks.append(block)
        self._size += len(block)
        return self._cut_while_over(PIECE_BYTES + OVERLAP_BYTES)

    def finish(self) -> Iterator[Piece]:
        yield from self._cut_while_over(PIECE_BYTES)
        if self._size:
            text = b"".join([self._before, *self._blocks])
            yield Piece(text, len(self._before), len(text))

    def _cut_while_over(self, size: int) -> Iterator[Piece]:
        if self._size <= size:
            return
        text = b"".join(self._blocks)
        start = 0
        while len(text) - start > size:
            before = self._before
            stop = end = _last_boundary(self._paragraphs, text, start, start + PIECE_BYTES)
            self._before = b""
            if not stop:
                stop = _forced_cut(text, start + PIECE_BYTES)
                end = _character_start(text, stop + OVERLAP_BYTES)
                self._before = text[_character_start(text, stop - OVERLAP_BYTES + 3) : stop]
            yield Piece(before + text[start:end], len(before), len(before) + stop - start)
            start = stop
        self._blocks = [text[start:]]
        self._size = len(text) - start


def _last_boundary(paragraphs: bool, text: bytes, start: int, stop: int) -> int:
    """Find the place after the last line or paragraph that ends in the window, or 0."""
    if not paragraphs:
        return text.rfind(b"\n", start, stop) + 1
    ends = passage_ends(text, start, stop)
    return ends[-1][1] if ends else 0


def _forced_cut(text: bytes, limit: int) -> int:
    # Cut before a run of spaces and not within it, so that a blank line stays in one piece.
    match = _TO_LAST_SPACE.match(text, limit - OVERLAP_BYTES, limit)
    return match.end() if match else _character_start(text, limit)


def _character_start(text: bytes, position: int) -> int:
    while position < len(text) and text[position] & 0xC0 == 0x80:
        position -= 1
    return position


def cut(blocks: Iterable[bytes], paragraphs: bool) -> Iterator[Piece]:
    """Cut after line ends, or blank lines; where there are none, anywhere, with an overlap."""
    cutter = _Cutter(paragraphs)
    for block in blocks:
        yield from cutter.add(block)
    yield from cutter.finish()


def subdivide(piece: Piece, paragraphs: bool, size: int) -> Iterator[Piece]:
    """Cut into pieces of about `size` bytes, as far as line ends or blank lines allow."""
    text, start, stop = piece
    begin = 0
    for limit in range(start + size, stop, size):
        if end := _last_boundary(paragraphs, text, limit - size, limit):
            yield Piece(text[begin:end], start - begin, end - begin)
            begin = start = end
    yield Piece(text[begin:], start - begin, stop - begin)


def _chooser(sample: float, seed: int, holdout: float) -> Callable[[bytes], bool | None]:
    """Return a function that says if each line or paragraph is held out, or None to drop it."""
    # Stratified sampling: a unit weighs `sample`, and each whole step of the running weight
    # holds one random point. So the number kept is always within one of the exact share.
    uniform = random.Random(seed).random
    threshold = int(holdout * 2**64)
    seen = kept = 0
    point = uniform()

    def choose(unit: bytes) -> bool | None:
        nonlocal seen, kept, point
        if sample < 1:
            seen += 1
            if seen * sample <= point:
                return None
            kept += 1
            point = kept + uniform()
        return xxh3_64_intdigest(unit.strip()[:_HASHED_BYTES]) < threshold

    return choose


def select(
    blocks: Iterable[bytes], *, paragraphs: bool, sample: float, seed: int, holdout: float
) -> Iterator[tuple[bool, bytes]]:
    """Yield (held out, block) for a sample of the lines, or of the paragraphs.

    Whether a line is sampled depends on its position and the seed. Whether it is held out depends
    on its text alone, so that a repeated line is never both trained on and held out.
    """
    if sample == 1 and holdout == 0:
        yield from ((False, block) for block in blocks)
        return
    choose = _chooser(sample, seed, holdout)
    separator = b"\n\n" if paragraphs else b"\n"
    side = None
    for text, start, stop in cut(blocks, paragraphs):
        own = text[start:stop]
        if stop < len(text):  # part of a unit longer than a piece
            side = side if start else choose(own)
            if side is not None:
                yield side, own
            continue
        units = iter(passages(own) if paragraphs else own.split(b"\n"))
        sides: dict[bool | None, list[bytes]] = {False: [], True: [], None: []}
        if start:  # the end of that long unit
            sides[side].append(next(units))
        for unit in units:
            if unit and not unit.isspace():
                sides[choose(unit)].append(unit)
        for held_out in (False, True):
            if sides[held_out]:
                yield held_out, separator.join([*sides[held_out], b""])


def split(
    blocks: Iterable[bytes], *, paragraphs: bool, sample: float, seed: int, holdout: float
) -> Iterator[tuple[bool, Piece]]:
    """Sample the text and cut both sides into pieces, yielding (held out, piece)."""
    cutters = {False: _Cutter(paragraphs), True: _Cutter(paragraphs)}
    for held_out, block in select(
        blocks, paragraphs=paragraphs, sample=sample, seed=seed, holdout=holdout
    ):
        for piece in cutters[held_out].add(block):
            yield held_out, piece
    for held_out, cutter in cutters.items():
        for piece in cutter.finish():
            yield held_out, piece
