"""A general model and one novel, tested on another: a mix against `merge`."""

import time
from collections.abc import Iterator
from pathlib import Path

import ngram
from bench.figures import Figure
from bench.learning import halves, top3
from bench.workspace import Workspace

TRAIN, TUNE, TEST = "prideprejudice.txt", "persuasion.txt", "sensesensibility.txt"
TEST_PARAGRAPHS = 400


def unwrapped(novel: Path, folder: Path) -> Path:
    """A paragraph a line, as the general text has, since `merge` needs like settings."""
    first, second = halves(novel)
    path = folder / f"unwrapped-{novel.name}"
    path.write_text("\n".join(first + second), encoding="utf-8")
    return path


def figures(work: Workspace) -> Iterator[Figure]:
    novels = work.require("novels") / "austen"
    train, tune = (unwrapped(novels / name, work.folder) for name in (TRAIN, TUNE))
    test = halves(novels / TEST)[1][:TEST_PARAGRAPHS]
    flags = ("--order", 4, "--smoothing", "kneser-ney")
    models = [ngram.load(each.path) for each in (work.raw_model(*flags), work.build(train, *flags))]
    start = time.perf_counter()
    both = ngram.mix(models)
    yield Figure("Mix: making one of a general model and a novel", "s", time.perf_counter() - start)
    keyboards = {
        "the general model": models[0],
        "the novel's model": models[1],
        "the two merged": ngram.merge(models),
        "the two mixed equally": both,
        "the same with `follow=False`": ngram.mix(models, follow=False),
        "mixed with fitted weights": ngram.mix(models, tune_on=tune),
        "fitted, with `follow=False`": ngram.mix(models, follow=False, tune_on=tune),
    }
    for name, keyboard in keyboards.items():
        share, microseconds = top3(keyboard, test)
        yield Figure(f"Mix: top-3 on another novel, {name}", "%", share)
        yield Figure(f"Mix: a prediction, {name}", "µs", microseconds)
