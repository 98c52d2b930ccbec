"""What learning the first half of a novel, a paragraph at a time, adds to top-3 on the second.

The weights of the blend were chosen on Emma, so it is left out. Tweets by many people teach
nothing that the model lacks, so there the gain should be about 0.

From scripts/, `python -m bench.learning MODEL LEARNED TESTED` prints the gain at the fitted
reliance and at multiples of it. The constants of the fit were chosen so, on Emma and on training
text that was held out of the model.
"""

import re
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import ngram
from bench.figures import MB, Figure
from bench.workspace import Workspace
from ngram.keyboard.keyboard import Keyboard

NOVELS = [
    "austen/persuasion.txt",
    "austen/northangerabbey.txt",
    "austen/prideprejudice.txt",
    "austen/sensesensibility.txt",
    "austen/mansfieldpark.txt",
    "bronte/jane_eyre.txt",
    "bronte/villette.txt",
]
TWEETS_LEARNED, TWEETS_TESTED = 1000, 3000
WORD = re.compile(r"(?<!\S)[^\W_](?:\S*[^\W_])?")  # as `ngram accuracy` takes them


def halves(novel: Path) -> tuple[list[str], list[str]]:
    """Its paragraphs, each on one line."""
    parts = re.split(r"\n\s*\n", novel.read_text(encoding="utf-8-sig"))
    paragraphs = [" ".join(part.split()) for part in parts if part.strip()]
    return paragraphs[: len(paragraphs) // 2], paragraphs[len(paragraphs) // 2 :]


def top3(keyboard: Keyboard, paragraphs: list[str]) -> tuple[float, float]:
    """In percent, and the mean µs of a prediction."""
    hits, words, seconds = 0, 0, 0.0
    for paragraph in paragraphs:
        for word in WORD.finditer(paragraph):
            start = time.perf_counter()
            shown = keyboard.predict(paragraph[: word.start()], 3)
            seconds += time.perf_counter() - start
            hits += word[0].lower().replace("’", "'") in map(str.lower, shown)
            words += 1
    return 100 * hits / words, 1e6 * seconds / words


def figures(work: Workspace) -> Iterator[Figure]:
    model = ngram.load(work.raw_model().path)
    for file in map(Path, work.options.dev):
        if "twitter" in file.name:
            tweets = file.read_text(encoding="utf-8").splitlines()
            tested = tweets[TWEETS_LEARNED:][:TWEETS_TESTED]
            with ngram.Personal(model, work.folder / f"personal-{file.stem}.db") as me:
                for tweet in tweets[:TWEETS_LEARNED]:
                    me.learn(tweet)
                gain = top3(me, tested)[0] - top3(model, tested)[0]
            yield Figure(f"Top-3 gain, {TWEETS_LEARNED:,} tweets learned", "points", gain)
    folder = Path(work.require("novels"))
    for place, name in enumerate(NOVELS):
        first, second = halves(folder / name)
        path = work.folder / f"personal-{place}.db"
        with ngram.Personal(model, path) as me:
            for paragraph in first:
                me.learn(paragraph)
            share, mean = top3(me, second)
        gain = share - top3(model, second)[0]
        title = f"half of {Path(name).name} learned"
        yield Figure(f"Top-3 gain, {title}", "points", gain)
        if place == 0:
            yield Figure(f"Mean top-3, {title}", "µs", mean)
            yield Figure(f"Personal file, {title}", "MB", path.stat().st_size / MB)


def sweep(model_path: str, learned: str, tested: str) -> None:
    model, lines = ngram.load(model_path), Path(tested).read_text(encoding="utf-8").splitlines()
    with tempfile.TemporaryDirectory() as folder, ngram.Personal(model, f"{folder}/me.db") as me:
        me.learn_files(learned)
        fitted, plain = me._habits.reliance, top3(model, lines)[0]
        for factor in (0.25, 0.5, 1, 2, 4):
            me._habits.reliance = reliance = min(factor * fitted, 1)
            print(f"{factor} times the fit, {reliance:.3f}: {top3(me, lines)[0] - plain:+.2f}")


if __name__ == "__main__":
    sweep(*sys.argv[1:])
