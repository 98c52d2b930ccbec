"""Find the n-grams that set each source apart from the others."""

from collections.abc import Iterable, Sequence

import numpy as np

from ngram.scoring.tables import best_ngrams
from ngram.store._trie import Trie
from ngram.store._vocabulary import Vocabulary

_LONGEST = 3
_CANDIDATES = 2000  # of each length, for each source
_LEAST_COUNT = 2
_NEGLIGIBLE_RATE = 2e-5


def distinctive_ngrams(tries: Sequence[Trie], vocabulary: Vocabulary, top: int) -> list[list[str]]:
    """Rank each source's n-grams by the smoothed ratio of their rate there to that elsewhere.

    Below the top order a count is the number of distinct words that came before, so a stock
    phrase does not make its parts distinctive.
    """
    sizes = np.array([trie.unigram_counts().sum() for trie in tries], float)
    sizes = np.maximum(sizes, 1)
    found, visible = [], vocabulary.hidden == 0
    for number, trie in enumerate(tries):
        others = [other for other in tries if other is not trie]
        size, rest = sizes[number], max(sizes.sum() - sizes[number], 1)
        smoothing = max(_NEGLIGIBLE_RATE, 1 / min(size, rest))
        rated: list[tuple[float, list[int]]] = []
        for length in range(1, min(trie.order, _LONGEST) + 1) if others and top else ():
            words, counts = best_ngrams(trie, length, max(top, _CANDIDATES), wanted=visible)
            words, counts = words[counts >= _LEAST_COUNT], counts[counts >= _LEAST_COUNT]
            elsewhere = sum(other.counts(words) for other in others)
            ratios = (counts / size + smoothing) / (elsewhere / rest + smoothing)
            rated += zip(ratios[ratios > 1].tolist(), words[ratios > 1].tolist(), strict=True)
        rated.sort(key=lambda pair: -pair[0])
        phrases = (" ".join(map(vocabulary.word, ids)) for _, ids in rated)
        found.append(_without_overlaps(phrases, top))
    return found


def _without_overlaps(phrases: Iterable[str], top: int) -> list[str]:
    """Return the first phrases that neither hold an earlier one nor are part of it."""
    chosen: list[str] = []
    whole: set[str] = set()
    covered: set[str] = set()
    for phrase in phrases:
        if len(chosen) == top:
            break
        words = phrase.split(" ")
        stops = range(1, len(words) + 1)
        parts = {" ".join(words[start:stop]) for stop in stops for start in range(stop)}
        if phrase not in covered and whole.isdisjoint(parts):
            chosen.append(phrase)
            whole.add(phrase)
            covered |= parts
    return chosen
