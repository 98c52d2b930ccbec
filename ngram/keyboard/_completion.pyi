from ngram.keyboard.indexes import Indexes
from ngram.keyboard.suggestion import Suggestion
from ngram.scoring.predictor import Predictor

def suggestions(
    predictor: Predictor,
    indexes: Indexes,
    text: str,
    k: int,
    source: str | None,
    correct: bool,
    repeat: bool = True,
) -> list[Suggestion]: ...
