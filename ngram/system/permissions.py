"""Keep an output from being more readable than the files that it was made from.

Windows has no such modes. All its files seem public, and their folders say who may read them.
"""

import os
import stat
from collections.abc import Iterable
from typing import Protocol

PUBLIC = 0o777
"""A limit is the permission bits that an output may have. `&` combines two."""
PRIVATE = stat.S_IRWXU

_HAS_OWNERS = hasattr(os, "geteuid")


class Limited(Protocol):
    @property
    def permission_limit(self) -> int: ...


def strictest(inputs: Iterable[Limited]) -> int:
    """Return the strictest of the limits. Each limit lies within the next larger one."""
    return min((each.permission_limit for each in inputs), default=PUBLIC)


def limit_of(status: os.stat_result) -> int:
    """Return the limit that a file or folder sets. A pipe's mode says nothing about its text."""
    if stat.S_ISDIR(status.st_mode):
        group, others = stat.S_IXGRP, stat.S_IXOTH
    elif stat.S_ISREG(status.st_mode):
        group, others = stat.S_IRGRP, stat.S_IROTH
    else:
        return PUBLIC
    if not status.st_mode & group:
        return PRIVATE
    if status.st_mode & others:
        return PUBLIC
    return for_group(PRIVATE | stat.S_IRWXG, status.st_gid)


def private_opener(path: str, flags: int) -> int:
    """Open a file for `open`, creating it so that only its owner can read it."""
    return os.open(path, flags, stat.S_IRUSR | stat.S_IWUSR)


def is_own(status: os.stat_result) -> bool:
    return not _HAS_OWNERS or status.st_uid == os.geteuid()


def is_private(status: os.stat_result) -> bool:
    return not _HAS_OWNERS or (is_own(status) and not stat.S_IMODE(status.st_mode) & ~PRIVATE)


def for_group(limit: int, group: int) -> int:
    """Adapt a limit to a file's group. Its group bits hold only for this process's group."""
    is_kept = limit == PUBLIC or not _HAS_OWNERS or group == os.getegid()
    return limit if is_kept else limit & PRIVATE
