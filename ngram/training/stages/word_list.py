"""Read word lists with a model's tokeniser, to number their words after the text's own."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.wordlists import default_profanity, everyday_words
from ngram.training.estimates import FURTHER_LIST_BYTES, WORD_LIST_BYTES
from ngram.training.runtime.workspace import Workspace
from ngram.training.stages.spellings import always_capitalised
from ngram.training.word_lists import borrowed_profanity, english_names, listed_words

_UNSPACED = ("ja", "zh")  # the tokeniser reads these a character at a time
_SENTENCE_ENDS = 0.06  # sentence ends for each word, since a list gives no figure
_ENGLISH_SHARE = 0.2  # of its uses, or else `Les` is taken for another language's `les`


class WordList(NamedTuple):
    language: str
    """A code, or several with commas between."""
    words: StringTable
    """The markers, then folded words by falling frequency."""
    centibels: NDArray[np.uint64]
    """Each word's frequency f as -100 log10 f, or 0 if it has none."""
    names: list[str]
    """The words that always have a capital."""

    @classmethod
    def read(cls, language: str, scanner: Scanner, workspace: Workspace) -> Self:
        """Read one list, or average several, so that each language has an equal share."""
        workspace.progress("Reading", 0, None)
        codes, words = language.split(","), StringTable(MARKERS)
        needed = WORD_LIST_BYTES + FURTHER_LIST_BYTES * (len(codes) - 1)
        with workspace.memory.reserving(needed, "the word list"):
            shares = {}
            for code in sorted(codes):  # so that words of equal frequency always rank alike
                own, frequencies = _read_words(code, codes, scanner)
                shares[code] = words.absorb(own), frequencies / len(codes)
            total = np.zeros(len(words))
            for ids, frequencies in shares.values():
                total[ids] += frequencies
            names = always_capitalised(codes, scanner)
            if "en" in shares:
                ids, frequencies = shares["en"]
                english = words.strings(ids[frequencies > _ENGLISH_SHARE * total[ids]])
                names += english_names(english)
            words, total = _ranked(words, total)
        return cls(language, words, _centibels(total), names)

    def after(self, words: StringTable, most: int | None) -> Self:
        """Return a list of these words followed by the other listed ones, up to `most` in all."""
        joined = words.take(np.arange(len(words)))
        ids = joined.absorb(self.words)
        centibels = np.zeros(len(joined), np.uint64)
        centibels[ids] = self.centibels
        size = len(joined) if most is None else min(len(joined), len(MARKERS) + most)
        return self._replace(words=joined.take(np.arange(size)), centibels=centibels[:size])


def _read_words(
    language: str, languages: Sequence[str], scanner: Scanner
) -> tuple[StringTable, NDArray[np.float64]]:
    listed = listed_words(language)
    if language != "en" and scanner.settings.blocked:
        for word in borrowed_profanity(listed).difference(scanner.settings.allowed):
            del listed[word]
    if scanner.settings.blocked:  # `dick` ranks as the German word that it is spared for
        spared = everyday_words(languages) & default_profanity(language, scanner.alphabet)
        for word in spared.difference(scanner.settings.allowed):
            listed.pop(word, None)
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
    return _ranked(words, frequencies)


def _ranked(
    words: StringTable, frequencies: NDArray[np.float64]
) -> tuple[StringTable, NDArray[np.float64]]:
    """Keep the markers, and then the words that have a frequency, commonest first."""
    ranked = len(MARKERS) + np.argsort(-frequencies[len(MARKERS) :], kind="stable")
    kept = np.append(np.arange(len(MARKERS)), ranked[frequencies[ranked] > 0])
    return words.take(kept), frequencies[kept]


def _centibels(frequencies: NDArray[np.float64]) -> NDArray[np.uint64]:
    centibels = np.zeros(len(frequencies), np.uint64)
    known = frequencies > 0
    centibels[known] = np.maximum(np.rint(-100 * np.log10(frequencies[known])), 1)
    return centibels
