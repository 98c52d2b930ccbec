"""How far to rely on a typist's habits, fitted to how well they predict what was learned.

Some uses are drawn from the file, and each is predicted as if it had not been learned. That needs
nothing but the counts, so it suits any file, however it was filled, and any model.
"""

import sqlite3
from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from ngram.markers import BOS, MARKERS, UNKNOWN
from ngram.personal._habits import Trust, follower_counts
from ngram.personal.words import Words
from ngram.scoring.predictor import Predictor

_DRAWS = 1500  # the reliance is fitted to a sample of about this many learned tokens
_RELIANCES = 2 ** -np.arange(0, 6.1, 0.25)
_PRIOR = 3.0  # the log likelihood that it takes to divide the reliance by e
_BOLDNESS = 1.5  # top-3 peaks at more reliance than likelihood does: see scripts/bench/learning.py
_ANY_WORD = "qzxqzx"  # stands for the part of a sentence that the file does not hold

# Each context is drawn in step with its uses, and a hash of its words rounds that up or down.
_DRAWN = """SELECT long.earlier, long.last, luck, long.uses, long.followers,
short.uses, short.followers, gapped.uses, gapped.followers
FROM (SELECT *, (last * 40503 + earlier * 30011) % 65521 * (last + earlier + 25013) % 65521
    / 65521.0 AS luck FROM contexts WHERE last AND earlier) long
LEFT JOIN contexts short ON short.last = long.last AND short.earlier = 0
LEFT JOIN contexts gapped ON gapped.last = 0 AND gapped.earlier = long.earlier
WHERE long.uses * ? > luck"""


class Trusts(NamedTuple):
    bigram: Trust
    gapped: Trust
    """The word before last, with any word between."""
    echoed_bigram: Trust
    echoed_word: Trust
    unigram: Trust


# The order of its n-grams, the most that it takes, its doubt and its wait.
_TRIGRAM = (3, 0.35, 3.2, 3.0)
_PAIRS = ((2, 0.75, 2.0, 4.0), (1, 0.4, 0.5, 20.0))
_ECHOES = ((2, 0.1, 0.0, 2.0), (1, 0.12, 0.0, 20.0))
_UNIGRAM = (1, 0.5, 0.0, 2000.0)


@cache
def trusts(reliance: float) -> Trusts:
    """Give the trust in each kind of habit.

    With less reliance a context needs more uses, and the other habits take less.
    """
    return Trusts(
        *(Trust(n, most, doubt / reliance, wait / reliance) for n, most, doubt, wait in _PAIRS),
        *(Trust(n, most * reliance, doubt, wait) for n, most, doubt, wait in (*_ECHOES, _UNIGRAM)),
    )


def trigram_trust(reliance: float, uses: int, followers: int) -> Trust:
    """Give the trust in a context of two words.

    A phrase that the typist keeps repeating is a habit, however ordinary the rest is.
    """
    order, most, doubt, wait = _TRIGRAM
    reliance = min(reliance * _firmness(max(uses, 1), max(followers, 1)), 1)
    return Trust(order, most, doubt / reliance, wait / reliance)


def _firmness(uses: Any, followers: Any) -> Any:
    return (uses / followers) ** 2


def fitted_reliance(db: sqlite3.Connection, words: Words, model: Predictor) -> float:
    """Fit the reliance, at most 1, from the value under which a sample of uses is likeliest."""
    held_out = np.array(list(_held_out(db, words, model)))
    if not len(held_out):
        return 1.0
    by_model, by_words, *contexts = held_out.T[:, :, None]
    share = _RELIANCES * trusts(1.0).unigram.share(words.clock)
    blend = by_model + share * (by_words - by_model)
    for place, (_, most, doubt, wait) in reversed(list(enumerate((_TRIGRAM, *_PAIRS)))):
        by_context, uses, followers = contexts[3 * place : 3 * place + 3]
        firmness = 1 if place else _firmness(np.maximum(uses, 1), np.maximum(followers, 1))
        reliances = np.minimum(_RELIANCES * firmness, 1)
        share = most * uses / (uses + (doubt * followers + wait) / reliances)
        blend += share * (by_context - blend)
    likelihoods = np.log(blend).sum(axis=0) + _PRIOR * np.log(_RELIANCES)
    return min(_BOLDNESS * float(_RELIANCES[likelihoods.argmax()]), 1.0)


def _held_out(db: sqlite3.Connection, words: Words, model: Predictor) -> Iterator[list[float]]:
    """Yield each sampled use's probability by the model and by the words, and then its contexts."""
    rate = min(_DRAWS / max(words.clock, 1), 1)
    counts = cache(_Counts)
    for earlier, last, luck, *rows in db.execute(_DRAWN, (rate,)).fetchall():
        contexts = [counts(*rows[at : at + 2]) for at in (0, 2, 4)]
        if not (contexts[0] and earlier in words.rows and last in words.rows):
            continue
        forecast = model.forecast(_history(words.rows[earlier].spelling, words.rows[last].spelling))
        for id_ in contexts[0].drawn(luck, rate):
            word = words.rows.get(id_)
            if word is None or id_ not in words.unlisted:
                continue
            token = forecast.vocabulary.id(word.word)
            if token != UNKNOWN and (by_model := forecast.probability(token)) > 0:
                by_words = max(word.uses - 1, 0) / words.clock
                yield [by_model, by_words, *(x for each in contexts for x in each.without(id_))]


def _history(earlier: str, last: str) -> str:
    return last if earlier == MARKERS[BOS] else f"{_ANY_WORD} {earlier} {last}"


class _Counts(dict[int, int]):
    """The uses of each follower of a context."""

    def __init__(self, uses: int | None, followers: bytes | None) -> None:
        super().__init__(follower_counts(uses, followers) if uses and followers else {})
        self.uses = sum(self.values())

    def drawn(self, luck: float, rate: float) -> Iterator[int]:
        """Sample a context's uses at even steps."""
        due = luck
        for id_, count in sorted(self.items()):
            due -= count * rate
            while due < 0:
                yield id_
                due += 1

    def without(self, id_: int) -> tuple[float, int, int]:
        """Give a follower's share, and the context's uses and followers, with one use left out."""
        count = self.get(id_, 0)
        uses = self.uses - bool(count)
        return max(count - 1, 0) / max(uses, 1), uses, len(self) - (count == 1)
