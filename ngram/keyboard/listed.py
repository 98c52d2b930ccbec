"""Search the words of a list that a model lacks, for those that a typed word may be meant for."""

import numpy as np

from ngram.keyboard._prefixes import Corrector
from ngram.keyboard.channel import SEARCH
from ngram.keyboard.slips import Slips
from ngram.markers import UNKNOWN
from ngram.scoring.predictor import Predictor
from ngram.store.vocabulary import ListedVocabulary

_MOST = 3


class ListedWords:
    """An index of folded words, each with its frequency."""

    def __init__(self, frequencies: dict[str, float], model: Predictor, slips: Slips) -> None:
        known, words = model.vocabulary, list(frequencies)
        lacking = np.flatnonzero(known.ids(list(map(known.folded, words))) == UNKNOWN).tolist()
        self._words = ListedVocabulary([words[at] for at in lacking], model.scanner)
        shares = np.array([frequencies.get(word, 0.0) for word in self._words.words()])
        self._corrector = Corrector(slips, shares, SEARCH)

    def rivals(self, typed: str, scores: list[float], least: float) -> list[tuple[str, float]]:
        """Find the words that can compete with these scores, with P(typed | meant) of each."""
        found = self._corrector.whole_words(self._words, typed, _MOST, scores, least)
        return [(self._words.word(id_), likelihood) for id_, likelihood, _ in found]
