"""Describe the writing around a word: how careful it is, and how well the model knows its kind."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.keyboard.lexicon import Lexicon
from ngram.keyboard.proofreading.passage import Passage
from ngram.markers import MASKED, UNKNOWN

_REACH = 60  # tokens on each side, within the line or paragraph
_NEAR = 8  # tokens on each side, for a few words in another language
_RARE = 2e-5  # the frequency below which a word is rare
_COMMON = 1e-3  # the frequency above which a word, such as `the`, shows its language
_FOREIGN = 0.1  # the share by which strange words must outnumber common ones in another language
_PRIOR_WORDS = 5  # so that the shares of a few words stay near 0


class SurroundingFacts(NamedTuple):
    """Facts about the other words near a suspect."""

    log_neighbours: float
    misspelt_neighbours: float
    misspelt_share: float
    foreign_share: float
    """The share of words that are neither real nor in the model."""
    rare_share: float
    """The share of real words that the model has seldom seen."""
    mean_lift: float
    """How well the model foresees the words. Only a real word is given this, as it is slow."""


class Surroundings:
    """Keeps running sums over a passage, so that each token's facts take constant time.

    A `strange` word is in lower case and not real, and none of its readings is likelier than it.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        passage: Passage,
        real: NDArray[np.bool_],
        misspelt: NDArray[np.bool_],
        strange: NDArray[np.bool_],
        lifts: NDArray[np.float64],
    ) -> None:
        ids = passage.ids
        is_unknown = (ids == UNKNOWN) & ~passage.masked
        frequencies = lexicon.frequencies(ids)
        rare = real & (is_unknown | (ids > MASKED) & (frequencies < _RARE))
        common = (ids > MASKED) & (frequencies > _COMMON) & passage.where(str.isalpha)
        columns = np.column_stack(
            [ids >= UNKNOWN, misspelt, ~real & is_unknown, rare, lifts, 1.0 * strange - common]
        )
        self._sums = np.vstack([np.zeros(columns.shape[1]), columns.cumsum(0)])
        self._edges = passage.paragraph_edges()

    def facts(
        self, tokens: NDArray[np.int64], is_real: NDArray[np.bool_], is_long: bool
    ) -> NDArray[np.float64]:
        """Give a row of `SurroundingFacts` for the suspect at each of these tokens."""
        words, misspelt, _, rare, lift, _ = self._totals(tokens, _REACH)
        near, _, foreign, *_ = self._totals(tokens, _NEAR)
        total = words + _PRIOR_WORDS
        # A short line of a long document is not as likely to be wrong as a word typed by itself.
        known = np.maximum(words, _REACH * is_long)
        columns = np.log1p(known), np.minimum(misspelt, 2), misspelt / total
        shares = foreign / (near + 2), rare / total, is_real * lift / total
        return np.column_stack([*columns, *shares])

    def are_foreign(self, tokens: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Test whether each token is in a paragraph or a quotation in another language."""
        totals = np.array([self._totals(tokens, reach) for reach in (_NEAR, _REACH)])
        words, excess = totals[:, 0], totals[:, -1]
        is_near_foreign, is_wide_foreign = excess > np.maximum(_FOREIGN * words, 1)
        found: NDArray[np.bool_] = is_near_foreign | is_wide_foreign
        return found

    def _totals(self, tokens: NDArray[np.int64], reach: int) -> NDArray[np.float64]:
        paragraph, sums = self._edges.searchsorted(tokens, "right"), self._sums
        first = np.maximum(self._edges[paragraph - 1], tokens - reach)
        stop = np.minimum(self._edges[paragraph], tokens + reach + 1)
        totals: NDArray[np.float64] = sums[stop] - sums[tokens + 1] + sums[tokens] - sums[first]
        return totals.T
