"""What the models of a mix have in common: one way to read text, and one vocabulary."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS, MASKED, UNKNOWN
from ngram.scoring._interpolation import Renumbering
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Alphabet, Scanner
from ngram.text._strings import StringTable


def common_scanner(scanners: Sequence[Scanner]) -> Scanner:
    """Make a scanner that masks whatever any of the scanners masks.

    Otherwise it reads as the first of them that takes raw text.
    """
    every = [each.settings for each in scanners]
    if len(set(every)) == 1:
        return scanners[0]
    allowed = StringTable([*MARKERS, *(word for each in every for word in each.allowed)])
    return Scanner(
        replace(
            next((each for each in every if not each.tokenized), every[0]),
            blocked=_joined(each.blocked for each in every),
            allowed=tuple(sorted(allowed.strings(np.flatnonzero(_hidden(allowed, scanners) == 0)))),
            rules=_joined(each.rules for each in every),
            respellings=any(each.respellings for each in every),
            roots=_joined(each.roots for each in every),
            innocent=_joined(each.innocent for each in every),
        )
    )


def _joined(lists: Iterable[Iterable[str]]) -> tuple[str, ...]:
    return tuple(sorted({word for each in lists for word in each}))


def _hidden(words: StringTable, scanners: Iterable[Scanner]) -> NDArray[np.uint8]:
    hidden = np.zeros(len(words), np.uint8)
    for scanner in {each.settings: each for each in scanners}.values():
        hidden[scanner.unsuggestible(words)] = 1
    return hidden


class _Speller(NamedTuple):
    vocabulary: Vocabulary
    own_ids: memoryview


class UnionVocabulary(Vocabulary):
    """The words of several vocabularies. It hides what any of them, or of the `scanners`, hides.

    The first scanner reads the text. If that folds letter case, every vocabulary is folded.
    """

    def __init__(self, vocabularies: Sequence[Vocabulary], scanners: Sequence[Scanner]) -> None:
        cased, alphabet = not scanners[0].settings.tokenized, scanners[0].alphabet
        self._words = StringTable(MARKERS)
        self.ids_of = [
            self._absorb(each, cased and not each.cased, alphabet) for each in vocabularies
        ]
        """One array for each vocabulary, which maps its ids to the union's."""
        hidden = _hidden(self._words, scanners)
        for vocabulary, ids in zip(vocabularies, self.ids_of, strict=True):
            hidden[ids[vocabulary.hidden != 0]] = 1
        super().__init__(hidden, any(each.masked for each in vocabularies), cased, alphabet)
        # A tokenised model has no rules for case, so it is asked last. Speech models are often
        # all in capitals, which says nothing about spelling.
        self._spellers = [
            _Speller(each, Renumbering(each, self, ids).first.data)
            for each, ids in zip(vocabularies, self.ids_of, strict=True)
            if each.cased or (cased and not "".join(each.words()[len(MARKERS) :]).isupper())
        ]
        self._spellers.sort(key=lambda each: not each.vocabulary.cased)

    def _absorb(self, vocabulary: Vocabulary, fold: bool, alphabet: Alphabet) -> NDArray[np.uint32]:
        words = vocabulary.words()
        if fold:
            words[len(MARKERS) :] = [
                word if word and word not in MARKERS else MARKERS[UNKNOWN]
                for word in map(alphabet.fold, words[len(MARKERS) :])
            ]
        return np.fromiter(map(self._words.add, words), np.uint32, len(words))

    def id(self, word: str) -> int:
        id_ = self._words.find(word)
        return UNKNOWN if id_ < 0 or (id_ == MASKED and not self.masked) else id_

    def word(self, id_: int) -> str:
        return self._words[id_]

    def words(self) -> list[str]:
        return self._words.strings()

    def spell(self, id_: int, previous: int, first: bool) -> str:
        """Spell a word as the first model that knows it does."""
        for vocabulary, own_ids in self._spellers:
            if own := own_ids[id_]:
                if vocabulary.cased:
                    known = previous < self.size and own_ids[previous]
                    return vocabulary.spell(own, known or min(previous, UNKNOWN), first)
                spelling = vocabulary.word(own)
                break
        else:
            spelling = self._words[id_]
        return self.alphabet.with_capital(spelling) if first and self.cased else spelling
