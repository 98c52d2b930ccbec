"""Score models over the union of their vocabularies, so that their perplexities compare."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ngram.markers import MASKED, UNKNOWN
from ngram.mixing.members import Member
from ngram.mixing.mix import MixPredictor
from ngram.scoring.unknown import unknown_share


class SharingScorer:
    """One model, whose P(<unk> | h) goes in equal shares to <unk> and each word that it lacks.

    <unk> keeps a share since it still stands for the words outside the union. No share is
    larger than an unknown word's in the model alone.
    """

    def __init__(self, whole: MixPredictor, members: Mapping[Member, float]) -> None:
        self._own = whole.reweighted(members)
        self.scanner, self.vocabulary = whole.scanner, whole.vocabulary
        self.reads_lines = any(each.predictor.reads_lines for each in members if members[each])
        self.unknown = ~self._own.known()
        """A mask of the ids that the model scores as <unk>."""
        self.unknown[UNKNOWN] = True
        self.unknown[MASKED] &= self.vocabulary.masked
        share = unknown_share(self.scanner, [each.predictor for each in members if members[each]])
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


def sharing_scorers(models: Sequence[Mapping[Member, float]]) -> list[SharingScorer]:
    """Make a scorer for each model's members. All read text as a mix of the models would."""
    weights: dict[Member, float] = {}
    for members in models:
        for member, weight in members.items():
            weights[member] = weights.get(member, 0) + weight / len(models)
    whole = MixPredictor(weights)
    return [SharingScorer(whole, members) for members in models]
