"""Read the entries of count tables with the tokeniser, into n-grams of spellings."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.inputs.count_tables import running_text
from ngram.markers import BOS, EOS, MARKERS
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable
from ngram.training.stages.spellings import always_capitalised
from ngram.training.stages.tally import Tally

LONGEST_ENTRY = 32  # tokens

# An entry is cut from a sentence, so it is scanned between two words, where a comma counts.
# The tokeniser would not pass markers, so words stand in for them.
_EDGE = "qzqedge"
_STAND_INS = ("qzqstart", "qzqend", "qzqunknown", "qzqmasked")
_STAND_IN_FOR = dict(zip(map(str.lower, MARKERS), _STAND_INS, strict=True))
_MARKER = re.compile(rf"(?<!\S)(?:{'|'.join(MARKERS)}|<S>|</S>|<UNK>)(?!\S)")


class Ngrams(NamedTuple):
    places: NDArray[np.uint32]
    """A row of places in the tally for each n-gram."""
    written: NDArray[np.uint32]
    """The number of tokens that the table wrote, which tells the tables of each order apart."""
    counts: NDArray[np.uint64]


def read_entries(
    name: str, entries: Sequence[tuple[str, int]], scanner: Scanner, tally: Tally
) -> Iterator[Ngrams]:
    """Yield the entries' n-grams by length. An entry that spans sentences gives one for each."""
    written = np.array([len(entry.split()) for entry, _ in entries], np.uint32)
    counts = np.array([count for _, count in entries], np.uint64)
    if written.max() > LONGEST_ENTRY:
        raise running_text(name)
    tokens, owners = _tokens([entry for entry, _ in entries], scanner, tally)
    if not len(tokens):
        return
    begins = np.diff(owners, prepend=-1) > 0
    begins |= (tokens == BOS) | np.roll(tokens == EOS, 1)
    starts = np.flatnonzero(begins)
    lengths, owners_of = np.diff(starts, append=len(tokens)), owners[starts]
    if lengths.max() > LONGEST_ENTRY:
        raise running_text(name)
    is_whole_marker = np.bincount(owners)[owners_of] == 1
    kept = (np.maximum.reduceat(tokens, starts) > EOS) | is_whole_marker
    for length in np.unique(lengths[kept]):
        rows = kept & (lengths == length)
        places = tokens[starts[rows, None] + np.arange(length)]
        yield Ngrams(places, written[owners_of[rows]], counts[owners_of[rows]])


def _tokens(
    entries: list[str], scanner: Scanner, tally: Tally
) -> tuple[NDArray[np.uint32], NDArray[np.int64]]:
    """Return all the entries' tokens in a row, and the number of the entry that each is from."""
    lines = "\n".join(f"{_EDGE} {entry} {_EDGE}" for entry in entries)
    lines = _MARKER.sub(lambda marker: _STAND_IN_FOR[marker[0].lower()], lines)
    if not scanner.settings.tokenized:  # a quote is a token only where it opens a word
        lines = lines.replace(' " ', f' "{_EDGE} ')
    scan = scanner.scan([(line, 0, len(line)) for line in lines.encode().split(b"\n")])
    nothing = np.zeros(len(scan.spellings), np.uint64)
    places = tally.add(scan.spellings, nothing, nothing)
    for marker, stand_in in enumerate(_STAND_INS):
        places[_found(scan.spellings, stand_in)] = marker
    if not scanner.settings.tokenized:  # tables are often in lower case
        for word in always_capitalised(scanner.settings.languages, scanner):
            place = tally.add(StringTable([word.capitalize()]), nothing[:1], nothing[:1])
            places[_found(scan.spellings, word)] = place
    inner = ~np.isin(scan.tokens, _found(scan.spellings, _EDGE))
    inner[scan.owned[:, 0]] = inner[scan.owned[:, 1] - 1] = False
    owners = np.repeat(np.arange(len(entries)), np.diff(scan.owned).ravel())
    return places[scan.tokens[inner]], owners[inner]


def _found(spellings: StringTable, spelling: str) -> list[int]:
    return [id_] if (id_ := spellings.find(spelling)) >= 0 else []
