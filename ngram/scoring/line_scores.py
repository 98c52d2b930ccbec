"""What scoring line by line gives."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class LineScores(dict[str, NDArray[Any]]):
    """Arrays by name, as keys and as attributes. Entry i of each belongs to line i.

    A line without words has 0 tokens and nan for its scores. `tokens` counts one `</s>` for each
    sentence, and `masked` says how many of the `unknown` tokens are masked text.
    """

    def __init__(
        self,
        log10: NDArray[np.float64],
        tokens: NDArray[np.int64],
        unknown: NDArray[np.int64],
        perplexity: NDArray[np.float64],
        masked: NDArray[np.int64],
    ) -> None:
        self["log10"] = self.log10 = log10
        self["tokens"] = self.tokens = tokens
        self["unknown"] = self.unknown = unknown
        self["perplexity"] = self.perplexity = perplexity
        self["masked"] = self.masked = masked

    @classmethod
    def of_sums(cls, sums: NDArray[np.float64]) -> "LineScores":
        """Make the scores from the rows that `line_sums` gives."""
        tokens, unknown, masked = sums[1:].astype(np.int64)
        log10 = np.where(tokens > 0, sums[0], np.nan)
        return cls(log10, tokens, unknown, 10 ** (-log10 / tokens), masked)
