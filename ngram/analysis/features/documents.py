"""Scan documents into one stream of token ids."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.features.tags import tag_tokens
from ngram.errors import InputError, LimitError
from ngram.inputs.strings import line_pieces
from ngram.markers import BOS, MARKERS
from ngram.store._records import gather, look_up
from ngram.system.machine import usable_cores
from ngram.system.parallel import thread_map
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.text.pieces import Piece
from ngram.text.scan import Tokens
from ngram.text.wraps import rejoined

MAX_OCCURRENCES = 2**31 - 1  # the matrix has 32-bit indices


class DocumentError(InputError, ValueError):
    """No matrix can be made of the documents. scikit-learn's callers expect a ValueError."""


@dataclass(frozen=True)
class Documents:
    tokens: NDArray[np.uint32]
    ends: NDArray[np.int64]
    """The index in `tokens` at which each document ends."""
    words: StringTable
    tags: NDArray[np.uint8] | None = None

    def records(
        self, term_of: NDArray[np.uint32], shortest: int, longest: int
    ) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
        """Return the next `longest` terms at each position, and where each document ends.

        A word whose term is BOS is skipped. No n-gram spans a word whose term is EOS.
        """
        terms = look_up(term_of, self.tokens)
        kept = np.flatnonzero(terms != BOS)
        if len(kept) * (longest - shortest + 1) > MAX_OCCURRENCES:
            raise LimitError(
                f"The documents hold over {MAX_OCCURRENCES:,} n-grams; "
                "fit on a sample, and transform them in batches."
            )
        records = np.empty((len(kept), longest), np.uint32)
        gather(terms[kept], np.arange(len(kept), dtype=np.uint32), longest, records)
        return records, np.searchsorted(kept, self.ends)


def scan_documents(
    texts: Iterable[str], scanner: Scanner, paragraphs: bool, *, spelled: bool, tagged: bool
) -> Documents:
    """Scan documents with a scanner for lines. Paragraphs are unwrapped before it sees them.

    With `spelled`, the words keep their letter case.
    """
    pieces = line_pieces(map(_with_whole_numbers, _checked(texts)), paragraphs)
    words, size = StringTable(MARKERS), 0
    tokens, ends, tags = [np.empty(0, np.uint32)], [np.empty(0, np.int64)], [np.empty(0, np.uint8)]
    for found, stops in thread_map(partial(_scan_piece, scanner), pieces, usable_cores()):
        table, ids = (
            (found.scan.spellings, found.scan.tokens) if spelled else (found.words, found.ids)
        )
        tokens.append(look_up(words.absorb(table), ids[found.owned]))
        ends.append(stops + size)
        size += len(tokens[-1])
        if tagged:
            tags.append(tag_tokens(found, scanner.settings.language))
    all_tags = np.concatenate(tags) if tagged else None
    return Documents(np.concatenate(tokens), np.concatenate(ends), words, all_tags)


def _with_whole_numbers(document: str) -> str:
    if "\n" not in document and "\r" not in document:
        return document
    lines = re.split("\r\n?|\n", document)
    # Empty lines that were not there before would end a paragraph.
    return "\n".join(new for new, old in zip(rejoined(lines), lines, strict=True) if new or not old)


def _scan_piece(scanner: Scanner, piece: Piece) -> tuple[Tokens, NDArray[np.intp]]:
    """Return a piece's tokens, and where each line ends among the tokens that it owns."""
    found = scanner.tokens(piece, offsets=True)
    return found, np.searchsorted(found.offsets[found.owned], piece.line_ends().astype(np.uint32))


def _checked(texts: object) -> Iterator[str]:
    # A table or a dict would iterate over its column names or keys.
    if (
        isinstance(texts, str | bytes | Mapping)
        or not isinstance(texts, Iterable)
        or getattr(texts, "ndim", 1) != 1
    ):
        raise DocumentError(
            f"documents must be an iterable of str, not this {type(texts).__name__}; "
            "pass a list such as [text], or one column of a table"
        )
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise DocumentError(
                f"the document at index {index} is {text!r:.40} ({type(text).__name__}), not str; "
                "pass text, with '' for a missing value"
            )
        yield text
