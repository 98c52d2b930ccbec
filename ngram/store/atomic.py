"""Write a file so that it is either whole or untouched."""

import os
import stat
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, TypeAlias

from ngram.errors import OutputError

FilePath: TypeAlias = str | os.PathLike[str]


def check_output(path: FilePath, kind: str, is_kind: Callable[[FilePath], bool]) -> None:
    """Fail unless `path` can be written and is new, empty or an earlier file of the same kind."""
    name = os.fspath(path)
    folder = os.path.dirname(os.path.realpath(name))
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
    except OSError as error:
        raise _unwritable(name, error) from None


@contextmanager
def replacing(path: FilePath) -> Iterator[IO[bytes]]:
    """A stream whose bytes take the place of `path` if the block ends without an error."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".ngram-{os.urandom(6).hex()}.tmp")
    try:
        with open(draft, "xb") as stream:
            with suppress(FileNotFoundError):
                os.chmod(draft, stat.S_IMODE(os.stat(target).st_mode))
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    except OSError as error:
        raise _unwritable(os.fspath(path), error) from None
    finally:
        with suppress(OSError):
            os.remove(draft)


def _unwritable(name: str, error: OSError) -> OutputError:
    return OutputError(
        f"{name}: cannot be written ({error.strerror or error}), so nothing was changed; "
        "free some disk space or choose another path"
    )
