"""How likely some words are between the text on their left and the text on their right."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.scoring.unknown import share_of_one_word
from ngram.text._scanner import Scanner
from ngram.text.sentences import ends_sentence
from ngram.text.spacing import joined

HISTORY_CHARACTERS = 2000
NETWORK_FORECASTS = 16  # the most that one call should ask of a network
_AFTER_CHARACTERS, _AFTER_TOKENS = 200, 3
_LEAD_BYTES = 600  # so that the steps of a long text grow only as it does
_LEAST_PROBABILITY = 1e-12  # some models give an unknown word none
_STAND_IN = "so"  # for the word before a text, so that punctuation at its start is read
_LINE_END = re.compile(r"[\n\r\v\f\x85\u2028\u2029]")


class Step(NamedTuple):
    """A token of a text, and the part of that text which leads to it."""

    lead: str
    token: str


def steps_of(scanner: Scanner, text: str) -> list[Step]:
    """Tokenise a text that follows a word. A sentence's end counts only where it is written."""
    whole = _STAND_IN + text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    found, encoded = scanner.tokens(whole, True), whole.encode()
    tokens, starts = found.words.strings(found.ids), found.offsets.tolist()
    if not ends_sentence(scanner, whole):
        del tokens[-1:]

    def lead(stop: int) -> str:
        return encoded[max(len(_STAND_IN), stop - _LEAD_BYTES) : stop].decode(errors="ignore")

    steps, starts = [], [*starts, len(encoded)]
    for place, token in enumerate(tokens[2:], 2):
        if token == MARKERS[EOS]:
            steps.append(Step(_without_ending(lead(starts[place + 1])), token))
        elif token != MARKERS[BOS]:
            steps.append(Step(lead(starts[place]), token))
    return steps


def _without_ending(sentence: str) -> str:
    stop = len(sentence)
    while stop and unicodedata.category(sentence[stop - 1])[0] not in "LMN":
        stop -= 1
    return sentence[:stop]


def steps_after(scanner: Scanner, after: str) -> list[Step]:
    """List the first few tokens of `after`, as far as the end of their sentence and line.

    A line's end says nothing, since that is where people type.
    """
    steps = steps_of(scanner, _first_line(after))[:_AFTER_TOKENS]
    ends = (place for place, step in enumerate(steps, 1) if step.token == MARKERS[EOS])
    return steps[: next(ends, None)]


def tokens_after(scanner: Scanner, after: str) -> list[str]:
    """List the tokens of `steps_after`, which is much quicker without their leads."""
    text = _STAND_IN + _first_line(after)
    tokens = scanner.history(text, 2 * len(text))[0][2 : 2 + _AFTER_TOKENS]
    return tokens[: tokens.index(MARKERS[EOS]) + 1] if MARKERS[EOS] in tokens else tokens


def _first_line(after: str) -> str:
    line = _LINE_END.split(after[:_AFTER_CHARACTERS], 1)[0]
    return " " + line if line[:1].isalnum() else line


def steps_log_probability(
    predictor: Predictor, history: str, steps: Iterable[Step], source: str | None
) -> float:
    """Give the natural log probability of some tokens. An unknown or masked one is one word."""
    total = 0.0
    for lead, token in steps:
        forecast = predictor.forecast(history + lead, source)
        word, share = forecast.vocabulary.id(token), 1.0
        if word in (UNKNOWN, MASKED):
            word, share = UNKNOWN, share_of_one_word(predictor.model)
        total += math.log(max(forecast.probability(word), _LEAST_PROBABILITY) * share)
    return total


def phrase_steps(scanner: Scanner, phrase: str) -> list[Step]:
    """Tokenise a phrase. Text without a token, such as an emoji, stands for an unknown word."""
    steps = [Step(lead[1:], token) for lead, token in steps_of(scanner, " " + phrase)]
    return steps or [Step("", MARKERS[UNKNOWN])]


def log_probability(
    predictor: Predictor, before: str, words: Sequence[str], after: str, source: str | None = None
) -> float:
    """Give the natural log probability of the words and of the next few tokens of `after`."""
    history, total, scanner = before[-HISTORY_CHARACTERS:], 0.0, predictor.scanner
    for word in words:
        history += joined(history, word, scanner.settings.tokenized)
        total += steps_log_probability(predictor, history, phrase_steps(scanner, word), source)
        history += word
    return total + steps_log_probability(predictor, history, steps_after(scanner, after), source)
