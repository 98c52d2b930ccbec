"""The public face of the pretrained network."""

import warnings

from ngram.errors import InputWarning, OptionError
from ngram.keyboard.keyboard import Keyboard
from ngram.neural.language import network_weight
from ngram.neural.predictor import NeuralPredictor
from ngram.neural.transformer import DEFAULT_NETWORK, open_transformer
from ngram.public.scoring_keyboard import ScoringKeyboard
from ngram.public.starter import default_model
from ngram.scoring.histories import HistoryScorer
from ngram.store.atomic import FilePath
from ngram.text.units import require_words


class Neural(ScoringKeyboard):
    """Ranks a model's words and scores text, with a pretrained network. Threads may share it.

    `model` is the default model if None. `name` is a network's name on the hub, or its folder.
    """

    def __init__(self, model: Keyboard | None = None, name: FilePath | None = None) -> None:
        if not isinstance(model, Keyboard | None):
            raise OptionError(
                f"model is a {type(model).__name__}; give a model from ngram.load or "
                "ngram.build, or a network as name="
            )
        self.model = default_model() if model is None else model
        require_words(self.model.predictor.scanner.settings, "a pretrained network")
        base, transformer = self.model.predictor, open_transformer(name)
        weight, warning = network_weight(base, transformer)
        if warning:
            warnings.warn(warning, InputWarning, stacklevel=2)
        self._weight, self._name = weight, DEFAULT_NETWORK if name is None else str(name)
        super().__init__(NeuralPredictor(base, transformer, weight) if weight else base, self.model)
        self._settings = base.scanner.settings

    @property
    def _texts(self) -> HistoryScorer:
        return HistoryScorer(self.predictor, self._unknown_share)

    def score(self, text: str, bos: bool = True, eos: bool = True) -> float:
        """Give the log10 probability of the text, in which each line starts afresh.

        Without `eos`, the last sentence has no `</s>`.
        """
        if not bos:
            raise OptionError("a network reads a text from its start; leave out bos=False")
        return self._total(text, eos)

    @property
    def weight(self) -> float:
        """The network's weight is at most this.

        The value is lower, or 0, in a language that the network hardly knows.
        """
        return self._weight

    def __repr__(self) -> str:
        return f"<ngram.Neural over {self.model!r}>"

    def _summary(self) -> dict[str, str]:
        return {"network": self._name, "weight": f"{self.weight:.3g}", "model": repr(self.model)}
