"""Compute the figures of a report from a corpus's counts."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ngram.analysis.report.counts import CorpusCounts, SourceCounts
from ngram.scoring.tables import Score, best_ngrams

COVERAGE_PERCENTS = (50, 90, 95)
TOP_NGRAMS = 20
TOP_COLLOCATIONS = 30
TOP_DISTINCTIVE = 10

_CURVE_POINTS = 250
# A text counts as words below the first share of Chinese or Japanese characters, and as characters
# from the second. English quotes a few such characters, and Japanese has names in Latin letters.
_MOSTLY_WORDS, _MOSTLY_CHARACTERS = 0.01, 0.8


class Entry(NamedTuple):
    """A row of a ranking."""

    text: str
    occurrences: int
    score: float


class Curve(NamedTuple):
    """A word's count and the percentage covered so far, at ranks spread on a log axis."""

    ranks: NDArray[np.int64]
    counts: NDArray[np.int64]
    covered: NDArray[np.float64]


class Zipf(NamedTuple):
    """The fitted line of Zipf's law: ln count = intercept + slope × ln rank."""

    slope: float
    intercept: float


@dataclass(frozen=True)
class Profile:
    """The figures of one source, or of all sources together."""

    unit: str
    """What `words` and the rankings count: "word", "character", or "token" for a mix of both."""
    files: int
    lines: int
    sentences: int
    words: int
    single_characters: int
    """How many of `words` are characters of a script without spaces."""
    types: int
    characters: int
    mean_word_length: float
    words_per_line: float
    masked_share: float
    coverage: dict[int, int]
    """The fewest distinct words that make up each percentage of the text."""
    zipf: Zipf | None
    curve: Curve
    distinctive: Sequence[Entry] = ()
    log_odds: Sequence[Entry] = ()

    def as_json(self) -> dict[str, Any]:
        plain = {name: value for name, value in vars(self).items() if name not in ("zipf", "curve")}
        return plain | {
            "zipf_slope": self.zipf.slope if self.zipf else None,
            "distinctive": _rows(self.distinctive, "word", "count", "tf_idf"),
            "log_odds": _rows(self.log_odds, "word", "count", "z_score"),
        }


@dataclass(frozen=True)
class Report:
    sources: dict[str, Profile]
    total: Profile
    unigrams: list[Entry]
    bigrams: list[Entry]
    trigrams: list[Entry]
    collocations: list[Entry]
    collocation_floor: int

    def as_json(self) -> dict[str, Any]:
        return {
            "sources": {label: source.as_json() for label, source in self.sources.items()},
            "total": self.total.as_json(),
            "unigrams": _rows(self.unigrams, "text", "count"),
            "bigrams": _rows(self.bigrams, "text", "count"),
            "trigrams": _rows(self.trigrams, "text", "count"),
            "collocations": _rows(self.collocations, "text", "count", "dice"),
        }


def _rows(entries: Sequence[Entry], *fields: str) -> list[dict[str, Any]]:
    return [dict(zip(fields, entry, strict=False)) for entry in entries]


def measure(corpus: CorpusCounts) -> Report:
    size = len(corpus.tokens)
    lengths = np.fromiter(map(len, corpus.tokens.strings()), np.int64, size)
    holders = np.zeros(size, np.int64)
    for source in corpus.sources.values():
        holders[source.ids] += 1

    def ranking(source: SourceCounts, scores: NDArray[np.float64]) -> list[Entry]:
        best = np.argsort(-scores, kind="stable")[:TOP_DISTINCTIVE]
        best = best[scores[best] > 0]
        words = corpus.tokens.strings(source.ids[best])
        return list(map(Entry, words, source.counts[best].tolist(), scores[best].tolist()))

    def profile(source: SourceCounts) -> Profile:
        idf = np.log(len(corpus.sources) / holders[source.ids])
        return replace(
            _profile(source, lengths, corpus.is_character),
            distinctive=ranking(source, source.counts / source.counts.sum() * idf),
            log_odds=ranking(source, _log_odds(source, corpus.total)),
        )

    sources = {label: profile(source) for label, source in corpus.sources.items()}
    units = {source.unit for source in sources.values()}
    total = _profile(corpus.total, lengths, corpus.is_character)
    total = replace(total, unit=units.pop() if len(units) == 1 else "token")
    # Two rare words that meet by chance score well, and a larger text has more of them.
    floor = max(2, round(math.sqrt(total.words) / 40))
    unigrams = corpus.trie.unigram_counts()

    def dice(pairs: NDArray[np.uint32], counts: NDArray[np.uint64]) -> NDArray[np.float64]:
        return np.where(counts >= floor, 2 * counts / unigrams[pairs].sum(axis=1), 0)

    def best(length: int, top: int, score: Score) -> list[Entry]:
        ngrams, counts = best_ngrams(corpus.trie, length, top, score, corpus.is_word)
        texts = (" ".join(corpus.tokens.strings(each)) for each in ngrams)
        return list(map(Entry, texts, counts.tolist(), score(ngrams, counts).tolist()))

    def commonest(length: int) -> list[Entry]:
        return best(length, TOP_NGRAMS, lambda _, counts: counts.astype(np.float64))

    return Report(
        sources=sources,
        total=total,
        unigrams=commonest(1),
        bigrams=commonest(2),
        trigrams=commonest(3),
        collocations=best(2, TOP_COLLOCATIONS, dice),
        collocation_floor=floor,
    )


def _log_odds(source: SourceCounts, total: SourceCounts) -> NDArray[np.float64]:
    """Score each word against the other sources, with the whole corpus's counts as the prior.

    These are the z-scores of Monroe, Colaresi and Quinn (2008).
    """
    prior = total.counts[np.searchsorted(total.ids, source.ids)].astype(np.float64)
    size, whole = int(source.counts.sum()), int(total.counts.sum())
    if size == whole or len(total.ids) == 1:
        return np.zeros(len(prior))
    own, others = source.counts + prior, 2 * prior - source.counts
    odds, other_odds = own / (size + whole - own), others / (2 * whole - size - others)
    return np.asarray(np.log(odds / other_odds) / np.sqrt(1 / own + 1 / others))


def _unit(share: float) -> str:
    if share < _MOSTLY_WORDS:
        return "word"
    return "character" if share >= _MOSTLY_CHARACTERS else "token"


def _profile(
    source: SourceCounts, lengths: NDArray[np.int64], is_character: NDArray[np.bool_]
) -> Profile:
    single_characters = int(source.counts[is_character[source.ids]].sum())
    counts = np.sort(source.counts)[::-1]
    running = np.cumsum(counts)
    words = int(running[-1])
    ranks = np.unique(np.geomspace(1, len(counts), _CURVE_POINTS).round().astype(np.int64))
    return Profile(
        unit=_unit(single_characters / words),
        files=source.files,
        lines=source.lines,
        sentences=source.sentences,
        words=words,
        single_characters=single_characters,
        types=len(counts),
        characters=source.characters,
        mean_word_length=int(lengths[source.ids] @ source.counts) / words,
        words_per_line=words / source.lines,
        masked_share=source.masked / (words + source.masked),
        coverage={
            percent: int(np.searchsorted(100 * running, percent * words)) + 1
            for percent in COVERAGE_PERCENTS
        },
        zipf=_fit_zipf(counts),
        curve=Curve(ranks, counts[ranks - 1], 100 * running[ranks - 1] / words),
    )


def _fit_zipf(counts: NDArray[np.int64]) -> Zipf | None:
    """Fit Zipf's law. Each word weighs 1 / rank, or the many rare words would set the slope."""
    if len(counts) < 2:
        return None
    ranks = np.arange(1, len(counts) + 1)
    # polyfit squares its weights.
    slope, intercept = np.polyfit(np.log(ranks), np.log(counts), 1, w=ranks**-0.5).tolist()
    return Zipf(slope if counts[0] > counts[-1] else 0.0, intercept)
