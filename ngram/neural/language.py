"""Decide how far to trust a network, from how well it knows the words of a model."""

import re
from collections.abc import Sequence

import numpy as np

from ngram.neural.subwords import encode_words
from ngram.neural.transformer import Transformer
from ngram.scoring.predictor import Predictor

_COMMON_WORDS = 500  # this many of the model's commonest words stand for its language
_SHORT_WORD = 3  # up to this many letters, a whole word may be a subword in any language
_KANA_OR_IDEOGRAPH = re.compile(r"[\u3040-\u9fff]")

# Shares of whole words. To SmolLM2, English has over 0.9, French 0.2 and Turkish 0.02.
_UNKNOWN_BELOW, _FOREIGN_BELOW, _KNOWN_FROM = 0.05, 0.3, 0.7
# The network's weight up to _FOREIGN_BELOW, and from _KNOWN_FROM. Between them it rises linearly.
_FOREIGN_WEIGHT, _KNOWN_WEIGHT = 0.3, 0.92


def network_weight(base: Predictor, transformer: Transformer) -> tuple[float, str | None]:
    """Give the network's weight, and a warning if the network is of little or no use."""
    forecast = base.forecast_after()
    common = [forecast.vocabulary.word(word) for word, _, _ in forecast.top(_COMMON_WORDS)]
    share = _whole_share([word for word in common if word[:1].isalpha()], transformer)
    evidence = f"it has {share:.0%} of the commonest words"
    if share < _UNKNOWN_BELOW:
        return 0.0, (
            f"the network does not know this model's language ({evidence}), so it is not used; "
            "choose a network that does"
        )
    weights = _FOREIGN_WEIGHT, _KNOWN_WEIGHT
    weight = float(np.interp(share, (_FOREIGN_BELOW, _KNOWN_FROM), weights))
    if share < _KNOWN_FROM:
        return weight, (
            f"the network knows little of this model's language ({evidence}), so it counts for "
            "less and may make suggestions worse; compare `ngram accuracy` with and without it"
        )
    return weight, None


def _whole_share(words: Sequence[str], transformer: Transformer) -> float:
    """Give the share of the words that are a single subword.

    A tokenizer has a subword for each common word of the languages that its network has read.
    Short words with a subword are left out, since those are parts of other words in any language.
    """
    ideographic = np.array([bool(_KANA_OR_IDEOGRAPH.match(word)) for word in words], bool)
    whole = ideographic & (encode_words(words, "", transformer)[1] == 1)
    for case in (str.lower, str.capitalize):
        whole |= encode_words(list(map(case, words)), " ", transformer)[1] == 1
    counted = ~whole | ideographic | np.array([len(word) > _SHORT_WORD for word in words], bool)
    return float(whole[counted].mean()) if counted.any() else 1.0
