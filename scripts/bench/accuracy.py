"""How often the next held-out word is among three suggestions, by the --typing-score script.

That script takes a model and text files, and prints JSON with `top3` in percent.
"""

import json
import sys
from collections.abc import Iterator

from bench.figures import Figure, at_least
from bench.process import run
from bench.workspace import Workspace

MODELS = [
    ("default", (), 25.0),
    ("Kneser-Ney 4", ("--smoothing", "kneser-ney", "--order", 4), 26.4),
]


def figures(work: Workspace) -> Iterator[Figure]:
    script = work.require("typing_score")
    for name, flags, target in MODELS:
        scored = run(sys.executable, script, work.raw_model(*flags).path, *work.options.dev)
        top3 = json.loads(scored.output)["top3"]
        yield Figure(f"Top-3 accuracy, {name}", "%", top3, target=at_least(target, "%"))
