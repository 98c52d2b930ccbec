"""Split pieces of text into sentences of tokens."""

from collections.abc import Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS
from ngram.text._scanner import Scanner
from ngram.text.pieces import Piece


def ends_sentence(scanner: Scanner, text: str) -> bool:
    """Tell whether a word after the text would start a sentence."""
    return scanner.context(text, 1)[0] == [MARKERS[BOS]]


def sentences(pieces: Iterable[Piece], scanner: Scanner) -> Iterator[list[str]]:
    """Return the folded tokens of each sentence, without `<s>` and `</s>`."""
    scanned = map(scanner.tokens, pieces)
    return split_sentences((found.ids[found.owned], found.words.strings()) for found in scanned)


def split_sentences(parts: Iterable[tuple[NDArray[np.uint32], list[str]]]) -> Iterator[list[str]]:
    """Yield sentences from parts, each of which is ids and their strings.

    A sentence may span parts.
    """
    unfinished: list[str] = []
    for ids, strings in parts:
        ids = ids[ids != BOS]
        tokens = np.array(strings, object)[ids].tolist()
        start = 0
        for stop in np.flatnonzero(ids == EOS).tolist():
            yield unfinished + tokens[start:stop]
            unfinished, start = [], stop + 1
        unfinished += tokens[start:]
    if unfinished:
        yield unfinished
