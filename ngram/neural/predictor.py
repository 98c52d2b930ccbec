"""Turn a pretrained network's forecast into probabilities of another predictor's words."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import tee

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, MASKED
from ngram.neural._shares import SubwordForecast
from ngram.neural.subwords import WordSubwords
from ngram.neural.transformer import Transformer
from ngram.scoring._forecast import Forecast
from ngram.scoring.predictor import Predictor
from ngram.store._vocabulary import Vocabulary
from ngram.text.spacing import piece_is_unspaced

# This goes before every text. Without it, the network takes the text for an article's title.
_OPENING = (
    "Comments\n\nhaha yeah, I'm so glad it's over!\n\n"
    "But he said they didn't have much of a choice.\n\n"
)

_ECHO, _ECHO_CHARACTERS = 1e-3, 1500  # what a word's prior gains by being in the latest text
_LEAST_CLAIM = np.float32(1e-30)  # so that a rate is finite
_LEAST_LOGIT = np.float32(-40)  # relative to the best subword, which may start no word

_REMEMBERED_BYTES, _FEWEST_REMEMBERED, _MOST_REMEMBERED = 50_000_000, 8, 128


class NeuralPredictor(Predictor):
    """Mixes a network into the forecasts of `base`.

    P(w) = (1 - weight) P_base(w) + weight * the sum of P_network(subword) * w's share of that
    subword.
    """

    base: Predictor

    def __init__(self, base: Predictor, transformer: Transformer, weight: float) -> None:
        self.scanner = base.scanner
        self.base, self._transformer, self._weight = base, transformer, weight
        vocabulary = base.vocabulary
        self._subwords = WordSubwords(_lasting_words(vocabulary), transformer)
        # Each letter of a word asks for the same forecast, and typists take turns.
        fitting = _REMEMBERED_BYTES // (4 * (vocabulary.size + transformer.size))
        count = min(max(fitting, _FEWEST_REMEMBERED), _MOST_REMEMBERED)
        self._remembered = lru_cache(count)(self._forecast)

    @property
    def vocabulary(self) -> Vocabulary:  # type: ignore[override]
        return self.base.vocabulary

    @property
    def lookahead(self) -> Predictor:
        return self.base.lookahead

    def forecast(self, history: str, source: str | None = None) -> Forecast:
        # A base that learns has a new vocabulary after each change, which outdates its forecasts.
        return self._remembered(history.rstrip(" \t"), source, self.base.vocabulary)

    def forecasts(self, histories: Iterable[str]) -> Iterator[Forecast]:
        texts, ahead = tee(each.rstrip(" \t") for each in histories)
        return map(self._mixed, texts, self._transformer.each_logits(map(self._encode, ahead)))

    def _forecast(self, history: str, source: str | None, _: Vocabulary) -> Forecast:
        return self._mixed(history, self._transformer.logits(self._encode(history)), source)

    def _mixed(
        self, history: str, logits: NDArray[np.float32], source: str | None = None
    ) -> Forecast:
        base = self.base.forecast(history, source)
        used = self._used_words(history, base.vocabulary)
        echoed = np.unique(used)
        share, table, words, extras = _sparse_distribution(base)
        words, extras = np.append(words, echoed), np.append(extras, np.full(len(echoed), _ECHO))
        prior = share * table
        np.add.at(prior, words, extras)
        weight = self._weight * _discount(len(used), prior.max())
        subwords = self._subwords.joined if piece_is_unspaced(history) else self._subwords.spaced
        rates = _rates(logits, subwords.claimed(share, table, words, extras))
        kept = (1 - weight) / (1 + _ECHO * len(echoed))
        return SubwordForecast(base, prior, subwords, np.float32(weight) * rates, kept)

    def _used_words(self, history: str, vocabulary: Vocabulary) -> NDArray[np.uint32]:
        tokens = self.scanner.tokens(history[-_ECHO_CHARACTERS:])
        ids = vocabulary.table_ids(tokens.words).take(tokens.ids)
        return np.compress(vocabulary.hidden[ids] == 0, ids)

    def _encode(self, history: str) -> list[int]:
        text, transformer = _OPENING + history, self._transformer
        if text.endswith("\n"):
            # Line breaks are cut into other subwords when a word follows them.
            return transformer.encode(text + "A")[:-1]
        return transformer.encode(text)


def _sparse_distribution(
    forecast: Forecast,
) -> tuple[float, NDArray[np.float64], NDArray[np.uint32], NDArray[np.float64]]:
    """Give the probabilities as `Forecast.sparse` gives scores, to spare passes over all words."""
    if (sparse := forecast.sparse()) is None:
        return 1, forecast.distribution(), np.empty(0, np.uint32), np.empty(0)
    weight, table, words, extras = sparse
    never = np.array([BOS] if forecast.vocabulary.masked else [BOS, MASKED], np.uint32)
    words, extras = np.append(words, never), np.append(extras, -weight * table[never])
    return weight / forecast.mass(), table, words, extras / forecast.mass()


def _discount(words: int, likeliest: float) -> float:
    """Give a factor on the network's weight.

    The network knows little at the start of a text, and nothing of a corpus's set phrases.
    """
    return (words + 0.15) / (words + 0.5) * (1 - 0.7 * min(likeliest, 1) ** 4)


def _rates(logits: NDArray[np.float32], claimed: NDArray[np.float32]) -> NDArray[np.float32]:
    """Divide each word-starting subword's probability by the words' claims on it.

    The last subword is that of unknown and masked words, which keep their probability.
    """
    claims, textless = claimed[:-1], claimed[-1]
    odds = np.exp(np.maximum(logits - logits.max(), _LEAST_LOGIT))
    odds *= claims > _LEAST_CLAIM
    rates = np.ones(len(claimed), np.float32)
    rates[:-1] = odds / (odds.sum() or 1) * max(1 - textless, 0) / np.maximum(claims, _LEAST_CLAIM)
    return rates


def _lasting_words(vocabulary: Vocabulary) -> Vocabulary:
    """Leave out a typist's own words, whose ids may change."""
    first = vocabulary.layers[0]
    return first if isinstance(first, Vocabulary) else vocabulary
