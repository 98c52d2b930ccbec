"""Gap filling, not repeating, and the times of the calls that assistive apps make."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from time import process_time

import ngram
from bench.figures import Figure
from bench.workspace import Workspace
from ngram.keyboard.keyboard import warm

GAPS, TIMED_GAPS, TYPED_WORDS, TURNS = 3000, 3000, 2000, 3
WORD = re.compile(r"(?<!\S)[A-Za-z]+(?=[.,;:!?]*(?!\S))")

Gap = tuple[str, str, str]
"""The text before a word, the word, and the text after it."""


def sampled_gaps(files: Sequence[Path], seed: int = 0) -> list[Gap]:
    lines = [line for file in files for line in file.read_text(encoding="utf-8").split("\n")]
    rng = random.Random(seed)
    lines = rng.sample(lines, min(len(lines), GAPS))
    words = [word for line in lines for word in WORD.finditer(line)]
    return [
        (word.string[: word.start()], word[0].lower(), word.string[word.end() :])
        for word in rng.sample(words, min(len(words), GAPS))
    ]


def share_filled(model: ngram.Model, gaps: list[Gap], both_sides: bool) -> float:
    return (
        100
        * sum(
            word in map(str.lower, model.predict(before, after=after if both_sides else ""))
            for before, word, after in gaps
        )
        / len(gaps)
    )


def calls(model: ngram.Model) -> dict[str, Callable[[str, str, str], object]]:
    return {
        "`predict` with `after`": lambda before, _, after: model.predict(before, after=after),
        "`complete` of one letter": lambda before, word, _: model.complete(before + word[0]),
        "`complete` of three letters": lambda before, word, _: model.complete(before + word[:3]),
        "`complete` of one letter with `after`": lambda before, word, after: model.complete(
            before + word[0], after=after
        ),
        "`complete` of three letters with `repeat=False`": lambda before, word, _: model.complete(
            before + word[:3], repeat=False
        ),
        "`choose` among four": lambda before, word, after: model.choose(
            before, [word, "the", "ice cream", "asphalt"], after
        ),
        "`letters` at the start of a word": lambda before, *_: model.letters(before),
        "`letters` after two": lambda before, word, _: model.letters(before + word[:2]),
        "`phrases`": lambda before, *_: model.phrases(before),
    }


def mean_seconds(call: Callable[[str, str, str], object], gaps: list[Gap]) -> float:
    start = process_time()
    for gap in gaps:
        call(*gap)
    return (process_time() - start) / len(gaps)


def timings(model: ngram.Model, files: Sequence[Path]) -> Iterator[Figure]:
    """Time each call on a sample of its own, beside a plain `predict` on yet another."""
    warm(model)
    for number, (name, call) in enumerate(calls(model).items()):
        call("Out of a ", "new", " way")  # builds what this call needs
        own, other = (sampled_gaps(files, 2 * number + seed)[:TIMED_GAPS] for seed in (1, 2))
        plain = seconds = 0.0
        for turn in range(TURNS):  # so that a change in the machine's speed slows both
            plain += mean_seconds(lambda before, *_: model.predict(before), other[turn::TURNS])
            seconds += mean_seconds(call, own[turn::TURNS])
        yield Figure(f"Mean {name}", "µs", seconds / TURNS * 1e6)
        yield Figure(f"Mean {name}, in plain predictions", "x", seconds / plain)


def figures(work: Workspace) -> Iterator[Figure]:
    model, gaps = ngram.load(work.raw_model().path), sampled_gaps(work.options.dev)
    yield from timings(model, work.options.dev)
    for name, both_sides in (("the left side", False), ("both sides", True)):
        yield Figure(f"Gap filling, top-3 from {name}", "%", share_filled(model, gaps, both_sides))
    for repeat in (True, False):
        saved = model.accuracy(work.options.dev, TYPED_WORDS, repeat=repeat).keystroke_savings
        yield Figure(f"Keystroke savings with `repeat={repeat}`", "%", saved)
