"""Open a model file's named tries for scoring."""

from collections.abc import Sequence

from ngram.scoring._lines import LineScorer
from ngram.scoring._predictor import TriePredictor
from ngram.scoring._scorer import Scorer
from ngram.scoring.listed import ListedCounts
from ngram.scoring.predictor import Predictor
from ngram.store._trie import Trie
from ngram.store.file import ModelFile
from ngram.store.metadata import CLASS_TRIES, MAIN

_FALLBACK_DISCOUNTS = [0.5, 1.0, 1.5]


class TrieModel(TriePredictor, Predictor):
    """The native predictor of one trie, with the defaults that it cannot inherit in Cython."""

    lines: LineScorer
    is_slow = False

    @property
    def reach(self) -> int:
        return self.scorer.trie.order - 1

    @property
    def main_tries(self) -> list["TrieModel"]:
        return [self]


def discounts(spectrum: Sequence[int]) -> list[float]:
    """Estimate the discounts D1, D2 and D3 from the numbers of n-grams counted 1 to 4 times.

    Chen and Goodman (1998), equation 26. Small or repetitive text gets fixed discounts, as does
    text that gives a discount of 0, which would leave unseen words no probability.
    """
    if not all(spectrum[:3]):
        return _FALLBACK_DISCOUNTS
    y = spectrum[0] / (spectrum[0] + 2 * spectrum[1])
    amounts = [k - (k + 1) * y * spectrum[k] / spectrum[k - 1] for k in (1, 2, 3)]
    return amounts if all(amount > 0 for amount in amounts) else _FALLBACK_DISCOUNTS


def open_trie(file: ModelFile, name: str = MAIN) -> Trie:
    return Trie(file.segments(f"tries.{name}"))


def open_scorer(file: ModelFile, name: str = MAIN) -> Scorer:
    trie = file.metadata.tries[name]
    amounts = [discounts(spectrum) for spectrum in trie.spectra or []]
    return scorer_with(file, name, trie.smoothing, amounts)


def scorer_with(
    file: ModelFile, name: str, smoothing: str, amounts: list[list[float]], trie: Trie | None = None
) -> Scorer:
    """Score the named trie, or another `trie` of the same n-grams, with the given smoothing."""
    metadata, trie, smoothed = file.metadata, trie or open_trie(file, name), None
    if metadata.word_list and not name.startswith(CLASS_TRIES):
        smoothed = ListedCounts(file).unigrams(trie)
    lost, codebooks = metadata.tries[name].lost, metadata.tries[name].codebooks
    return Scorer(trie, smoothing, amounts, lost, metadata.masked, smoothed, codebooks)
