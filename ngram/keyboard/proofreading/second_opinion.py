"""Let a network, a typist's habits or a chosen source have a say in the close calls."""

from math import exp, log

from ngram.keyboard.context import log_probability
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.suspects import Suspect
from ngram.scoring.predictor import Predictor

_CLOSE = 0.02  # a reading that is less likely than this is not worth a slow predictor's time
_MOST_CLOSE = 3
_MOST_SHIFT = 8.0  # nats
_HISTORY, _AFTER = 600, 80  # characters


def shifted_lifts(
    predictor: Predictor,
    model: Predictor,
    source: str | None,
    passage: Passage,
    suspect: Suspect,
    lifts: list[float],
) -> list[float]:
    """Add to the close readings' lifts how much more `predictor` likes them than `model` does."""
    shares = suspect.shares
    best = sorted(range(len(shares) - 1), key=shares.__getitem__, reverse=True)[:_MOST_CLOSE]
    close = [row for row in best if shares[row] > _CLOSE]
    if len(close) < (1 if suspect.is_real else 2) or suspect.lead or suspect.trail:
        return lifts
    # The start moves in steps, so that a network can keep what it has read.
    before = passage.text[max(suspect.start // _HISTORY - 1, 0) * _HISTORY : suspect.start]
    if not passage.scanner.settings.paragraphs:
        before = before.rpartition("\n")[2]
    after = passage.text[suspect.end : suspect.end + _AFTER]

    def preference(words: tuple[str, ...]) -> float:
        own = log_probability(predictor, before, words, after, source)
        return own - log_probability(model, before, words, after)

    liked = {row: preference(suspect.options.readings[row].words) for row in close}
    if suspect.is_real:
        level = preference(suspect.words)
    else:
        # A network sees only a word's first letters, so it may choose a fix but not clear a word.
        mass = sum(shares[row] for row in close)
        level = log(sum(shares[row] * exp(liked[row]) for row in close) / mass)
    shifts = {row: max(min(each - level, _MOST_SHIFT), -_MOST_SHIFT) for row, each in liked.items()}
    # The other readings must not gain on the close ones.
    least = min(shifts.values())
    return [lifts[0], *(lift + shifts.get(row, least) for row, lift in enumerate(lifts[1:]))]
