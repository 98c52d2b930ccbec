"""A copy of a model file that nothing writes to, mapped by every worker that serves it.

Reading a mapped file that `cp` has truncated kills the process, so the original is never mapped.
Each user of a copy holds a shared lock on it. A copy that nobody has locked is a leftover.
"""

import fcntl
import logging
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from xxhash import xxh3_64_hexdigest

from ngram.errors import ModelFileError
from ngram.store.file import ModelFile

log = logging.getLogger("ngram.serve")


def version_of(path: str) -> tuple[int, ...]:
    """Changes whenever the file is replaced or written to. Empty if it is out of reach."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


class Snapshot:
    def __init__(self, path: str) -> None:
        self.version = version_of(path)
        self._copy: IO[bytes] | None = None
        try:
            if self.version and not os.path.isfile(path):
                raise ModelFileError(f"{path}: is not a regular file; give a model file's path")
            self.file = self._read(path)
        except OSError as error:
            self.release()
            raise ModelFileError(
                f"{path}: cannot be opened ({error.strerror}); "
                "check the path, or make a model with `ngram build`"
            ) from None
        except BaseException:
            self.release()
            raise

    def _read(self, path: str) -> ModelFile:
        name = f"{xxh3_64_hexdigest(repr(self.version).encode())}-{Path(path).name[-50:]}"
        with open(path, "rb") as original:
            try:
                self._copy = _shared_copy(original, name)
            except OSError as error:
                log.warning(
                    "No copy of the model can be kept in the temporary folder (%s), so this "
                    "process holds it in memory; set TMPDIR for workers to share one.",
                    error.strerror,
                )
                original.seek(0)
                return ModelFile(original.read(), path)
        return ModelFile.map(self._copy, path)

    def release(self) -> None:
        """Delete the copy, unless another worker uses it. The mapping stays readable."""
        if self._copy is not None:
            fcntl.flock(self._copy, fcntl.LOCK_UN)  # closing alone leaves it to the mapping
            self._copy.close()
            self._copy = None
            with suppress(OSError), _locked_folder() as folder:
                _remove_unused(folder)


def _shared_copy(original: IO[bytes], name: str) -> IO[bytes]:
    with _locked_folder() as folder:
        _remove_unused(folder)  # a half-written copy among them: only a whole one is ever locked
        path = folder / name
        if not path.exists():
            try:
                with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o400), "wb") as stream:
                    shutil.copyfileobj(original, stream)
            except BaseException:
                path.unlink(missing_ok=True)
                raise
        copy = path.open("rb")
        fcntl.flock(copy, fcntl.LOCK_SH)
        return copy


@contextmanager
def _locked_folder() -> Iterator[Path]:
    folder = Path(tempfile.gettempdir(), f"ngram-serve-{os.geteuid()}")
    folder.mkdir(0o700, exist_ok=True)
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    try:
        status = os.fstat(descriptor)
        if status.st_uid != os.geteuid() or status.st_mode & 0o077:
            raise PermissionError(0, f"{folder} is open to other users")
        fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield folder
    finally:
        os.close(descriptor)


def _remove_unused(folder: Path) -> None:
    for path in folder.iterdir():
        with suppress(BlockingIOError), path.open("rb") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            path.unlink()
