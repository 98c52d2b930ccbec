"""Wall time and peak memory of whole processes."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).parent
MOST_RUNS = 7
ENOUGH_SECONDS = 8


FOUND = 3  # the status with which `ngram check` reports findings


class CommandError(Exception):
    """A measured command failed."""


class NotGivenError(Exception):
    """A figure needs an input that the command line did not give."""


@dataclass(frozen=True)
class Run:
    seconds: float
    peak_bytes: int
    output: str = ""


def run(*command: object, stdin: Path | None = None, stdout: Path | None = None) -> Run:
    words = [str(word) for word in command]
    with ExitStack() as stack:
        report = stack.enter_context(tempfile.NamedTemporaryFile("r"))
        result = subprocess.run(
            [sys.executable, "-I", "-S", HERE / "launch.py", report.name, *words],
            stdin=stack.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=stack.enter_context(stdout.open("wb")) if stdout else subprocess.PIPE,
            stderr=subprocess.PIPE,
            env={name: value for name, value in os.environ.items() if name != "NGRAM_MODEL"},
            encoding="utf-8",
            errors="replace",
            check=False,
        )
        if result.returncode not in (0, FOUND):
            last_lines = " ".join(result.stderr.splitlines()[-3:])
            raise CommandError(f"`{shlex.join(words)}` exited {result.returncode}: {last_lines}")
        seconds, peak_bytes = report.read().split()
    return Run(float(seconds), int(peak_bytes), result.stdout or "")


def typical(measure: Callable[[], Run], first: Run | None = None) -> Run:
    """The median time and the highest peak, over more runs the shorter they are."""
    runs = [first or measure()]
    while len(runs) < MOST_RUNS and sum(each.seconds for each in runs) < ENOUGH_SECONDS:
        runs.append(measure())
    return Run(
        statistics.median(each.seconds for each in runs),
        max(each.peak_bytes for each in runs),
        runs[-1].output,
    )


def in_turns(measures: list[Callable[[], Run]], turns: int = MOST_RUNS) -> list[float]:
    """The median time of each. They take turns, so that a busy spell slows them all."""
    rows = [[measure().seconds for measure in measures] for _ in range(turns)]
    return [statistics.median(times) for times in zip(*rows, strict=True)]
