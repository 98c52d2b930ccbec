"""The whole `ngram perplexity` process against KenLM's `query`, on unseen text at order 5."""

import os
import shutil
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from bench.figures import MB, Figure
from bench.process import NotGivenError, in_turns, run, typical
from bench.workspace import NGRAM, Workspace

TOKENS = 5_000_000


def copy_first_tokens(source: Path, target: Path) -> int:
    """Copy whole sentences, and return their number of tokens, with each `</s>`."""
    tokens = 0
    with source.open("rb") as lines, target.open("wb") as copy:
        for line in lines:
            copy.write(line)
            tokens += len(line.split()) + 1
            if tokens >= TOKENS:
                break
    return tokens


def confined_to(cores: int) -> tuple[str, ...]:
    """The start of a command that runs the rest on so many cores."""
    taskset = shutil.which("taskset")
    if not taskset or len(os.sched_getaffinity(0)) < cores:
        raise NotGivenError("taskset on PATH, and two cores")
    return taskset, "-c", ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))


def figures(work: Workspace) -> Iterator[Figure]:
    text = work.folder / "unseen.txt"
    long_text = work.tokenize(work.require("unseen"), "all-unseen.txt")
    tokens = copy_first_tokens(long_text, text)
    model, kenlm = work.tokenized_model(5), work.kenlm(5)
    structures = ("probing", "trie") if kenlm else ()
    queries = [partial(kenlm.query, text, each) for each in structures]
    evaluations = [partial(model.evaluate, text, *confined_to(cores)) for cores in (1, 2)]
    *peer_times, one_core, two_cores = in_turns([*queries, *evaluations])
    peers = dict(zip(structures, peer_times, strict=True))
    for cores, ours in ("one core", one_core), ("two cores", two_cores):
        name = f"Perplexity of {tokens / 1e6:.2g}M tokens, {cores}"
        if not kenlm:
            yield Figure(name, "s", ours)
        for structure, peer in peers.items():
            yield Figure(f"{name}, against {structure}", "s", ours, peer)
    if not kenlm:
        return
    nothing = work.folder / "one-word.txt"
    nothing.write_text("the\n")
    indexed = (*confined_to(1), NGRAM, "perplexity", "--index", "-m", model.path)
    whole, load = (typical(partial(run, *indexed, each)).seconds for each in (text, nothing))
    peer_load = typical(partial(kenlm.query, nothing, "probing")).seconds
    name = f"Perplexity of {tokens / 1e6:.2g}M tokens with the index, one core"
    yield Figure(f"{name}, against probing", "s", whole, peers["probing"])
    yield Figure(f"{name}, less loading", "s", whole - load, peers["probing"] - peer_load)
    # Without the index, a longer text gets quicker for each token, so this needs the whole one.
    plain = (*confined_to(1), NGRAM, "perplexity", "--no-index", "-m", model.path)
    plain_load = typical(partial(run, *plain, nothing)).seconds
    slow, quick = (typical(partial(run, *each, long_text)).seconds for each in (plain, indexed))
    if (saved := (slow - plain_load) - (quick - load)) > 0:
        length = long_text.stat().st_size * (load - plain_load) / saved
        yield Figure("Text at which the index pays, one core", "MB", length / MB)
