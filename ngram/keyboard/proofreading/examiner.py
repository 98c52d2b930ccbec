"""Work out what can be said of a word wherever it stands, once for each distinct word."""

from functools import lru_cache
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.channel import JOIN
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.evidence import Evidence, ReadingFacts, WordFacts
from ngram.keyboard.proofreading.readings import Reading, Speller
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor

_LIKELY_SLIP = 1.0  # the log odds of a reading, out of context, at which a word looks misspelt
_OUT_OF_REACH = 8.0  # nats behind the best reading. No real misspelling's fix was so far behind
_COMMON = 3e-4  # a frequency that makes a word real where there is no dictionary
_REMEMBERED = 1 << 16  # words


class Options(NamedTuple):
    """The readings of some typed letters, with the facts that hold wherever those stand."""

    readings: list[Reading]
    facts: NDArray[np.float64]
    """A row for each reading, and a last one for any other word."""
    priors: list[float]
    """The log odds of each reading against the typed word, out of context."""

    @property
    def word(self) -> WordFacts:
        return WordFacts._make(self.facts[0, : len(WordFacts._fields)].tolist())

    @property
    def looks_misspelt(self) -> bool:
        return max(self.priors, default=0) > _LIKELY_SLIP

    def usual_fix(self, words: tuple[str, ...], ids: tuple[int, ...]) -> str:
        """Give the fix of a slip that anyone might repeat, such as `definately`, or else ''.

        Either the corpus shows that others write it so, or its letters are those of the right word.
        """
        if not self.readings:
            return ""
        meant = " ".join(self.readings[self.priors.index(max(self.priors))].words)
        has_same_letters = sorted("".join(words)) == sorted(meant.replace("'", ""))
        return meant if has_same_letters or UNKNOWN not in ids else ""


_NO_OPTIONS = Options([], np.empty(0), [])
_ANY_OTHER_WORD = ReadingFacts(is_unlisted=True)


class Examiner:
    """Remembers each distinct folded word's readings, which no document changes."""

    def __init__(self, predictor: Predictor, indexes: Indexes, accepted: AcceptedWords) -> None:
        self.predictor, self.lexicon, self.accepted = predictor, indexes.lexicon, accepted
        self._vocabulary, self._has_dictionary = predictor.vocabulary, bool(self.lexicon.dictionary)
        self._speller = Speller(predictor, indexes, accepted.fixes)
        self._evidence = Evidence(predictor, indexes, accepted.fixes)
        self.options = lru_cache(_REMEMBERED)(self._find_options)
        self.is_real = lru_cache(_REMEMBERED)(self._look_up)

    def id(self, word: str) -> int:
        return self._vocabulary.id(self._vocabulary.folded(word))

    def pair_options(
        self, words: tuple[str, str], ids: tuple[int, int], meant: str, is_real: bool
    ) -> Options:
        """Describe two words that may have been meant for one."""
        # The rarer of the two is the one that says whether they can stand apart.
        rarer = min(0, 1, key=lambda each: self.lexicon.frequency(ids[each]))
        facts = self._evidence.of_word(words[rarer], ids[rarer], is_real)
        reading = Reading((meant,), (self.id(meant),), -log(JOIN))
        return self._tabulated(words, ids, facts, [reading])

    def _look_up(self, word: str) -> bool:
        if len(word) < 2 or not word[0].isalpha():  # a marker, a mark or a number
            return True
        if not self._has_dictionary and self.lexicon.frequency(self.id(word)) > _COMMON:
            return True
        return self.lexicon.is_real(word)

    def _find_options(self, word: str, id_: int, has_inner_capital: bool) -> Options:
        is_real = self.is_real(word)
        is_name = has_inner_capital and not self._evidence.capitalises_nouns
        readings = self._speller.readings(word, id_, is_real, is_name) if word[0].isalpha() else []
        if is_real and not readings:
            return _NO_OPTIONS
        facts = self._evidence.of_word(word, id_, is_real)
        return self._tabulated((word,), (id_,), facts, readings)

    def _tabulated(
        self,
        words: tuple[str, ...],
        ids: tuple[int, ...],
        facts: WordFacts,
        readings: list[Reading],
    ) -> Options:
        log_frequency = self._evidence.log_frequency
        own = sum(map(log_frequency, words, ids))
        priors = [
            sum(map(log_frequency, each.words, each.ids)) - each.cost - own for each in readings
        ]
        if readings and not facts.is_real:
            least = max(priors) - _OUT_OF_REACH
            readings = [each for each, odds in zip(readings, priors, strict=True) if odds > least]
            priors = [odds for odds in priors if odds > least]
        rows = [*self._evidence.of_readings(" ".join(words), facts, readings), _ANY_OTHER_WORD]
        return Options(readings, np.array([facts + row for row in rows], float), priors)
