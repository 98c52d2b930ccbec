"""Scoring from KenLM's binary files, against KenLM on the same files, at order 5."""

import json
import statistics
import sys
from collections.abc import Iterator
from functools import partial

from bench.calling import TURNS
from bench.figures import Figure
from bench.peer import STRUCTURES
from bench.process import HERE, run, typical
from bench.workspace import NGRAM, Workspace

MODULES = ("ngram.kenlm", "kenlm")
CALLS = ("`score(line)`", "One word after a context")


def figures(work: Workspace) -> Iterator[Figure]:
    work.require("kenlm")
    kenlm, probe = work.kenlm(5), (sys.executable, HERE / "time_calls.py")
    for structure in STRUCTURES:
        path = kenlm.binary(structure)
        turns = [
            {each: json.loads(run(*probe, each, path, work.dev_tokens).output) for each in MODULES}
            for _ in range(TURNS)
        ]
        for call in CALLS:
            times = (statistics.median(turn[each][call] for turn in turns) for each in MODULES)
            yield Figure(f"{call}, {structure}", "µs", *(1e6 * each for each in times))
        ours = typical(partial(run, NGRAM, "perplexity", "-m", path, kenlm.text, "--index"))
        peer = typical(partial(kenlm.query, kenlm.text, structure))
        yield Figure(f"Perplexity of a file, {structure}", "s", ours.seconds, peer.seconds)
    imported = run(NGRAM, "import", kenlm.binary("trie"), "-o", work.folder / "trie.ngram")
    yield Figure("Importing the trie", "s", imported.seconds)
