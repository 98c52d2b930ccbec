"""Run a function over a stream on several threads, keeping the order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")


def in_order(futures: Iterable[Future[Result]], window: Callable[[], int]) -> Iterator[Result]:
    """Yield results in order, taking from `futures` while fewer than `window()` are pending."""
    pending: deque[Future[Result]] = deque()
    try:
        for future in futures:
            pending.append(future)
            while len(pending) >= window():
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()


def thread_map(
    function: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Work like `map` on threads, reading only a few items ahead. One item needs no thread."""
    rest = iter(items)
    first = list(islice(rest, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    with ThreadPoolExecutor(threads) as pool:
        futures = (pool.submit(function, item) for item in chain(first, rest))
        yield from in_order(futures, lambda: threads + 2)
