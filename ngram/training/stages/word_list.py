"""Read a word list with a model's tokeniser, to number its words after the text's own."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.training.estimates import WORD_LIST_BYTES
from ngram.training.runtime.workspace import Workspace
from ngram.training.word_lists import borrowed_profanity, listed_names, listed_words

_UNSPACED = ("ja", "zh")  # the tokeniser reads these a character at a time
_SENTENCE_ENDS = 0.06  # sentence ends for each word, since a list gives no figure


class WordList(NamedTuple):
    language: str
    words: StringTable
    """The markers, then folded words by falling frequency."""
    centibels: NDArray[np.uint64]
    """Each word's frequency f as -100 log10 f, or 0 if it has none."""
    names: list[str]
    """The words that always have a capital."""

    @classmethod
    def read(cls, language: str, scanner: Scanner, workspace: Workspace) -> Self:
        workspace.progress("Reading", 0, None)
        with workspace.memory.reserving(WORD_LIST_BYTES, "the word list"):
            words, frequencies = _read_words(language, scanner)
            names = listed_names(language, words.strings())
        return cls(language, words, _centibels(frequencies), names)

    def after(self, words: StringTable, most: int | None) -> Self:
        """Return a list of these words followed by the other listed ones, up to `most` in all."""
        joined = words.take(np.arange(len(words)))
        ids = joined.absorb(self.words)
        centibels = np.zeros(len(joined), np.uint64)
        centibels[ids] = self.centibels
        size = len(joined) if most is None else min(len(joined), len(MARKERS) + most)
        return self._replace(words=joined.take(np.arange(size)), centibels=centibels[:size])


def _read_words(language: str, scanner: Scanner) -> tuple[StringTable, NDArray[np.float64]]:
    listed = listed_words(language)
    if language != "en" and scanner.settings.blocked:
        for word in borrowed_profanity(listed).difference(scanner.settings.allowed):
            del listed[word]
    scan = scanner.scan([(text, 0, len(text)) for text in map(str.encode, listed)])
    words, word_of = scanner.fold(scan.spellings)
    lengths = np.diff(scan.owned).ravel()
    shares = np.fromiter(listed.values(), np.float64)
    if language not in _UNSPACED:
        shares[lengths != len(("<s>", "word", "</s>"))] = 0  # its parts may be no words
    frequencies = np.zeros(len(words))
    np.add.at(frequencies, word_of[scan.tokens], np.repeat(shares, lengths))
    hidden = scanner.unsuggestible(words)
    frequencies[hidden[hidden != MASKED]] = 0
    frequencies[UNKNOWN] = max(1 - frequencies.sum(), 0)
    frequencies[[BOS, EOS]] = 0, _SENTENCE_ENDS
    ranked = len(MARKERS) + np.argsort(-frequencies[len(MARKERS) :], kind="stable")
    kept = np.append(np.arange(len(MARKERS)), ranked[frequencies[ranked] > 0])
    return words.take(kept), frequencies[kept]


def _centibels(frequencies: NDArray[np.float64]) -> NDArray[np.uint64]:
    centibels = np.zeros(len(frequencies), np.uint64)
    known = frequencies > 0
    centibels[known] = np.maximum(np.rint(-100 * np.log10(frequencies[known])), 1)
    return centibels
