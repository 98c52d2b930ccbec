"""The predictor of a mix: a weighted sum of whole models, over the union of their words."""

import math
from collections.abc import Mapping
from copy import copy
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS
from ngram.mixing.members import AdaptedMember, Member
from ngram.mixing.union import UnionVocabulary, common_scanner
from ngram.scoring._forecast import Forecast
from ngram.scoring._interpolation import Interpolation, Translation
from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.predictor import Predictor, source_number


class MixPredictor(Predictor):
    """Predicts by a weighted sum of models, whose weights sum to 1.

    A member of weight 0 brings its masks, and nothing else.
    """

    def __init__(self, weights: Mapping[Member, float]) -> None:
        members = [each for each in weights if weights[each]]
        scanners = [each.predictor.scanner for each in (*members, *weights)]
        self.scanner = common_scanner(scanners)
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
        self.reads_lines = any(each.predictor.reads_lines for each in members)
        self.is_slow = any(each.predictor.is_slow for each in members)
        self._weigh(weights)

    def _weigh(self, weights: Mapping[Member, float]) -> None:
        self._terms = [
            (min(weight, 1.0), self._adapted[each]) for each, weight in weights.items() if weight
        ]

    def reweighted(self, weights: Mapping[Member, float]) -> Self:
        """Copy the mix with other weights, keeping its scanner and its vocabulary."""
        other = copy(self)
        other._weigh(weights)
        return other

    def known(self) -> NDArray[np.bool_]:
        """Mark the ids that a member with some weight can predict. `<s>` counts as known."""
        known = np.any([member.renumbering.first != BOS for _, member in self._terms], axis=0)
        return np.asarray(known | (np.arange(self.vocabulary.size) == BOS))

    def forecast(self, history: str, source: str | None = None) -> Forecast:
        if source is not None:
            source_number(self.sources, source)
        terms = []
        for weight, member in self._terms:
            own = member.predictor.forecast(history, source if source in member.sources else None)
            terms.append((weight, Translation(own, member.renumbering)))
        return Interpolation(self.vocabulary, terms)

    @property
    def reach(self) -> int:
        return max(member.stepper.reach for _, member in self._terms)

    def step(self, context: list[int], word: int) -> tuple[float, int]:
        total, longest = 0.0, 1
        for weight, member in self._terms:
            for log10, matched in member.steps(context, word):
                total, longest = total + weight * 10**log10, max(longest, matched)
        return math.log10(max(total, LEAST_PROBABILITY)), longest

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        found = np.zeros(len(tokens))
        for weight, member in self._terms:
            found += weight * member.probabilities(tokens, lines)
        return found
