"""Share a memory cap among the vocabulary, the running tasks and the arrays that wait."""

from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from ngram.errors import LimitError
from ngram.system._heap import keep_freed_blocks, return_freed_memory
from ngram.system.machine import available_memory, container_room

MB = 10**6
SMALLEST_TASK = 24 * MB

_DEFAULT_SHARE = 0.6  # the share of the available memory that is used without a cap
_GIVEN_SHARE = 0.9  # the share that is used when the cap is larger than that
_SLACK = 8 * MB  # the allocator does not return all that is freed
_USABLE_SHARE = 0.9
_TASK_SHARE = 0.45
_LARGEST_TASK = 500 * MB
_ROOMY = 4000 * MB
_KEPT_PER_THREAD = 64 * MB  # what the allocator keeps by default


def _word_tables(reserved: int) -> int:
    """Estimate a counter's own tables: 30 bytes a word, or an eighth of the vocabulary's memory."""
    return reserved // 8


class MemoryPlan:
    """Divides a safe share of the available memory, and goes up to the limit only if it must.

    The limit is the cap, or else all that is available. It never lies above a container's.
    """

    def __init__(self, cap: int | None, threads: int) -> None:
        self._resident = int(psutil.Process().memory_info().rss)
        self._available = available_memory()
        self._given = cap
        self._container = self._resident + container_room()
        self._limit = min(cap or self._resident + self._available, self._container)
        share = _GIVEN_SHARE if cap else _DEFAULT_SHARE
        self._cap = min(self._limit, self._resident + int(share * self._available))
        self._most_threads = threads
        self._least_task = SMALLEST_TASK
        self._most_free = self._limit
        self.can_sample = True
        self.reserved = 0
        self.reading = 0
        """The bytes that a file's reader holds."""
        self.scanning = 0
        """The most bytes that the batches being scanned and their results can take."""
        self.at_most: int | None = None
        """The most that any later stage will reserve, once that is known."""
        if cap and cap == self._limit:
            self.require(0, "any build")

    def expect_tasks(self, size: int) -> None:
        """Note that no task needs over `size` bytes, so that a small job fits a small container."""
        if self._limit != self._given:
            self._least_task = min(size, SMALLEST_TASK)

    def expect_at_most(self, size: int) -> None:
        """Note that no later stage reserves over `size` more bytes, for a refusal to name a cap."""
        self.at_most = self.reserved + size

    def economise(self, size: int) -> None:
        """Use at most `size` bytes for tasks and waiting arrays, unless a cap was given."""
        if not self._given:
            self._most_free = size

    def fits(self, size: int) -> bool:
        return self._cap_for(size) <= self._limit

    def require(self, size: int, purpose: str) -> None:
        """Refuse now if `size` bytes could not be reserved."""
        if not self.fits(size):
            raise self.refusal(size, purpose)

    def reserve(self, size: int, purpose: str) -> None:
        """Set `size` bytes aside from now on."""
        self.require(size, purpose)
        self.reserved = size
        if self._cap_for(size) > self._cap:
            self._cap = (self._cap_for(size) + self._limit) // 2

    def refusal(self, size: int, purpose: str) -> LimitError:
        # Add a little, since the size of a new process varies.
        least, enough = (
            self._cap_for(each, SMALLEST_TASK) // MB + 3
            for each in (size, max(size, self.at_most or 0))
        )
        cause, remedy = f"--memory {self._limit / MB:.0f}MB", f"give --memory {enough}MB"
        if self._limit != self._given:
            cause = f"the {self._limit / MB:.0f}MB of memory that is safe to use here"
        if enough * MB > self._container:
            more = f"raise the container's limit by {enough - self._container // MB}MB"
            remedy = f"{more} and {remedy}" if self._given and self._given < enough * MB else more
        return LimitError(
            f"{cause} is too small for {purpose}, which needs at least {least}MB; {remedy}"
            + (" or more" if self.at_most is None else "")
            + (", or use less text with --sample" if size and self.can_sample else "")
        )

    def tidy(self) -> None:
        """Return freed memory to the system between stages, unless there is plenty to spare."""
        if self._free < _ROOMY:
            return_freed_memory()

    @contextmanager
    def frugal(self) -> Iterator[None]:
        """Stop idle threads from keeping the memory that they have freed, if memory is short."""
        kept = (self._limit - self._cap + (self._usable - SMALLEST_TASK) // 12) // self.threads
        if kept > _KEPT_PER_THREAD:
            yield
            return
        keep_freed_blocks(max(kept, MB // 2))
        try:
            yield
        finally:
            keep_freed_blocks()

    def _cap_for(self, size: int, task: int = 0) -> int:
        need = size + self.reading + _word_tables(size) + (task or self._least_task)
        return int(need / _USABLE_SHARE) + self._resident + _SLACK

    @property
    def _usable(self) -> int:
        return int((self._cap - self._resident - _SLACK) * _USABLE_SHARE) - self.reading

    @property
    def _free(self) -> int:
        return min(self._usable - self.reserved, self._most_free)

    @property
    def spare_bytes(self) -> int:
        """The available memory that this plan leaves alone."""
        return self._resident + self._available - self._cap

    @property
    def scanning_bytes(self) -> int:
        """The most that `scanning` may reach, however much those batches add to the tally.

        A tally takes under half of what is set aside for its vocabulary, even as it doubles.
        """
        return (self._usable + self._least_task) // 2

    @property
    def threads(self) -> int:
        smallest = SMALLEST_TASK + _word_tables(self.reserved)
        return max(1, min(self._most_threads, self._free // smallest))

    @property
    def task_bytes(self) -> int:
        """The memory that each running task may use for its text or records."""
        share = int(self._free * _TASK_SHARE) // self.threads
        return min(max(share - _word_tables(self.reserved), SMALLEST_TASK), _LARGEST_TASK)

    @property
    def waiting_bytes(self) -> int:
        """The memory that arrays may take between tasks. The rest go to disk."""
        tasks = self.threads * (self.task_bytes + _word_tables(self.reserved))
        return max(0, self._free - max(tasks, self.scanning))
