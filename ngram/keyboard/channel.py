"""The noisy channel: what a word could have been meant for, and how far to trust it as typed."""

from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ngram.keyboard._prefixes import Corrector, correctable, word_lengths
from ngram.keyboard.slips import Slips
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary

JOIN = 1e-3
"""The likelihood of a stray space inside a word."""
LIFT = 300
"""The most that a context is expected to raise a word above its frequency."""

# Each tuple is by the number of slips, from none to three. Costs are in nats.
SEARCH = {
    "slips_from": (1, 2, 5, 7),  # letters typed
    "thorough_from": 6,  # the same, for any two slips and any ending, when nothing else fits
    "hopeless": 26,  # what the best word must cost for that
    "unfinished": 4.0,  # the cost of a word that goes on beyond the corrected letters
    "dearest": (40, 40, 28, 24),  # the most that a word's frequency and its slips may cost
    "beam": (30, 11, 1.5, -2),  # how far behind the best a word may be, by its frequency alone
    "unfinished_beam": 5.5,
    "wider": 2.5,  # how those grow with the logarithm of the number of words asked for
    "lift": (9, 6, 0, 0),  # how far behind the k-th it may be, as its context may make up for that
    "cheapest": 3.3,  # what a slip yet to be made is taken to cost
}

_RARE, _RARE_USES = 6e-5, 8  # a frequency, or in a small corpus so many times the least
_UNKNOWN = 1e-6  # the frequency of a word that even a small corpus lacks
_COMMONER = 4  # times as frequent as a word, to cast doubt on it
_WEAKEST_RIVAL = 3e-3  # its frequency times its slips' likelihood, over the word's frequency
_LEAST_ODDS = 0.1
_STEEPNESS = 1.3  # the odds of a slip grow with this power of the rival's score
_DOUBTS_FROM = 4  # letters typed. Until then, a misspelling seldom outranks its word
_REMEMBERED = 50_000


class Rival(NamedTuple):
    """What a word could have been meant for."""

    words: tuple[int, ...]
    """One word id, or two for words that were run together."""
    likelihood: float
    """P(typed | meant), relative to typing the words right."""
    score: float
    """The likelihood times the words' frequency."""


class Doubt(NamedTuple):
    """A doubt multiplies the probability that a word was meant as typed by its `factor`."""

    factor: float = 1.0
    rival: Rival | None = None


class Channel:
    """Finds the words of one model that a typed word may be a slip for."""

    def __init__(self, model: Predictor, language: str) -> None:
        self._model = model
        self.slips = slips = Slips(language)
        frequencies = model.frequencies()
        self.corrector = Corrector(slips, frequencies, SEARCH)
        self.frequencies = frequencies.data
        self.least = float(np.min(frequencies, initial=1, where=model.vocabulary.hidden == 0))
        self._rare = max(_RARE, _RARE_USES * self.least)
        self._doubts: dict[str, Doubt] = {}

    def is_rare(self, id_: int) -> bool:
        """Test whether the model has seldom seen a word. A typist's own words are never rare."""
        return id_ < len(self.frequencies) and self.frequencies[id_] < self._rare

    @cached_property
    def doubted_from(self) -> memoryview:
        """How many letters must be typed before each word is doubted as a completion."""
        lengths = np.frombuffer(word_lengths(self._model.vocabulary), np.uint8)
        is_rare = np.asarray(self.frequencies) < self._rare
        return np.where(is_rare, np.minimum(lengths, _DOUBTS_FROM), np.uint8(255)).data

    def rivals(self, vocabulary: Vocabulary, word: str, most: int, least: float = 0) -> list[Rival]:
        """List what a finished word could have been meant for, best first, and never itself.

        The vocabulary is the model's or a wrapper's. Rivals below `least` may be left out.
        """
        model = self._model
        if not correctable(model, word, word):
            return []
        found = []
        for first, second, likelihood in self.corrector.splits(vocabulary, vocabulary.folded(word)):
            score = likelihood * self.frequencies[first]
            if score * min(self.frequencies[second] * LIFT, 1) >= least:
                after = model.forecast_after([first])
                found.append(Rival((first, second), likelihood, score * after.probability(second)))
        scores = [each.score for each in found]
        for id_, *weights in self.corrector.whole_words(vocabulary, word, most, scores, least):
            found.append(Rival((id_,), *weights))
        return sorted(found, key=attrgetter("score"), reverse=True)[:most]

    def doubt(self, letters: str) -> Doubt:
        """Judge whether a rare or unknown folded word is a slip for a much commoner one."""
        if (known := self._doubts.get(letters)) is None:
            if len(self._doubts) >= _REMEMBERED:
                self._doubts.clear()
            known = self._doubts[letters] = self._doubt(letters)
        return known

    def _doubt(self, letters: str) -> Doubt:
        """Estimate the odds of a misspelling, by a rounded logistic regression on real ones."""
        vocabulary = self._model.vocabulary
        id_ = vocabulary.id(letters)
        frequency = min(self.least, _UNKNOWN) if id_ == UNKNOWN else self.frequencies[id_]
        if not (letters and 0 < frequency < self._rare):
            return Doubt()
        weight = (_RARE / min(frequency, _RARE)) ** 0.2 * (min(len(letters), 9) / 4) ** 4
        least = frequency * max((_LEAST_ODDS / weight) ** (1 / _STEEPNESS), _WEAKEST_RIVAL)
        for ids, likelihood, score in self.rivals(vocabulary, letters, 2, least):
            if score > _COMMONER * likelihood * frequency:
                rival = " ".join(map(vocabulary.word, ids))
                inflected = letters.endswith(("s", "d")) and rival.startswith(letters[:-1])
                name = id_ != UNKNOWN and vocabulary.spell(id_, UNKNOWN, False) != letters
                odds = weight * (score / frequency) ** _STEEPNESS / 4 ** (inflected + name)
                if odds < _LEAST_ODDS:
                    break
                # At this factor, the channel gives the rival those odds against the word.
                factor = float(min(score / frequency / odds, 1 / (1 + odds)))
                return Doubt(factor, Rival(ids, likelihood, score))
        return Doubt()
