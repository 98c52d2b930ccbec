"""The public face of a mix."""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from ngram.display import size_in_units
from ngram.errors import InputError, OptionError
from ngram.markers import BOS
from ngram.mixing.members import Member
from ngram.mixing.mix import MixPredictor
from ngram.mixing.weights import checked_weights, fitted_weights
from ngram.public.language_model import LanguageModel, as_language_model
from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.predictor import Predictor
from ngram.text.paragraphs import line_bounds

if TYPE_CHECKING:
    from ngram.inputs.corpus import Paths, ReadOptions
    from ngram.store.atomic import FilePath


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
        follow: bool = True,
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
        if not isinstance(follow, bool | np.bool_):
            raise OptionError(f"follow is {follow!r}; give True or False")
        self._weights, self._follow = checked_weights(weights, len(self._models)), bool(follow)
        self._mixed = MixPredictor(self.members, self.follow)
        if tune_on is not None:
            self._weights = self._fitted(tune_on, reading)
            self._mixed = self._mixed.reweighted(self.members, self.follow)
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
        return partial(type(self), follow=self.follow), (self._models, self._weights)

    @property
    def models(self) -> tuple[LanguageModel, ...]:
        return self._models

    @property
    def weights(self) -> tuple[float, ...]:
        """The weight of each of `models` at the start of a line. They sum to 1."""
        return self._weights

    @property
    def follow(self) -> bool:
        return self._follow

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

    def export_arpa(self, path: "FilePath") -> None:
        """Write a mix with fixed weights as one ARPA file, by static interpolation."""
        from ngram.arpa.exporting import export_arpa, table_text
        from ngram.arpa.header import Header
        from ngram.mixing.static import StaticMix
        from ngram.system.permissions import strictest

        members = self.members
        if any(weight and not each.file for each, weight in members.items()):
            raise OptionError(
                "this mix cannot be exported, since one of its models has no list of n-grams; "
                "mix only models that were built or imported"
            )
        weighted = [(each.file, weight) for each, weight in members.items() if each.file and weight]
        files = [file for file, _ in weighted]
        if self.follow and len(files) > 1:
            raise OptionError(
                "this mix cannot be exported, since ARPA cannot hold weights that follow the "
                "text; make the mix with follow=False"
            )

        def text() -> Iterator[bytes]:
            mixed = MixPredictor(members)  # without the words of a model that was tuned to 0
            vocabulary = mixed.vocabulary
            static = StaticMix(weighted, vocabulary)
            header = Header.of_mix(mixed.scanner.settings, vocabulary, files)
            yield from table_text(header, vocabulary.words(), static.counts, static.sections())

        export_arpa(text(), files, path, strictest(each.file for each in members if each.file))

    def _fitted(self, paths: "Paths", reading: "ReadOptions") -> tuple[float, ...]:
        from ngram.inputs.corpus import Corpus

        mixed, settings = self._mixed, self._mixed.scanner.settings
        files = Corpus(paths, **reading).files(settings)
        terms = []
        for piece in (piece for file in files for piece in file.pieces(settings.paragraphs)):
            tokens = mixed.scanner.tokens(piece, True)
            words = mixed.vocabulary.ids(tokens.words.strings())[tokens.ids]
            lines = line_bounds(settings.paragraphs, piece.text, tokens.offsets)
            scored = tokens.owned.start + np.flatnonzero(words[tokens.owned] != BOS)
            terms.append(np.array(mixed.terms(words, lines))[:, :, scored])
        if not any(each.size for each in terms):
            raise InputError(f"{files[0].name}: no words to fit the weights to; give some text")
        weights, found = np.concatenate(terms, axis=2)
        factors = weights / np.array([*mixed.weights.values()])[:, None]
        shares = np.array(
            [[model.members.get(each, 0) for each in mixed.weights] for model in self._models]
        )
        found = shares @ (factors * np.maximum(found, LEAST_PROBABILITY))
        return fitted_weights(found, shares @ factors if self.follow else None)
