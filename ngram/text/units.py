"""Read text as characters or subwords, by splitting the tokens that the scanner finds."""

import os
import warnings
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ngram.errors import InputWarning, OptionError
from ngram.markers import BOS, MARKERS
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text._units import SPACE, Splitter
from ngram.text.scan import Scan
from ngram.text.settings import CHARACTERS, SENTENCEPIECE, TextSettings
from ngram.text.subwords import Subwords, read_sentencepiece

_NEXT_LETTER = "q"  # stands for what comes next, so that the scanner reads a word as unfinished
_SAMPLED = 1000  # of a model's likeliest tokens

Context = tuple[list[str], bool]


class UnitScanner(Scanner):
    """A scanner whose tokens are units. Sentences, folding and masks are those of the words."""

    def __init__(self, settings: TextSettings) -> None:
        self._subwords = None if settings.units == CHARACTERS else Subwords(settings.sentencepiece)

    def __reduce__(self) -> tuple[type["UnitScanner"], tuple[TextSettings]]:
        return UnitScanner, (self.settings,)

    def splitter(self) -> Splitter:
        return Splitter(self._subwords.encode if self._subwords else None, self.settings.tokenized)

    def is_unit(self, text: str) -> bool:
        """Tell whether some text would be read as this one unit."""
        return len(text) == 1 or text in (self._subwords or [SPACE])

    def check_tokens(self, tokens: list[str]) -> None:
        """Refuse an imported model if it has other units. Its likeliest tokens come first."""
        common = tokens[len(MARKERS) : _SAMPLED]
        if others := [each for each in common if not self.is_unit(each)][len(common) // 10 :]:
            raise OptionError(
                f"--units: the model has tokens such as {others[0]!r}, which are not those units; "
                "give the units that it was built with, or leave the option out"
            )
        if not self._subwords and SPACE not in tokens:
            warnings.warn(
                f"the model has no token {SPACE}, so a space will be an unknown character; "
                f"if it writes a space in another way, rename that token to {SPACE}",
                InputWarning,
                stacklevel=2,
            )

    def scan(
        self, pieces: Sequence[tuple[bytes, int, int]], offsets: bool = False, emoji: bool = False
    ) -> Scan:
        found, splitter = super().scan(pieces, offsets), self.splitter()
        words, word_of = super().fold(found.spellings)
        tokens, starts = splitter.split(words, word_of.take(found.tokens))
        owned, size = starts[found.owned], len(splitter.units)
        counts = np.zeros(size, np.uint64)
        for start, stop in owned.tolist():
            counts += np.bincount(tokens[start:stop], minlength=size).view(np.uint64)
        places = found.offsets.repeat(np.diff(starts)) if offsets else found.offsets
        return Scan(tokens, owned, splitter.units, counts, np.zeros_like(counts), places)

    def sentences(self, text: str) -> list[list[str]]:
        splitter = self.splitter()
        return [splitter.split_words(words, False) for words in super().sentences(text)]

    def fold(self, spellings: StringTable) -> tuple[StringTable, NDArray[np.uint32]]:
        return spellings, np.arange(len(spellings), dtype=np.uint32)

    def styles(self, spellings: StringTable) -> NDArray[np.uint8]:
        return np.zeros(len(spellings), np.uint8)

    def unsuggestible(self, words: StringTable) -> NDArray[np.uint32]:
        return np.arange(len(MARKERS), dtype=np.uint32)

    def context(self, text: str, length: int) -> Context:
        return self._last_units(super().context, text, length)

    def history(self, text: str, length: int) -> Context:
        return self._last_units(super().history, text, length)

    def _last_units(self, read: Callable[[str, int], Context], text: str, length: int) -> Context:
        """Read a text's end. For characters, the last word may go on, so `ass` is not masked."""
        units = [] if self._subwords else self._split_end(read, text + _NEXT_LETTER, length + 2)
        if units[-1:] != [_NEXT_LETTER]:
            units = self._split_end(read, text, length)
        elif units.pop() and units[-1] == SPACE and not text[-1:].isspace():
            units.pop()
        return units[max(len(units) - length, 0) :], units[-1:] == [MARKERS[BOS]]

    def _split_end(self, read: Callable[[str, int], Context], text: str, length: int) -> list[str]:
        """Split ever more words, until the last `length` units lie clear of the first of them."""
        count = length + 2
        while True:
            words = read(text, count)[0]
            units = self.splitter().split_words(words, False)
            if len(words) < count or len(units) > length + len(words[0]):
                return units
            count *= 2


def with_units(settings: TextSettings, units: str | os.PathLike[str] | None) -> TextSettings:
    """Apply `--units`, which is `characters`, `words` or the path of a SentencePiece model."""
    if units in (None, "words", CHARACTERS):
        return replace(settings, units=CHARACTERS if units == CHARACTERS else "", sentencepiece="")
    if not isinstance(units, str | os.PathLike):
        raise OptionError(
            f"--units {units!r}: must be `characters`, or a SentencePiece model's path"
        )
    stored = read_sentencepiece(units, settings.tokenized)
    return replace(settings, units=SENTENCEPIECE, sentencepiece=stored)


def open_scanner(settings: TextSettings) -> Scanner:
    """Make the scanner that gives a model's tokens. A plain `Scanner` always gives words."""
    return UnitScanner(settings) if settings.units else Scanner(settings)


def require_words(settings: TextSettings, job: str) -> None:
    if settings.units:
        raise OptionError(
            f"{job} needs a model of words, and this one was built with --units; "
            "build another without it"
        )
