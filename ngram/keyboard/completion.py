"""Complete or correct the word being typed."""

from functools import cached_property
from operator import itemgetter
from typing import NamedTuple

from ngram.keyboard._choice import Chooser
from ngram.keyboard.slips import ONE_SLIP_FROM, TWO_SLIPS_FROM, Slips
from ngram.keyboard.typed import follow_capitals, typed_start
from ngram.scoring._forecast import Forecast
from ngram.scoring.engine import Engine
from ngram.suggestion import Kind, Suggestion

RIVALS_FROM = 3  # with fewer letters typed, a slip only fills places that completions leave
_MARGIN = 20  # letters that do start a word are seldom two slips
_LIKELIEST_SLIP = max(Slips().near_key, Slips().missing, Slips().swapped)
_CONVINCING = 2e-8  # few words that need two slips score more, and the search for them is long


class Choice(NamedTuple):
    word: int
    score: float
    order: int
    kind: Kind


def slips_allowed(typed: str) -> int:
    return (len(typed) >= ONE_SLIP_FROM) + (len(typed) >= TWO_SLIPS_FROM)


def _typed_in_full(completions: list[Choice], whole: int) -> Choice | None:
    """The only completion that a correction may replace, since taking it saves no key."""
    return next((choice for choice in completions if choice.word == whole), None)


def with_corrections(
    completions: list[Choice], corrections: list[Choice], whole: int, k: int
) -> list[Choice]:
    """The k to show. `whole` is the word that the typed letters spell."""
    kept, spare = list(completions), _typed_in_full(completions, whole)
    if len(kept) == k and spare and corrections and corrections[0].score > spare.score:
        kept.remove(spare)
    return sorted(kept + corrections[: k - len(kept)], key=lambda choice: -choice.score)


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
        whole = self._engine.vocabulary.id(typed)
        spare = _typed_in_full(completions, whole)
        if len(completions) == k and not spare:
            return completions
        bar = spare.score if spare else _MARGIN * completions[0].score if completions else 0.0
        slips = slips_allowed(typed)
        if len(completions) == k and (len(typed) < RIVALS_FROM or bar > _LIKELIEST_SLIP):
            slips = 0
        wanted = max(k - len(completions), 1)
        found = self._chooser.corrections(forecast, typed, wanted, min(slips, 1))
        if slips > 1 and max(bar, found[0][1] if found else 0) < _CONVINCING:
            # The wider search forgives no accents, so it adds to the first one's words.
            further = self._chooser.corrections(forecast, typed, wanted, slips)
            by_word = {each[0]: each for each in sorted(found + further, key=itemgetter(1))}
            found = sorted(by_word.values(), key=itemgetter(1), reverse=True)
        return with_corrections(
            completions, [Choice(*each, "correction") for each in found], whole, k
        )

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
