"""Predict the next character by summing the probabilities of the words that it would continue."""

from collections import Counter

from ngram.keyboard._prefixes import next_letters
from ngram.keyboard.gate import Gate
from ngram.keyboard.typed import typed_start
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor

_LONGEST_ENDING = 4
# Shares for a word outside the vocabulary, which may go on with any letter or end anywhere.
_LIKE_ENDING, _ANY_LETTER, _WORD_END = 0.6, 0.2, 0.2


def letters(predictor: Predictor, gate: Gate, text: str, source: str | None) -> dict[str, float]:
    start = predictor.vocabulary.word_start(text, typed_start(text, predictor.scanner))
    forecast, typed = predictor.forecast(text[:start], source), text[start:]
    barred = gate.barred_ids(forecast.vocabulary, text[:start], typed)
    return next_letters(forecast, typed, barred) or _guessed(forecast, typed, barred)


def _guessed(forecast: Forecast, typed: str, barred: list[int]) -> dict[str, float]:
    """Guess the next letter of an unknown word, mostly from words that start as it ends."""
    endings = (typed[-length:] for length in range(_LONGEST_ENDING, 0, -1))
    alike = next(filter(None, (next_letters(forecast, each, barred) for each in endings)), {})
    found: Counter[str] = Counter()
    firsts = next_letters(forecast, "", barred)
    terms = (_LIKE_ENDING, alike), (_ANY_LETTER, firsts), (_WORD_END, {" ": 1})
    for share, scores in terms:
        found.update({letter: share * score for letter, score in scores.items()})
    total = sum(found.values())
    return {letter: score / total for letter, score in found.most_common()}
