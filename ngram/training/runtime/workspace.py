"""Where a build's tasks run and where their results wait."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Self, TypeAlias

from ngram.system.machine import usable_cores
from ngram.system.parallel import Item, Result, in_order
from ngram.training.options import BuildOptions
from ngram.training.runtime.memory import MemoryPlan
from ngram.training.runtime.scratch import LocalScratch, Scratch, temporary_folder
from ngram.training.runtime.shared_scratch import remove_abandoned

Progress: TypeAlias = Callable[[str, int, int | None], None]

SCANNING_BYTES = 28  # for each byte of text, reached when no word repeats

_QUEUED_PER_SLOT = 4  # lets short tasks pass a long one


class Workspace:
    """Threads of this process. Tasks must not depend on where or in what order they run."""

    closed = False  # a long task asks, so that it does not hold up the end
    batch_bytes = 4 << 20  # of text for one scanning task, memory permitting
    is_distributed = False

    def __init__(self, options: BuildOptions, progress: Progress | None = None) -> None:
        folder = temporary_folder(options.temp_dir)
        remove_abandoned(folder)
        self.memory = MemoryPlan(options.memory_bytes, options.threads or usable_cores())
        self.progress: Progress = progress or (lambda stage, done, total: None)
        self.scratch: Scratch = LocalScratch(folder, lambda: self.memory.spare_bytes)
        self._make_way: Callable[[], None] | None = None
        self.scratch.set_limit(self.memory.waiting_bytes)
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
        """What this process may need for scanning tasks with so many bytes of text each."""
        return SCANNING_BYTES * sum(batches)

    def reserve(self, size: int, purpose: str) -> None:
        """Set memory aside for the coordinator, moving waiting arrays to disk if need be."""
        self.memory.reserve(size, purpose)
        self.scratch.set_limit(self.memory.waiting_bytes)

    @contextmanager
    def reading(self, make_way: Callable[[], None]) -> Iterator[None]:
        """`make_way` finishes the tasks that no longer fit beside the reader."""
        self._make_way = make_way
        yield
        self._make_way = None
        self.memory.reading = 0
        self.scratch.set_limit(self.memory.waiting_bytes)

    def reserve_for_reading(self, size: int, purpose: str) -> None:
        """The reader needs this on top of all else, until it says otherwise or scanning ends."""
        self.memory.reading = size
        self.reserve(self.memory.reserved, purpose)
        if self._make_way:
            self._make_way()

    @contextmanager
    def reserving(self, size: int, purpose: str) -> Iterator[None]:
        """Set some more memory aside for a while."""
        before = self.memory.reserved
        self.reserve(before + size, purpose)
        yield
        self.reserve(before, purpose)

    def submit(self, task: Callable[[Item], Result], item: Item) -> Future[Result]:
        return self._pool.submit(task, item)

    def window(self, queued: int = 0) -> int:
        """How many tasks may be unfinished, with `queued` more than usual waiting for a thread."""
        threads = self.memory.threads
        return threads + 1 + queued if threads == self._pool_threads else threads

    def fits_worker(self, size: int) -> bool:
        """Whether another process has room for a task that needs `size` bytes."""
        return False

    def call(self, task: Callable[[], Result]) -> Result:
        """Do work that needs no more than the memory reserved, wherever there is room for it."""
        return task()

    def begin(self, task: Callable[[], Result]) -> Callable[[], Result]:
        """As `call`, but beside the stages. Call the result to get it."""
        if self.memory.threads == 1:
            return task
        return self._side.submit(task).result

    def stream(
        self, task: Callable[[Item], Result], items: Iterable[Item], queued: int = 0
    ) -> Iterator[Result]:
        """The results in order."""
        return in_order((self.submit(task, item) for item in items), lambda: self.window(queued))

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
