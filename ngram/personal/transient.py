"""A personal file that lives in memory alone."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ngram.personal.file import PersonalFile


class TransientFile(PersonalFile):
    """A personal file in memory starts as a copy of `source`, or else empty.

    A word that it learns later is offered from its first use.
    """

    def __init__(self, source: PersonalFile | None = None) -> None:
        self.name = ":memory:"
        self._lock = threading.RLock()
        self._db = sqlite3.connect(self.name, isolation_level=None, check_same_thread=False)
        self._db.execute("PRAGMA temp_store = MEMORY")
        if source is None:
            self._create()
        else:
            with source.turn() as db:
                db.backup(self._db)
        (self.trusts_after,) = self._db.execute("SELECT clock FROM state").fetchone()

    def make_private(self) -> None:
        """Do nothing, since no other process can reach this file."""

    @contextmanager
    def call(self) -> Iterator[None]:
        with self._lock:
            yield

    @contextmanager
    def turn(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        with self._lock:
            yield self._db

    def close(self) -> None:
        with self._lock:
            self._db.close()
