from ngram.scoring._forecast import Forecast
from ngram.store._vocabulary import Vocabulary

class Chooser:
    def __init__(self, vocabulary: Vocabulary) -> None: ...
    def completions(
        self, forecast: Forecast, typed: str, k: int
    ) -> list[tuple[int, float, int]]: ...
    def corrections(
        self, forecast: Forecast, typed: str, k: int, slips: int
    ) -> list[tuple[int, float, int]]: ...
