"""What `--preset best` gains and costs. The peer is the accurate preset of the same text."""

import sys
from collections.abc import Iterator

import ngram
from bench.figures import MB, Figure
from bench.keyboard import ACCURATE
from bench.pretrained import top3, words_in_context
from bench.process import HERE, run, typical
from bench.workspace import OurModel, Workspace

BEST = ("--preset", "best", "--by-source")
PRESETS = ("best", "accurate")
SMALL_TEXTS = ("ca", "fr", "tr")


def accuracy_figures(work: Workspace, name: str, *models: OurModel) -> Iterator[Figure]:
    ours, peer = work.accuracies(*models)
    yield Figure(f"Top-3{name}", "%", ours["top3"], peer["top3"])
    yield Figure(
        f"Keystrokes saved{name}", "%", ours["keystroke_savings"], peer["keystroke_savings"]
    )


def word_microseconds(work: Workspace, model: OurModel) -> float:
    def typed():
        return run(sys.executable, HERE / "time_words.py", model.path, *work.options.dev)

    return float(typical(typed).output) * 1e6


def figures(work: Workspace) -> Iterator[Figure]:
    models = best, accurate = work.raw_model(*BEST), work.raw_model(*ACCURATE)
    yield Figure("Build time", "s", best.first_build.seconds, accurate.build.seconds)
    yield Figure("Its peak memory", "MB", *(each.first_build.peak_bytes / MB for each in models))
    yield Figure("File size", "MB", best.bytes / MB, accurate.bytes / MB)
    yield Figure("Mean next word", "µs", *(word_microseconds(work, each) for each in models))
    yield from accuracy_figures(work, "", *models)
    for path in work.require("messages"):
        shares = (ngram.load(each.path).accuracy(path).top3 for each in models)
        yield Figure(f"Top-3 on the short messages of {path.name}", "%", *shares)


def small_file_figures(work: Workspace) -> Iterator[Figure]:
    models = [work.raw_model(*flags, "--max-size", "5MB") for flags in (BEST, ACCURATE)]
    yield from accuracy_figures(work, " with `--max-size 5MB`", *models)


def small_text_figures(work: Workspace) -> Iterator[Figure]:
    train, test = (work.require("ptb") / f"ptb.{part}.txt" for part in ("train", "test"))
    models = [work.build(train, "--tokenized", "--preset", each) for each in PRESETS]
    perplexities = (each.perplexity(test)["perplexity"] for each in models)
    yield Figure("Penn Treebank perplexity", "", *perplexities)

    train, test = work.require("german")[0], work.require("german_dev")
    models = [work.build(train, "--language", "de", "--preset", each) for each in PRESETS]
    shares = (ngram.load(each.path).accuracy(test).top3 for each in models)
    yield Figure("Top-3 on German tweets", "%", *shares)

    for language in SMALL_TEXTS:
        path = work.require("languages") / f"{language}.txt"
        lines = path.read_text(encoding="utf-8").splitlines()
        cut = len(lines) * 9 // 10
        small = [ngram.build_from_lines(lines[:cut], preset=each) for each in PRESETS]
        cases = list(words_in_context(small[0], lines[cut:]))
        name = f"Top-3 in {language}, from {small[0].info()['words']:,} words"
        yield Figure(name, "%", *(top3(each, cases) for each in small))
