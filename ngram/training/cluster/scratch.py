"""Pass arrays between a cluster's processes, through a folder that only the user can read."""

import os
import pickle
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from glob import glob
from pathlib import Path
from typing import Any

from ngram.system.permissions import is_own, private_opener
from ngram.system.portable import create_held, remove_unless_held
from ngram.training.runtime.scratch import (
    Array,
    Handle,
    Location,
    Scratch,
    Stored,
    Value,
    disk_errors,
    write_arrays,
)

_PREFIX = "ngram-cluster-"
_LOCK = "lock"  # a file, since NFS shares no locks on folders
_DONE = ".done"


def _remove(folder: str) -> None:
    # Renamed first, so that tasks that are still running cannot add to it.
    done = folder.removesuffix(_DONE) + _DONE
    with suppress(FileNotFoundError, PermissionError):  # on Windows, if a file in it is open
        os.rename(folder, done)
    for name in (folder, done):
        shutil.rmtree(name, ignore_errors=True)


def remove_abandoned(parent: str) -> None:
    """Remove the folders of this user's builds that were killed. A live one holds its lock."""
    for name in glob(f"{_PREFIX}*", root_dir=parent):
        folder = Path(parent, name)
        with suppress(OSError):
            if folder.is_symlink() or not is_own(folder.stat()):
                continue
            if not name.endswith(_DONE):
                remove_unless_held(folder / _LOCK)
            _remove(str(folder))


@contextmanager
def _opened(path: str) -> Iterator[tuple[int, int]]:
    with open(path, "rb") as file:
        yield file.fileno(), 0


def _unpickle(stored: Stored) -> Any:
    return pickle.loads(stored.mapped())


class SharedScratch(Scratch):
    """Writes each array to a new file, so that rerunning a task disturbs nothing."""

    room = 0

    def __init__(self, parent: str) -> None:
        with disk_errors(parent):
            self.folder = tempfile.mkdtemp(prefix=_PREFIX, dir=os.path.abspath(parent))
            self._descriptor = create_held(os.path.join(self.folder, _LOCK))

    def keep(self, array: Array) -> Stored:
        return self.write(array.shape, array.dtype, [array])

    share = keep

    def handle(self, value: Value) -> Handle[Value]:
        return partial(_unpickle, self.write_bytes(pickle.dumps(value, pickle.HIGHEST_PROTOCOL)))

    def _write(self, size: int, parts: Iterable[Array]) -> Location:
        path = os.path.join(self.folder, os.urandom(12).hex())
        with open(path, "xb", opener=private_opener) as file:
            write_arrays(file.fileno(), 0, parts)
        return partial(_opened, path)

    def close(self) -> None:
        os.close(self._descriptor)
        _remove(self.folder)
