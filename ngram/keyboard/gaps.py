"""Rank suggestions again, by how well the text to the right of the caret follows each."""

import math
from collections.abc import Callable
from functools import partial

from ngram.keyboard.context import HISTORY_CHARACTERS, steps_after, steps_log_probability
from ngram.keyboard.in_full import best_with_typed
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.suggestion import Suggestion, by_rank
from ngram.keyboard.typed import is_next_word, rest_of_word, typed_start
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import joined

Offer = Callable[[str, int], list[Suggestion]]
"""The best so many suggestions for a text."""

NEXT_WORDS, COMPLETIONS = 300, 50  # how many are ranked again
_TOKENS = 2  # a third fills no more gaps
_WIDER_GAP = 0.1  # the chance that more words are still to be typed before the text on the right
OTHER_ENDING = 1e-4  # scales a word that lacks the letters to the right of the caret


class Gap:
    """Ranks suggestions again by how well they fit before the text `after`.

    No more than `pool` suggestions are ranked again.
    """

    def __init__(
        self,
        predictor: Predictor,
        indexes: Indexes,
        after: str,
        source: str | None,
        pool: int = NEXT_WORDS,
    ) -> None:
        self._pool, self._indexes = pool, indexes
        self._predictor, self._after, self._source = predictor, after, source
        self._steps = steps_after(predictor.scanner, after)[:_TOKENS]

    def best(
        self, offer: Callable[[int], list[Suggestion]], text: str, k: int, pool: int = NEXT_WORDS
    ) -> list[Suggestion]:
        if not (self._steps and k):
            return offer(k)
        asked = max(k, min(pool, self._pool))
        while True:
            found = offer(asked)
            best = self._admitted(text, self._ranked(text, found), k)
            if len(best) == k or len(found) < asked or asked >= k + NEXT_WORDS:
                return best
            asked = k + NEXT_WORDS

    def completions(self, offer: Offer, text: str, k: int) -> list[Suggestion]:
        typed = text[typed_start(text, self._predictor.scanner) :]
        rest = self.rest_of_word(typed)
        if not rest:
            return self.best(partial(offer, text), text, k, COMPLETIONS if typed else NEXT_WORDS)
        folded = self._predictor.vocabulary.folded
        pool = max(k, min(COMPLETIONS, self._pool))
        found = {
            (each.start, each.word): each
            if folded(each.word).endswith(folded(rest))
            else each._replace(score=each.score * OTHER_ENDING)
            for each in [*offer(text + rest, 3), *offer(text, pool)]
            if each.start <= len(text)
        }
        beyond = Gap(self._predictor, self._indexes, self._after[len(rest) :], self._source)
        ranked = beyond._ranked(text, list(found.values()))
        return beyond._admitted(text + rest, ranked, k)

    def rest_of_word(self, typed: str) -> str:
        """Find the letters to the right of the caret that belong to the word being typed."""
        rest = rest_of_word(self._predictor.scanner, typed, self._after) if typed else ""
        return "" if is_next_word(self._predictor.vocabulary, typed, rest) else rest

    def _admitted(self, text: str, ranked: list[Suggestion], k: int) -> list[Suggestion]:
        """Cut a ranking to the k best that make no masked text with what follows."""
        gate, vocabulary = self._indexes.gate, self._predictor.vocabulary
        while True:
            best = best_with_typed(self._predictor, self._indexes, text, ranked, k)
            barred = [each for each in best if not gate.admits(vocabulary, text, each, self._after)]
            if not barred:
                return best
            ranked = [each for each in ranked if each not in barred]

    def _ranked(self, text: str, found: list[Suggestion]) -> list[Suggestion]:
        """Rank suggestions by Bayes' rule.

        The scores keep their sum, and a shortcut keeps its place.
        """
        fits = [self._fit(text, each) for each in found]
        total = sum(each.score for each in found)
        if total > 0:
            mean = sum(each.score * fit for each, fit in zip(found, fits, strict=True)) / total
            found = [
                each._replace(score=each.score * (_WIDER_GAP + (1 - _WIDER_GAP) * fit / mean))
                for each, fit in zip(found, fits, strict=True)
            ]
        return sorted(found, key=by_rank)

    def _fit(self, text: str, suggestion: Suggestion) -> float:
        start, word = suggestion.start, suggestion.word
        history = text[max(0, start - HISTORY_CHARACTERS) : start]
        if suggestion.kind == "next":
            history += joined(history, word, self._predictor.scanner.settings.tokenized)
        fit = steps_log_probability(self._predictor, history + word, self._steps, self._source)
        return math.exp(fit)
