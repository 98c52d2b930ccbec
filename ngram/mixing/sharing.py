"""Score models over the union of their vocabularies, so that their perplexities compare."""

from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MASKED, UNKNOWN
from ngram.mixing.members import Member
from ngram.mixing.mix import MixPredictor
from ngram.scoring.unknown import unknown_share


class Weighted(Protocol):
    """A model or a mix, as a weighted sum of members."""

    @property
    def members(self) -> Mapping[Member, float]: ...
    @property
    def follow(self) -> bool: ...


class SharingScorer:
    """One model, whose P(<unk> | h) goes in equal shares to <unk> and each word that it lacks.

    <unk> keeps a share since it still stands for the words outside the union. No share is
    larger than an unknown word's in the model alone.
    """

    def __init__(self, whole: MixPredictor, members: Mapping[Member, float], follow: bool) -> None:
        self._own = whole.reweighted(members, follow)
        self.scanner, self.vocabulary = whole.scanner, whole.vocabulary
        self.reads_lines = self._own.reads_lines
        self.unknown = ~self._own.known()
        """A mask of the ids that the model scores as <unk>."""
        self.unknown[UNKNOWN] = True
        self.unknown[MASKED] &= self.vocabulary.masked
        share = unknown_share(self.scanner, self._own.members)
        self._shares = max(int(np.count_nonzero(self.unknown)), 1 / share)

    def probabilities(
        self, tokens: NDArray[np.uint32], lines: NDArray[np.int64] | None
    ) -> NDArray[np.float64]:
        unknown = self.unknown[tokens]
        found = self._own.probabilities(np.where(unknown, np.uint32(UNKNOWN), tokens), lines)
        if not self.scanner.settings.tokenized:
            unknown |= tokens == MASKED
        found[unknown] /= self._shares
        return found


def sharing_scorers(models: Sequence[Weighted]) -> list[SharingScorer]:
    """Make a scorer for each model. All read text as a mix of the models would."""
    weights: dict[Member, float] = {}
    for model in models:
        for member, weight in model.members.items():
            weights[member] = weights.get(member, 0) + weight / len(models)
    whole = MixPredictor(weights)
    return [SharingScorer(whole, model.members, model.follow) for model in models]
