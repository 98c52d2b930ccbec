"""Run as many scanning tasks at a time as fit in memory."""

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Generic

from ngram.system.parallel import Item, Result
from ngram.text.pieces import PIECE_BYTES
from ngram.training.runtime.memory import SMALLEST_TASK
from ngram.training.runtime.workspace import SCANNING_BYTES, Workspace


class ScanQueue(Generic[Item, Result]):
    """Reserves each task's worst-case memory from its start until `take` has used its result."""

    def __init__(
        self, task: Callable[[Item], Result], take: Callable[[Result], None], workspace: Workspace
    ) -> None:
        self._task, self._take, self._workspace = task, take, workspace
        self._pending: deque[tuple[Future[Result], int]] = deque()

    def add(self, item: Item, text_bytes: int) -> None:
        workspace = self._workspace
        # A piece cannot be split, and at its worst it needs more than the smallest task.
        if (excess := SCANNING_BYTES * min(text_bytes, PIECE_BYTES) - SMALLEST_TASK) > 0:
            workspace.memory.require(excess, "scanning this text")
        self.make_way(text_bytes)
        workspace.memory.scanning = self._memory(text_bytes)
        workspace.limit_scratch()
        self._pending.append((workspace.submit(self._task, item), text_bytes))
        while len(self._pending) >= workspace.window():
            self._take_oldest()

    def make_way(self, text_bytes: int = 0) -> None:
        while self._pending and self._memory(text_bytes) > self._workspace.memory.scanning_bytes:
            self._take_oldest()

    def finish(self) -> None:
        while self._pending:
            self._take_oldest()
        self._workspace.memory.scanning = 0

    def _memory(self, text_bytes: int) -> int:
        return self._workspace.scanning_memory([text_bytes, *(size for _, size in self._pending)])

    def _take_oldest(self) -> None:
        self._take(self._pending.popleft()[0].result())
