"""Find the cores and memory that this process may use, within its container's limits.

The kernel's cgroup-v2.rst, cgroup-v1/memory.rst, sched-bwc.rst and proc.rst describe these files.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

UNLIMITED = 2**62

_PROCESS = Path("/proc/self")
_MEMORY_LIMITS = ("memory.max", "memory.high", "memory.limit_in_bytes")


class _Mount(NamedTuple):
    device: str
    root: str
    point: str
    kind: str
    options: list[str]


def _lines(path: Path) -> list[str]:
    """Return a file's lines, or none if the system lacks or hides it."""
    try:
        return [os.fsdecode(line) for line in path.read_bytes().splitlines()]
    except OSError:
        return []


def _numbers(folder: Path, *names: str) -> list[int]:
    """Return the numbers in the files, without the `max` and -1 that stand for no limit."""
    words = (word for name in names for line in _lines(folder / name) for word in line.split())
    return [int(word) for word in words if word.isdecimal()]


def _mounts(*kinds: str) -> Iterator[_Mount]:
    for line in _lines(_PROCESS / "mountinfo"):
        place, _, system = line.partition(" - ")
        kind, *_, options = system.split(" ")
        if kind in kinds:
            device, root, point = (
                re.sub(r"\\([0-7]{3})", lambda escape: chr(int(escape[1], 8)), field)
                for field in place.split(" ")[2:5]
            )
            yield _Mount(device, root, point, kind, options.split(","))


def _groups(controller: str) -> Iterator[Path]:
    """List the visible folders of this process's control group and of its ancestors."""
    mounts = list(_mounts("cgroup", "cgroup2"))
    for line in _lines(_PROCESS / "cgroup"):
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        for mount in mounts:
            if controller in mount.options if controllers else mount.kind == "cgroup2":
                # A container may have just its own group mounted, under another name.
                group = PurePosixPath(path)
                inside = group.is_relative_to(mount.root)
                below = group.relative_to(mount.root) if inside else PurePosixPath()
                if ".." not in below.parts:  # else the process has left its namespace
                    yield from (Path(mount.point, each) for each in (below, *below.parents))


def usable_cores() -> int:
    """Count the cores that the process may use. A quota of 1.5 cores counts as two."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min([cores or 1, *_quotas()])


@cache  # reading them takes several times as long as scoring a line
def _quotas() -> list[int]:
    quotas = (
        _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us")
        for group in _groups("cpu")
    )
    return [-(-quota[0] // quota[1]) for quota in quotas if len(quota) == 2]


def _room(group: Path) -> int:
    stats = {name: int(size) for name, size in map(str.split, _lines(group / "memory.stat"))}
    # Version 1 of cgroups also reports the limits on groups that are not visible.
    limit = min(
        [stats.get("hierarchical_memory_limit", UNLIMITED), *_numbers(group, *_MEMORY_LIMITS)]
    )
    if limit >= UNLIMITED:
        return UNLIMITED
    # The kernel drops these to make room. Shared memory and tmpfs are on neither list of files.
    caches = ("active_file", "inactive_file", "slab_reclaimable")
    reclaimable = sum(stats.get(f"total_{name}", stats.get(name, 0)) for name in caches)
    used = sum(_numbers(group, "memory.current", "memory.usage_in_bytes")) - reclaimable
    return max(0, limit - max(0, used))


def container_room() -> int:
    """Return how many bytes the process can grow before a control group limits it."""
    return min(map(_room, _groups("memory")), default=UNLIMITED)


def available_memory() -> int:
    import psutil

    return min(int(psutil.virtual_memory().available), container_room())


def is_in_memory(folder: str) -> bool:
    """Tell whether the folder's files take up memory instead of disk space."""
    if not hasattr(os, "major"):  # on Windows
        return False
    number = os.stat(folder).st_dev
    device = f"{os.major(number)}:{os.minor(number)}"
    return any(mount.device == device for mount in _mounts("tmpfs", "ramfs"))
