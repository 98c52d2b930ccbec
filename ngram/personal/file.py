"""The SQLite file of one typist: making it, recognising it, and taking turns at it."""

import math
import os
import sqlite3
import stat
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from urllib.parse import quote

from ngram.errors import PersonalFileError
from ngram.personal.locks import Access
from ngram.store.atomic import FilePath

FORMAT = 3
_APPLICATION = int.from_bytes(b"NgPe")
_MAGIC = b"SQLite format 3\0"
_HEADER = struct.Struct(">16s44xi4xi")  # magic, user_version, application_id
_PATIENCE_SECONDS = 30

_SCHEMA = (
    """CREATE TABLE state (
    version INTEGER NOT NULL, removals INTEGER NOT NULL,
    clock INTEGER NOT NULL, ngrams INTEGER NOT NULL)""",
    """CREATE TABLE words (
    id INTEGER PRIMARY KEY, word TEXT NOT NULL UNIQUE, spelling TEXT NOT NULL,
    votes INTEGER NOT NULL, uses INTEGER NOT NULL, weight REAL NOT NULL, used INTEGER NOT NULL,
    added INTEGER NOT NULL, blocked INTEGER NOT NULL, version INTEGER NOT NULL)""",
    "CREATE INDEX words_by_version ON words (version)",
    """CREATE TABLE contexts (
    last INTEGER, earlier INTEGER, uses INTEGER NOT NULL, used INTEGER NOT NULL,
    followers BLOB NOT NULL, PRIMARY KEY (last, earlier)) WITHOUT ROWID""",
)
# All that format 2 adds. A file gets it with its first shortcut.
_SHORTCUTS = """CREATE TABLE shortcuts (
    version INTEGER PRIMARY KEY, shortcut TEXT NOT NULL UNIQUE, spelling TEXT NOT NULL,
    phrase TEXT NOT NULL)"""
# All that format 3 adds. A file gets it with its first emoji.
_EMOJI = (
    """CREATE TABLE emoji (
    emoji TEXT PRIMARY KEY, uses INTEGER NOT NULL, weight REAL NOT NULL, used INTEGER NOT NULL,
    added INTEGER NOT NULL, blocked INTEGER NOT NULL) WITHOUT ROWID""",
    """CREATE TABLE emoji_pairs (
    word INTEGER, emoji TEXT, uses INTEGER NOT NULL, used INTEGER NOT NULL,
    PRIMARY KEY (word, emoji)) WITHOUT ROWID""",
)


class PersonalFile:
    """A typist's SQLite file.

    It uses a rollback journal, so between transactions no text is in any other file.
    """

    trusts_after: float = math.inf
    """The clock after which one use of a new word is enough for it to be offered."""

    def __init__(self, path: FilePath) -> None:
        self.name = os.fspath(path)
        self._path = os.path.realpath(self.name)  # also keeps ":memory:" an ordinary name
        self._access = Access(self._path)
        # Closing any descriptor of a file drops all of the process's POSIX locks on it. So the
        # header is read while this process has no transaction on that file.
        with self._access.alone():
            try:
                self._open()
            except OSError as error:
                raise self._error(f"{error.strerror}; choose another path") from None
            except sqlite3.Error as error:
                raise self._explained(error) from None

    def _open(self) -> None:
        self._recognise()
        try:
            with self.turn() as db:
                if not _schema(db):
                    self._create()
                if _schema(db) - {_SHORTCUTS} not in ({*_SCHEMA}, {*_SCHEMA, *_EMOJI}):
                    raise self.damaged("its tables were changed")
                if db.execute("PRAGMA integrity_check(1)").fetchall() != [("ok",)]:
                    raise self.damaged("it fails SQLite's integrity check")
        except BaseException:
            self.close()
            raise

    def _connect(self) -> sqlite3.Connection:
        uri = f"{file_uri(self._path)}?mode=rw"  # SQLite would create it for all to read
        db = sqlite3.connect(
            uri, timeout=_PATIENCE_SECONDS, isolation_level=None, check_same_thread=False, uri=True
        )
        # Without spills, readers wait for a writer only while it commits.
        for setting in ("secure_delete = ON", "temp_store = MEMORY", "cache_spill = OFF"):
            db.execute(f"PRAGMA {setting}")
        return db

    def _recognise(self) -> None:
        """Check the kind of file first, since SQLite may write to a file merely to open it."""
        if os.path.exists(self._path) and not os.path.isfile(self._path):
            raise self._error("is not a regular file; name a file, such as me.db")
        with open(os.open(self._path, os.O_RDONLY | os.O_CREAT, 0o600), "rb") as stream:
            header = stream.read(_HEADER.size)
        if not header:
            return
        if header.startswith(_MAGIC) and len(header) < _HEADER.size:
            raise self.damaged("it is cut short")
        magic, format_, application = _HEADER.unpack(header.ljust(_HEADER.size))
        if (magic, application) != (_MAGIC, _APPLICATION):
            kind = "another program's database" if magic == _MAGIC else "not a personal file"
            raise self._error(f"is {kind}, and was left as it is; choose another name")
        if format_ > FORMAT:
            raise self._error(f"has format {format_}, newer than {FORMAT}; upgrade ngram-predict")

    def _create(self) -> None:
        self.make_private()
        with self.transaction(write=True) as db:
            if not _schema(db):  # another process may have been quicker
                for statement in _SCHEMA:
                    db.execute(statement)
                db.execute("INSERT INTO state VALUES (0, 0, 0, 0)")
                db.execute(f"PRAGMA application_id = {_APPLICATION}")
                db.execute("PRAGMA user_version = 1")

    def make_private(self) -> None:
        """Let only the owner read the file. SQLite gives a journal the mode of its database."""
        try:
            mode = stat.S_IMODE(os.stat(self._path).st_mode)
            if mode & ~0o600:
                os.chmod(self._path, mode & 0o600)
        except OSError as error:
            raise self._error(f"cannot be made private ({error.strerror}); use your own") from None

    def _check_open(self) -> None:
        if self._access.closed:
            raise self._error("is closed; open it again")

    @contextmanager
    def call(self) -> Iterator[None]:
        """Hold the file open for work of several turns, which `close` waits for."""
        with self._access.call():
            self._check_open()
            yield

    @contextmanager
    def turn(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Lend a connection to this thread alone. Readers and writers wait in separate lines."""
        connections = self._access.connections
        with self._access.locks[write]:
            self._check_open()
            try:
                if write not in connections:
                    connections[write] = self._connect()
                yield connections[write]
            except sqlite3.Error as error:
                raise self._explained(error) from None
            except UnicodeDecodeError:  # SQLite's own message quotes the damaged bytes
                raise self.damaged("its tables are unreadable") from None

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[sqlite3.Connection]:
        with self.turn(write=write) as db, db:
            db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield db

    def close(self) -> None:
        self._access.close()

    def damaged(self, sign: str) -> PersonalFileError:
        return self._error(f"is damaged ({sign}); restore a copy, or remove it to start afresh")

    def _explained(self, error: sqlite3.Error) -> PersonalFileError:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            return self._error(f"another program locked it for {_PATIENCE_SECONDS} s; try again")
        if code in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_READONLY,
            sqlite3.SQLITE_CANTOPEN,
        ):
            return self._error(f"{error}; check the disk space, and that its folder is writable")
        # Python's own OperationalError, which has no code, is for text that is not UTF-8.
        is_garbled = not code and isinstance(error, sqlite3.OperationalError)
        if is_garbled or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self.damaged("SQLite cannot read it")
        cause = getattr(error, "sqlite_errorname", type(error).__name__)  # a message may quote text
        return self._error(f"SQLite cannot use it ({cause}); try a copy on a local disk")

    def _error(self, message: str) -> PersonalFileError:
        return PersonalFileError(f"{self.name or repr(self.name)}: {message}")


def file_uri(path: str) -> str:
    """Give a path's URI.

    Separators are escaped too, or SQLite would take a network path's server for a host and refuse
    it.
    """
    return f"file:{quote(os.fsencode(path), safe='')}"


def has_shortcuts(db: sqlite3.Connection) -> bool:
    return _SHORTCUTS in _schema(db)


def allow_shortcuts(db: sqlite3.Connection) -> None:
    """Make the file able to hold shortcuts. The caller has begun a write transaction."""
    if not has_shortcuts(db):
        db.execute(_SHORTCUTS)
        db.execute(f"PRAGMA user_version = {3 if has_emoji(db) else 2}")


def has_emoji(db: sqlite3.Connection) -> bool:
    return _EMOJI[0] in _schema(db)


def allow_emoji(db: sqlite3.Connection) -> None:
    """Make the file able to hold emoji. The caller has begun a write transaction."""
    if not has_emoji(db):
        for statement in (*_EMOJI, "PRAGMA user_version = 3"):
            db.execute(statement)


def _schema(db: sqlite3.Connection) -> set[str]:
    rows = db.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite%'")
    return {sql for (sql,) in rows}
