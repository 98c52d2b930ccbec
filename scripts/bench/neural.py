"""The pretrained network's time and memory, against transformers in float32 with its own cache."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice

import ngram
from bench.figures import MB, Figure
from bench.process import HERE, run, typical
from bench.workspace import Workspace
from ngram.neural.hub import Repository
from ngram.neural.transformer import DEFAULT_NETWORK, REVISIONS
from ngram.system.machine import usable_cores

WORDS = 450  # of running text, which takes the window past its first move
SCORED_LINES = 100  # of each held-out file
READY = "import sys, ngram; print(ngram.Neural(ngram.load(sys.argv[1])).complete('i want to g'))"


def figures(work: Workspace) -> Iterator[Figure]:
    model = work.raw_model().path
    text = work.folder / "neural.txt"
    with work.options.dev[0].open(encoding="utf-8") as stream:
        text.write_text(" ".join(stream.read(100 * WORDS).split()[:WORDS]), encoding="utf-8")

    repository = Repository(DEFAULT_NETWORK, REVISIONS[DEFAULT_NETWORK], afresh=False)
    # Fetched here, so that no download is timed.
    files = ("config.json", "tokenizer.json", "tokenizer_config.json", "model.safetensors")
    [folder] = {repository.find([file]).parent for file in files}
    ours = ("/usr/bin/env", f"NGRAM_CACHE={work.folder / 'neural-cache'}", sys.executable)
    first = run(*ours, "-c", READY, model)
    ready = typical(lambda: run(*ours, "-c", READY, model))
    typing = run(*ours, HERE / "neural_typing.py", model, text)
    seconds = json.loads(typing.output)
    peer = work.options.transformers and run(
        work.options.transformers, "-P", HERE / "neural_peer.py", folder, text, usable_cores()
    )

    for name, average in (("Median", statistics.median), ("Mean", statistics.mean)):
        theirs = peer and average(json.loads(peer.output)) * 1e3
        title = f"{name} next word, against transformers"
        yield Figure(title, "ms", average(seconds["words"]) * 1e3, theirs)
    yield Figure("Slowest next word, as the window moves", "ms", max(seconds["words"]) * 1e3)
    yield Figure("Mean further letter", "ms", statistics.mean(seconds["letters"]) * 1e3)
    theirs = peer and peer.peak_bytes / MB
    yield Figure("Peak memory, against transformers", "MB", typing.peak_bytes / MB, theirs)
    yield Figure("Start to first suggestion", "s", ready.seconds)
    yield Figure("The same on first use, without the download", "s", first.seconds)
    yield Figure("Peak memory on first use", "MB", first.peak_bytes / MB)


def scoring_figures(work: Workspace) -> Iterator[Figure]:
    model = ngram.load(work.raw_model("--order", 4, "--smoothing", "kneser-ney").path)
    neural, lines = ngram.Neural(model), []
    for path in work.options.dev:
        with path.open(encoding="utf-8") as stream:
            lines += islice(stream, SCORED_LINES)
    start = time.perf_counter()
    result = neural.perplexity_lines(lines)
    seconds = time.perf_counter() - start
    yield Figure("Perplexity of Kneser-Ney 4", "", model.perplexity_lines(lines).perplexity)
    yield Figure("Perplexity of the same with `--neural`", "", result.perplexity)
    yield Figure("Scoring a token with `--neural`", "ms", 1e3 * seconds / result.tokens)
