"""How often the next held-out word is among three suggestions, by the --typing-score script.

That script takes a model and text files, and prints JSON with `top3` in percent.
"""

import json
import sys
from collections.abc import Iterator

from bench.figures import Figure, at_least
from bench.process import HERE, run
from bench.workspace import OurModel, Workspace

MODELS = [
    ("default", (), 25.0),
    ("Kneser-Ney 4", ("--smoothing", "kneser-ney", "--order", 4), 26.4),
]


def top3(work: Workspace, model: OurModel) -> float:
    scored = run(sys.executable, work.require("typing_score"), model.path, *work.options.dev)
    return json.loads(scored.output)["top3"]


def figures(work: Workspace) -> Iterator[Figure]:
    for name, flags, target in MODELS:
        share = top3(work, work.raw_model(*flags, timed=False))
        yield Figure(f"Top-3 accuracy, {name}", "%", share, target=at_least(target, "%"))
    samples = [HERE.parents[1] / "data" / f"{name}.txt" for name in ("blogs", "news", "twitter")]
    yield Figure(
        "Top-3 accuracy, starter model", "%", top3(work, work.build(*samples, timed=False))
    )
