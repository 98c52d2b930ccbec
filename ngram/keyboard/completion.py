"""Complete or correct the word being typed."""

from functools import cached_property
from typing import NamedTuple

from ngram.keyboard._choice import Chooser
from ngram.keyboard.slips import ONE_SLIP_FROM, TWO_SLIPS_FROM
from ngram.keyboard.typed import follow_capitals, typed_start
from ngram.scoring._forecast import Forecast
from ngram.scoring.engine import Engine
from ngram.suggestion import Kind, Suggestion

_RIVALS_FROM = 3  # with fewer letters typed, a slip only fills places that completions leave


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
        chooser = self._chooser
        choices = [
            Choice(*found, "completion") for found in chooser.completions(forecast, typed, k)
        ]
        if not correct:
            return choices
        slips = slips_allowed(typed)
        if len(typed) < _RIVALS_FROM and len(choices) == k:
            slips = 0
        corrections = chooser.corrections(forecast, typed, k, slips)
        choices += [Choice(*found, "correction") for found in corrections]
        return sorted(choices, key=lambda choice: -choice.score)[:k]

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
