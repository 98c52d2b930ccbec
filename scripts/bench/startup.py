"""A whole process that makes one prediction, against one that only imports numpy."""

import sys
from collections.abc import Iterator
from functools import partial

from bench.figures import Figure
from bench.process import in_turns, run
from bench.workspace import NGRAM, Workspace

RUNS = 9
TEXT = "i want to"
PROGRAM = f"import sys, ngram; print(ngram.load(sys.argv[1]).predict({TEXT!r}))"


def figures(work: Workspace) -> Iterator[Figure]:
    default, largest = work.raw_model().path, work.tokenized_model(5).path
    commands = {
        "Python, default": (sys.executable, "-c", PROGRAM, default),
        "Python, Kneser-Ney 5": (sys.executable, "-c", PROGRAM, largest),
        "`ngram predict`, default": (NGRAM, "predict", "-m", default, TEXT),
        "`ngram predict`, Kneser-Ney 5": (NGRAM, "predict", "-m", largest, TEXT),
    }
    baseline = partial(run, sys.executable, "-c", "import numpy")
    for name, command in commands.items():
        ours, numpy = in_turns([partial(run, *command), baseline], RUNS)
        yield Figure(f"Start to first prediction, {name}", "s", ours, numpy)
