"""The input method's keystroke savings, beside those of ibus-typing-booster on the same text."""

import json
import random
import subprocess
import unicodedata
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path

import ngram
from bench.figures import Figure
from bench.process import HERE, NotGivenError
from bench.workspace import Workspace
from ngram.ibus.typist import Typist
from ngram.inputs.strings import Lines
from ngram.keyboard.accuracy import measure_accuracy

BOOSTER = Path("/usr/share/ibus-typing-booster/engine")
TRAINING_WORDS = 50_000  # each is at most one row, and the booster keeps 50,000 rows
TYPED_WORDS = 700  # of each held-out file; the booster's spelling suggestions are slow


class Candidates:
    """Gives `accuracy` the words that an input method shows after a text."""

    def __init__(self, shown: Callable[[str], list[str]]) -> None:
        self.shown = cache(shown)

    def predict(self, text: str, k: int) -> list[str]:
        # Neither shows a list before the first key. Another case of a word takes no second place.
        words = self.shown(text) if text else []
        return list(dict.fromkeys(unicodedata.normalize("NFC", w).lower() for w in words))[:k]

    def complete(self, text: str, k: int, *, repeat: bool) -> list[str]:
        return self.predict(text, k)


def our_words(model: ngram.Model, repeat: bool, text: str) -> list[str]:
    typist = Typist(model, send=lambda _: None, learn=lambda _: None, repeat=repeat)
    typist.gets_reports = True
    typist.report(text[:-1], "")
    typist.type(text[-1])
    typist.report(text, "")
    offers = (edit for edit in typist.offers() if edit.kind != "emoji")
    return [(text[: edit.start] + edit.text).split()[-1] for edit in offers]


def booster_words(booster: subprocess.Popen[str], text: str) -> list[str]:
    print(json.dumps(text), file=booster.stdin, flush=True)
    return json.loads(booster.stdout.readline())


def lines_of(path: Path) -> list[str]:
    return path.read_text(encoding="utf-8").split("\n")


def sample(lines: list[str]) -> Iterator[str]:
    words = 0
    for line in random.Random(0).sample(lines, len(lines)):
        if (words := words + len(line.split())) > TRAINING_WORDS:
            return
        yield line


def figures(work: Workspace) -> Iterator[Figure]:
    if not BOOSTER.is_dir():
        raise NotGivenError("the system's ibus-typing-booster package")
    training = work.folder / "desktop.txt"
    lines = [line for path in work.options.train for line in lines_of(path)]
    training.write_text("\n".join(sample(lines)), encoding="utf-8")

    def savings(shown: Callable[[str], list[str]]) -> float:
        typed = [Lines(lines_of(path)) for path in work.options.dev]
        return measure_accuracy(Candidates(shown), typed, TYPED_WORDS).keystroke_savings

    for name, word_list, dictionaries in [
        ("from the text alone", None, []),
        ("each with its English word list", "en", ["en_US"]),
    ]:
        model = ngram.build(training, word_list=word_list)
        command = ["/usr/bin/python3", "-I", HERE / "booster.py", BOOSTER, training, *dictionaries]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **pipes) as booster:
            peer = savings(partial(booster_words, booster))
        for title, repeat in (
            (f"Keystrokes saved, {name}", True),
            ("The same with `--no-repeat`", False),
        ):
            yield Figure(title, "%", savings(partial(our_words, model, repeat)), peer)
