"""Number an ARPA file's words, and read its n-grams as records of those numbers."""

import numpy as np
from numpy.typing import NDArray

from ngram.arpa._parser import (
    PAYLOAD_FIELDS,
    MalformedLineError,
    read_entries,
    stored_probability,
)
from ngram.arpa.sections import Chunk, Sections
from ngram.markers import BOS, EOS, MARKERS, MASKED, UNKNOWN
from ngram.store._vocabulary import CAPITALISED, LOWER, UPPER
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

Records = NDArray[np.uint32]

CAPITAL_UNKNOWN = "<UNK>"

_MISSING_UNKNOWN_LOG10 = -100  # as KenLM fills it in
_VALUE = -2  # the place of the probability in a record
_MIXER = np.uint32(0x9E3779B1)
# Sentences start with capitals, so those must be five times as likely as the lower case.
_LOWER_CASE_LEAD = stored_probability(0) - stored_probability(-0.7)


def _in_order(count: int) -> NDArray[np.uint32]:
    return np.arange(count, dtype=np.uint32)


class Unigrams:
    """The file's `spellings`, likeliest first, and the `words` that they fold to.

    `records` has one for each spelling and each marker.
    """

    def __init__(self, sections: Sections, scanner: Scanner, is_own: bool) -> None:
        """Read the unigrams. `is_own` means that we exported the file, so none needs folding."""
        self._order = len(sections.counts)
        self.spellings, self.masked = StringTable(MARKERS), False
        records = self._read(sections, is_own)
        values = np.zeros(len(self.spellings), np.uint64)
        values[records[:, 0]] = records[:, _VALUE]
        # Our own order is by count, which settles ties as in the original.
        ranked = _in_order(len(values)) if is_own else self.spellings.by_falling_count(values)
        records[:, 0] = np.argsort(ranked)[records[:, 0]]
        self.spellings = self.spellings.take(ranked)
        self.values = values[ranked]
        self.words, self.word_of = self.spellings, _in_order(len(ranked))
        self._unknown = -1 if is_own else self.spellings.find(CAPITAL_UNKNOWN)
        self.spelled = False
        """Whether some word has several spellings, which the records then tell apart."""
        if not is_own:
            self._fold(scanner)
        self.records = self._numbered(records, 1)

    def _read(self, sections: Sections, is_own: bool) -> Records:
        markers = np.zeros((len(MARKERS), self._order + PAYLOAD_FIELDS), np.uint32)
        markers[:, 0] = np.arange(len(MARKERS))
        markers[UNKNOWN, _VALUE] = stored_probability(_MISSING_UNKNOWN_LOG10)
        parts = (self._entries(1, chunk)[0] for chunk in sections.entries(1))
        records = np.concatenate([markers[:0], *parts])
        sections.check_count(1, len(records))
        ids = records[:, 0]
        for marker in (BOS, EOS):
            if marker not in ids:
                raise MalformedLineError(
                    sections.heading.line, f"the 1-grams lack {MARKERS[marker]}"
                )
        self.masked = MASKED in ids
        # KenLM reads <UNK> as <unk>, and keeps the last entry for that but the first for a word.
        if not is_own:
            ids[ids == self.spellings.find(CAPITAL_UNKNOWN)] = UNKNOWN
        records = np.concatenate([records[ids == UNKNOWN][-1:], records, markers])
        return records[np.unique(records[:, 0], return_index=True)[1]]

    def _fold(self, scanner: Scanner) -> None:
        words, word_of = scanner.fold(self.spellings)
        # A word such as <S> must not fold into a marker, and no word may fold into nothing.
        lost = (word_of < len(MARKERS)) | (word_of == words.find(""))
        lost[: len(MARKERS)] = False
        if self._unknown >= 0:
            lost[self._unknown] = True
        word_of[lost] = UNKNOWN
        kept = np.unique(word_of)
        self.words = words if len(kept) == len(words) else words.take(kept)
        self.word_of = np.searchsorted(kept, word_of).astype(np.uint32)
        self.spelled = len(kept) < len(word_of) - (self._unknown >= 0)

    def _entries(self, length: int, chunk: Chunk) -> tuple[Records, int]:
        text, line = chunk.text, chunk.line
        return read_entries(text, line, length, self._order, self.spellings, self.masked)

    def _numbered(self, records: Records, length: int) -> Records:
        if self.spelled:
            context = whole = np.zeros(len(records), np.uint32)
            for column in records[:, :length].T:
                context, whole = whole, whole * _MIXER + column
            records = np.column_stack([records, context, whole])
        if len(self.words) < len(self.spellings):
            records[:, :length] = self.word_of[records[:, :length]]
        return records

    def likeliest_spellings(self, scanner: Scanner) -> list[str]:
        """Return each usual spelling that is not lower case, unless the file is in capitals."""
        styles = scanner.styles(self.spellings)
        if 2 * np.count_nonzero(styles == UPPER) > len(styles) - len(MARKERS):
            return []
        votes = self.values.astype(np.int64) - _LOWER_CASE_LEAD * (styles == CAPITALISED)
        ranked = np.argsort(-votes, kind="stable")
        best = ranked[np.unique(self.word_of[ranked], return_index=True)[1]]
        return self.spellings.strings(best[styles[best] != LOWER])

    def parse(self, length: int, chunk: Chunk) -> tuple[Records, int]:
        """Return the records of a chunk of longer n-grams, and the number of its entries."""
        records, count = self._entries(length, chunk)
        return self._numbered(records, length), count
