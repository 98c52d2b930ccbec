"""Add a model's score to a beam's, with the same weights and penalties as pyctcdecode."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import Any

from pyctcdecode.constants import AVG_TOKEN_LEN, LOG_BASE_CHANGE_FACTOR
from pyctcdecode.language_model import AbstractLanguageModel

from ngram.errors import OptionError
from ngram.markers import EOS, MARKERS
from ngram.public.language_model import LanguageModel
from ngram.scoring._states import State


class Fusion(AbstractLanguageModel):  # type: ignore[misc]
    """A language model for pyctcdecode. Its attributes keep the names that programs set."""

    def __init__(
        self,
        model: LanguageModel,
        unigrams: Iterable[str] | None,
        alpha: float,
        beta: float,
        unk_score_offset: float,
        score_boundary: bool,
    ) -> None:
        self.alpha, self.beta = alpha, beta
        self.unk_score_offset, self.score_boundary = unk_score_offset, score_boundary
        self._model, self._stepper = model, model.stepper
        self._folded = model.predictor.vocabulary.folded
        if isinstance(unigrams, str):
            raise OptionError("unigrams is one string; give a list of words")
        if unigrams is None:
            self._expected = set(model.vocabulary) - set(MARKERS)
        else:
            self._expected = {self._folded(word) for word in unigrams if word in model}
        self._sorted = sorted(self._expected)

    @property
    def order(self) -> int:
        """Return the model's order. Beams that end in the same `order - 1` words are merged."""
        return self._model.order

    def reset_params(self, **params: Any) -> None:
        for name in ("alpha", "beta", "unk_score_offset", "score_boundary"):
            if params.get(name) is not None:
                setattr(self, name, params[name])

    def get_start_state(self) -> State:
        return self._stepper.start(self.score_boundary)

    def score_partial_token(self, partial_token: str) -> float:
        """Penalise a start that no expected word has, and more so if it is unusually long."""
        prefix = self._folded(partial_token)
        at = bisect_left(self._sorted, prefix)
        if at < len(self._sorted) and self._sorted[at].startswith(prefix):
            return 0.0
        return float(self.unk_score_offset * max(1, len(partial_token) / AVG_TOKEN_LEN))

    def score(
        self, prev_state: State, word: str, is_last_word: bool = False
    ) -> tuple[float, State]:
        log10, unknown, state = self._stepper.advance_text(prev_state, word)
        if unknown or (self._expected and self._folded(word) not in self._expected):
            log10 += self.unk_score_offset
        if is_last_word and self.score_boundary:
            log10 += self._stepper.advance(state, MARKERS[EOS])[0]
        return self.alpha * log10 * LOG_BASE_CHANGE_FACTOR + self.beta, state
