"""What the scanner makes of some pieces of text."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.text._strings import StringTable


class ScannedEmoji(NamedTuple):
    """The emoji in some text, and the words and marks that each use of one follows."""

    sequences: list[str]
    """The different emoji. One that had variation selectors has a single one, at its end."""
    uses: NDArray[np.uint32]
    """Rows of an index in `sequences`, and the start and stop of the tokens that it follows."""


@dataclass
class Scan:
    """Tokens as ids into a table of spellings that belongs to this scan alone."""

    tokens: NDArray[np.uint32]
    """Whole sentences, `<s> ... </s>`, back to back."""
    owned: NDArray[np.int64]
    """The start and stop of the tokens that each piece owns. The others are context."""
    spellings: StringTable
    """The markers, then normalised tokens in their own letter case. Masked ones have count 0."""
    counts: NDArray[np.uint64]
    """How many owned tokens have each spelling."""
    initial: NDArray[np.uint64]
    """How often each spelling is the first word of a sentence."""
    offsets: NDArray[np.uint32]
    """The byte of its piece at which each token begins. Empty unless it was asked for."""
    emoji: ScannedEmoji | None = None
    """The emoji that the pieces own, if they were asked for and raw text has any."""


class Roles(NamedTuple):
    """The parts that a text's tokens can play in masking. A field is true if any token does."""

    masked: bool
    in_phrase: bool
    ends_phrase: bool
    spelled_dot: bool
    """The `dot` of `bo at example dot org`."""
    ends_spelled: bool
    """The `org` of that address."""


class Tokens(NamedTuple):
    """One text's sentences, `<s> ... </s>`, back to back."""

    ids: NDArray[np.uint32]
    words: StringTable
    """The markers, then the folded tokens that `ids` stand for."""
    owned: slice
    """The tokens that the text's piece owns. The others are context."""
    offsets: NDArray[np.uint32]
    """The byte at which each token begins. Empty unless it was asked for."""
    scan: Scan
    """The same tokens as they were spelled."""
