"""Give a job a place to run its tasks and to hold their results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Protocol, Self, TypeAlias

from ngram.system.machine import usable_cores
from ngram.system.parallel import Item, Result, in_order, thread_map
from ngram.training.options import BuildOptions
from ngram.training.runtime.memory import MemoryPlan
from ngram.training.runtime.scratch import LocalScratch, Scratch, temporary_folder
from ngram.training.runtime.shared_scratch import remove_abandoned

Progress: TypeAlias = Callable[[str, int, int | None], None]

SCANNING_BYTES = 28  # memory for each byte of text, if no word repeats

_QUEUED_PER_SLOT = 4  # lets short tasks pass a long one


class Scan(Protocol):
    def run(self) -> None:
        """Read all of a corpus in this process."""


class Workspace:
    """Runs tasks on this process's threads. No task may depend on where or when it runs."""

    closed = False  # long tasks check this, so that they stop when the job does
    batch_bytes = 4 << 20  # the text for one scanning task, if memory allows

    def __init__(self, options: BuildOptions, progress: Progress | None = None) -> None:
        folder = temporary_folder(options.temp_dir)
        remove_abandoned(folder)
        self.memory = MemoryPlan(options.memory_bytes, options.threads or usable_cores())
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.scratch: Scratch = LocalScratch(folder, lambda: self.memory.spare_bytes)
        self._make_way: Callable[[], None] | None = None
        self.limit_scratch()
        self._pool = ThreadPoolExecutor(self.memory.threads)
        self._side = ThreadPoolExecutor(1)
        self._pool_threads = self.memory.threads

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.closed = True
        self._pool.shutdown(cancel_futures=True)
        self._side.shutdown()
        self.scratch.close()

    @property
    def slots(self) -> int:
        """How many tasks run at once."""
        return self.memory.threads

    @property
    def task_bytes(self) -> int:
        return self.memory.task_bytes

    def scanning_memory(self, batches: Sequence[int]) -> int:
        """Return the memory that this process needs to scan batches of these sizes."""
        return SCANNING_BYTES * sum(batches)

    def limit_scratch(self, held: int = 0) -> None:
        """Give waiting arrays the memory that is free now, minus `held` bytes. The rest spill."""
        self.scratch.set_limit(self.memory.waiting_bytes - held)

    def reserve_more(self, size: int, purpose: str) -> None:
        """Set `size` bytes aside on top of what is reserved already."""
        self.reserve(self.memory.reserved + size, purpose)

    def reserve(self, size: int, purpose: str) -> None:
        """Set `size` bytes aside in all, and move waiting arrays to disk to make room."""
        self.memory.reserve(size, purpose)
        self.limit_scratch()

    @contextmanager
    def reading(self, make_way: Callable[[], None] | None = None) -> Iterator[None]:
        """Let readers reserve memory. `make_way` finishes the tasks that then no longer fit."""
        self._make_way = make_way
        yield
        self._make_way = None
        self.memory.reading = 0
        self.limit_scratch()

    def reserve_for_reading(self, size: int, purpose: str) -> None:
        """Set memory aside for a reader, until it asks for another size or reading ends."""
        self.memory.reading = size
        self.reserve_more(0, purpose)
        if self._make_way:
            self._make_way()

    @contextmanager
    def reserving(self, size: int, purpose: str) -> Iterator[None]:
        """Set some more memory aside for a while."""
        before = self.memory.reserved
        self.reserve_more(size, purpose)
        yield
        self.reserve(before, purpose)

    def submit(self, task: Callable[[Item], Result], item: Item) -> Future[Result]:
        return self._pool.submit(task, item)

    def window(self, queued: int = 0) -> int:
        """Return how many tasks may be unfinished, with `queued` extra ones waiting to start."""
        threads = self.memory.threads
        return threads + 1 + queued if threads == self._pool_threads else threads

    def scan(self, scan: Scan) -> None:
        """Read and scan a corpus. A cluster lets its workers read the files that they can reach."""
        scan.run()

    def call(self, task: Callable[[], Result]) -> Result:
        """Do work that needs no more than the memory reserved, wherever there is room for it."""
        return task()

    def begin(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """Start work as `call` does, but in the background. Call the result to wait for it."""
        if self.memory.threads == 1:
            return task
        return self._side.submit(task).result

    def stream(
        self, task: Callable[[Item], Result], items: Iterable[Item], queued: int = 0
    ) -> Iterator[Result]:
        """Run `task` on each item, and yield the results in order."""
        return in_order((self.submit(task, item) for item in items), lambda: self.window(queued))

    def map_here(self, task: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Yield the results in order from this process's threads, even on a cluster."""
        return thread_map(task, items, self.memory.threads)

    def run(
        self, stage: str, task: Callable[[Item], Result], items: Iterable[Item], count: int
    ) -> list[Result]:
        self.memory.tidy()
        results = []
        self.progress(stage, 0, count)
        for result in self.stream(task, items, _QUEUED_PER_SLOT * self.slots):
            results.append(result)
            self.progress(stage, len(results), count)
        self.memory.tidy()
        return results
