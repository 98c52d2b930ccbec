"""Find the subword with which a network starts each word of a vocabulary."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.errors import ModelFileError
from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.neural._shares import FirstSubwords
from ngram.neural.transformer import Transformer
from ngram.store._vocabulary import Vocabulary

# Words are joined by this and encoded in one call, which is four times as quick.
# No tokenizer merges the character with its neighbours.
_SEPARATOR = "\x01"
_BATCH = 20_000

# The factors on a word's probability when it claims the first subwords of its two spellings:
# (without a capital, with one). A mark's two spellings are with a space and without one.
_ORDINARY, _NAME, _MARK = (1, 0.2), (0.13, 1), (1, 1)


class WordSubwords:
    """The words' first subwords after a space, in `spaced`, and with none, in `joined`.

    A word's two spellings are the one that is counted, and the one with its own capitals or else
    an initial one. A mark's are with a space and without. `</s>` is a full stop, and the other
    markers have a subword to themselves, one past the network's.
    """

    def __init__(self, vocabulary: Vocabulary, transformer: Transformer) -> None:
        words = vocabulary.words()
        usual = [vocabulary.spell(id_, UNKNOWN, False) for id_ in range(vocabulary.size)]
        words[EOS] = usual[EOS] = "."
        capitals = [
            vocabulary.alphabet.with_capital(own) if own == word else own
            for word, own in zip(words, usual, strict=True)
        ]
        names = np.fromiter(map(str.__ne__, words, usual), bool)
        marks = [
            id_
            for id_, word in enumerate(words)
            if not word.isalnum() and not any(map(str.isalnum, word))
        ]
        spaced, joined = (
            np.column_stack(
                [encode_words(each, space, transformer)[0] for each in (words, capitals)]
            )
            for space in (" ", "")
        )
        spaced[marks, 1] = joined[marks, 0]
        joined[marks] = spaced[marks]
        weights = np.where(names[:, np.newaxis], _NAME, _ORDINARY).astype(np.float32)
        weights[marks] = _MARK
        textless = [BOS, UNKNOWN, MASKED]
        spaced[textless] = joined[textless] = transformer.size
        weights[textless] = 1, 0
        self.spaced = FirstSubwords(spaced, weights, transformer.size + 1)
        self.joined = FirstSubwords(joined, weights, transformer.size + 1)


def encode_words(
    words: Sequence[str], space: str, transformer: Transformer
) -> tuple[NDArray[np.uint32], NDArray[np.intp]]:
    """Give each word's first subword, and its number of subwords."""
    firsts, lengths = np.empty(len(words), np.uint32), np.empty(len(words), np.intp)
    separator = transformer.tokenizer.encode(f"a{_SEPARATOR}").ids[-1]
    for start in range(0, len(words), _BATCH):
        rows = slice(start, start + _BATCH)
        batch = words[rows]
        if _SEPARATOR in "".join(batch):
            batch = [word.replace(_SEPARATOR, "?") for word in batch]
        text = (_SEPARATOR + space).join(["", *batch]) + _SEPARATOR
        subwords = np.array(transformer.tokenizer.encode(text).ids, np.uint32)
        bounds = np.flatnonzero(subwords == separator)
        if len(bounds) != len(batch) + 1:
            raise ModelFileError(
                "the network's tokenizer does not spell text byte by byte; choose another network"
            )
        firsts[rows], lengths[rows] = subwords[bounds[:-1] + 1], np.diff(bounds) - 1
    return firsts, lengths
