"""The top five from Python, and the memory that takes."""

import random
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from bench.figures import MB, Figure
from bench.process import HERE, run
from bench.workspace import SMOOTHINGS, OurModel, Workspace

CONTEXTS = 50_000
RUNS = 3


def write_contexts(files: Sequence[Path], path: Path) -> Path:
    """Beginnings of held-out lines, shuffled. No two end in the same two words: no cache helps."""
    by_ending = {}
    for file in files:
        with file.open(encoding="utf-8") as lines:
            for words in map(str.split, lines):
                for end in range(2, len(words)):
                    ending = words[end - 2].lower(), words[end - 1].lower()
                    by_ending.setdefault(ending, (words, end))
    chosen = random.Random(0).sample(list(by_ending.values()), min(CONTEXTS, len(by_ending)))
    path.write_text("".join(" ".join(words[:end]) + "\n" for words, end in chosen), "utf-8")
    return path


def measure(model: OurModel, contexts: Path) -> tuple[float, float, float]:
    """The mean and 99th percentile in µs of the median run, and the highest peak in MB."""
    runs = [
        run(sys.executable, HERE / "time_predict.py", model.path, contexts) for _ in range(RUNS)
    ]
    mean, slow = sorted([float(word) for word in each.output.split()] for each in runs)[RUNS // 2]
    return mean * 1e6, slow * 1e6, max(each.peak_bytes for each in runs) / MB


def memory_figure(name: str, peak: float) -> Figure:
    return Figure(f"Memory while predicting, {name}", "MB", peak)


def figures(work: Workspace) -> Iterator[Figure]:
    raw = write_contexts(work.options.dev, work.folder / "raw-contexts.txt")
    tokenized = write_contexts([work.dev_tokens], work.folder / "contexts.txt")

    mean, _, peak = measure(work.raw_model(), raw)
    yield Figure("Mean top-5, default, on raw text", "µs", mean)
    yield memory_figure("default", peak)

    for smoothing, title in SMOOTHINGS.items():
        name, model = f"{title} 3, tokenised", work.tokenized_model(3, smoothing)
        mean, slow, peak = measure(model, tokenized)
        yield Figure(f"Mean top-5, {name}", "µs", mean)
        yield Figure(f"99th percentile of top-5, {name}", "µs", slow)
        yield memory_figure(name, peak)

    largest = work.tokenized_model(5)
    yield memory_figure("Kneser-Ney 5, tokenised", measure(largest, tokenized)[2])
