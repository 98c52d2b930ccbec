"""Correcting and checking: real misspellings, harm to edited prose, calibration and speed.

Every figure is of the half of each file that scripts/fit_confidence.py did not read.
"""

import random
import re
import shutil
import subprocess
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import mean
from time import perf_counter, process_time

import ngram
from bench import time_complete
from bench.figures import Figure
from bench.mistyping import WORD, Sample, halves, paired, plain, replaced, with_slip
from bench.process import NotGivenError
from bench.short_texts import riddled
from bench.workspace import Workspace
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.proofreading.findings import sure
from ngram.public.starter import default_model

LINES = 1500  # of each held-out file
SLIP_RATE, LONG_WORD = 0.03, re.compile(r"(?<!\S)[a-z]{5,}(?!\S)")
UNFITTED_LANGUAGE = "ca.txt"  # the confidence model has seen no Catalan
BANDS = (0.25, 0.5), (0.5, 0.7), (0.7, 0.85), (0.85, 0.95), (0.95, 1.01)  # of confidence


def is_right(sample: Sample, start: int, end: int, words: list[str]) -> bool:
    """Test whether the first of these words mends a mistake."""
    return any(
        plain(sample.text[first:start] + word + sample.text[end:last]) == plain(meant)
        for first, last, meant in sample.mistakes
        for word in words[:1]
        if first <= start < last
    )


def aspell(samples: list[Sample]) -> Iterator[list[tuple[int, int, list[str]]]]:
    """Give the places that Aspell marks in each sample, with its suggestions."""
    lines = "".join(f"^{each.text.replace('’', chr(39))}\n" for each in samples)
    command = ["aspell", "--lang=en_US", "--encoding=utf-8", "pipe"]
    result = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", check=True)
    marks: list[tuple[int, int, list[str]]] = []
    for line in result.stdout.splitlines()[1:]:
        if not line:
            yield marks
            marks = []
        elif line[0] in "&#":
            head, _, fixes = line.partition(": ")
            _, word, *_, offset = head.split()
            marks.append((int(offset) - 1, int(offset) - 1 + len(word), fixes.split(", ")))


def shares(samples: list[Sample], marks: list[list[tuple]], changes: list[list[tuple]]) -> list:
    """Give the percentages of the mistakes that are fixed and that are marked."""
    fixed = sum(
        is_right(sample, *each[:3])
        for sample, made in zip(samples, changes, strict=True)
        for each in made
    )
    marked = sum(
        any(each[0] < end and start < each[1] for each in found)
        for sample, found in zip(samples, marks, strict=True)
        for start, end, _ in sample.mistakes
    )
    return [100 * each / sum(len(s.mistakes) for s in samples) for each in (fixed, marked)]


def misspelt_figures(model: Keyboard, name: str, samples: list[Sample]) -> Iterator[Figure]:
    found = [model.check(each.text) for each in samples]
    ours, peer = shares(samples, found, list(map(sure, found))), [None, None]
    if shutil.which("aspell"):
        marks = list(aspell(samples))
        peer = shares(samples, marks, marks)
    yield Figure(f"Misspellings fixed, {name}", "%", ours[0], peer[0])
    yield Figure(f"Misspellings marked, {name}", "%", ours[1], peer[1])


def offered(model: Keyboard, samples: list[Sample]) -> float:
    """Give the percentage of mistakes whose right form is among three completions, once typed."""
    return 100 * mean(
        plain(meant) in map(plain, model.complete(text[:end], k=3))
        for text, mistakes in samples
        for _, end, meant in mistakes
    )


def judged(path: Path) -> Sample:
    return Sample("\n".join(halves(path)[1]), [])


def per_10_000(count: int, text: str) -> float:
    return 10_000 * count / len(text.split())


def changes(model: Keyboard, text: str) -> float:
    return per_10_000(len(model.corrections(text)), text)


def edited_figures(model: Keyboard, path: Path) -> Iterator[Figure]:
    text, peer = judged(path).text, None
    yield Figure(f"Changes in 10,000 words, {path.name}", "", changes(model, text))
    if shutil.which("aspell"):
        marks = aspell([Sample(line, []) for line in text.split("\n")])
        peer = per_10_000(sum(map(len, marks)), text)
    marked = per_10_000(len(model.check(text)), text)
    yield Figure(f"Marks in 10,000 words, {path.name}", "", marked, peer)


def calibration(model: Keyboard, samples: list[Sample]) -> Iterator[Figure]:
    """Show how often the first fix is right, in each band of confidence."""
    found = [(each, sample) for sample in samples for each in model.check(sample.text)]
    words = sum(len(WORD.findall(each.text)) for each in samples)
    wrong = sum(len(each.mistakes) for each in samples)
    yield Figure("Words that are misspelt, in the mix of all these texts", "%", 100 * wrong / words)
    for low, high in BANDS:
        band = [is_right(s, *each[:3]) for each, s in found if low <= each.confidence < high]
        name = f"Right among the {len(band):,} findings of confidence {low} to {min(high, 1)}"
        yield Figure(name, "%", 100 * mean(band or [0]))


def neural_rates(path: Path, lines: list[str]) -> Iterator[Figure]:
    """Time `correct` by the clock, since the network runs on several threads."""
    neural = ngram.Neural(ngram.load(path))  # loaded again, so that it has seen none of the lines
    neural.complete("warm u")
    neural.correct("warm upp")
    rng = random.Random(0)
    slipped = [each.text for line in lines[1::200] if (each := with_slip(line, "en", rng))]
    # Only close calls reach the network, and a few hundred words as written may hold none.
    for name, sample in ("as written", lines[::10]), ("with a slip in each line", slipped):
        text = "\n".join(sample)
        words, start = len(text.split()), perf_counter()
        neural.correct(text)
        rate = words / (perf_counter() - start)
        title = f"Words corrected in a second with `--neural`, {words:,} words {name}"
        yield Figure(title, "", round(rate))


def figures(work: Workspace) -> Iterator[Figure]:
    options = work.options
    if not (options.spelling and options.edited):
        raise NotGivenError("--spelling and --edited")
    model = ngram.load(work.raw_model("--smoothing", "kneser-ney", "--order", 4).path)
    misspelt = {path.name: list(paired(halves(path)[1])) for path in options.spelling}
    for name, samples in misspelt.items():
        yield from misspelt_figures(model, name, samples)
        title = f"Misspellings whose right word `complete` offers, {name}"
        yield Figure(title, "%", offered(model, samples))
    lines: list[str] = []
    for path in options.dev:
        with path.open(encoding="utf-8") as stream:
            lines += map(str.strip, islice(stream, LINES))
    rng = random.Random(0)
    slipped = [each for line in lines if (each := with_slip(line, "en", rng))]
    yield from misspelt_figures(model, "slips of all kinds, in any word", slipped)
    slipped = [
        replaced(line, *word.span(), time_complete.with_slip(word[0], rng))
        for line in lines
        for word in LONG_WORD.finditer(line)
        if rng.random() < SLIP_RATE
    ]
    yield from misspelt_figures(model, "one random letter of a long word", slipped)
    yield from misspelt_figures(model, "short lines full of slips", list(riddled(lines, rng)))
    for path in options.edited:
        yield from edited_figures(model, path)
    if options.languages and (path := options.languages / UNFITTED_LANGUAGE).exists():
        title = "Changes in 10,000 words of Catalan, by the English model"
        yield Figure(title, "", changes(model, judged(path).text))
    edited = list(map(judged, options.edited))
    yield from calibration(model, edited + [each for rows in misspelt.values() for each in rows])

    default = ngram.load(work.raw_model().path)
    others = {"default model": default, "starter model": default_model()}
    for name, other in (others | {"with the network": ngram.Neural(model)}).items():
        rates = [changes(other, each.text) for each in edited]
        yield Figure(f"Changes in 10,000 words, mean of the files, {name}", "", mean(rates))
        yield Figure(f"Changes in 10,000 words, worst file, {name}", "", max(rates))
    if options.german:
        train, prose = options.german
        german = ngram.build(train, word_list="de", smoothing="kneser-ney", order=4)
        yield Figure("Changes in 10,000 words, German", "", changes(german, judged(prose).text))

    text = "\n".join(lines)
    for name, call in ("corrected", default.correct), ("checked", default.check):
        start = process_time()
        call(text)
        rate = len(text.split()) / (process_time() - start)
        yield Figure(f"Words {name} in a second, default model", "", round(rate))
    yield from neural_rates(work.raw_model().path, lines)
