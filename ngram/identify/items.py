"""Divide a stream of text into the items of a test: lines, paragraphs or passages."""

import re
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.identify.evidence import Evidence
from ngram.text.paragraphs import passage_ends
from ngram.text.pieces import Piece

_WORD_END = re.compile(r"(?<=\S)(?!\S)")


def item_scores(
    evidence: Evidence, pieces: Iterable[Piece], paragraphs: bool, passage_words: int | None
) -> Iterator[NDArray[np.float64]]:
    """Yield batches of log likelihoods, with a row per source and a column per item with words.

    A last passage that falls short is left out.
    """
    units_per_item = passage_words or 1
    units = open_item = 0
    open_sums = None
    for piece in pieces:
        ends = _word_ends(piece) if passage_words else _line_ends(piece, paragraphs)
        for offsets, logs in evidence.weigh(piece):
            items = (units + np.searchsorted(ends, offsets)) // units_per_item
            sums = np.add.reduceat(logs, np.flatnonzero(np.diff(items, prepend=-1)), axis=1)
            if open_sums is not None and items[0] == open_item:
                sums[:, :1] += open_sums
            elif open_sums is not None:
                yield open_sums
            yield sums[:, :-1]
            open_item, open_sums = items[-1], sums[:, -1:]
        units += len(ends)
    if open_sums is not None and (not passage_words or open_item < units // passage_words):
        yield open_sums


def _line_ends(piece: Piece, paragraphs: bool) -> NDArray[np.intp]:
    if not paragraphs:
        return piece.line_ends()
    starts = np.array([start for start, _ in passage_ends(piece.text, piece.start)], np.intp)
    return starts[starts < piece.stop]


def _word_ends(piece: Piece) -> NDArray[np.intp]:
    """Return where the words that the piece owns end."""
    text, start, stop = piece
    characters = np.flatnonzero(np.frombuffer(text + b" ", np.uint8) & 0xC0 != 0x80)
    matches = np.fromiter(map(re.Match.start, _WORD_END.finditer(text.decode())), np.intp)
    places = characters[matches]
    return places[(places >= start) & ((places < stop) | (stop == len(text)))]
