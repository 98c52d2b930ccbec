"""Suggestions for a space that was left out, or typed inside a word.

They need forecasts at other places. Those are the plain model's, since a network's are slow.
"""

from typing import NamedTuple

from ngram.keyboard.channel import JOIN, LIFT, Channel, correctable
from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import follow_capitals, spelled, typed_start
from ngram.markers import UNKNOWN
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor

_NEVER_INSIDE = ',;!?)"'  # no word that may be corrected goes on after these


class TypedWord(NamedTuple):
    """The word being typed is text[start:], and `forecast` scores the words for its place."""

    forecast: Forecast
    text: str
    start: int
    source: str | None


def split(
    channel: Channel,
    model: Predictor,
    place: TypedWord,
    pairs: list[tuple[int, int, float]],
    bar: float,
) -> list[Suggestion]:
    """Suggest two words for the one being typed, from the `pairs` that may score above `bar`."""
    forecast, text, start, source = place
    typed, vocabulary, found = text[start:], forecast.vocabulary, []
    for first, second, likelihood in pairs:
        if likelihood * channel.frequencies[first] * channel.frequencies[second] * LIFT**2 < bar:
            continue
        opening, _ = forecast.scored(first)
        if likelihood * opening * min(channel.frequencies[second] * LIFT, 1) < bar:
            continue
        spelling = spelled(forecast, first, text, start)
        following = model.forecast(f"{text[:start]}{spelling} ", source)
        score, order = following.scored(second)
        if not following.vocabulary.hidden[second]:
            both = f"{spelling} {following.spell(second)}"
            if vocabulary.cased:
                both = follow_capitals(both, typed, model.scanner.settings)
            found.append(Suggestion(both, likelihood * opening * score, order, start, "correction"))
    return found


def joined(channel: Channel, model: Predictor, place: TypedWord) -> list[Suggestion]:
    """Suggest one word in place of the word being typed and the word before it."""
    forecast, text, start, source = place
    if start < 2 or text[start - 1] != " " or text[start - 2] in _NEVER_INSIDE:
        return []
    before, vocabulary = text[: start - 1], model.vocabulary
    opening = typed_start(before, model.scanner)
    head = before[opening:]
    whole = vocabulary.id(vocabulary.folded(head + text[start:]))
    if not head or whole == UNKNOWN or forecast.vocabulary.hidden[whole]:
        return []
    if vocabulary.hidden[whole] or not correctable(model, before, head):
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
