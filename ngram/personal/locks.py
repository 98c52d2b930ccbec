"""How the threads of a process share personal files, and what a fork does to them."""

import os
import sqlite3
import threading
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakSet


class Access:
    """One opening of a file. It has a connection to read and one to write, each with a lock.

    All openings of a path share the locks. Whoever takes both takes the writer's first.
    """

    def __init__(self, path: str) -> None:
        self.path = path
        self.connections: dict[bool, sqlite3.Connection] = {}
        self.locks: dict[bool, threading.RLock] = {}
        """Both are keyed by whether they are for writing."""
        self._closed = False
        self._calls: Counter[int] = Counter()  # by thread
        self._call_ended = threading.Condition()
        with _GUARD:
            shared = next((other.locks for other in _OPENINGS if other.path == path), None)
            self.locks = shared or {True: threading.RLock(), False: threading.RLock()}
            _OPENINGS.add(self)

    @property
    def closed(self) -> bool:
        """Tell whether the file is closed. A call that began before `close` may finish."""
        return self._closed and threading.get_ident() not in self._calls

    @contextmanager
    def call(self) -> Iterator[None]:
        """Make `close` wait until the block ends."""
        own = Counter([threading.get_ident()])
        with self._call_ended:
            if self.closed:
                own.clear()
            self._calls += own
        try:
            yield
        finally:
            with self._call_ended:
                self._calls -= own
                self._call_ended.notify_all()

    @contextmanager
    def alone(self) -> Iterator[None]:
        """Keep other threads from having a transaction on the file during the block."""
        with self.locks[True], self.locks[False]:
            yield

    def disconnect(self) -> None:
        while self.connections:
            self.connections.popitem()[1].close()

    def close(self) -> None:
        with self._call_ended:
            self._closed = True
            self._call_ended.wait_for(lambda: self._calls.keys() <= {threading.get_ident()})
        with self.alone():
            self.disconnect()

    def drop_other_threads(self) -> None:
        own = threading.get_ident()
        self._calls = +Counter({own: self._calls[own]})
        self._call_ended = threading.Condition()


_OPENINGS: WeakSet[Access] = WeakSet()
_GUARD = threading.RLock()
_HELD_OVER_FORK = ExitStack()


def _before_fork() -> None:
    """Close the connections, since SQLite forbids a child to use or close an inherited one."""
    _HELD_OVER_FORK.enter_context(_GUARD)
    for access in list(_OPENINGS):
        _HELD_OVER_FORK.enter_context(access.alone())
        access.disconnect()


def _after_fork() -> None:
    _HELD_OVER_FORK.pop_all().close()


def _in_child() -> None:
    for access in _OPENINGS:
        access.drop_other_threads()
    _after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_before_fork, after_in_parent=_after_fork, after_in_child=_in_child)
