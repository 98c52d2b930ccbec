"""Rank the words or phrases that a caller gives for a gap."""

import math
from collections.abc import Iterable

from ngram.errors import OptionError
from ngram.keyboard.context import (
    HISTORY_CHARACTERS,
    NETWORK_FORECASTS,
    phrase_steps,
    steps_after,
    steps_log_probability,
)
from ngram.keyboard.suggestion import Share
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import joined


def choose(
    predictor: Predictor, text: str, candidates: Iterable[str], after: str, source: str | None
) -> list[Share]:
    """Give each candidate's share of the gap.

    Where the candidates have many tokens, a network scores only the first of each.
    """
    given = list(candidates)
    if isinstance(candidates, str) or not all(isinstance(each, str) for each in given):
        raise OptionError('candidates must be a list of strings, such as ["tea", "ice cream"]')
    text, scanner = text[-HISTORY_CHARACTERS:], predictor.scanner
    steps = {each: phrase_steps(scanner, each.strip()) for each in dict.fromkeys(given)}
    beyond = steps_after(scanner, after)
    later = sum(len(each) - 1 + len(beyond) for each in steps.values())
    lookahead = predictor if later <= NETWORK_FORECASTS else predictor.lookahead
    logs = {}
    for candidate, (first, *others) in steps.items():
        phrase = candidate.strip()
        history = text + joined(text, phrase, predictor.scanner.settings.tokenized)
        logs[candidate] = (
            steps_log_probability(predictor, history, [first], source)
            + steps_log_probability(lookahead, history, others, source)
            + steps_log_probability(lookahead, history + phrase, beyond, source)
        )
    best = max(logs.values(), default=0.0)
    odds = {candidate: math.exp(log - best) for candidate, log in logs.items()}
    total = sum(odds.values())
    return [Share(each, odds[each] / total) for each in sorted(logs, key=lambda each: -logs[each])]
