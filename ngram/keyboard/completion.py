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
        spare, bar = self._spare_place(completions, typed)
        slips = slips_allowed(typed)
        if len(completions) == k and (len(typed) < _RIVALS_FROM or bar > _LIKELIEST_SLIP):
            slips = 0
        found = self._chooser.corrections(forecast, typed, k, min(slips, 1))
        if slips > 1 and max(bar, found[0][1] if found else 0) < _CONVINCING:
            found = self._chooser.corrections(forecast, typed, k, slips)
        if len(completions) == k and found and found[0][1] > bar:
            del completions[spare]
        corrections = [Choice(*each, "correction") for each in found[: k - len(completions)]]
        return sorted(completions + corrections, key=lambda choice: -choice.score)

    def _spare_place(self, completions: list[Choice], typed: str) -> tuple[int, float]:
        """The one completion that a correction may replace, and the score that it must beat.

        Correcting should cost a careful typist nothing. A word that is typed in full saves no
        more keys; any other gives way only to a correction far likelier than all of them.
        """
        whole = self._engine.vocabulary.id(typed)
        for place, completion in enumerate(completions):
            if completion.word == whole:
                return place, completion.score
        return -1, _MARGIN * completions[0].score if completions else 0.0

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
