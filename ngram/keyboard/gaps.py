"""Rank suggestions again, by how well the text to the right of the caret follows each."""

import math
from collections.abc import Callable
from functools import cached_property, partial
from operator import mul
from statistics import geometric_mean

from ngram.keyboard.context import (
    HISTORY_CHARACTERS,
    Step,
    steps_after,
    steps_log_probability,
    tokens_after,
)
from ngram.keyboard.gate import refilled
from ngram.keyboard.in_full import best_with_typed
from ngram.keyboard.indexes import Indexes
from ngram.keyboard.suggestion import Suggestion, by_rank
from ngram.keyboard.typed import is_next_word, rest_of_word, typed_start
from ngram.markers import BOS, MASKED, UNKNOWN
from ngram.scoring._predictor import best_between, fits_after
from ngram.scoring.predictor import Predictor
from ngram.scoring.tries import TrieModel
from ngram.text.spacing import joined

Offer = Callable[[str, int], list[Suggestion]]
"""The best so many suggestions for a text."""

NEXT_WORDS, COMPLETIONS = 300, 50  # how many are ranked again
# A single trie needs fewer: its likeliest next words, and those that best lead to the next token.
_LIKELIEST, _FITTING = 6, 24
# Any other predictor reads the right side only after the words that its main tries find promising,
# and after as many more that the typist has written before the next token.
_PROMISING = 16
_TOKENS = 2  # a third fills no more gaps
_WIDER_GAP = 0.1  # the chance that more words are still to be typed before the text on the right
OTHER_ENDING = 1e-4  # scales a word that lacks the letters to the right of the caret


class Gap:
    """Ranks suggestions again by how well they fit before the text `after`.

    No more than `pool` suggestions are ranked again. `offered_by` is the predictor that makes them.
    """

    def __init__(
        self,
        predictor: Predictor,
        indexes: Indexes,
        after: str,
        source: str | None,
        pool: int = NEXT_WORDS,
        offered_by: Predictor | None = None,
    ) -> None:
        self._pool, self._indexes, self._offered_by = pool, indexes, offered_by
        self._predictor, self._after, self._source = predictor, after, source

    @cached_property
    def _steps(self) -> list[Step]:
        return steps_after(self._predictor.scanner, self._after)[:_TOKENS]

    @cached_property
    def _tokens(self) -> list[str]:
        return tokens_after(self._predictor.scanner, self._after)[:_TOKENS]

    def _ids_after(self, trie: TrieModel) -> list[int]:
        following = map(trie.vocabulary.id, self._tokens)
        return [UNKNOWN if id_ == MASKED else id_ for id_ in following]

    def next_words(
        self, offer: Callable[[int], list[Suggestion]], text: str, k: int
    ) -> list[Suggestion]:
        """Rank whole next words, as `best` does. A single trie searches from both sides itself."""
        trie = self._predictor
        if not (trie is self._offered_by and isinstance(trie, TrieModel) and self._source is None):
            return self.best(offer, text, k)
        scanner, vocabulary = trie.scanner, trie.vocabulary
        if not (after := self._ids_after(trie)):
            return offer(k)
        tokens, first = scanner.context(text, trie.reach)
        before, start = [*map(vocabulary.id, tokens)], len(text)
        previous = before[-1] if before else BOS

        def ranked(count: int) -> list[Suggestion]:
            count = min(count, k + NEXT_WORDS)  # before an address, every word is barred
            found = best_between(trie, before, after, _LIKELIEST, _FITTING, _WIDER_GAP, count)
            return [
                Suggestion(vocabulary.spell(word, previous, first), score, order, start, "next")
                for word, score, order in found
            ]

        admits = partial(self._indexes.gate.admits, vocabulary, text, after=self._after)
        return refilled(ranked, admits, k)[:k]

    def best(
        self, offer: Callable[[int], list[Suggestion]], text: str, k: int, pool: int = NEXT_WORDS
    ) -> list[Suggestion]:
        if not (self._tokens and k):
            return offer(k)
        asked = max(k, min(pool, self._pool))
        while True:
            found = offer(asked)
            best = self._admitted(text, self._ranked(text, found), k)
            if len(best) == k or len(found) < asked or asked >= k + NEXT_WORDS:
                return best
            asked = k + NEXT_WORDS

    def completions(self, offer: Offer, text: str, k: int) -> list[Suggestion]:
        if not text[-1:].strip(" "):
            return self.next_words(partial(offer, text), text, k)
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
        scores = _rescored(found, self._fits(text, found))
        rows = zip(found, scores, strict=True)
        found = [Suggestion(word, new, order, at, kind) for (word, _, order, at, kind), new in rows]
        return sorted(found, key=by_rank)

    def _fits(self, text: str, found: list[Suggestion]) -> list[float]:
        """Score the text on the right after each suggestion, up to a common factor."""
        if not self._tokens:
            return [1.0] * len(found)
        tries, token = self._predictor.main_tries, self._tokens[0]
        if isinstance(self._predictor, TrieModel) and self._source is None:
            return self._trie_fits(self._predictor, text, found)
        if not tries or len(found) <= _PROMISING:
            return [self._fit(text, each) for each in found]
        tries = [each for each in tries if each.vocabulary.id(token) != UNKNOWN] or tries
        by_trie = [self._trie_fits(each, text, found) for each in tries]
        rough = [sum(fits) for fits in zip(*by_trie, strict=True)]
        scores = _rescored(found, rough)
        places = sorted(range(len(found)), key=scores.__getitem__, reverse=True)
        folded = self._predictor.vocabulary.folded
        others = {folded(found[at].word): at for at in places[_PROMISING:]}
        learned = set(self._predictor.learned_before(others, token))
        habitual = [at for word, at in others.items() if word in learned]
        chosen = places[:_PROMISING] + habitual[:_PROMISING]
        exact = {at: self._fit(text, found[at]) for at in chosen}
        # The two predictors differ by a common factor, which a geometric mean finds.
        factor = geometric_mean(exact[at] / rough[at] for at in places[:_PROMISING])
        return [exact.get(at, factor * fit) for at, fit in enumerate(rough)]

    def _fit(self, text: str, suggestion: Suggestion) -> float:
        history = self._written(text, suggestion)
        return math.exp(steps_log_probability(self._predictor, history, self._steps, self._source))

    def _trie_fits(self, trie: TrieModel, text: str, found: list[Suggestion]) -> list[float]:
        scanner, id_of, folded = trie.scanner, trie.vocabulary.id, trie.vocabulary.folded

        def ids_before(history: str) -> list[int]:
            return [*map(id_of, scanner.context(history, trie.reach)[0])]

        # One word after a space leaves the tokens before it as they are, which spares a scan.
        start = text.rfind(" ") + 1
        before = ids_before(text[:start])
        histories = [
            [*before, id_]
            if each.start == start and (id_ := id_of(folded(each.word))) != UNKNOWN
            else ids_before(self._written(text, each))
            for each in found
        ]
        return fits_after(trie, histories, self._ids_after(trie))

    def _written(self, text: str, suggestion: Suggestion) -> str:
        """Give the end of the text once the suggestion is taken."""
        start, word = suggestion.start, suggestion.word
        history = text[max(0, start - HISTORY_CHARACTERS) : start]
        if suggestion.kind == "next":
            history += joined(history, word, self._predictor.scanner.settings.tokenized)
        return history + word


def _rescored(found: list[Suggestion], fits: list[float]) -> list[float]:
    """Share out the scores anew, in proportion to each one times its fit."""
    scores = [each.score for each in found]
    if not (joint := sum(map(mul, scores, fits))):
        return scores
    lift = (1 - _WIDER_GAP) * sum(scores) / joint
    return [score * (_WIDER_GAP + lift * fit) for score, fit in zip(scores, fits, strict=True)]
