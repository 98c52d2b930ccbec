"""The noisy channel: what a word could have been meant for, and how far to trust it as typed."""

from math import exp
from operator import attrgetter
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ngram.keyboard._prefixes import Corrector
from ngram.keyboard.costs import KINDS
from ngram.keyboard.slips import Slips
from ngram.markers import MARKERS, MASKED, UNKNOWN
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
    "unfinished_beam": 5,
    "wider": 2.5,  # how those grow with the logarithm of the number of words asked for
    "lift": (9, 6, 0, 0),  # how far behind the k-th it may be, as its context may make up for that
    "cheapest": 3.3,  # what a slip yet to be made is taken to cost
}
_SPACES = exp(-KINDS["missing space"]), exp(-KINDS["key for space"])

_RARE, _RARE_USES = 6e-5, 8  # a frequency, or in a small corpus so many times the least
_UNKNOWN = 1e-6  # the frequency of a word that even a small corpus lacks
_COMMONER = 4  # times as frequent as a word, to cast doubt on it
_WEAKEST_RIVAL = 3e-3  # its frequency times its slips' likelihood, over the word's frequency
_LEAST_ODDS = 0.1
_REMEMBERED = 50_000


class Rival(NamedTuple):
    """What a word could have been meant for."""

    words: tuple[int, ...]
    likelihood: float
    score: float
    """The likelihood times the words' frequency."""


class Doubt(NamedTuple):
    factor: float = 1.0
    rival: Rival | None = None


class Channel:
    """For one model's words. It must not refer to them, so that it ends when they do."""

    def __init__(self, model: Predictor) -> None:
        slips = Slips(model.scanner.settings.language)
        frequencies = model.frequencies()
        self.corrector = Corrector(slips, frequencies, SEARCH)
        self.frequencies = frequencies.data
        self._space_keys = slips.near[" "]
        self.least = float(np.min(frequencies, initial=1, where=model.vocabulary.hidden == 0))
        self._rare = max(_RARE, _RARE_USES * self.least)
        self._doubts: dict[str, Doubt] = {}

    def is_rare(self, id_: int) -> bool:
        """Not so a word that only a typist's own vocabulary has."""
        return id_ < len(self.frequencies) and self.frequencies[id_] < self._rare

    def splits(self, vocabulary: Vocabulary, typed: str) -> list[tuple[int, int, float]]:
        """The pairs of words that were run together, with the likelihood of that."""
        letters = vocabulary.folded(typed)
        return [
            (first, second, _SPACES[keyed])
            for first, second, keyed in self.corrector.splits(vocabulary, letters, self._space_keys)
        ]

    def rivals(self, predictor: Predictor, word: str, most: int, least: float) -> list[Rival]:
        """Best first. Those that score below `least` may be left out."""
        model, vocabulary = predictor.model, predictor.vocabulary
        if not correctable(model, word, word):
            return []
        found = []
        for first, second, likelihood in self.splits(vocabulary, word):
            score = likelihood * self.frequencies[first]
            if score * min(self.frequencies[second] * LIFT, 1) >= least:
                after = model.forecast_after([first])
                found.append(Rival((first, second), likelihood, score * after.probability(second)))
        scores = [each.score for each in found]
        for id_, *weights in self.corrector.whole_words(vocabulary, word, most, scores, least):
            found.append(Rival((id_,), *weights))
        return sorted(found, key=attrgetter("score"), reverse=True)[:most]

    def doubt(self, model: Predictor, letters: str) -> Doubt:
        if (known := self._doubts.get(letters)) is None:
            if len(self._doubts) >= _REMEMBERED:
                self._doubts.clear()
            known = self._doubts[letters] = self._doubt(model, letters)
        return known

    def _doubt(self, model: Predictor, letters: str) -> Doubt:
        """The odds of a misspelling follow a logistic regression on real ones, rounded."""
        vocabulary = model.vocabulary
        id_ = vocabulary.id(letters)
        frequency = min(self.least, _UNKNOWN) if id_ == UNKNOWN else self.frequencies[id_]
        if not 0 < frequency < self._rare:
            return Doubt()
        for ids, likelihood, score in self.rivals(model, letters, 2, _WEAKEST_RIVAL * frequency):
            if score > _COMMONER * likelihood * frequency:
                rival = " ".join(map(vocabulary.word, ids))
                inflected = letters.endswith(("s", "d")) and rival.startswith(letters[:-1])
                name = id_ != UNKNOWN and vocabulary.spell(id_, UNKNOWN, False) != letters
                excess = (score / frequency) ** 1.3 * (_RARE / min(frequency, _RARE)) ** 0.2
                odds = excess * (min(len(letters), 9) / 4) ** 4 / 4 ** (inflected + name)
                if odds < _LEAST_ODDS:
                    break
                # At this factor, the channel gives the rival those odds against the word.
                factor = float(min(score / frequency / odds, 1 / (1 + odds)))
                return Doubt(factor, Rival(ids, likelihood, score))
        return Doubt()


_channels: WeakKeyDictionary[Vocabulary, Channel] = WeakKeyDictionary()


def channel_of(predictor: Predictor) -> tuple[Channel, Predictor]:
    """With the model whose frequencies it has."""
    model = predictor.model
    if (channel := _channels.get(model.vocabulary)) is None:
        channel = _channels[model.vocabulary] = Channel(model)
    return channel, model


def correctable(model: Predictor, text: str, word: str) -> bool:
    """Whether the word that ends the text is neither a number, masked nor hidden."""
    vocabulary = model.vocabulary
    id_ = vocabulary.id(vocabulary.folded(word))
    return (
        (id_ == UNKNOWN or not vocabulary.hidden[id_])
        and (word.isalpha() or sum(map(str.isalpha, word)) > 2 * sum(map(str.isdigit, word)))
        and model.scanner.context(text, 1)[0] != [MARKERS[MASKED]]
    )


def alternatives(
    predictor: Predictor, word: str, most: int = 8
) -> list[tuple[tuple[int, ...], float]]:
    """The words that a finished word could have been meant for: two ids for a split.

    Each has P(typed | meant), against typing it right. They are the `most` best by that times
    their frequency, and never the word itself.
    """
    rivals = channel_of(predictor)[0].rivals(predictor, word, most, 0)
    return [(ids, likelihood) for ids, likelihood, _ in rivals]


def doubt(predictor: Predictor, word: str) -> float:
    """A factor on the probability that a word was meant as typed.

    It is 1 unless the model finds it rare or unknown, beside a much commoner word.
    """
    channel, model = channel_of(predictor)
    return channel.doubt(model, model.vocabulary.folded(word)).factor
