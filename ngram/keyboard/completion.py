"""Complete or correct the word being typed."""

from functools import cached_property
from typing import NamedTuple

from ngram.keyboard._choice import Chooser
from ngram.keyboard.slips import ONE_SLIP_FROM, TWO_SLIPS_FROM, Slips
from ngram.keyboard.typed import follow_capitals, typed_start
from ngram.scoring._forecast import Forecast
from ngram.scoring.engine import Engine
from ngram.suggestion import Kind, Suggestion

_RIVALS_FROM = 3  # with fewer letters typed, a slip only fills places that completions leave
_MARGIN = 20
_LIKELIEST_SLIP = max(Slips().near_key, Slips().missing, Slips().swapped)
_CONVINCING = 2e-8  # few words that need two slips score more, and the search for them is long


class Choice(NamedTuple):
    word: int
    score: float
    order: int
    kind: Kind


def slips_allowed(typed: str) -> int:
    return (len(typed) >= ONE_SLIP_FROM) + (len(typed) >= TWO_SLIPS_FROM)


class Completer:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    @cached_property
    def _chooser(self) -> Chooser:
        return Chooser(self._engine.vocabulary)

    def choices(self, forecast: Forecast, typed: str, k: int, correct: bool = True) -> list[Choice]:
        """The k best words for some folded letters, or for none."""
        if not typed:
            return [Choice(*found, "next") for found in forecast.top(k)]
        found = self._chooser.completions(forecast, typed, k)
        completions = [Choice(*each, "completion") for each in found]
        if not correct or k == 0:
            return completions
        # So that correcting costs a careful typist nothing, a correction takes a completion's
        # place only if it is far likelier than every one of them, and only the last place.
        rival = _MARGIN * completions[0].score if completions else 0.0
        slips = slips_allowed(typed)
        if len(completions) == k and (len(typed) < _RIVALS_FROM or rival > _LIKELIEST_SLIP):
            slips = 0
        found = self._chooser.corrections(forecast, typed, k, min(slips, 1))
        if slips > 1 and max(rival, found[0][1] if found else 0) < _CONVINCING:
            found = self._chooser.corrections(forecast, typed, k, slips)
        corrections = [
            Choice(word, score, order, "correction")
            for place, (word, score, order) in enumerate(found)
            if place < k - len(completions) or (place == 0 and score > rival)
        ]
        kept = completions[: k - len(corrections)] + corrections
        return sorted(kept, key=lambda choice: -choice.score)

    def suggest(self, text: str, k: int, source: str | None, correct: bool) -> list[Suggestion]:
        engine = self._engine
        start = typed_start(text, engine.scanner)
        typed, forecast = text[start:], engine.forecast(text[:start], source)
        found: dict[str, Suggestion] = {}
        for word, score, order, kind in self.choices(forecast, engine.folded(typed), k, correct):
            spelling = forecast.spell(word)
            if engine.vocabulary.cased:
                spelling = follow_capitals(spelling, typed)
            found.setdefault(spelling, Suggestion(spelling, score, order, start, kind))
        return list(found.values())
