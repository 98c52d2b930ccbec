"""Keep a job within its memory cap. All of the accounting is here.

The memory that a job may use is divided three ways:

1. *Reservations* are for what has to fit, such as the vocabulary. A stage reserves the size that
   `estimates.py` gives before it allocates, and the job is refused if that is over the cap.
2. *Tasks* get a share of the rest, which decides how many run at once and how large each may be.
3. *Waiting arrays* get what is left. `Scratch` moves those that do not fit to disk.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import psutil

from ngram.errors import LimitError
from ngram.system._heap import keep_freed_blocks, prepare_heap, return_freed_memory
from ngram.system.machine import available_memory, container_room, usable_cores
from ngram.text._strings import StringTable
from ngram.text.pieces import PIECE_BYTES
from ngram.training.estimates import SCANNING_BYTES, vocabulary_memory

MB = 10**6
SMALLEST_TASK = 24 * MB
VOCABULARY = "the vocabulary"

_DEFAULT_SHARE = 0.6  # the share of the available memory that is used without a cap
_GIVEN_SHARE = 0.9  # the share that is used when the cap is larger than that
_SLACK = 8 * MB  # the allocator does not return all that is freed
_USABLE_SHARE = 0.9
_TASK_SHARE = 0.45
_LARGEST_TASK = 500 * MB
_ROOMY = 4000 * MB
_KEPT_PER_THREAD = 64 * MB  # what the allocator keeps by default
_KEPT_HEAP = 256 << 20
_CORES_PER_HEAP = 8  # a heap serves one thread at a time


def favour_speed() -> None:
    """Let the allocator keep more memory, if there is plenty. Call this only in a command."""
    if _DEFAULT_SHARE * available_memory() > _ROOMY:
        prepare_heap(_KEPT_HEAP, -(-usable_cores() // _CORES_PER_HEAP))


def _word_tables(reserved: int) -> int:
    """Estimate a counter's own tables: 30 bytes a word, or an eighth of the vocabulary's memory."""
    return reserved // 8


class MemoryPlan:
    """Aims at a safe share of the available memory, and goes up to the limit only if it must.

    The limit is the cap, or else all that is available. It never lies above a container's.
    """

    def __init__(self, cap: int | None, threads: int) -> None:
        self._resident = int(psutil.Process().memory_info().rss)
        self._available = available_memory()
        self._cap, self._most_threads = cap, threads
        self._container = self._resident + container_room()
        self._limit = min(cap or self._resident + self._available, self._container)
        share = _GIVEN_SHARE if cap else _DEFAULT_SHARE
        self._aim = min(self._limit, self._resident + int(share * self._available))
        self._least_task, self._most_free = SMALLEST_TASK, self._limit
        self._reservations: dict[str, int] = {}
        self._reader = 0
        self._at_most: int | None = None
        self.can_sample = True  # whether a refusal may suggest --sample
        self.make_room: Callable[[], None] = lambda: None  # called after each reservation
        if cap == self._limit:
            self.require(0, "any build")

    @property
    def reserved(self) -> int:
        return sum(self._reservations.values())

    def reserve(self, size: int, purpose: str) -> None:
        """Set `size` bytes aside for a purpose, in place of what it had. A size of 0 frees them."""
        reserved = self.reserved - self._reservations.get(purpose, 0) + size
        self.require(reserved, purpose)
        self._reservations[purpose] = size
        if self._peak(reserved) > self._aim:
            self._aim = (self._peak(reserved) + self._limit) // 2
        self.make_room()

    @contextmanager
    def reserving(self, size: int, purpose: str) -> Iterator[None]:
        self.reserve(size, purpose)
        yield
        self.reserve(0, purpose)

    def reserve_vocabulary(self, spellings: StringTable, more: int = 0) -> None:
        self.reserve(vocabulary_memory(spellings, more), VOCABULARY)

    def reserve_for_reading(self, size: int, purpose: str) -> None:
        """Set memory aside for a file's reader, in place of what it had for any purpose."""
        self._reader = size
        self.reserve(0, purpose)

    def fits(self, reserved: int) -> bool:
        return self._peak(reserved) <= self._limit

    def require(self, reserved: int, purpose: str) -> None:
        """Refuse now if the reservations could not add up to `reserved` bytes."""
        if not self.fits(reserved):
            raise self.refusal(reserved, purpose)

    def expect_text(self, text_bytes: int) -> None:
        """Note how much text there is so far, which bounds what a task can need."""
        task = SCANNING_BYTES * min(text_bytes, PIECE_BYTES)
        if self._limit != self._cap:  # lets a small job run in a small container
            self._least_task = min(task, SMALLEST_TASK)
        if task > SMALLEST_TASK:  # a piece cannot be split
            self.require(task - SMALLEST_TASK, "scanning this text")

    def expect_at_most(self, size: int) -> None:
        """Note that no later stage reserves over `size` more bytes, for a refusal to name a cap."""
        self._at_most = self.reserved + size

    def economise(self, size: int) -> None:
        """Use at most `size` bytes for tasks and waiting arrays, unless a cap was given."""
        if not self._cap:
            self._most_free = size

    def refusal(self, reserved: int, purpose: str) -> LimitError:
        # Add a little, since the size of a new process varies.
        least, enough = (
            self._peak(each, SMALLEST_TASK) // MB + 3
            for each in (reserved, max(reserved, self._at_most or 0))
        )
        cause, remedy = f"--memory {self._limit / MB:.0f}MB", f"give --memory {enough}MB"
        if self._limit != self._cap:
            cause = f"the {self._limit / MB:.0f}MB of memory that is safe to use here"
        if enough * MB > self._container:
            more = f"raise the container's limit by {enough - self._container // MB}MB"
            remedy = f"{more} and {remedy}" if self._cap and self._cap < enough * MB else more
        return LimitError(
            f"{cause} is too small for {purpose}, which needs at least {least}MB; {remedy}"
            + (" or more" if self._at_most is None else "")
            + (", or use less text with --sample" if reserved and self.can_sample else "")
        )

    def _peak(self, reserved: int, task: int = 0) -> int:
        """Return the size of the whole process, with these reservations and one small task."""
        need = reserved + self._reader + _word_tables(reserved) + (task or self._least_task)
        return int(need / _USABLE_SHARE) + self._resident + _SLACK

    @property
    def _usable(self) -> int:
        return int((self._aim - self._resident - _SLACK) * _USABLE_SHARE) - self._reader

    @property
    def _free(self) -> int:
        return min(self._usable - self.reserved, self._most_free)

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
        """The memory that arrays may take between tasks."""
        return max(0, self._free - self.threads * (self.task_bytes + _word_tables(self.reserved)))

    @property
    def spare_bytes(self) -> int:
        """The available memory that this plan leaves alone."""
        return self._resident + self._available - self._aim

    def can_scan(self, text_bytes: int) -> bool:
        """Tell whether this much text may be scanned at once, however many new words it brings.

        Scanning gets half of the memory, since a tally takes under half of its reservation.
        """
        return SCANNING_BYTES * text_bytes <= (self._usable + self._least_task) // 2

    def tidy(self) -> None:
        """Return freed memory to the system between stages, unless there is plenty to spare."""
        if self._free < _ROOMY:
            return_freed_memory()

    @contextmanager
    def frugal(self) -> Iterator[None]:
        """Stop idle threads from keeping the memory that they have freed, if memory is short."""
        kept = (self._limit - self._aim + (self._usable - SMALLEST_TASK) // 12) // self.threads
        if kept > _KEPT_PER_THREAD:
            yield
            return
        keep_freed_blocks(max(kept, MB // 2))
        try:
            yield
        finally:
            keep_freed_blocks()
