"""Score each line of a text on its own."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.markers import UNKNOWN
from ngram.scoring.evaluation import score_pieces
from ngram.scoring.predictor import TextScorer
from ngram.text._scanner import blank_lines
from ngram.text.pieces import Piece, cut

_LINE_END = ord("\n")


def file_lines(blocks: Iterable[bytes], paragraphs: bool) -> Iterator[Piece]:
    """Cut a file at line ends.

    With `paragraphs`, a CR inside a line becomes a space, unless it is part of a blank line.
    """
    for piece in cut(blocks, paragraphs=False):
        if paragraphs and b"\r" in piece.text:
            text = bytearray(piece.text.replace(b"\r", b" "))
            for start, stop in blank_lines(piece.text):
                text[start:stop] = piece.text[start:stop]
            piece = piece._replace(text=bytes(text))
        yield piece


def line_sums(pieces: Iterable[Piece], scorer: TextScorer) -> Iterator[NDArray[np.float64]]:
    """Yield four rows for each batch of lines.

    They hold each line's log10 probability, and its numbers of tokens, unknown tokens and masked
    tokens.
    """
    unfinished = None
    for piece, words, log10, offsets, masked in score_pieces(pieces, scorer, by_line=True):
        ends = piece.line_ends()
        lines = np.searchsorted(ends, offsets)
        rows = (log10, None, words == UNKNOWN, masked)
        sums = np.array([np.bincount(lines, each, len(ends) + 1) for each in rows], np.float64)
        if unfinished is not None:
            sums[:, :1] += unfinished
        unfinished = None if piece.text[piece.stop - 1] == _LINE_END else sums[:, -1:]
        yield sums[:, :-1]
    if unfinished is not None:
        yield unfinished
