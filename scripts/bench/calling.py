"""Single scoring calls from Python, against KenLM's module, at order 5."""

import json
import statistics
import sys
from collections.abc import Iterator

from bench.figures import MB, Figure
from bench.process import HERE, run
from bench.workspace import Workspace

TURNS = 5
RIVALS = {  # each of our toolkits, with its label and the structure that it is held against
    "ours": ("", "trie"),
    "indexed": (" with the index", "probing"),
    "ngram.kenlm": (" by `ngram.kenlm`", "probing"),
}


def figures(work: Workspace) -> Iterator[Figure]:
    work.require("kenlm")
    path = work.tokenized_model(5).path
    models = {toolkit: (toolkit, path) for toolkit in RIVALS}
    models |= {each: ("kenlm", work.kenlm(5).binary(each)) for each in ("probing", "trie")}
    probe = (sys.executable, HERE / "time_calls.py")
    turns = [
        {name: run(*probe, *model, work.dev_tokens) for name, model in models.items()}
        for _ in range(TURNS)
    ]

    def microseconds(name: str, call: str) -> float:
        return 1e6 * float(statistics.median(json.loads(turn[name].output)[call] for turn in turns))

    for toolkit, (label, peer) in RIVALS.items():
        for call in json.loads(turns[0][toolkit].output):
            times = microseconds(toolkit, call), microseconds(peer, call)
            yield Figure(f"{call}{label}, against {peer}", "µs", *times)
        peaks = (turns[0][name].peak_bytes / MB for name in (toolkit, peer))
        yield Figure(f"Peak memory{label}, against {peer}", "MB", *peaks)
    for toolkit in ("ours", "indexed"):
        threads = run(sys.executable, HERE / "time_threads.py", toolkit, path, work.dev_tokens)
        one, two = (1e6 * seconds for seconds in json.loads(threads.output))
        name = f"A list of 20 lines{RIVALS[toolkit][0]}, two threads against one"
        yield Figure(name, "µs", two, one)
