"""What is made from a file is no more readable than that file.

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
    """Each limit is within the next larger one."""
    return min((each.permission_limit for each in inputs), default=PUBLIC)


def limit_of(status: os.stat_result) -> int:
    """The limit that a file or folder sets. A pipe's mode says nothing about its text."""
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
    """For `open`: a file that it makes is its owner's alone."""
    return os.open(path, flags, stat.S_IRUSR | stat.S_IWUSR)


def is_own(status: os.stat_result) -> bool:
    return not _HAS_OWNERS or status.st_uid == os.geteuid()


def is_private(status: os.stat_result) -> bool:
    return not _HAS_OWNERS or (is_own(status) and not stat.S_IMODE(status.st_mode) & ~PRIVATE)


def for_group(limit: int, group: int) -> int:
    """Below PUBLIC, a limit's group bits stand for this process's group and no other."""
    is_kept = limit == PUBLIC or not _HAS_OWNERS or group == os.getegid()
    return limit if is_kept else limit & PRIVATE
