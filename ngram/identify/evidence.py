"""Weigh what each token of a text says about its source."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, UNKNOWN
from ngram.scoring._batch import probabilities
from ngram.scoring.predictor import TextScorer
from ngram.scoring.tries import open_scorer
from ngram.store._records import look_up
from ngram.store.file import ModelFile
from ngram.store.metadata import source_trie
from ngram.text.pieces import Piece

_SCORES_AT_A_TIME = 1 << 21

# Chosen on held-out lines of blogs, news and tweets, at equal and at very unequal sizes.
_MOST_OWN_WEIGHT, _LEAST_OWN_WEIGHT, _SKEW_POWER = 0.8, 0.2, 0.4
_CALIBRATED_OWN_WEIGHT = 0.35


class Evidence:
    """Token likelihoods by source: own * P(token | source) + (1 - own) * P(token | all sources).

    On its own, a small source would lose every word that only a large one has seen, and win every
    word that none has seen, since it keeps more probability for those. So each source borrows from
    all of them together, the more so the more their sizes differ, and unknown words are ignored.
    """

    def __init__(self, file: ModelFile, scorer: TextScorer) -> None:
        self._scanner, self._vocabulary = scorer.scanner, scorer.vocabulary
        names = [source_trie(number) for number in range(len(file.metadata.sources))]
        self.scorers = [open_scorer(file, name) for name in names]
        lost = [file.metadata.tries[name].lost for name in names]
        sizes = np.array(lost, float)
        # Being in the vocabulary is not enough, since it has `_UNK_` even if no source does.
        self._seen = np.zeros(scorer.vocabulary.size, bool)
        for number, source in enumerate(self.scorers):
            counts = source.trie.unigram_counts()
            sizes[number] += counts.sum()
            self._seen |= counts > 0
        self._seen[UNKNOWN] = False
        self._shares = sizes / sizes.sum()
        skew = sizes.min() / sizes.max()
        self._own = max(_MOST_OWN_WEIGHT * skew**_SKEW_POWER, _LEAST_OWN_WEIGHT)
        # Tokens are not independent, so the plain product of their likelihoods is too confident.
        self._trust = min(_CALIBRATED_OWN_WEIGHT / self._own, 1)

    def weigh(self, piece: Piece) -> Iterator[tuple[NDArray[np.uint32], NDArray[np.float64]]]:
        """Yield batches of a piece's tokens: their offsets, and log likelihoods by source."""
        scan = self._scanner.tokens(piece, offsets=True)
        words = look_up(self._vocabulary.ids(scan.words.strings()), scan.ids)
        ends = np.flatnonzero(words == EOS)
        # A sentence's end counts only if its last token does.
        scan.offsets[ends] = scan.offsets[ends - 1]
        known = self._seen[words]
        known[ends] = known[ends - 1]
        owned = (words != BOS) & (scan.offsets >= piece.start) & (scan.offsets < piece.stop)
        for part in _whole_sentences(ends, _SCORES_AT_A_TIME // len(self.scorers)):
            kept = np.flatnonzero(owned[part])
            if len(kept):
                each = np.array([probabilities(one, words[part])[kept] for one in self.scorers])
                mixed = self._own * each + (1 - self._own) * (self._shares @ each)
                yield scan.offsets[part][kept], np.log(mixed) * (self._trust * known[part][kept])


def _whole_sentences(ends: NDArray[np.intp], tokens: int) -> Iterator[slice]:
    """Divide tokens into batches of whole sentences, of about the same size."""
    start = 0
    for last in ends[np.diff(ends // tokens, append=-1) != 0].tolist():
        yield slice(start, last + 1)
        start = last + 1
