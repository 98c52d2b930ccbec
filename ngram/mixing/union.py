"""What the models of a mix have in common: one way to read text, and one vocabulary."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.errors import OptionError
from ngram.markers import MARKERS, MASKED, UNKNOWN
from ngram.scoring._interpolation import Renumbering
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Alphabet, Scanner
from ngram.text._strings import StringTable
from ngram.text.units import open_scanner
from ngram.text.wordlists import sparing, spoils


def common_scanner(scanners: Sequence[Scanner]) -> Scanner:
    """Make a scanner that masks what any of them masks, but for their languages' everyday words.

    Otherwise it reads as the first of them that takes raw text.
    """
    every = [each.settings for each in scanners]
    if len(set(every)) == 1:
        return scanners[0]
    if len({(each.units, each.sentencepiece) for each in every}) > 1:
        raise OptionError(
            "the models read text in different units, so their probabilities do not compare; "
            "build them with the same --units"
        )
    every = [each.settings for each in _sparing(scanners)]
    allowed = StringTable([*MARKERS, *(word for each in every for word in each.allowed)])
    first = next((each for each in every if not each.tokenized), every[0])
    is_harmful = any(spoils(first.languages, each.languages) for each in every if each is not first)
    return open_scanner(
        replace(
            first,
            variants=() if is_harmful else first.variants,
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


def _sparing(scanners: Sequence[Scanner]) -> Iterator[Scanner]:
    """Yield the scanners, each without its masks for everyday words of the others' languages."""
    languages = [language for each in scanners for language in each.settings.languages]
    for scanner in scanners:
        settings = sparing(scanner.settings, languages)
        yield scanner if settings is scanner.settings else Scanner(settings)


def _hidden(words: StringTable, scanners: Sequence[Scanner]) -> NDArray[np.uint8]:
    hidden = np.zeros(len(words), np.uint8)
    for scanner in {each.settings: each for each in _sparing(scanners)}.values():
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
        self.table = StringTable(MARKERS)
        self.ids_of = [
            self._absorb(each, cased and not each.cased, alphabet) for each in vocabularies
        ]
        """One array for each vocabulary, which maps its ids to the union's."""
        hidden = _hidden(self.table, scanners)
        for vocabulary, ids in zip(vocabularies, self.ids_of, strict=True):
            hidden[ids[vocabulary.hidden != 0]] = 1
        super().__init__(hidden, any(each.masked for each in vocabularies), cased, alphabet)
        # A tokenised model has no rules for case, so it is asked last. Speech models are often
        # all in capitals, which says nothing about spelling.
        spellers = [
            _Speller(each, Renumbering(each, self, ids).first.data)
            for each, ids in zip(vocabularies, self.ids_of, strict=True)
            if each.cased or (cased and not "".join(each.words()[len(MARKERS) :]).isupper())
        ]
        self._spellers = [
            sorted(spellers, key=lambda each: (not each[0].cased, each[0] is not leader))
            for leader in vocabularies
        ]

    def _absorb(self, vocabulary: Vocabulary, fold: bool, alphabet: Alphabet) -> NDArray[np.uint32]:
        words = vocabulary.words()
        if fold:
            words[len(MARKERS) :] = [
                word if word and word not in MARKERS else MARKERS[UNKNOWN]
                for word in map(alphabet.fold, words[len(MARKERS) :])
            ]
        return np.fromiter(map(self.table.add, words), np.uint32, len(words))

    def id(self, word: str) -> int:
        id_ = self.table.find(word)
        return UNKNOWN if id_ < 0 or (id_ == MASKED and not self.masked) else id_

    def word(self, id_: int) -> str:
        return self.table[id_]

    def words(self) -> list[str]:
        return self.table.strings()

    def spell(self, id_: int, previous: int, first: bool, leader: int = 0) -> str:
        """Spell a word as the model numbered `leader` does, or else the first that knows it."""
        for vocabulary, own_ids in self._spellers[leader]:
            if own := own_ids[id_]:
                if vocabulary.cased:
                    known = previous < self.size and own_ids[previous]
                    return vocabulary.spell(own, known or min(previous, UNKNOWN), first)
                spelling = vocabulary.word(own)
                break
        else:
            spelling = self.table[id_]
        return self.alphabet.with_capital(spelling) if first and self.cased else spelling
