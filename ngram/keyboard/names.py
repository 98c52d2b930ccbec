"""A capital inside a sentence speaks for the words that are spelled with one."""

from operator import attrgetter

from ngram.keyboard.suggestion import Choice
from ngram.scoring._forecast import Forecast

NAMES_BEHIND = 15
"""How many more completions to rank again, since names may lie further down."""

_NO_NAME = 0.1  # the likelihood of a capital on a word that has none, against that on a name


def asks_for_name(forecast: Forecast, typed: str) -> bool:
    """Test for a first capital that the start of a sentence does not explain."""
    return typed[:1].isupper() and not forecast.first and forecast.vocabulary.cased


def names_first(forecast: Forecast, choices: list[Choice]) -> list[Choice]:
    """Lower the scores of the words that have no capital here, and rank again."""
    weighed = [
        Choice(each.word, each.score * _NO_NAME, *each[2:])
        if forecast.spell(each.word).islower()
        else each
        for each in choices
    ]
    return sorted(weighed, key=attrgetter("score"), reverse=True)
