"""Score emoji by the words that they followed in a corpus, and by their names.

Each source adds to an emoji's score. A *cue* is the part that comes from the words just typed.
The `emoji` group of scripts/benchmark.py scores the constants on a part of the training tweets.
"""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.emoji_names import named
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.store.emoji import StoredEmoji
from ngram.text.emoji import SELECTOR, as_emoji, bare, untoned, words_before
from ngram.text.raw import raw_scanner

LIKELY = 0.25  # the cue from which an emoji is shown unasked

_CORPUS_CUE, _NAME_CUE = 0.7, 0.4
_FADING = 0.97  # for each token between a word and the emoji
_DOUBT = 0.3  # a word is half believed after (all uses of emoji) ** _DOUBT sightings
_RELATED = 0.5  # the weight of `#love` for `love` and the reverse, and of `love` for `#truelove`
_LEAST_PART = 4  # letters


class EmojiScores:
    """The scores of the emoji that may follow a text."""

    def __init__(self, model: Predictor, text: str) -> None:
        self._scanner, languages = raw_scanner(model.scanner), model.languages_after(text)
        self.words = words_before(self._scanner, text)
        self.chosen: dict[str, bool] = {}
        """True for an emoji that the typist has added, and False for a blocked one."""
        self.unstyled: set[str] = set()
        """The emoji to write without a variation selector, since the training text never did."""
        names = named(self._scanner, languages, self.words)
        self._cues = {emoji: _NAME_CUE * share for emoji, share in names.items()}
        self._scores = self._cues.copy()

    def add(self, scores: dict[str, float], cues: dict[str, float]) -> None:
        """Add scores, and the parts of them that come from the words just typed."""
        self._scores, self._cues = _summed(self._scores, scores), _summed(self._cues, cues)

    def add_corpora(self, corpora: Sequence[tuple["CorpusEmoji", float]]) -> None:
        """Add a weighted sum of corpora, in which those that know the words count for more."""
        lifts = [corpus.lifts(self.words) for corpus, _ in corpora]
        weights = [
            weight * (1 + each[1]) ** 2 for (_, weight), each in zip(corpora, lifts, strict=True)
        ]
        for (corpus, _), (lift, _), weight in zip(corpora, lifts, weights, strict=True):
            share = weight / sum(weights)
            self.unstyled |= corpus.unstyled
            cues = share * _CORPUS_CUE * lift
            self.add(corpus.by_emoji(share * corpus.shares + cues), corpus.by_emoji(cues))

    def prefer(self, used: list[str]) -> None:
        """Give the scores of unused skin tones to the typist's own. The most used comes first."""
        favourites, own = {untoned(each): each for each in reversed(used)}, set(used)
        for emoji in [each for each in self._scores if each not in own]:
            if favourite := favourites.get(untoned(emoji)):
                for each in self._scores, self._cues:
                    each[favourite] = each.get(favourite, 0) + each.pop(emoji, 0)

    def best(self) -> Iterator[str]:
        """Yield the emoji that are neither masked nor blocked, best first."""
        for emoji in sorted(self._scores, key=self._scores.__getitem__, reverse=True):
            choice = self.chosen.get(emoji, self.chosen.get(untoned(emoji)))
            if choice or (choice is None and not self._scanner.roles(emoji).masked):
                yield bare(emoji) if emoji in self.unstyled else emoji

    def likely(self) -> str | None:
        """Give the best emoji that the words clearly call for, if there is one."""
        if max(self._cues.values(), default=0) < LIKELY:
            return None
        cued = (each for each in self.best() if self._cues.get(as_emoji(each) or "", 0) >= LIKELY)
        return next(cued, None)


def _summed(first: dict[str, float], second: dict[str, float]) -> dict[str, float]:
    return first | second | {key: first[key] + second[key] for key in first.keys() & second.keys()}


class CorpusEmoji:
    """What a model's training text says about emoji."""

    def __init__(self, stored: StoredEmoji, vocabulary: Vocabulary) -> None:
        self._vocabulary, self._after = vocabulary, stored.after
        self._lift = lru_cache(1024)(self._lift_of)
        self._emoji = [as_emoji(each) or "" for each in stored.sequences]
        self.unstyled = {as_emoji(each) or "" for each in stored.sequences if SELECTOR not in each}
        uses = stored.after().astype(float)
        self.shares = uses / max(uses.sum(), 1)
        self._doubt = max(uses.sum(), 1) ** _DOUBT
        # An emoji that ends long texts follows every word more often, which says nothing.
        followed = np.maximum(stored.trie.unigram_counts() - uses, 1)
        self._scale = self.shares * followed.sum() / followed

    def by_emoji(self, values: NDArray[np.float64]) -> dict[str, float]:
        """Pair values with their emoji, and leave out the symbols that are none."""
        pairs = dict(zip(self._emoji, values.tolist(), strict=True))
        pairs.pop("", None)
        return pairs

    def lifts(self, words: list[str]) -> tuple[NDArray[np.float64], float]:
        """Sum how far the words move each emoji, and how well known the words are."""
        lifts, known = np.zeros(len(self.shares)), 0.0
        for word, weight in self._weights(words).items():
            lift, seen = self._lift(word)
            if seen:
                lifts += weight * lift
                known += weight * seen / (seen + self._doubt)
        return lifts, known

    def _lift_of(self, word: int) -> tuple[NDArray[np.float64], int]:
        """Give how far a word moves each emoji, and the number n of emoji that have followed it.

        It moves an emoji n / (n + doubt) of the way to its share after that word.
        """
        counts = self._after(word)
        seen = int(counts.sum())
        return (counts * self._scale - seen * self.shares) / (seen + self._doubt), seen

    def _weights(self, words: list[str]) -> Mapping[int, float]:
        weights: dict[int, float] = {}
        for distance, word in enumerate(words):
            related = [word[1:], *self._parts(word[1:])] if word[0] == "#" else [f"#{word}"]
            for each, weight in [(word, 1.0), *((each, _RELATED) for each in related)]:
                id_ = self._vocabulary.id(each)
                weights[id_] = max(weights.get(id_, 0), weight * _FADING**distance)
        weights.pop(UNKNOWN, None)
        return weights

    def _parts(self, tag: str) -> Iterator[str]:
        """Cut a hashtag into the longest words that several emoji have followed."""
        start = 0
        while start < len(tag):
            stops = range(len(tag), start + _LEAST_PART - 1, -1)
            part = next(filter(self._is_familiar, (tag[start:stop] for stop in stops)), "")
            start += len(part) or 1
            if part:
                yield part

    def _is_familiar(self, word: str) -> bool:
        id_ = self._vocabulary.id(word)
        return id_ != UNKNOWN and self._lift(id_)[1] > 2
