"""A model's part in a beam's score, with the weights and penalties of pyctcdecode's own."""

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
    """The public attributes are named as in pyctcdecode, since programs set them directly."""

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
        """Beams are merged if so many last words, less one, are the same."""
        return self._model.order

    def reset_params(self, **params: Any) -> None:
        for name in ("alpha", "beta", "unk_score_offset", "score_boundary"):
            if params.get(name) is not None:
                setattr(self, name, params[name])

    def get_start_state(self) -> State:
        return self._stepper.start(self.score_boundary)

    def score_partial_token(self, partial_token: str) -> float:
        """A penalty if no expected word starts so. It grows once the word is longer than usual."""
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
