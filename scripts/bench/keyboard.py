"""The accurate preset, completion and correction."""

import json
import sys
from collections.abc import Iterator

from bench.figures import MB, Figure, at_least, times_as_fast
from bench.predicting import measure, write_contexts
from bench.process import HERE, run
from bench.workspace import OurModel, Workspace

ACCURATE = ("--preset", "accurate", "--by-source")


def typing_figures(
    work: Workspace, name: str, model: OurModel, least: dict[str, float]
) -> Iterator[Figure]:
    script = work.require("typing_score")
    scored = run(sys.executable, script, model.path, *work.options.dev, "--keystrokes")
    shares = json.loads(scored.output)
    for field, title in (("top3", "Top-3 accuracy"), ("keystroke_savings", "Keystroke savings")):
        target = at_least(least[field], "%") if field in least else None
        yield Figure(f"{title}, {name}", "%", shares[field], target=target)


def completion_figures(
    work: Workspace, name: str, model: OurModel, scan: float | None
) -> Iterator[Figure]:
    probe = run(sys.executable, HERE / "time_complete.py", model.path, *work.options.dev)
    result = json.loads(probe.output)
    for kind, seconds in result["seconds"].items():
        yield Figure(
            f"Mean `complete`, {kind}, {name}", "µs", seconds * 1e6, scan, times_as_fast(200)
        )
    title = f"Long words with a slip among three suggestions, {name}"
    yield Figure(title, "%", result["corrected"], target=at_least(90.0, "%"))


def figures(work: Workspace) -> Iterator[Figure]:
    trigrams, kenlm = work.kenlm(3), work.kenlm(5)
    tokenized = write_contexts([work.dev_tokens], work.folder / "contexts.txt")
    scan = trigrams and trigrams.scan_seconds(tokenized) * 1e6
    yield from typing_figures(work, "default", work.raw_model(), {})
    yield from completion_figures(work, "default", work.raw_model(), scan)

    name, model = "accurate preset by source", work.raw_model(*ACCURATE)
    peer = kenlm and kenlm.build.seconds
    yield Figure(
        f"Build time, {name}, against order 5", "s", model.build.seconds, peer, times_as_fast(1)
    )
    yield Figure(f"File size, {name}", "MB", model.bytes / MB)
    yield from typing_figures(work, name, model, {"top3": 28.0, "keystroke_savings": 50.7})
    mean = measure(model, write_contexts(work.options.dev, work.folder / "raw-contexts.txt"))[0]
    yield Figure(f"Mean top-5, {name}", "µs", mean, scan, times_as_fast(200))
    yield from completion_figures(work, name, model, scan)
