"""Builds under a memory cap, growth from 10M to 100M words, and a cluster's unit costs."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path

from bench.figures import MB, Figure, at_most, times_as_fast
from bench.predicting import measure, write_contexts
from bench.process import HERE, run
from bench.workspace import Workspace

SMALL_WORDS = 10_000_000


def copy_first_words(source: Path, target: Path, wanted: int) -> Path:
    with source.open("rb") as lines, target.open("wb") as copy:
        for line in lines:
            copy.write(line)
            wanted -= len(line.split())
            if wanted <= 0:
                break
    return target


def capped_figures(work: Workspace) -> Iterator[Figure]:
    name = "training and unseen text, Kneser-Ney 5"
    arguments = (*work.require("unseen"), "--order", 5, "--smoothing", "kneser-ney")
    free, capped = work.raw_model(*arguments), work.raw_model(*arguments, "--memory", "500MB")
    yield Figure(f"Build time, {name}, no cap", "s", free.build.seconds)
    limit = at_most(2 * free.build.seconds, "s", "twice that")
    yield Figure(f"Build time, {name}, --memory 500MB", "s", capped.build.seconds, target=limit)
    peak = capped.build.peak_bytes / MB
    yield Figure(f"Build memory, {name}, --memory 500MB", "MB", peak, target=at_most(500, "MB"))


def growth_figures(work: Workspace) -> Iterator[Figure]:
    text = work.require("large")
    head = copy_first_words(text, work.folder / "head.txt", SMALL_WORDS)
    small, large = (work.build(each, "--memory", "1GB") for each in (head, text))
    kenlm = work.options.kenlm and work.kenlm(3, text=work.tokenize([text], "large.txt"))
    name = "100M words, --memory 1GB"
    seconds, peak = large.build.seconds, large.build.peak_bytes / MB
    yield Figure(
        f"Build time, {name}", "s", seconds, kenlm and kenlm.build.seconds, times_as_fast(4)
    )
    peer = kenlm and kenlm.build.peak_bytes / MB
    yield Figure(f"Build memory, {name}", "MB", peak, peer, at_most(1000, "MB"))
    yield Figure(
        f"File size, {name}", "MB", large.bytes / MB, kenlm and kenlm.trie.stat().st_size / MB
    )
    growth = seconds / small.build.seconds
    yield Figure("Build time, 100M words over 10M", "x", growth, target=at_most(13, "x"))
    contexts = write_contexts(work.options.dev, work.folder / "raw-contexts.txt")
    growth = measure(large, contexts)[0] / measure(small, contexts)[0]
    yield Figure("Mean top-5, 100M words over 10M", "x", growth, target=at_most(2, "x"))


def cluster_figures(work: Workspace) -> Iterator[Figure]:
    probe = HERE / "time_cluster.py"
    costs = json.loads(run(sys.executable, probe, work.require("large"), work.folder).output)
    for name, (unit, value) in costs.items():
        yield Figure(f"--cluster local, 100M words: {name}", unit, value)
