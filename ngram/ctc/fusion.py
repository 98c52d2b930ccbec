"""Add a model's score to a beam's, with the same weights and penalties as pyctcdecode."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from pyctcdecode.constants import AVG_TOKEN_LEN, LOG_BASE_CHANGE_FACTOR
from pyctcdecode.language_model import AbstractLanguageModel

from ngram.ctc import folder
from ngram.ctc.matching import check_words, in_model_case
from ngram.errors import OptionError
from ngram.markers import EOS, MARKERS, UNKNOWN
from ngram.public.language_model import LanguageModel
from ngram.scoring._states import State
from ngram.text.settings import CHARACTERS

_WEIGHTS = ("alpha", "beta", "unk_score_offset", "score_boundary")

Beam = tuple[State, float]
"""A model's state, and the log10 probability of a next space if that is already in the score."""


class Fusion(AbstractLanguageModel):  # type: ignore[misc]
    """A language model for pyctcdecode. Its attributes keep the names that programs set."""

    def __init__(
        self,
        model: LanguageModel,
        labels: Sequence[str],
        unigrams: Iterable[str] | None,
        alpha: float,
        beta: float,
        unk_score_offset: float,
        lm_score_boundary: bool,
    ) -> None:
        self.alpha, self.beta = alpha, beta
        self.unk_score_offset, self.score_boundary = unk_score_offset, lm_score_boundary
        self._model, self._stepper = model, model.stepper
        self._units = model.predictor.scanner.settings.units
        if not self._units:
            check_words(model.predictor.vocabulary)
        self._cased = in_model_case(labels, model.predictor.vocabulary)
        if isinstance(unigrams, str):
            raise OptionError("unigrams is one string; give a list of words")
        self._given = [] if unigrams is None else sorted(set(map(self._cased, unigrams)))
        if self._units:
            self._expected = set(self._given)
        elif unigrams is None:
            self._expected = set(model.vocabulary) - set(MARKERS)
        else:
            self._expected = {word for word in self._given if word in model}
        self._sorted = sorted(self._expected)
        self._within = self._stepper.advance(self._stepper.start(False), MARKERS[UNKNOWN])[1]

    @property
    def order(self) -> int:
        """Return the model's order. Beams that end in the same `order - 1` words are merged."""
        return self._model.order

    def reset_params(self, **params: Any) -> None:
        for name in _WEIGHTS:
            if params.get(name) is not None:
                setattr(self, name, params[name])

    def save_to_dir(self, filepath: str) -> None:
        weights = {name: np.asarray(getattr(self, name)).item() for name in _WEIGHTS}
        folder.save(filepath, self._model, self._given, weights)

    def get_start_state(self) -> Beam:
        return self._stepper.start(self.score_boundary), 0.0

    def score_partial_token(self, partial_token: str) -> float:
        """Penalise a start that no expected word has, and more so if it is unusually long."""
        prefix = self._cased(partial_token)
        if self._units and not self._expected:
            return self._start_of_word(prefix)
        at = bisect_left(self._sorted, prefix)
        if at < len(self._sorted) and self._sorted[at].startswith(prefix):
            return 0.0
        return float(self.unk_score_offset * max(1, len(partial_token) / AVG_TOKEN_LEN))

    def _start_of_word(self, prefix: str) -> float:
        """Score a prefix without context, which pyctcdecode does not give.

        Otherwise a beam would gain by never ending its word.
        """
        log10 = self._stepper.advance_text(self._within, prefix)[0] - self._space(self._within)
        return float(self.alpha * log10 * LOG_BASE_CHANGE_FACTOR)

    def _space(self, state: State) -> float:
        return self._stepper.advance(state, " ")[0] if self._units == CHARACTERS else 0.0

    def score(self, prev_state: Beam, word: str, is_last_word: bool = False) -> tuple[float, Beam]:
        word, (state, paid) = self._cased(word), prev_state
        log10, unknown, state = self._stepper.advance_text(state, word)
        if unknown or (self._expected and word not in self._expected):
            log10 += self.unk_score_offset
        if is_last_word and self.score_boundary:
            log10 += self._stepper.advance(state, MARKERS[EOS])[0]
        # Only the space after a word tells that it is whole, so the word pays for it at once.
        space = 0.0 if is_last_word else self._space(state)
        log10 += space - paid
        return self.alpha * log10 * LOG_BASE_CHANGE_FACTOR + self.beta, (state, space)
