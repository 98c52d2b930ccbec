from collections.abc import Callable

from ngram.mixing._mixture import Mixture
from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

class MixturePredictor:
    def __init__(
        self,
        scanner: Scanner,
        last_line: Callable[[str], str],
        vocabulary: Vocabulary,
        mixture: Mixture,
    ) -> None: ...
    def forecast(self, text: str, source: int | None = None) -> Forecast: ...
