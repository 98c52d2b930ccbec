"""Give a job a place to run its tasks and to hold their results."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Protocol, Self, TypeAlias, TypeVar

from ngram.system.machine import usable_cores
from ngram.system.parallel import Item, Result, in_order, thread_map
from ngram.training.estimates import SCANNING_BYTES
from ngram.training.options import BuildOptions
from ngram.training.runtime.memory import MemoryPlan
from ngram.training.runtime.scratch import Scratch, temporary_folder

Progress: TypeAlias = Callable[[str, int, int | None], None]
Outcome = TypeVar("Outcome", covariant=True)

_QUEUED_PER_SLOT = 4  # lets short tasks pass a long one


class Scan(Protocol[Outcome]):
    def run(self) -> Outcome:
        """Read all of a corpus in this process."""


class Workspace:
    """Runs tasks on this process's threads. No task may depend on where or when it runs."""

    closed = False  # long tasks check this, so that they stop when the job does
    batch_bytes = 4 << 20  # the text for one scanning task, if memory allows

    def __init__(self, options: BuildOptions, progress: Progress | None = None) -> None:
        folder = temporary_folder(options.temp_dir)
        self.memory = MemoryPlan(options.memory_bytes, options.threads or usable_cores())
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.scratch = Scratch(folder, self.memory)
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

    def batch_limit(self) -> int:
        """Return how many bytes of text one scanning task may take."""
        return min(self.batch_bytes, self.task_bytes // SCANNING_BYTES)

    def can_scan(self, batches: Sequence[int]) -> bool:
        """Tell whether batches of text with these sizes may all be unfinished at once."""
        return len(batches) <= self.window() and self.memory.can_scan(sum(batches))

    def submit(self, task: Callable[[Item], Result], item: Item) -> Future[Result]:
        return self._pool.submit(task, item)

    def window(self, queued: int = 0) -> int:
        """Return how many tasks may be unfinished, with `queued` extra ones waiting to start."""
        threads = self.memory.threads
        return threads + 1 + queued if threads == self._pool_threads else threads

    def scan(self, scan: Scan[Result]) -> Result:
        """Read and scan a corpus. A cluster lets its workers read the files that they can reach."""
        return scan.run()

    def call(self, task: Callable[[], Result]) -> Result:
        """Do work that needs no more than the memory reserved, wherever there is room for it."""
        self.memory.tidy()
        result = task()
        self.memory.tidy()
        return result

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
        """Run a stage's `count` tasks, report its progress, and return the results in order."""
        self.memory.tidy()
        results = []
        self.progress(stage, 0, count)
        for result in self.stream(task, items, _QUEUED_PER_SLOT * self.slots):
            results.append(result)
            self.progress(stage, len(results), count)
        self.memory.tidy()
        return results
