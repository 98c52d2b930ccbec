"""Score a stream of text: token by token, and in total as perplexity."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain, islice, repeat, takewhile
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.scoring._lines import LEAST_PROBABILITY
from ngram.scoring.histories import HistoryScorer
from ngram.scoring.predictor import TextScorer
from ngram.store._records import look_up
from ngram.store._vocabulary import Vocabulary
from ngram.system.machine import usable_cores
from ngram.text._strings import StringTable
from ngram.text.paragraphs import line_bounds
from ngram.text.pieces import Piece, subdivide
from ngram.text.scan import Tokens
from ngram.text.units import open_scanner

_MOST_THREADS = 8  # reading and word lookups hold the GIL, so more gain nothing
_PIECES_AT_ONCE = 4  # among all threads; the longer a batch, the more of its n-grams repeat
_BLEND_BYTES = 1 << 15  # so that a blend shares even a short text among the cores
_REMEMBERED_WORDS = 1 << 19


@dataclass(frozen=True)
class Perplexity:
    """A text's perplexity.

    `tokens` counts `</s>` but not `<s>`, and `perplexity_known` leaves unknown tokens out.

    `masked` says how many of the `unknown` tokens are masked text.
    """

    perplexity: float
    perplexity_known: float
    tokens: int
    unknown: int
    sentences: int
    vocabulary: int
    masked: int

    @property
    def unknown_rate(self) -> float:
        return self.unknown / self.tokens


class Scored(NamedTuple):
    """Holds the scores of a piece's tokens other than `<s>`.

    Masked text is UNKNOWN among the `words`.
    """

    piece: Piece
    words: NDArray[np.uint32]
    log10: NDArray[np.float64]
    offsets: NDArray[np.uint32]
    masked: NDArray[np.bool_]


class _Lookup:
    """Asks the vocabulary for each distinct word once, since a rare word is slow to find."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._lock = threading.Lock()
        self._words = StringTable()
        self._ids = np.empty(0, np.uint32)

    def __call__(self, words: StringTable) -> NDArray[np.uint32]:
        with self._lock:
            if len(self._words) > _REMEMBERED_WORDS:
                self._words, self._ids = StringTable(), self._ids[:0]
            places = self._words.absorb(words)
            new = self._vocabulary.table_ids(self._words, len(self._ids))
            self._ids = np.concatenate([self._ids, new])
            return self._ids[places]


def score_pieces(
    pieces: Iterable[Piece], scorer: TextScorer, threads: int | None = None, by_line: bool = False
) -> Iterator[Scored]:
    """Score each piece's tokens. With `by_line`, each line stands alone and offsets are given."""
    scanner, lookup = scorer.scanner, _Lookup(scorer.vocabulary)
    if by_line and scanner.settings.paragraphs:
        rules = (*scanner.settings.rules, "joined-breaks")
        scanner = open_scanner(replace(scanner.settings, paragraphs=False, rules=rules))

    def score(batch: list[Piece]) -> list[Scored]:
        scans = [scanner.tokens(piece, by_line or scorer.reads_lines) for piece in batch]
        ids = [look_up(lookup(tokens.words), tokens.ids) for tokens in scans]
        kept = [words[tokens.owned] != BOS for tokens, words in zip(scans, ids, strict=True)]
        if isinstance(scorer, HistoryScorer):
            places = scans[0].owned.start + np.flatnonzero(kept[0])
            found = [scorer.as_written(scanner, batch[0].text, scans[0], places)]
        else:
            lines = None
            if scorer.reads_lines:
                lines = line_bounds(scanner.settings.paragraphs, batch[0].text, scans[0].offsets)
            joined = scorer.probabilities(np.concatenate(ids), lines)
            parts = np.split(joined, np.cumsum([len(words) for words in ids[:-1]], dtype=np.intp))
            found = [part[s.owned][k] for part, s, k in zip(parts, scans, kept, strict=True)]
        return list(map(scored, batch, scans, ids, kept, found))

    def scored(
        piece: Piece,
        tokens: Tokens,
        words: NDArray[np.uint32],
        kept: NDArray[np.bool_],
        found: NDArray[np.floating],
    ) -> Scored:
        log10 = np.log10(np.maximum(found, LEAST_PROBABILITY, out=found), out=found)
        places = tokens.offsets[tokens.owned][kept] if by_line else tokens.offsets
        words = words[tokens.owned][kept]
        masked = words == MASKED
        if scanner.settings.tokenized:  # there it is a token that the text itself has
            masked[:] = False
        words[masked] = UNKNOWN
        return Scored(piece, words, log10, places, masked)

    if scorer.reads_lines:
        paragraphs = scanner.settings.paragraphs
        pieces = (part for each in pieces for part in subdivide(each, paragraphs, _BLEND_BYTES))
    if isinstance(scorer, HistoryScorer):  # a network has threads of its own
        return chain.from_iterable(score([piece]) for piece in pieces)
    size = 1
    if not threads:  # a caller that names them has planned memory for one piece on each
        threads = min(usable_cores(), _MOST_THREADS)
        size = 1 if scorer.reads_lines else max(_PIECES_AT_ONCE // threads, 1)
    # Each thread starts with one piece, so that a short text is shared among them too.
    rest, sizes = iter(pieces), chain(repeat(1, threads), repeat(size))
    batches = takewhile(bool, (list(islice(rest, each)) for each in sizes))
    if threads == 1:  # reading ahead would only take memory
        return chain.from_iterable(map(score, batches))
    from ngram.system.parallel import thread_map

    return chain.from_iterable(thread_map(score, batches, threads))


def perplexity(
    pieces: Iterable[Piece], scorer: TextScorer, threads: int | None = None
) -> Perplexity | None:
    """Measure the perplexity of a text, or give None if it has no words."""
    log10 = unknown_log10 = 0.0
    tokens = unknown = sentences = masked = 0
    for scored in score_pieces(pieces, scorer, threads):
        log10 += float(scored.log10.sum())
        unknown_log10 += float(scored.log10[scored.words == UNKNOWN].sum())
        tokens += len(scored.words)
        unknown += int(np.count_nonzero(scored.words == UNKNOWN))
        sentences += int(np.count_nonzero(scored.words == EOS))
        masked += int(np.count_nonzero(scored.masked))
    if tokens == 0:
        return None
    return Perplexity(
        perplexity=10 ** (-log10 / tokens),
        perplexity_known=10 ** (-(log10 - unknown_log10) / (tokens - unknown)),
        tokens=tokens,
        unknown=unknown,
        sentences=sentences,
        vocabulary=scorer.vocabulary.outcomes,
        masked=masked,
    )
