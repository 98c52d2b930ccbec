"""Suggestions that go on for several words, while the model stays confident."""

from ngram.keyboard._completion import suggestions
from ngram.keyboard.context import HISTORY_CHARACTERS, NETWORK_FORECASTS
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.typed import typed_start
from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import joined

_CONFIDENT = 0.25  # the least probability of all the words after the first, together
_CONFIDENT_UNSPACED = 0.1  # where a token is a character. Each still needs `_CONFIDENT`
_FINISHED = 0.1  # the least score of the letters as they stand, against the best completion's
_MOST_TOKENS = 12
_SPARE = 5  # suggestions beyond k, for those that start before the half-typed word


def phrase_start(predictor: Predictor, indexes: Indexes, text: str, source: str | None) -> int:
    """Find where a phrase starts: at the last word if that is half typed, or else at the end.

    A word counts as half typed if another is far likelier. A name is not taken for a slip.
    """
    typed = text[typed_start(text, predictor.scanner) :]
    found = suggestions(predictor, indexes, text, _SPARE, source, typed.islower()) if typed else []
    folded = predictor.vocabulary.folded
    if not found or any(
        folded(each.word) == folded(text[each.start :]) and each.score >= _FINISHED * found[0].score
        for each in found
    ):
        return len(text)
    return found[0].start


def phrases(
    predictor: Predictor, indexes: Indexes, text: str, k: int, source: str | None
) -> list[str]:
    """List a phrase for each of the k best words. A network extends them only if they are few."""
    start = phrase_start(predictor, indexes, text, source)
    if start == len(text):
        forecast = predictor.forecast(text, source)
        best = indexes.gate.next_words(forecast, text, k)
        firsts = [forecast.spell(word) for word, _, _ in best]
    else:
        offered = suggestions(predictor, indexes, text, k + _SPARE, source, True)
        firsts = [text[start : each.start] + each.word for each in offered if each.start >= start]
    lookahead = predictor if 3 * k <= NETWORK_FORECASTS else predictor.lookahead
    before = text[max(0, start - HISTORY_CHARACTERS) : start]
    found: list[str] = []
    for first in firsts[:k]:
        history = (
            before + joined(before, first, predictor.scanner.settings.tokenized)
            if start == len(text)
            else before
        )
        found.append(extended(lookahead, indexes, history, first, source))
    return list(dict.fromkeys(found))


def extended(
    predictor: Predictor, indexes: Indexes, history: str, phrase: str, source: str | None
) -> str:
    """Extend a phrase with the words that the predictor is confident will follow it."""
    confidence, taken, previous = 1.0, set(), BOS
    for _ in range(_MOST_TOKENS - 1):
        forecast = predictor.forecast(history + phrase, source)
        if not (best := forecast.top(1)):
            break
        word = best[0][0]
        probability, spelling = forecast.probability(word), forecast.spell(word)
        space = joined(phrase, spelling, predictor.scanner.settings.tokenized)
        confidence *= probability
        if (
            confidence < (_CONFIDENT if space else _CONFIDENT_UNSPACED)
            or probability < _CONFIDENT
            or probability <= max(map(forecast.probability, (EOS, UNKNOWN)))
            or (forecast.vocabulary.masked and probability <= forecast.probability(MASKED))
            or (previous, word) in taken  # it has begun to loop
            or not indexes.gate.passes(forecast, history + phrase, word)
        ):
            break
        taken.add((previous, word))
        phrase, previous = phrase + space + spelling, word
    return phrase
