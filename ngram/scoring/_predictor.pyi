from ngram.scoring._forecast import Forecast
from ngram.scoring._scorer import Scorer
from ngram.store._vocabulary import Vocabulary
from ngram.text._scanner import Scanner

class Predictor:
    def __init__(self, scanner: Scanner, vocabulary: Vocabulary, scorer: Scorer) -> None: ...
    def forecast(self, text: str, source: int | None = None) -> Forecast: ...
