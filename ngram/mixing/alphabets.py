"""Read each word of a mix's text by the letters of its own language.

Turkish counts `I` as `ı` and English as `i`. Persian reads `ي` as `ی`, which Arabic must not.
"""

import re
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MARKERS, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.settings import TextSettings

_LONGEST_WORD = 64  # characters
_REMEMBERED = 4096  # words
_IN_WORD = r"(?:[\w\u200c]|(?<=\w)['’-](?=\w))"


class _ChoosingScanner(Scanner):
    """A scanner that folds a disputed word as the model does in which that word is commonest."""

    def choose_among(self, letters: str, vocabularies: Sequence[Vocabulary]) -> None:
        self._letter = re.compile(f"[{letters}]")
        self._disputed = re.compile(rf"(?<!{_IN_WORD})(?={_IN_WORD}*?[{letters}]){_IN_WORD}+")
        self._letters, self._vocabularies = letters, vocabularies
        self._chosen = lru_cache(_REMEMBERED)(self._choice)

    def with_settings(self, settings: TextSettings) -> Scanner:
        other = _ChoosingScanner(settings)
        other.choose_among(self._letters, self._vocabularies)
        return other

    def _choice(self, spelling: str) -> str:
        """Give a form of the word that this scanner folds as the chosen model would."""
        words = [(each, each.folded(spelling)) for each in self._vocabularies]
        # Ids rise as counts fall.
        known = [(id_, word) for each, word in words if (id_ := each.id(word)) != UNKNOWN]
        is_other = known and min(known)[1] != self.alphabet.fold(spelling)
        return min(known)[1] if is_other else spelling

    def respelled(self, text: str) -> str:
        if not self._letter.search(text):  # far quicker than looking at each word
            return text
        return self._disputed.sub(lambda word: self._chosen(word[0]), text)

    def _with_endrespelled(self, text: str, tokens: int) -> str:
        reach = _LONGEST_WORD * (tokens + 1)
        return text[:-reach] + self.respelled(text[-reach:])

    def context(self, text: str, length: int) -> tuple[list[str], bool]:
        return super().context(self._with_endrespelled(text, length), length)

    def history(self, text: str, length: int) -> tuple[list[str], bool]:
        return super().history(self._with_endrespelled(text, length), length)

    def sentences(self, text: str) -> list[list[str]]:
        return super().sentences(self.respelled(text))

    def fold(self, spellings: StringTable) -> tuple[StringTable, NDArray[np.uint32]]:
        words, ids = super().fold(spellings)
        for id_, spelling in enumerate(spellings.strings()):
            if id_ >= len(MARKERS) and (chosen := self.respelled(spelling)) != spelling:
                ids[id_] = words.add(self.alphabet.fold(chosen))
        return words, ids


def _rules(settings: TextSettings) -> set[str]:
    return {*settings.variants, *settings.foldings}


def with_alphabets(scanner: Scanner, members: Sequence[Predictor]) -> Scanner:
    """Give a scanner like this one that also knows the members' letters, if those differ."""
    common = scanner.settings
    raw = [each for each in members if not each.scanner.settings.tokenized]
    letters = {rule[0] for each in raw for rule in _rules(each.scanner.settings) ^ _rules(common)}
    if common.units or not letters:
        return scanner
    choosing = _ChoosingScanner(common)
    choosing.choose_among(re.escape("".join(letters)), [each.vocabulary for each in raw])
    return choosing
