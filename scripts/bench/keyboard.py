"""Completion and correction, by the default model and by the accurate preset."""

import json
import sys
from collections.abc import Iterator
from functools import partial
from importlib.util import find_spec
from typing import Any

from bench.figures import MB, Figure
from bench.predicting import measure, write_contexts
from bench.process import HERE, run, typical
from bench.workspace import OurModel, Workspace

ACCURATE = ("--preset", "accurate", "--by-source")
TURNS = 5  # processes, of which the middle one counts. Each time lasts only a moment


def slip_cost(result: dict[str, Any]) -> float:
    """Give the time for a misspelt word, relative to the peer's if that was measured."""
    return result["seconds"]["a slip"] / result.get("symspellpy", {"lookup": 1})["lookup"]


def typing_figures(work: Workspace, name: str, model: OurModel, *flags: str) -> Iterator[Figure]:
    [shares] = work.accuracies(model)
    yield Figure(f"Top-3 accuracy, {name}", "%", shares["top3"])
    yield Figure(f"Keystroke savings, {name}", "%", shares["keystroke_savings"])
    probe = sys.executable, HERE / "time_complete.py", model.path, *work.options.dev, *flags
    results = [json.loads(run(*probe).output) for _ in range(TURNS)]
    result = sorted(results, key=slip_cost)[TURNS // 2]
    for kind, seconds in result["seconds"].items():
        yield Figure(f"Mean `complete`, {kind}, {name}", "µs", seconds * 1e6)
    yield Figure(f"Mean `predict` at the same places, {name}", "µs", result["predict"] * 1e6)
    if peer := result.get("symspellpy"):
        ours, theirs = result["seconds"]["a slip"] * 1e6, peer["lookup"] * 1e6
        yield Figure("A misspelt word, against symspellpy's lookup", "µs", ours, theirs)
        yield Figure("Indexing the same words, symspellpy", "s", peer["index"])
    title = f"Long words with a slip among three suggestions, {name}"
    yield Figure(title, "%", result["corrected"])


def figures(work: Workspace) -> Iterator[Figure]:
    flags = ["--peer"] if find_spec("symspellpy") else []
    return typing_figures(work, "default", work.raw_model(), *flags)


def preset_figures(work: Workspace) -> Iterator[Figure]:
    name, model = "accurate preset by source", work.raw_model(*ACCURATE)
    yield Figure(f"Build time, {name}", "s", model.build.seconds)
    yield Figure(f"File size, {name}", "MB", model.bytes / MB)
    mean = measure(model, write_contexts(work.options.dev, work.folder / "raw-contexts.txt"))[0]
    yield Figure(f"Mean top-5, {name}", "µs", mean)
    text = work.folder / "raw-dev.txt"
    text.write_bytes(b"".join(path.read_bytes() for path in work.options.dev))
    scored = typical(partial(model.evaluate, text))
    rate = json.loads(scored.output)["tokens"] / scored.seconds
    yield Figure(f"Scoring rate of `ngram perplexity`, {name}", "tokens/s", rate)
    yield from typing_figures(work, name, model)
