"""What an AOSP word list keeps of a model's predictions."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from bench.figures import Figure
from bench.process import run
from bench.workspace import ACCURACY_WORDS, NGRAM, Workspace
from ngram.inputs.corpus import Corpus
from ngram.keyboard.accuracy import measure_accuracy

MODELS = {
    "The default model": (),
    "Kneser-Ney 4": ("--order", 4, "--smoothing", "kneser-ney"),
    "--max-size 2MB": ("--max-size", "2MB"),
    "--preset accurate": ("--preset", "accurate"),
}


def compiled(word_level: int, bigram_level: int) -> int:
    """Round a bigram's level to the four bits in which the compiler stores it."""
    step = np.float32(255 - word_level) / np.float32(16.5)
    stored = max(0, int((bigram_level - (1 + word_level + step / 2)) / step)) if step else 0
    return word_level + int((stored + 1) * step)


class Phone:
    """Predicts from a list's bigrams alone, after the last word as typed or else in lower case."""

    def __init__(self, path: Path) -> None:
        levels: dict[str, int] = {}
        bigrams: dict[str, dict[str, int]] = {}
        for line in path.read_text(encoding="utf-8").splitlines()[1:]:
            kind, entry = line.strip().split("=", 1)
            word, level = entry.split(",f=")
            if kind == "word":
                levels[word], bigrams[word] = int(level), (followers := {})
            else:
                followers[word] = int(level)
        self.followers = {  # a tie goes to the alphabet, since a phone does not keep our order
            word: sorted(each, key=lambda to: (-compiled(levels[to], each[to]), to))
            for word, each in bigrams.items()
        }

    def predict(self, text: str, k: int) -> list[str]:
        word = "".join(text.split()[-1:]).lstrip('("“').replace("’", "'")
        return self.followers.get(word, self.followers.get(word.lower(), []))[:k]

    def complete(self, text: str, k: int, *, repeat: bool) -> list[str]:
        return []  # a phone completes by a search of its own


def figures(work: Workspace) -> Iterator[Figure]:
    path, dev = work.folder / "en.combined", Corpus(work.options.dev).files(None)
    for name, flags in MODELS.items():
        model = work.raw_model(*flags)
        run(NGRAM, "export", model.path, "-o", path)
        kept = measure_accuracy(Phone(path), dev, ACCURACY_WORDS).top3
        yield Figure(f"{name}: top-3 of the list", "%", kept)
        yield Figure(f"{name}: top-3 of the model", "%", work.accuracies(model)[0]["top3"])
