"""Run a build's tasks on Dask distributed. Arrays pass through a folder that all can reach."""

import logging
import os
import pickle
import signal
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from multiprocessing import resource_tracker
from typing import Any, Self

from ngram.errors import ClusterError
from ngram.system.machine import available_memory
from ngram.system.parallel import Item, Result
from ngram.system.portable import POSIX
from ngram.training.cluster.reading import WorkerReading
from ngram.training.cluster.scratch import SharedScratch
from ngram.training.options import BuildOptions
from ngram.training.runtime.scratch import Handle, Scratch
from ngram.training.runtime.workspace import Progress, Workspace
from ngram.version import __version__

try:
    import distributed
    from distributed.comm import CommClosedError
except ImportError:
    raise ClusterError(
        "--cluster needs Dask; install the cluster extra, as in: pip install '.[cluster]'"
    ) from None

LOCAL = "local"

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_WORKER_SHARE = 0.4  # the share of a worker's memory to use; Dask starts to spill at 0.6
_IDLE_WORKER_BYTES = 100_000_000
_COPIES_IN_TRANSIT = 4  # copies of a batch of text that exist until its result is back


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Make the workers that start here ignore Ctrl-C, so that only the client handles it."""
    if not POSIX:
        yield
        return
    resource_tracker.ensure_running()  # starting it later would unblock the signal
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _inspect_worker(folder: str) -> tuple[str, bool]:
    return __version__, os.access(folder, os.W_OK | os.X_OK)


class ClusterWorkspace(Workspace):
    """Runs tasks on a cluster's workers, once it has been entered with `with`."""

    batch_bytes = 8 << 20

    def __init__(self, options: BuildOptions, progress: Progress | None) -> None:
        super().__init__(options, progress)
        self._address = options.cluster
        self._slots, self._worker_bytes = self.memory.threads, self.memory.task_bytes

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            self.scratch = SharedScratch(self.scratch.folder)
            stack.callback(super().__exit__)
            self._client = self._connect(stack)
            self._check_workers()
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *raised: object) -> None:
        self._stack.close()
        if isinstance(raised[1], distributed.KilledWorker):
            raise self._error("workers keep dying; give them more memory") from None
        if isinstance(raised[1], CommClosedError | distributed.CancelledError):
            raise self._error("the scheduler went away; no model was written") from None

    def _connect(self, stack: ExitStack) -> Any:
        self.progress("Connecting", 0, None)
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph")  # a batch of text
        address = self._address
        if address == LOCAL:
            affordable = available_memory() // (_IDLE_WORKER_BYTES + 2 * self.task_bytes)
            with _deaf_children():
                address = stack.enter_context(
                    distributed.LocalCluster(
                        n_workers=max(1, min(self.memory.threads, affordable)),
                        threads_per_worker=1,
                        memory_limit=0,
                        host="127.0.0.1",
                        security=True,  # or else other accounts could run code as ours
                        # Without these, Dask serves its dashboard on every interface.
                        dashboard_address="127.0.0.1:0",
                        worker_dashboard_address="127.0.0.1:0",
                        scheduler_kwargs={"dashboard": False},
                        local_directory=self.scratch.folder,
                        silence_logs=logging.CRITICAL,
                    )
                )
        try:
            client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ClusterError(
                f"--cluster {self._address}: no Dask scheduler answers there ({error}); "
                "start one with `dask scheduler`, or use --cluster local"
            ) from None
        return stack.enter_context(client)

    def _check_workers(self) -> None:
        try:
            self._client.wait_for_workers(1, timeout=_WORKER_SECONDS)
            reports = self._client.run(_inspect_worker, self.scratch.folder)
        except TimeoutError:
            raise self._error("it has no workers; start some with `dask worker`") from None
        except ImportError:
            raise self._error("a worker lacks ngram-predict; install it on each") from None
        for worker, (version, shares_folder) in reports.items():
            if version != __version__:
                raise self._error(f"{worker} has version {version}; install {__version__}")
            if not shares_folder:
                raise self._error(
                    f"{worker} cannot write to {self.scratch.folder}; "
                    "give a --temp-dir that every worker mounts at that path, as the same user"
                )
        workers = self._client.scheduler_info(n_workers=-1)["workers"].values()
        self._slots = sum(worker["nthreads"] for worker in workers)
        self._worker_bytes = min(
            int(_WORKER_SHARE * (worker["memory_limit"] or 2**62) / worker["nthreads"])
            for worker in workers
        )
        if self._address == LOCAL:
            self._worker_bytes = max(self.task_bytes, available_memory() // (2 * self._slots))

    def _error(self, cause: str) -> ClusterError:
        return ClusterError(f"--cluster {self._address}: {cause}")

    @property
    def slots(self) -> int:
        return self._slots

    @property
    def task_bytes(self) -> int:
        return min(self.memory.task_bytes, self._worker_bytes)

    def can_scan(self, batches: Sequence[int]) -> bool:
        """Count only the copies in transit, since the workers' memory holds the rest."""
        fits = _COPIES_IN_TRANSIT * sum(batches) <= self.memory.waiting_bytes
        return len(batches) <= (2 * self._slots if fits else 2)

    def submit(self, task: Callable[[Item], Result], item: Item) -> Any:
        """Send a task with its whole input, so that Dask can rerun it if its worker dies."""
        return self._client.submit(_call, _Call(task, item), pure=False)

    def scan(self, scan: Any) -> Any:
        return WorkerReading(scan, self).run(self.fits_worker)

    def fits_worker(self, size: int) -> bool:
        """Say whether a worker has room for a task that needs `size` bytes."""
        return size <= self._worker_bytes and self.memory.fits(size)

    def call(self, task: Callable[[], Result]) -> Result:
        return self.begin(task)() if self.fits_worker(self.memory.reserved) else super().call(task)

    def begin(self, task: Callable[[], Result]) -> Callable[[], Result]:
        if not self.fits_worker(self.memory.reserved):
            return super().begin(task)
        future = self.submit(partial(_with_handle, self.scratch), task)
        return lambda: future.result()()

    def window(self, queued: int = 0) -> int:
        return self._slots + (queued or self._slots)


def _with_handle(scratch: Scratch, task: Callable[[], Result]) -> Handle[Result]:
    """Run a task and return a handle, so that a large result avoids the scheduler."""
    return scratch.handle(task())


class _Call:
    """A task that is already pickled, so that the scheduler does not unpickle and search it."""

    def __init__(self, task: Callable[[Any], Any], item: object) -> None:
        self.pickled = pickle.dumps((task, item), pickle.HIGHEST_PROTOCOL)


def _call(call: _Call) -> Any:
    task, item = pickle.loads(call.pickled)
    return task(item)
