"""The rows of a personal file, and a change to them.

Python gives up the GIL for each row that SQLite steps over, and a busy thread is slow to hand it
back. So n-grams are read as one row, and rows are written many to a statement.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, fields
from itertools import chain, count, islice
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from ngram.personal.emoji import TypedEmoji
from ngram.personal.file import PersonalFile, allow_shortcuts, has_emoji, has_shortcuts
from ngram.personal.ngrams import ID_BITS, Integers, Ngrams, fade

FOLLOWER_BYTES = 8
_ROWS_AT_ONCE = 1000
_GIVEN = "(SELECT value FROM json_each(?))"
_GIVEN_CONTEXTS = f"""(last, earlier) IN
(SELECT value >> {ID_BITS}, value % (1 << {ID_BITS}) FROM json_each(?))"""
_NGRAMS = f"""SELECT group_concat(printf('%d,%d,%d,%d', last << {ID_BITS} | earlier, uses, used,
length(followers) / {FOLLOWER_BYTES})), group_concat(hex(followers), '') FROM contexts"""


@dataclass(slots=True)
class Word:
    """A row of the table `words`."""

    id: int
    word: str
    spelling: str
    votes: int = 0
    uses: int = 0
    weight: float = 0.0
    used: int = 0
    added: bool = False
    blocked: bool = False
    version: int = 0

    @property
    def is_new(self) -> bool:
        return not self.version

    @property
    def is_doubted(self) -> bool:
        """Tell whether the word's only use was taken for a slip."""
        return self.uses == 1 and not (self.weight or self.added or self.blocked)

    def weight_at(self, clock: int) -> float:
        return float(self.weight * fade(clock - self.used))


_word_row = attrgetter(*(field.name for field in fields(Word)))


@dataclass(slots=True)
class FileState:
    """The row of the table `state`."""

    version: int
    removals: int
    clock: int
    ngrams: int


class Shortcut(NamedTuple):
    """A row of the table `shortcuts`."""

    shortcut: str
    spelling: str
    phrase: str


def read_shortcuts(db: sqlite3.Connection, since: int = -1) -> list[Shortcut]:
    """Read the shortcuts that were written after the version `since`."""
    query = "SELECT shortcut, spelling, phrase FROM shortcuts WHERE version > ?"
    return [Shortcut(*row) for row in db.execute(query, (since,))] if has_shortcuts(db) else []


class Change:
    """One write transaction."""

    def __init__(self, file: PersonalFile, db: sqlite3.Connection) -> None:
        self._file, self._db = file, db
        self.state = FileState(*db.execute("SELECT * FROM state").fetchone())
        self.state.version += 1
        self._new_ids = count(self._number("SELECT ifnull(max(id), 0) + 1 FROM words"))

    def _number(self, query: str) -> int:
        return int(self._db.execute(query).fetchone()[0])

    def _words(self, condition: str, value: str) -> list[Word]:
        rows = self._db.execute(f"SELECT * FROM words WHERE {condition}", (value,))
        return [Word(*row) for row in rows]

    def _write(self, table: str, rows: Iterator[Sequence[object]]) -> None:
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            places = ",".join([f"({','.join('?' * len(some[0]))})"] * len(some))
            self._db.execute(f"REPLACE INTO {table} VALUES {places}", list(chain(*some)))

    def find(self, spellings: Mapping[str, str]) -> list[Word]:
        """Find the row of each word, or a new one with that spelling."""
        rows = self._words(f"word IN {_GIVEN}", json.dumps(list(spellings), ensure_ascii=False))
        stored = {row.word: row for row in rows}
        return [
            stored.get(word) or Word(next(self._new_ids), word, spelling)
            for word, spelling in spellings.items()
        ]

    def containing(self, letters: str) -> list[Word]:
        return self._words("instr(word, ?)", letters)

    def stored_words(self) -> int:
        return self._number("SELECT count(*) FROM words")

    def chosen_words(self) -> int:
        return self._number("SELECT count(*) FROM words WHERE added OR blocked")

    def save(self, words: Iterable[Word]) -> None:
        words = list(words)
        for word in words:
            word.version = self.state.version
        self._write("words", map(_word_row, words))

    def delete(self, ids: Collection[int]) -> None:
        """Delete words. The caller must remove their n-grams."""
        if ids:
            given = [json.dumps(list(ids))]
            self._db.execute(f"DELETE FROM words WHERE id IN {_GIVEN}", given)
            if has_emoji(self._db):
                self._db.execute(f"DELETE FROM emoji_pairs WHERE word IN {_GIVEN}", given)
            self.state.removals += 1

    def emoji(self) -> TypedEmoji:
        return TypedEmoji(self._db)

    def shortcuts(self) -> list[Shortcut]:
        return read_shortcuts(self._db)

    def save_shortcut(self, row: Shortcut) -> int:
        """Save a shortcut, and return how many there now are. A change may save only one."""
        allow_shortcuts(self._db)
        self._write("shortcuts", iter([(self.state.version, *row)]))
        return self._number("SELECT count(*) FROM shortcuts")

    def delete_shortcuts(self, rows: Iterable[Shortcut]) -> None:
        for row in rows:
            self._db.execute("DELETE FROM shortcuts WHERE shortcut = ?", (row.shortcut,))
            self.state.removals += 1

    def ngrams(self, keys: Integers | None = None) -> Ngrams:
        """Read the n-grams of some contexts, or of all."""
        if keys is None:
            found = self._db.execute(_NGRAMS)
        else:
            query = f"{_NGRAMS} WHERE {_GIVEN_CONTEXTS}"
            found = self._db.execute(query, [json.dumps(keys.tolist())])
        numbers, followers = found.fetchone()
        rows = np.fromstring(numbers or "", np.int64, sep=",").reshape(-1, 4)
        packed = bytes.fromhex(followers or "")
        if len(packed) != FOLLOWER_BYTES * rows[:, -1].sum() or (rows[:, 1:] < 1).any():
            raise self._file.damaged("it holds impossible values")
        return Ngrams.unpacked(rows, packed)

    def replace_ngrams(self, before: Ngrams, after: Ngrams) -> None:
        """Write only the contexts that differ."""
        _, old, new = np.intersect1d(before.keys, after.keys, True, True)
        gone = json.dumps(np.delete(before.keys, old).tolist())
        self._db.execute(f"DELETE FROM contexts WHERE {_GIVEN_CONTEXTS}", [gone])
        changed = np.ones(len(after.keys), np.bool_)
        changed[new] = (before.used[old] != after.used[new]) | (
            before.sizes[old] != after.sizes[new]
        )
        self._write("contexts", after.only(changed).packed())
        self.state.ngrams += len(after.followers) - len(before.followers)


@contextmanager
def changing(file: PersonalFile, write: bool = True) -> Iterator[Change]:
    """Begin a change. When the block ends, either all of it is on disk or none of it is."""
    with file.transaction(write=write) as db:
        change = Change(file, db)
        yield change
        if write:
            query = "UPDATE state SET version = ?, removals = ?, clock = ?, ngrams = ?"
            db.execute(query, astuple(change.state))
