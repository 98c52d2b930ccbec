"""What the scanner makes of some pieces of text."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable


@dataclass
class Scan:
    """Tokens as ids into a table of spellings that belongs to this scan alone."""

    tokens: NDArray[np.uint32]
    """Whole sentences, `<s> ... </s>`, back to back."""
    owned: NDArray[np.int64]
    """For each piece, the start and stop of the tokens that it owns. The others are context."""
    spellings: StringTable
    """The markers, then normalised tokens in their own letter case. Masked ones have count 0."""
    counts: NDArray[np.uint64]
    """For each spelling, how many owned tokens have it."""
    initial: NDArray[np.uint64]
    """For each spelling, how many of those are the first word of a sentence."""
    offsets: NDArray[np.uint32] | None = None
    """For each token, the byte of its piece at which it begins, if asked for."""
