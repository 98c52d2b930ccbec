"""The public face of a mix."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ngram.display import size_in_units
from ngram.errors import InputError, OptionError
from ngram.mixing.members import Member
from ngram.mixing.mix import MixPredictor
from ngram.mixing.weights import checked_weights, fitted_weights
from ngram.public.language_model import LanguageModel, as_language_model
from ngram.scoring.predictor import Predictor

if TYPE_CHECKING:
    from ngram.inputs.corpus import Paths, ReadOptions


def _mixable(given: LanguageModel | Predictor) -> LanguageModel:
    if (model := as_language_model(given)) is None:
        raise OptionError(
            f"a {type(given).__name__} cannot be mixed; give models, mixes or model "
            "files, and put Personal or Neural on top of the mix"
        )
    return model


class Mix(LanguageModel):
    """A mix predicts by a weighted sum of models.

    It never changes, so threads may share it. `ngram.mix` makes one.
    """

    def __init__(
        self,
        models: Iterable[LanguageModel | Predictor],
        weights: Iterable[float] | None = None,
        *,
        tune_on: "Paths | None" = None,
        **reading: "Unpack[ReadOptions]",
    ) -> None:
        self._models = tuple(map(_mixable, models))
        if not self._models:
            raise OptionError("there is no model to mix; give one or more")
        if weights is not None and tune_on is not None:
            raise OptionError("tune_on fits the weights; give it or weights, not both")
        if reading and tune_on is None:
            raise OptionError(f"{min(reading)} is no option of a mix without tune_on; leave it out")
        self._weights = checked_weights(weights, len(self._models))
        self._mixed = MixPredictor(self.members)
        if tune_on is not None:
            self._weights = self._fitted(tune_on, reading)
            self._mixed = self._mixed.reweighted(self.members)
        super().__init__(self._mixed)

    def __repr__(self) -> str:
        return f"<ngram.Mix: weights {', '.join(f'{each:.3g}' for each in self._weights)}>"

    def _summary(self) -> dict[str, str]:
        size = sum(each.size for each in self.members)
        pairs = enumerate(zip(self._models, self._weights, strict=True), 1)
        return {
            "order": str(self.order),
            "size": size_in_units(size),
            "vocabulary": f"{self._mixed.vocabulary.outcomes:,}",
            **{f"model {n}, weight {weight:.3g}": repr(model) for n, (model, weight) in pairs},
        }

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._models, self._weights)

    @property
    def models(self) -> tuple[LanguageModel, ...]:
        return self._models

    @property
    def weights(self) -> tuple[float, ...]:
        """The weight of each of `models`. They sum to 1."""
        return self._weights

    @property
    def sources(self) -> tuple[str, ...]:
        """The labels of all the models."""
        return self._mixed.sources

    @property
    def members(self) -> dict[Member, float]:
        members: dict[Member, float] = {}
        for model, weight in zip(self._models, self._weights, strict=True):
            for member, share in model.members.items():
                members[member] = members.get(member, 0) + weight * share
        return members

    def _fitted(self, paths: "Paths", reading: "ReadOptions") -> tuple[float, ...]:
        from ngram.inputs.corpus import Corpus
        from ngram.scoring.evaluation import score_pieces

        settings = self._mixed.scanner.settings
        files = Corpus(paths, **reading).files(settings)
        pieces = [piece for file in files for piece in file.pieces(settings.paragraphs)]
        rows = []
        for model in self._models:
            scored = score_pieces(pieces, self._mixed.reweighted(model.members))
            rows.append(10 ** np.concatenate([np.empty(0), *(each.log10 for each in scored)]))
        if not len(rows[0]):
            raise InputError(f"{files[0].name}: no words to fit the weights to; give some text")
        return fitted_weights(np.array(rows))
