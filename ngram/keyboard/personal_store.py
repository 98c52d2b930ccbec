"""What is kept of a typist's text: words, and the shares of the words that follow a context."""

import sqlite3
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from ngram.errors import LimitError
from ngram.keyboard.personal_file import PersonalFile
from ngram.markers import BOS, MARKERS

MAX_WORDS = 30_000
MAX_CHOSEN = 20_000  # added and blocked words, which are never evicted
MAX_NGRAMS = 400_000
MAX_FOLLOWERS = 256
HALF_LIFE = 50_000  # tokens
NO_WORD = 0

_NO_CONTEXT = (NO_WORD, NO_WORD)
_KEPT = 0.9  # of a bound, after an eviction
_SLOWEST_CHANGE = 1 / 1000
_SPARED_USES = 32  # or a full context would shut out every newcomer
_MOST_VOTES = 4
_FOLLOWER_BYTES = 8


class Use(NamedTuple):
    word: str
    spelling: str
    inside: bool
    """Whether it is past its sentence's first word, where a capital means something."""


@dataclass(slots=True)
class Word:
    """A row of the table `words`."""

    id: int | None
    word: str
    spelling: str
    votes: int = 0
    uses: int = 0
    weight: float = 0.0
    used: int = 0
    added: bool = False
    blocked: bool = False
    version: int = 0

    def weight_at(self, clock: int) -> float:
        return float(self.weight * 2 ** ((self.used - clock) / HALF_LIFE))

    def count(self, use: Use, clock: int) -> None:
        self.uses, self.weight, self.used = self.uses + 1, self.weight_at(clock) + 1, clock
        if use.inside and not self.added:  # Boyer and Moore's majority vote
            if self.votes == 0:
                self.spelling = use.spelling
            self.votes = min(self.votes + (1 if use.spelling == self.spelling else -1), _MOST_VOTES)


@dataclass(slots=True)
class State:
    """The row of the table `state`."""

    version: int
    removals: int
    clock: int
    ngrams: int


def unpack_followers(packed: bytes) -> dict[int, float]:
    """Shares by word id, largest first."""
    count = len(packed) // _FOLLOWER_BYTES
    values = struct.unpack_from(f"<{count}I{count}f", packed)
    return dict(zip(values[:count], values[count:], strict=True))


def _pack_followers(weights: dict[int, float]) -> bytes:
    ids = sorted(weights, key=weights.__getitem__, reverse=True)
    total = sum(weights[id_] for id_ in ids) or 1
    return struct.pack(f"<{len(ids)}I{len(ids)}f", *ids, *(weights[id_] / total for id_ in ids))


class Change:
    """One write transaction."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        self.state = State(*db.execute("SELECT * FROM state").fetchone())
        self.state.version += 1

    def find(self, word: str, spelling: str) -> Word:
        """The word's row, or a blank one."""
        row = self._db.execute("SELECT * FROM words WHERE word = ?", (word,)).fetchone()
        return Word(*row) if row else Word(None, word, spelling)

    def containing(self, letters: str) -> list[Word]:
        rows = self._db.execute("SELECT * FROM words WHERE instr(word, ?)", (letters,))
        return [Word(*row) for row in rows]

    def save(self, word: Word) -> int:
        word.version = self.state.version
        values = [getattr(word, field) for field in Word.__slots__]
        saved = self._db.execute("REPLACE INTO words VALUES (?,?,?,?,?,?,?,?,?,?)", values)
        word.id = saved.lastrowid or NO_WORD
        return word.id

    def check_chosen(self, name: str) -> None:
        (chosen,) = self._db.execute("SELECT count(*) FROM words WHERE added OR blocked").fetchone()
        if chosen > MAX_CHOSEN:
            raise LimitError(
                f"{name}: holds at most {MAX_CHOSEN:,} added and blocked words; "
                "forget or unblock some"
            )

    def learn(self, uses: Iterable[Use | None]) -> None:
        """None stands for masked text. No n-gram spans it, or a blocked word."""
        words: dict[str, Word] = {}
        following: dict[tuple[int, int], list[int]] = defaultdict(list)
        used: dict[tuple[int, int], int] = {}
        last = earlier = NO_WORD
        for use in uses:
            if use and use.word not in words:
                words[use.word] = found = self.find(use.word, use.spelling)
                found.id = found.id or self.save(found)
            if use is None or (word := words[use.word]).blocked:
                last = earlier = NO_WORD
                continue
            id_ = word.id or NO_WORD
            if use.word == MARKERS[BOS]:
                last, earlier = id_, NO_WORD
                continue
            self.state.clock += 1
            word.count(use, self.state.clock)
            for context in {(last, earlier), (last, NO_WORD), (NO_WORD, earlier)} - {_NO_CONTEXT}:
                following[context].append(id_)
                used[context] = self.state.clock
            last, earlier = id_, last
        for word in words.values():
            self.save(word)
        for context in sorted(following):
            self._follow(context, following[context], used[context])
        self._evict_contexts()
        self._evict_words()

    def _follow(self, context: tuple[int, int], ids: list[int], clock: int) -> None:
        query = "SELECT uses, followers FROM contexts WHERE last = ? AND earlier = ?"
        uses, before = self._db.execute(query, context).fetchone() or (0, b"")
        weights = unpack_followers(before)
        total = 1.0
        for id_ in ids:
            # With this share of the whole, the n-th use weighs about √n times the first.
            uses += 1
            share = max(1.5 / (uses + 0.5), _SLOWEST_CHANGE)
            gain = total * share / (1 - share) if weights else total
            total += gain if weights else 0
            weights[id_] = weights.get(id_, 0) + gain
        if len(weights) > MAX_FOLLOWERS:
            spared = set(ids[-_SPARED_USES:])
            kept = sorted(weights, key=lambda id_: (id_ in spared, weights[id_]))[-MAX_FOLLOWERS:]
            weights = {id_: weights[id_] for id_ in kept}
        after = _pack_followers(weights)
        self.state.ngrams += (len(after) - len(before)) // _FOLLOWER_BYTES
        self._db.execute("REPLACE INTO contexts VALUES (?,?,?,?,?)", (*context, uses, clock, after))

    def _evict_contexts(self) -> None:
        if self.state.ngrams <= MAX_NGRAMS:
            return
        oldest = self._db.execute("SELECT used, length(followers) FROM contexts ORDER BY used")
        excess = (self.state.ngrams - _KEPT * MAX_NGRAMS) * _FOLLOWER_BYTES
        while excess > 0:
            used, size = oldest.fetchone()
            excess -= size
        oldest.close()
        self._db.execute("DELETE FROM contexts WHERE used <= ?", (used,))
        self._recount()

    def _evict_words(self) -> None:
        if self._db.execute("SELECT count(*) FROM words").fetchone()[0] <= MAX_WORDS:
            return
        rows = self._db.execute("SELECT * FROM words WHERE uses AND NOT added AND NOT blocked")
        words = [Word(*row) for row in rows]
        if len(words) > MAX_WORDS:
            words.sort(key=lambda word: word.weight_at(self.state.clock))
            self.remove(words[: len(words) - int(_KEPT * MAX_WORDS)])

    def remove(self, words: Sequence[Word]) -> None:
        """The words, and every n-gram that holds one of them."""
        ids = {word.id for word in words if word.id}
        if not ids:
            return
        emptied, thinned = [], []
        rows = self._db.execute("SELECT last, earlier, uses, followers FROM contexts")
        for last, earlier, uses, packed in rows:
            shares = {} if last in ids or earlier in ids else unpack_followers(packed)
            if shares.keys() <= ids:
                emptied.append((last, earlier))
            elif not ids.isdisjoint(shares):
                kept = {id_: share for id_, share in shares.items() if id_ not in ids}
                uses = max(len(kept), round(uses * sum(kept.values())))
                thinned.append((uses, _pack_followers(kept), last, earlier))
        where = "WHERE last = ? AND earlier = ?"
        self._db.executemany(f"DELETE FROM contexts {where}", emptied)
        self._db.executemany(f"UPDATE contexts SET uses = ?, followers = ? {where}", thinned)
        self._db.executemany("DELETE FROM words WHERE id = ?", [(id_,) for id_ in ids])
        self.state.removals += 1
        self._recount()

    def _recount(self) -> None:
        (size,) = self._db.execute("SELECT total(length(followers)) FROM contexts").fetchone()
        self.state.ngrams = int(size) // _FOLLOWER_BYTES


@contextmanager
def changing(file: PersonalFile) -> Iterator[Change]:
    """All of the change is on disk when the block ends, or none of it."""
    with file.transaction(write=True) as db:
        change = Change(db)
        yield change
        values = [getattr(change.state, field) for field in State.__slots__]
        db.execute("UPDATE state SET version = ?, removals = ?, clock = ?, ngrams = ?", values)
