"""File and signal operations that Windows does differently from POSIX systems.

It has no locks of the POSIX kind, but neither renames nor removes a file that is open.
"""

import errno
import io
import mmap
import os
import select
import signal
import threading
import time
from collections.abc import Callable
from contextlib import nullcontext, suppress
from typing import IO

try:
    import fcntl
except ImportError:
    POSIX = False
else:
    POSIX = True

STOP_SIGNALS: list[signal.Signals] = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
    if hasattr(signal, name)
]

_RETRY_SECONDS = (0.01, 0.1, 0.4, 1.0)  # virus scanners open each new file for a moment
_ABANDONED_SECONDS = 600
_TAKES_OFFSETS = hasattr(os, "preadv")
_SEEKING = nullcontext() if _TAKES_OFFSETS else threading.Lock()


def hold(descriptor: int) -> None:
    """Protect a file from `remove_unless_held` for as long as it is open."""
    if POSIX:
        fcntl.flock(descriptor, fcntl.LOCK_EX)


def create_held(path: str) -> int:
    """Create a file that gets its name only once it is held. Without locks it gets none."""
    draft = f"{path}.new" if POSIX else path
    descriptor = os.open(draft, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    if POSIX:
        with suppress(OSError):
            hold(descriptor)
            os.rename(draft, path)
    return descriptor


def remove_unless_held(path: os.PathLike[str]) -> None:
    """Remove what a killed process has left. Raises OSError if its process may be alive."""
    if POSIX:
        with open(path, "r+b") as stream:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
            os.unlink(path)
    elif time.time() - os.path.getmtime(path) > _ABANDONED_SECONDS:
        os.unlink(path)
    else:  # `replace_with` may have closed it a moment ago
        raise BlockingIOError(errno.EAGAIN, "may be in use")


def replace_with(stream: IO[bytes], target: os.PathLike[str]) -> None:
    """Give the target's name to the stream's file. The stream may be closed afterwards."""
    if not POSIX:
        stream.close()
        for seconds in _RETRY_SECONDS:
            with suppress(PermissionError):
                return os.replace(stream.name, target)
            time.sleep(seconds)
    return os.replace(stream.name, target)


def may_be_in_use(error: OSError) -> bool:
    """Tell whether a rename may have failed because a program has the target open."""
    return not POSIX and isinstance(error, PermissionError) and error.filename2 is not None


def is_broken_pipe(error: OSError) -> bool:
    return isinstance(error, BrokenPipeError) or (
        not POSIX and error.errno == errno.EINVAL and error.filename is None
    )


def has_input(stream: IO[bytes], seconds: float) -> bool:
    """Wait for a pipe to have more bytes, or to end. Windows cannot tell, and gives False."""
    try:
        return bool(select.select([stream], [], [], seconds)[0])
    except OSError:
        return False


def read_at(descriptor: int, offset: int, out: memoryview) -> None:
    """Fill `out`. Threads may share a descriptor in this function and the next two."""
    while out:
        if _TAKES_OFFSETS:
            count = os.preadv(descriptor, [out], offset)
        else:
            with _SEEKING, io.FileIO(descriptor, "r", closefd=False) as file:
                file.seek(offset)
                count = file.readinto(out)
        if not count:
            raise OSError("a file is cut short")
        out, offset = out[count:], offset + count


def write_at(descriptor: int, offset: int, data: memoryview) -> None:
    while data:
        if _TAKES_OFFSETS:
            count = os.pwrite(descriptor, data, offset)
        else:
            with _SEEKING, io.FileIO(descriptor, "w", closefd=False) as file:
                file.seek(offset)
                count = file.write(data)
        data, offset = data[count:], offset + count


def map_at(descriptor: int, offset: int, size: int) -> memoryview:
    skip = offset % mmap.ALLOCATIONGRANULARITY
    with _SEEKING:  # on Windows, mapping a file seeks to its start
        pages = mmap.mmap(descriptor, skip + size, access=mmap.ACCESS_READ, offset=offset - skip)
    return memoryview(pages)[skip:]


def signal_later(handler: Callable[[int, object], None], seconds: float) -> None:
    """Interrupt the main thread with `handler`, unless `ignore_stops` comes first."""
    if POSIX:
        signal.signal(signal.SIGALRM, handler)
        signal.setitimer(signal.ITIMER_REAL, seconds)
    else:
        signal.signal(signal.SIGINT, handler)
        threading.Timer(seconds, signal.raise_signal, [signal.SIGINT]).start()


def ignore_stops() -> None:
    for number in [*STOP_SIGNALS, signal.SIGALRM] if POSIX else STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def expand_wildcards(name: str) -> list[str]:
    """Expand * and ? on Windows, whose shells leave that to the program."""
    if POSIX or os.path.exists(name):
        return [name]
    from glob import glob

    return sorted(glob(name.replace("[", "[[]"))) or [name]
