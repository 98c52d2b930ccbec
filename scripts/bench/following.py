"""A mix of English and German tweets, against each language's own model.

From scripts/, `python -m bench.following ENGLISH GERMAN NOVEL` fits the constants of
ngram/mixing/following.py. Each argument is a training text with a document a line, of which the
last lines are held out.
"""

import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np

import ngram
from bench.figures import Figure
from bench.learning import WORD
from bench.workspace import Workspace
from ngram.markers import MASKED
from ngram.mixing.following import Response, line_weights
from ngram.text.paragraphs import line_bounds

OPTIONS = {"order": 4, "smoothing": "kneser-ney"}
HELD_OUT = 400  # lines
FOREIGN = 10  # times as frequent in the other language, for a word to belong to it
SETTLED = 3  # words of a language, after which rows are judged
SWITCHES = 1000  # lines


def typed(keyboard, lines: list[str], foreign: set[str], leads=None) -> tuple[float, float]:
    """Top-3, and the settled rows that hold a foreign word, in percent."""
    hits, rows = [], []
    for number, line in enumerate(lines):
        lead = f"{leads[number]} " if leads else ""
        for place, word in enumerate(WORD.finditer(line)):
            shown = [each.lower() for each in keyboard.predict(lead + line[: word.start()])]
            hits.append(word[0].lower().replace("’", "'") in shown)
            if place >= SETTLED:
                rows.append(not foreign.isdisjoint(shown))
    return 100 * np.mean(hits), 100 * np.mean(rows)


def foreign_words(own: ngram.Model, other: ngram.Model) -> set[str]:
    ours, theirs = (
        dict(zip(each.vocabulary.words(), each.frequencies(), strict=True))
        for each in (own.predictor, other.predictor)
    )
    return {word for word, share in theirs.items() if share > FOREIGN * ours.get(word, 0)}


def tweets(files: list[str]) -> Path:
    return next(Path(each) for each in files if "twitter" in Path(each).name)


def read(path: Path | str) -> list[str]:
    return [line for line in Path(path).read_text(encoding="utf-8").splitlines() if line.strip()]


def figures(work: Workspace) -> Iterator[Figure]:
    texts = [read(tweets(work.options.dev)), read(work.require("german_dev"))]
    models = [
        ngram.build(tweets(work.options.train), **OPTIONS),
        ngram.build(work.require("german")[0], language="de", **OPTIONS),
    ]
    both, fixed = ngram.mix(models), ngram.mix(models, follow=False)
    for own, language in enumerate(["English", "German"]):
        foreign = foreign_words(models[own], models[1 - own])
        keyboards = {"its own model": models[own], "the mix": both, "with fixed weights": fixed}
        for name, keyboard in keyboards.items():
            top3, rows = typed(keyboard, texts[own], foreign)
            yield Figure(f"{language} tweets, top-3, {name}", "%", top3)
            yield Figure(f"{language} tweets, rows with the other language, {name}", "%", rows)
        _, rows = typed(both, texts[own][:SWITCHES], foreign, texts[1 - own])
        yield Figure(f"{language} tweets, such rows after a change of language", "%", rows)


def scorer(models: list[ngram.Model], lines: list[str]):
    """Make a function from the constants to the mix's cost of a word, in nats."""
    mixed, text = ngram.mix(models, follow=False).predictor, "\n".join(lines).encode()
    tokens, vocabulary = mixed.scanner.tokens((text, 0, len(text)), True), mixed.vocabulary
    words = vocabulary.ids(tokens.words.strings())[tokens.ids]
    bounds = line_bounds(False, text, tokens.offsets)
    _, found = mixed.terms(words, bounds)
    pairs = zip(vocabulary.ids_of, mixed.members, strict=True)
    shares = np.array([np.bincount(ids, own.frequencies(), vocabulary.size) for ids, own in pairs])

    def cost(response: Response) -> float:
        weights = line_weights(shares, vocabulary.hidden, [0.5, 0.5], response).along(words, bounds)
        return -np.log((weights.T * found).sum(axis=0))[words > MASKED].mean()

    return cost


def fit(*paths: str) -> None:
    texts = list(map(read, paths))
    english, german, novel = (ngram.build_from_lines(each[:-HELD_OUT], **OPTIONS) for each in texts)
    tests = [each[-HELD_OUT:] for each in texts]
    changing = [" ".join(pair[:: (-1) ** n]) for n, pair in enumerate(zip(*tests[:2], strict=True))]
    costs = [scorer([english, german], lines) for lines in (*tests[:2], changing)]
    costs.append(scorer([english, novel], tests[2]))
    grid = map(Response._make, product([0.5, 0.75, 1], [0.6, 0.75, 0.9], [3, 4, 6]))
    for total, response in sorted((sum(cost(each) for cost in costs), each) for each in grid)[:5]:
        print(f"{total / len(costs):.4f}", response)


if __name__ == "__main__":
    fit(*sys.argv[1:])
