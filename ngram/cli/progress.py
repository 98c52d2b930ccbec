"""A progress bar on standard error, for terminals only."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int | None], None] | None]:
    """Give a function of (stage, done, total) that draws the bar, or None without a terminal."""
    if sys.stderr is None or not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeRemainingColumn,
    )

    bar = Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(compact=True),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("Starting", total=None)

    def draw(stage: str, done: int, total: int | None) -> None:
        if stage != bar.tasks[0].description:
            bar.reset(task)  # so that the time left is this stage's alone
        bar.tasks[0].total = total  # `update` takes None for "as before", not for "unknown"
        bar.update(task, description=stage, completed=done)

    with bar:
        yield draw
