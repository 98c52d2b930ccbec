"""What the pretrained network adds to suggestions, in English and in other languages."""

import warnings
from collections.abc import Iterator
from itertools import islice

import ngram
from bench.figures import Figure
from bench.process import HERE
from bench.workspace import Workspace
from ngram.keyboard.keyboard import Keyboard

WORDS = 2000  # of each held-out file
KIND_WORDS = 1300  # as many as the shortest file of messages has
LANGUAGE_WORDS = 500


def figures(work: Workspace) -> Iterator[Figure]:
    samples = [HERE.parents[1] / "data" / f"{name}.txt" for name in ("blogs", "news", "twitter")]
    flags = ("--smoothing", "kneser-ney")
    starter = ngram.load(work.build(*samples, "--word-list", "en", *flags).path)
    counted = ngram.load(work.raw_model(*flags, "--order", 4).path)
    keyboards = {
        "the starter model": starter,
        "Kneser-Ney 4": counted,
        "the network with no corpus": ngram.Neural(starter),
        "the network over Kneser-Ney 4": ngram.Neural(counted),
    }
    for name, keyboard in keyboards.items():
        shares = keyboard.accuracy(work.options.dev, WORDS)
        yield Figure(f"Top-3 on {WORDS:,} words a file, {name}", "%", shares.top3)
        yield Figure(f"Keystrokes saved on those, {name}", "%", shares.keystroke_savings)


def kind_figures(work: Workspace) -> Iterator[Figure]:
    counted = ngram.load(work.raw_model("--smoothing", "kneser-ney", "--order", 4).path)
    keyboards = ngram.Neural(counted), counted
    for path in [*work.options.dev, *work.require("messages")]:
        shares = (each.accuracy(path, KIND_WORDS).top3 for each in keyboards)
        yield Figure(f"Top-3 with the network (peer: without), {path.name}", "%", *shares)


def words_in_context(model: ngram.Model, lines: list[str]) -> Iterator[tuple[str, str]]:
    """By the model's own tokens, since some of the languages have no spaces."""
    for line in lines:
        tokens = model.predictor.scanner.tokens(line, offsets=True)
        for word, offset in zip(tokens.words.strings(tokens.ids), tokens.offsets, strict=True):
            if word[0].isalpha():
                yield line.encode()[:offset].decode(), word


def top3(keyboard: Keyboard, cases: list[tuple[str, str]]) -> float:
    folded = keyboard.predictor.vocabulary.folded
    hits = sum(word in map(folded, keyboard.predict(context)) for context, word in cases)
    return 100 * hits / len(cases)


def language_figures(work: Workspace) -> Iterator[Figure]:
    for path in sorted(work.require("languages").glob("*.txt")):
        lines = path.read_text(encoding="utf-8").splitlines()
        cut = len(lines) * 9 // 10
        model = ngram.build_from_lines(lines[:cut])
        cases = list(islice(words_in_context(model, lines[cut:]), LANGUAGE_WORDS))
        with warnings.catch_warnings(action="ignore", category=ngram.InputWarning):
            neural = ngram.Neural(model)
        name = f"Top-3 in {path.stem}, the network at weight {neural.weight:.2f} (peer: without)"
        yield Figure(name, "%", top3(neural, cases), top3(model, cases))
