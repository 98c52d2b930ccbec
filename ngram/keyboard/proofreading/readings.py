"""What a typed word may have been meant for: another word, or several that were run together."""

from collections.abc import Collection
from functools import cached_property, lru_cache
from math import exp, inf, log
from operator import itemgetter
from string import punctuation
from typing import NamedTuple

from ngram.keyboard._prefixes import correctable
from ngram.keyboard.channel import Rival
from ngram.keyboard.costs import KINDS
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.lexicon import OWN_WORD
from ngram.keyboard.listed import ListedWords
from ngram.markers import MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor

_PUNCTUATION = frozenset(punctuation) - {"'"}
_MOST_READINGS, _MOST_BLOCKED = 7, 3
# The least frequency times likelihood of a reading. Hardly any real misspelling's fix lies below
# the first. A word that stands where a name would is changed only to something much likelier.
_FAINTEST, _FAINTEST_FOR_A_NAME = 2e-12, 1e-9
# A real word's rival must reach this share of its frequency, if it is rare and if it is common.
_FAINTEST_RIVALS, _COMMON = (1e-3, 1e-5), 2e-5
_SHORTEST_PHRASE, _LONGEST_PHRASE, _LONGEST_PART = 6, 40, 14  # letters
_RAREST_PART = 3e-6  # rarer words would let almost any name be cut into a phrase
_REMEMBERED = 1 << 16  # words


class Reading(NamedTuple):
    """The words that may have been meant, folded, with their ids."""

    words: tuple[str, ...]
    ids: tuple[int, ...]
    cost: float
    """-ln P(typed | meant)"""


class Speller:
    """Finds readings among a predictor's words and its dictionary's."""

    def __init__(
        self, predictor: Predictor, indexes: Indexes, own_words: Collection[str] = ()
    ) -> None:
        self._vocabulary = predictor.vocabulary
        self._channel, self._model = indexes.channel, predictor.model
        self._lexicon, self._own_words = indexes.lexicon, own_words
        self._regionless = lru_cache(_REMEMBERED)(self._lexicon.dictionary.regionless)

    def readings(self, word: str, id_: int, is_real: bool, is_name: bool = False) -> list[Reading]:
        """List the likeliest readings of a folded word, other than the word itself."""
        found = self._of_real(word, id_) if is_real else self._of_unlisted(word, is_name)
        return [
            each
            for each in found
            if self._may_replace(word, " ".join(each.words)) and self._has_real_parts(each)
        ]

    def _of_real(self, word: str, id_: int) -> list[Reading]:
        dictionary = self._lexicon.dictionary
        # Few words make a possessive that a corpus has seen, so that it is rare says nothing.
        if dictionary and word not in dictionary:
            return []
        frequency = self._lexicon.frequency(id_)
        least = frequency * _FAINTEST_RIVALS[frequency > _COMMON]
        rivals = self._channel.rivals(self._vocabulary, word, _MOST_READINGS, least)
        found = list(map(self._reading, rivals))
        # Another region's spelling is as right as this one's.
        own = self._regionless(word) if found else word
        return [each for each in found if self._regionless(" ".join(each.words)) != own]

    def _of_unlisted(self, word: str, is_name: bool) -> list[Reading]:
        if not correctable(self._model, word, word):
            return []
        least = _FAINTEST_FOR_A_NAME if is_name else _FAINTEST
        rivals = self._channel.rivals(self._vocabulary, word, _MOST_READINGS, least)
        rivals = [each for each in rivals if each.score >= least]
        found, scores = list(map(self._reading, rivals)), [each.score for each in rivals]
        listed = [each for words in self._lists for each in words.rivals(word, scores, least)]
        for meant, likelihood in listed:
            meant_id = self._vocabulary.id(meant)
            if meant_id == UNKNOWN or self._vocabulary.hidden[meant_id]:  # else it is a rival
                found.append(Reading((meant,), (meant_id,), -log(likelihood)))
        return found + self._blocked(word) + ([] if is_name else self._phrase(word))

    @cached_property
    def _lists(self) -> list[ListedWords]:
        lists = [self._lexicon.listed_words]
        if own := dict.fromkeys(self._own_words, OWN_WORD):
            lists.append(ListedWords(own, self._model, self._lexicon.slips))
        return lists

    def _blocked(self, word: str) -> list[Reading]:
        """List the close readings that the typist has blocked.

        They are never offered, but they show that the word is wrong, and that no other is meant.
        """
        if self._vocabulary is self._model.vocabulary:
            return []
        rivals = self._channel.rivals(self._model.vocabulary, word, _MOST_BLOCKED, _FAINTEST)
        return [
            self._reading(each)
            for each in rivals
            if any(self._vocabulary.hidden[id_] for id_ in each.words)
        ]

    def _has_real_parts(self, reading: Reading) -> bool:
        """Test that a split gives real words. A corpus has many scraps, such as `inthe`."""
        is_tested = len(reading.words) > 1 and self._lexicon.dictionary
        return not is_tested or all(map(self._lexicon.is_real, reading.words))

    def _reading(self, rival: Rival) -> Reading:
        return Reading(self._words(rival.words), rival.words, -log(rival.likelihood))

    def _words(self, ids: tuple[int, ...]) -> tuple[str, ...]:
        return tuple(map(str.lower, map(self._vocabulary.word, ids)))

    def _phrase(self, word: str) -> list[Reading]:
        """Cut the word into its likeliest common words, if those are three or more."""
        if not _SHORTEST_PHRASE <= len(word) <= _LONGEST_PHRASE:
            return []
        vocabulary, space = self._vocabulary, KINDS["missing space"]
        letters = vocabulary.folded(word)
        best: list[tuple[float, tuple[int, ...]]] = [(0, ())] + [(-inf, ())] * len(letters)
        for start, (score, ids) in enumerate(best):
            stops = range(start + 1, min(start + _LONGEST_PART, len(letters)) + 1)
            for stop in stops if score > -inf else ():
                id_ = vocabulary.id(letters[start:stop])
                if id_ > MASKED and not vocabulary.hidden[id_]:
                    frequency = self._lexicon.frequency(id_)
                    # Every letter and many pairs are words of a corpus, so they must be common.
                    if frequency > _RAREST_PART * exp(3 * max(3 - (stop - start), 0)):
                        longer = score + log(frequency) - space, (*ids, id_)
                        best[stop] = max(best[stop], longer, key=itemgetter(0))
        ids = best[-1][1]
        return [Reading(self._words(ids), ids, space * (len(ids) - 1))] if len(ids) > 2 else []

    def _may_replace(self, word: str, meant: str) -> bool:
        """Test whether `meant` may replace a word.

        Punctuation is left alone, and nobody types by mistake a letter that has no key.
        """
        if meant == word or meant.count("-") != word.count("-"):
            return False
        if any(mark in "./" or mark not in word for mark in _PUNCTUATION.intersection(meant)):
            return False
        if word.isascii() or not meant.isascii():
            return True
        return all(letter.isascii() or letter in self._lexicon.slips.near for letter in word)
