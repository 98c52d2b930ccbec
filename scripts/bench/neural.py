"""The pretrained network's time and memory, against llama.cpp at 8 bits on the same threads."""

import json
import statistics
import sys
import time
from collections.abc import Iterator
from itertools import islice

import ngram
from bench.figures import MB, Figure
from bench.process import HERE, CommandError, run, typical
from bench.workspace import Workspace
from ngram.neural.hub import Repository
from ngram.neural.session import _MAX_THREADS
from ngram.neural.tokenizing import load_tokenizer
from ngram.neural.transformer import DEFAULT_NETWORK, REVISIONS
from ngram.system.machine import usable_cores

WORDS = 450  # of running text, which takes the window past its first move
PARAMETERS = 134_515_008  # of the default network
SCORED_LINES = 100  # of each held-out file
READY = "import sys, ngram; print(ngram.Neural(ngram.load(sys.argv[1])).complete('i want to g'))"


def llama_bench(work: Workspace, flash_attention: bool) -> tuple[float, float]:
    """Give llama.cpp's mean milliseconds for a subword, and its peak memory in MB."""
    tool, gguf = work.require("llama_bench"), work.require("gguf")
    processor = ("--threads", min(usable_cores(), _MAX_THREADS), "--n-gpu-layers", 0)
    # Its context grows from nothing, as ours does, and stays a little shorter.
    test = ("--n-prompt", 0, "--n-gen", WORDS, "--flash-attn", int(flash_attention))
    result = run(tool, "--model", gguf, *processor, *test, "--repetitions", 1, "--output", "json")
    [report] = json.loads(result.output)
    if report["model_n_params"] != PARAMETERS or not report["model_type"].endswith("Q8_0"):
        raise CommandError(f"{gguf} is not {DEFAULT_NETWORK} in Q8_0")
    return report["avg_ns"] / 1e6 / WORDS, result.peak_bytes / MB


def figures(work: Workspace) -> Iterator[Figure]:
    subword = memory = None
    # The page must not lose its peer to a forgotten option.
    if work.options.llama_bench or work.options.gguf or work.options.update:
        subword, memory = min(llama_bench(work, flash) for flash in (False, True))

    model = work.raw_model().path
    text = work.folder / "neural.txt"
    with work.options.dev[0].open(encoding="utf-8") as stream:
        text.write_text(" ".join(stream.read(100 * WORDS).split()[:WORDS]), encoding="utf-8")

    repository = Repository(DEFAULT_NETWORK, REVISIONS[DEFAULT_NETWORK], afresh=False)
    # Fetched here, so that no download is timed.
    files = ("config.json", "tokenizer.json", "model.safetensors")
    [folder] = {repository.find([file]).parent for file in files}
    ours = ("/usr/bin/env", f"NGRAM_CACHE={work.folder / 'neural-cache'}", sys.executable)
    first = run(*ours, "-c", READY, model)
    ready = typical(lambda: run(*ours, "-c", READY, model))
    typing = run(*ours, HERE / "neural_typing.py", model, text)
    seconds = json.loads(typing.output)
    tokenizer = load_tokenizer((folder / "tokenizer.json").read_bytes())
    subwords = len(tokenizer.encode(text.read_text(encoding="utf-8")).ids)

    words = [1e3 * each for each in seconds["words"]]
    title = "Mean next word, against one subword in llama.cpp"
    yield Figure(title, "ms", statistics.mean(words), subword)
    yield Figure("Subwords in a word of this text", "", subwords / len(words))
    yield Figure("Median next word", "ms", statistics.median(words))
    yield Figure("Slowest next word, as the window moves", "ms", max(words))
    yield Figure("Mean further letter", "ms", statistics.mean(seconds["letters"]) * 1e3)
    yield Figure("Peak memory, against llama.cpp", "MB", typing.peak_bytes / MB, memory)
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
