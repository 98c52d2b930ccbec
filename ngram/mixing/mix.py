"""The predictor of a mix: a weighted sum of whole models, over the union of their words."""

import math
from collections.abc import Mapping, Sequence
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS
from ngram.mixing.alphabets import with_alphabets
from ngram.mixing.following import WINDOW, line_weights
from ngram.mixing.members import AdaptedMember, Member
from ngram.mixing.union import UnionVocabulary, common_scanner
from ngram.scoring._forecast import Forecast
from ngram.scoring._interpolation import Interpolation, Translation
from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.predictor import Predictor, source_number
from ngram.scoring.tries import TrieModel
from ngram.text.paragraphs import last_line


class _LedForecast(Interpolation):
    """A forecast whose words are spelled by the member that leads."""

    vocabulary: UnionVocabulary
    leader: int

    def spell(self, word: int) -> str:
        return self.vocabulary.spell(word, self.previous, self.first, self.leader)

    def spellings(self, k: int) -> list[str]:
        spell, previous, first = self.vocabulary.spell, self.previous, self.first
        return [spell(word, previous, first, self.leader) for word, _, _ in self.top(k)]


class MixPredictor(Predictor):
    """Predicts by a weighted sum of models, whose weights sum to 1.

    With `follow`, the weights are those at the start of a line. A member of weight 0 brings its
    masks, and nothing else.
    """

    vocabulary: UnionVocabulary

    def __init__(self, weights: Mapping[Member, float], follow: bool = False) -> None:
        members = [each for each in weights if weights[each]]
        scanners = [each.predictor.scanner for each in (*members, *weights)]
        self.scanner = with_alphabets(
            common_scanner(scanners), [each.predictor for each in members]
        )
        self.vocabulary = UnionVocabulary(
            [each.predictor.vocabulary for each in members], [self.scanner, *scanners]
        )
        self._adapted = {
            member: AdaptedMember(member, self.scanner, self.vocabulary, ids)
            for member, ids in zip(members, self.vocabulary.ids_of, strict=True)
        }
        self.sources = tuple(
            dict.fromkeys(label for each in self._adapted.values() for label in each.sources)
        )
        self.is_slow = any(each.predictor.is_slow for each in members)
        self._weigh(weights, follow)

    def _weigh(self, weights: Mapping[Member, float], follow: bool) -> None:
        self.weights = {
            each: min(weights[each], 1.0) for each in self._adapted if weights.get(each)
        }
        self._members = [self._adapted[each] for each in self.weights]
        self._starting, self._following = list(self.weights.values()), None
        if follow and len(self._members) > 1:
            frequencies = np.array([each.frequencies() for each in self._members])
            self._following = line_weights(frequencies, self.vocabulary.hidden, self._starting)
        self.reads_lines = self._following is not None or any(
            each.predictor.reads_lines for each in self._members
        )

    def reweighted(self, weights: Mapping[Member, float], follow: bool = False) -> Self:
        """Copy the mix with other weights for scoring, keeping its scanner and its vocabulary."""
        other = copy(self)
        other._weigh(weights, follow)
        return other

    @property
    def members(self) -> list[Predictor]:
        return [each.predictor for each in self.weights]

    def leader(self, history: str) -> int:
        if self._following is None:  # the member whose settings the scanner has
            tokenized = [each.scanner.settings.tokenized for each in self.members]
            return tokenized.index(min(tokenized))
        weights = self._weights_after(history)
        return weights.index(max(weights))

    @property
    def main_tries(self) -> list[TrieModel]:
        each = [member.predictor.main_tries for member in self._members]
        return [trie for tries in each for trie in tries] if all(each) else []

    def languages_after(self, history: str) -> dict[str, float]:
        gains = np.divide(self._weights_after(history), self._starting).tolist()
        fits: dict[str, float] = {}
        for member, gain in zip(self.members, gains, strict=True):
            for language in member.scanner.settings.languages:
                fits[language] = max(fits.get(language, 0), gain / max(gains))
        return fits

    def _weights_after(self, history: str) -> list[float]:
        if self._following is None:
            return self._starting
        if "\n" in history or "\r" in history:
            history = last_line(self.scanner.settings.paragraphs, history)
        tokens, _ = self.scanner.history(history, WINDOW)
        return self._following.after(tokens, self.vocabulary.table)

    def known(self) -> NDArray[np.bool_]:
        """Mark the ids that a member with some weight can predict. `<s>` counts as known."""
        known = np.any([member.renumbering.first != BOS for member in self._members], axis=0)
        return np.asarray(known | (np.arange(self.vocabulary.size) == BOS))

    def forecast(self, history: str, source: str | None = None) -> Forecast:
        if source is not None:
            source_number(self.sources, source)
        forecasts = [
            member.predictor.forecast(history, source if source in member.sources else None)
            for member in self._members
        ]
        return self._summed(self._weights_after(history), forecasts)

    def forecast_after(self, context: Sequence[int] = ()) -> Forecast:
        following = self._following
        weights = self._starting if following is None else following.after(list(context))
        return self._summed(weights, [each.forecast_after(context) for each in self._members])

    def _summed(self, weights: list[float], forecasts: list[Forecast]) -> Forecast:
        terms = []
        for weight, own, member in zip(weights, forecasts, self._members, strict=True):
            terms.append((weight, Translation(own, member.renumbering)))
        if self._following is None or not (leader := weights.index(max(weights))):
            return Interpolation(self.vocabulary, terms)
        forecast = _LedForecast(self.vocabulary, terms)
        forecast.leader = leader
        return forecast

    @property
    def reach(self) -> int:
        own = 0 if self._following is None else WINDOW
        return max(own, *(member.stepper.reach for member in self._members))

    def step(self, context: list[int], word: int) -> tuple[float, int]:
        total, longest = 0.0, 1
        weights = self._starting if self._following is None else self._following.after(context)
        for weight, member in zip(weights, self._members, strict=True):
            for log10, matched in member.steps(context, word):
                total, longest = total + weight * 10**log10, max(longest, matched)
        return math.log10(max(total, LEAST_PROBABILITY)), longest

    def terms(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Give each member's weight at each token, and its probability of it, a member a row."""
        found = np.array([member.probabilities(tokens, lines) for member in self._members])
        if self._following is None or lines is None:
            return np.broadcast_to(np.array(self._starting)[:, None], found.shape), found
        return self._following.along(tokens, lines).T, found

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        weights, found = self.terms(tokens, lines)
        return np.asarray((weights * found).sum(axis=0))
