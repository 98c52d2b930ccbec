"""Suggestions for a space that was left out, or typed inside a word.

They need forecasts at other places. Those are the plain model's, since a network's are slow.
"""

from typing import NamedTuple

from ngram.keyboard._prefixes import correctable
from ngram.keyboard.channel import JOIN, Channel
from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import follow_capitals, spelled, typed_start
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor


class TypedWord(NamedTuple):
    """The word being typed is text[start:], and `forecast` scores the words for its place."""

    forecast: Forecast
    text: str
    start: int
    source: str | None


def split(
    model: Predictor, place: TypedWord, first: int, second: int, weight: float, least: float
) -> list[Suggestion]:
    """Suggest two words for the one being typed, unless they score below `least`.

    `weight` is all of their score but the second word's.
    """
    forecast, text, start, source = place
    spelling = spelled(forecast, first, text, start)
    following = model.forecast(f"{text[:start]}{spelling} ", source)
    score, order = following.scored(second)
    if weight * score < least or following.vocabulary.hidden[second]:
        return []
    both = f"{spelling} {following.spell(second)}"
    if forecast.vocabulary.cased:
        both = follow_capitals(both, text[start:], model.scanner.settings)
    return [Suggestion(both, weight * score, order, start, "correction")]


def joined(channel: Channel, model: Predictor, place: TypedWord, whole: int) -> list[Suggestion]:
    """Suggest the word `whole`, if the one being typed and the one before it spell that."""
    _, text, start, source = place
    before, vocabulary = text[: start - 1], model.vocabulary
    opening = typed_start(before, model.scanner)
    head = before[opening:]
    if not head or vocabulary.id(vocabulary.folded(head + text[start:])) != whole:
        return []
    if not correctable(model, before, head):
        return []
    earlier = model.forecast(text[:opening], source)
    score, order = earlier.scored(whole)
    # The other suggestions take the word before for granted, so its score is divided out.
    known = earlier.top(1, [vocabulary.id(vocabulary.folded(head))])
    granted = max(known[0][1] if known else channel.least, JOIN * score)
    spelling = spelled(earlier, whole, text, opening)
    if vocabulary.cased:
        spelling = follow_capitals(spelling, head + text[start:], model.scanner.settings)
    return [Suggestion(spelling, score and JOIN * score / granted, order, opening, "correction")]
