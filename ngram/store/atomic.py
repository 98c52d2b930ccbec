"""Write a file so that it is either whole or untouched."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TypeAlias

from ngram.errors import OutputError
from ngram.system.permissions import PRIVATE, PUBLIC, for_group
from ngram.system.portable import hold, may_be_in_use, remove_unless_held, replace_with

FilePath: TypeAlias = str | os.PathLike[str]

_DRAFT = ".ngram-{}.tmp"
_DRAFT_DIGITS = 12


def check_output(path: FilePath, kind: str, is_kind: Callable[[FilePath], bool]) -> None:
    """Fail unless `path` can be written and is new, empty or an earlier file of the same kind."""
    name = os.fspath(path)
    folder = os.path.dirname(os.path.realpath(name))
    if name == "-":
        raise OutputError(f"-: the {kind} cannot go to standard output; name a file")
    if os.path.isdir(name) or not os.path.basename(name):
        raise OutputError(f"{name or repr(name)}: is a folder; name a file for the {kind}")
    if not os.path.isdir(folder):
        raise OutputError(f"{name}: its folder does not exist; create it or choose another path")
    if not os.access(folder, os.W_OK | os.X_OK):
        raise OutputError(f"{name}: its folder is not writable; choose another path")
    try:
        if os.path.exists(name) and not (
            os.path.isfile(name) and (os.path.getsize(name) == 0 or is_kind(name))
        ):
            raise OutputError(f"{name}: exists and is no {kind}; choose another name or remove it")
        check_unprotected(name)
    except OSError as error:
        raise _unwritable(name, error) from None


def check_unprotected(name: str) -> None:
    """Refuse a write-protected file, which a rename or the root user could otherwise replace."""
    if os.path.exists(name) and not (os.stat(name).st_mode & 0o222 and os.access(name, os.W_OK)):
        raise OutputError(f"{name}: is read-only; choose another name, or make it writable")


@contextmanager
def replacing(path: FilePath, limit: int = PUBLIC) -> Iterator[IO[bytes]]:
    """Give a stream whose bytes take the place of `path` if the block ends without an error.

    The file gets the old one's mode or else the usual one, within the permission `limit`.
    """
    target = Path(os.path.realpath(path))
    try:
        _remove_abandoned_drafts(target.parent)
        with _draft(target.parent, PRIVATE if target.exists() else limit) as stream:
            status = os.fstat(stream.fileno())
            mode = target.stat().st_mode if target.exists() else status.st_mode
            with suppress(PermissionError):  # FAT and some network drives have no modes
                os.chmod(stream.name, stat.S_IMODE(mode) & for_group(limit, status.st_gid))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
            replace_with(stream, target)
    except OSError as error:
        raise _unwritable(os.fspath(path), error) from None


@contextmanager
def _draft(folder: Path, limit: int) -> Iterator[IO[bytes]]:
    """Open a new file that stays locked for as long as its writer lives."""

    def create(name: str, flags: int) -> int:
        return os.open(name, flags, 0o666 & limit)

    while True:
        path = folder / _DRAFT.format(os.urandom(_DRAFT_DIGITS // 2).hex())
        try:
            with open(path, "xb", opener=create) as stream:
                with suppress(OSError):  # where nothing can be locked, nothing is removed
                    hold(stream.fileno())
                if path.exists():  # else another writer found it before it was locked
                    yield stream
                    return
        finally:
            with suppress(OSError):
                path.unlink()


def _remove_abandoned_drafts(folder: Path) -> None:
    for path in filter(Path.is_file, folder.glob(_DRAFT.format("[0-9a-f]" * _DRAFT_DIGITS))):
        with suppress(OSError):
            remove_unless_held(path)


def _unwritable(name: str, error: OSError) -> OutputError:
    remedy = "close what has it open" if may_be_in_use(error) else "free some disk space"
    return OutputError(
        f"{name}: cannot be written ({error.strerror or error}), so nothing was changed; "
        f"{remedy} or choose another path"
    )
