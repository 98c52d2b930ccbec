"""Proofread a document in chunks, by word counts that follow its edits."""

import re
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from ngram.keyboard.dictionary import TERM_USES
from ngram.keyboard.lessons import Range, typed_sentences
from ngram.keyboard.proofreading.findings import Finding
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.proofreader import Proofreader
from ngram.markers import UNKNOWN
from ngram.prose.lines import has_text
from ngram.prose.visible import visible
from ngram.scoring.predictor import Predictor

_FIXES = 3
_REMEMBERED_CHUNKS = 2048
_COUNTED_AT_ONCE = 5000  # characters. A key may have to wait for so many
_SHORTEST_CHUNK, _LONGEST_CHUNK = 400, 3000
_STOP = re.compile(r"(\w{4}[.!?][\"'”’]? |[。！？])")


class Review(NamedTuple):
    """The result of proofreading a text. Positions count from the text's start."""

    findings: list[Finding]
    words: frozenset[str]
    """The words on whose counts the findings depend."""
    new_words: list[tuple[int, str]]
    """The words that the model lacks, with their starts."""
    sentences: list[Range]
    """The finished sentences."""


class Reviewer:
    """The proofreader of one open document. Only the keyboards' thread may use it."""

    def __init__(self, predictor: Predictor, proofreader: Callable[[], Proofreader]) -> None:
        self._predictor, self._proofreader = predictor, proofreader
        self._reader: Proofreader | None = None
        self._uses: Counter[str] = Counter()
        self._character: tuple[int, ...] = ()
        self._lines: Counter[str] = Counter()
        self._uncounted: Counter[str] = Counter()
        """How many times each chunk has been added, or if negative removed, since its count."""
        self._words = lru_cache(_REMEMBERED_CHUNKS)(self._find_words)
        self._review = lru_cache(_REMEMBERED_CHUNKS)(self._proofread)

    def reset(self) -> None:
        """Forget all findings, since the writer's own words have changed."""
        self._reader = None
        self._review.cache_clear()

    def follow(self, prose: list[str]) -> None:
        """Take the prose of every line as it is now. `count` then reads only what has changed."""
        old, self._lines = self._lines, Counter(prose)
        # `sections` drops the lines that have no text, so they must not count here either.
        for line in filter(has_text, {line for line, _ in old.items() ^ self._lines.items()}):
            for _, chunk in chunks(visible(line)):
                self._uncounted[chunk] += self._lines[line] - old[line]

    def count(self) -> set[str] | None:
        """Count some changed text, and name the words to judge anew. Give None if none is left."""
        texts, size = defaultdict(list), 0
        while self._uncounted and size < _COUNTED_AT_ONCE:
            chunk, times = self._uncounted.popitem()
            if times:
                texts[times].append(chunk)
                size += len(chunk)
        changes: Counter[str] = Counter()
        for times, each in texts.items():
            for word, uses in self._current().document.count("\n\n".join(each)).items():
                changes[word] += times * uses
        before = {word: self._capped_uses(word) for word in changes}
        if not size:
            return None
        document = self._current().document
        document.add(changes)
        # Every finding depends a little on how long, careful and technical the document is.
        old, self._character = self._character, tuple(map(round, document.facts()))
        if old != self._character:
            return {*self._uses, *changes}
        return {word for word in changes if self._capped_uses(word) != before[word]}

    def has(self, word: str) -> bool:
        """Test whether the document uses a folded word."""
        return word in self._uses

    def review(self, text: str) -> Review:
        return self._review(text, bytes(map(self._capped_uses, self._words(text))), self._character)

    def _capped_uses(self, word: str) -> int:
        """Count a word's uses, up to the number that makes it a term. More change little."""
        return min(self._uses[word], TERM_USES)

    def _current(self) -> Proofreader:
        if self._reader is None:
            self._reader = self._proofreader()
            self._reader.document.add(self._uses)
            self._uses = self._reader.document.counts
        return self._reader

    def _find_words(self, text: str) -> frozenset[str]:
        return frozenset(map(sys.intern, self._current().document.count(text)))

    def _proofread(self, text: str, _counts: bytes, _character: tuple[int, ...]) -> Review:
        """Proofread a text. The other arguments serve only as part of the cache's key."""
        findings, passage = self._current().findings(text, _FIXES), Passage(self._predictor, text)
        unknown = ((passage.ids == UNKNOWN) & ~passage.masked).nonzero()[0].tolist()
        new_words = [(passage.starts[at], passage.words[at]) for at in unknown]
        sentences = typed_sentences(self._predictor.scanner, text + " ", [(0, len(text))])
        return Review(findings, self._words(text), new_words, sentences)


def chunks(text: str) -> Iterator[tuple[int, str]]:
    """Yield a long line's chunks with their starts. Cuts follow the content, so few ever move."""
    start = 0
    while len(text) - start > _LONGEST_CHUNK:
        limit = start + _LONGEST_CHUNK
        stops = _STOP.finditer(text, start + _SHORTEST_CHUNK, limit)
        stop = min(stops, key=_checksum, default=None)
        end = stop.end() if stop else text.rfind(" ", start, limit) + 1 or limit
        yield start, text[start:end]
        start = end
    if text[start:].strip():
        yield start, text[start:]


def _checksum(stop: re.Match[str]) -> int:
    return crc32(stop.string[stop.end() - 20 : stop.end()].encode(errors="replace"))
