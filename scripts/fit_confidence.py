"""Fit the model that gives a finding its confidence, and write the proofreader's confidence.json.

    python scripts/fit_confidence.py --train FILE... --misspellings FILE... --clean FILE... \\
        --other de TRAIN CLEAN... --other fr TRAIN CLEAN...

--train is English text to build models from, and --clean is edited English prose. A row of
--misspellings is `as typed<TAB>as meant`. Each --other names a language, text for its model, and
its edited prose. Only half of each clean or misspelt file is read, so that the other half
can judge the result. docs/benchmarks.md lists the files that gave today's weights.

The weights must suit any user's model, so every text is read by models of several sizes and
kinds, with and without a dictionary.
"""

import argparse
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import partial
from math import exp
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bench.mistyping import (
    WORD,
    Mistake,
    Sample,
    halves,
    lines_of,
    may_run_together,
    paired,
    plain,
    replaced,
    with_slip,
)

import ngram
from ngram.keyboard.dictionary import Dictionary
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.confidence import WEIGHTS_PATH, Weights, activations, probabilities
from ngram.keyboard.proofreading.evidence import FEATURES
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.readings import Speller
from ngram.keyboard.proofreading.suspects import Finder, Suspect
from ngram.keyboard.proofreading.weighing import context_lifts, tabulate
from ngram.markers import UNKNOWN
from ngram.public.starter import default_model

CLEAN_WORDS = 20_000  # at most, of each file
SLIPS, FRAGMENTS, CARELESS_LINES, HELD_OUT_LINES = 3000, 4000, 1000, 30_000
CONFUSIONS, CONFUSION_SCALE = 4000, 1000  # tries, and a factor on the chance of each
RUN_TOGETHER = 0.3  # the share of hurried fragments that lose their spaces
CONTRACTION = re.compile(r"\b\w+['’](?:t|m|re|ve|ll)\b|\b(?:that|what|there)['’]s\b")
NAME_IN_SENTENCE = re.compile(r"(?<=[a-z] )[A-Z][a-z]{5,}\b(?! [A-Z])")
BATCH = 200  # samples that are read as one text

# How much a sample of each kind counts. Together they set how much of the mix is misspelt.
CLEAN, FRAGMENT, LONE_TERM = 1.0, 0.5, 0.6
ESSAY, LONE_WORD, PLACED, SLIP, NAME_SLIP, HURRIED = 10.0, 5.0, 0.75, 0.3, 0.5, 2.0
CARELESS, CONFUSION, ESSAY_CONFUSION = 0.4, 0.05, 0.15
# Further factors: on the usual models, and on right text where a wrong change does most harm.
USUAL_MODEL, WITHOUT_DICTIONARY, NAME = 3.0, 8.0, 4.0
RAREST_NAME = 4e-5  # nothing in a text shows that a rarer name is misspelt, and not another name
REAL_WORDS_KEPT = 0.15  # of the right real words, which are most of the suspects

HIDDEN_UNITS, EPOCHS, STEP_SUSPECTS, LEARNING_RATE, DECAY = 48, 30, 1024, 0.01, 6e-5


class Text(NamedTuple):
    """Samples of one kind."""

    weight: float
    samples: list[Sample]
    is_made: bool = False
    """Whether the mistakes were put in here. The words around them then teach nothing."""


class Examples(NamedTuple):
    """Suspects, each with a row of facts for each of its readings."""

    facts: np.ndarray
    sizes: np.ndarray
    answers: np.ndarray
    """The row that was meant, counted from the suspect's first, or -1 if it is right as typed."""
    weights: np.ndarray


def answer(suspect: Suspect, mistakes: dict[int, Mistake]) -> int:
    """Find the row of the reading that was meant."""
    if not (mistake := mistakes.get(suspect.start) or mistakes.get(suspect.end - 1)):
        return -1
    start, end, meant = mistake
    readings = [" ".join(each.words) for each in suspect.options.readings]
    if (start, end) == (suspect.start, suspect.end) and plain(meant) in readings:
        return readings.index(plain(meant))
    is_alone = len(suspect.words) == 1 and not (suspect.is_real and end - start > len(meant) + 1)
    return len(readings) if is_alone else -1


def examples(
    model: ngram.Model, weight: float, texts: list[Text], rng: random.Random
) -> Iterator[Examples]:
    """Read the samples as `check` would."""
    predictor, finder = model.predictor, Finder(model.predictor, model.indexes, AcceptedWords())
    caution = 1 if model.indexes.lexicon.dictionary else WITHOUT_DICTIONARY
    for text in texts:
        for first in range(0, len(text.samples), BATCH):
            lines, mistakes = joined(text.samples[first : first + BATCH])
            passage, kept = Passage(predictor, lines), []
            for suspect in finder.suspects(passage, True):
                row, factor = answer(suspect, mistakes), weight * text.weight
                if row < 0:
                    share = REAL_WORDS_KEPT if suspect.is_real else 1
                    if (text.is_made and suspect.start not in mistakes) or rng.random() > share:
                        continue
                    factor *= caution * (NAME if suspect.place.has_inner_capital else 1) / share
                kept.append((suspect, row, factor))
            if kept:
                suspects, rows, weights = map(list, zip(*kept, strict=True))
                facts, starts = tabulate(suspects, context_lifts(predictor, passage, suspects))
                sizes = np.diff(starts, append=len(facts))
                yield Examples(facts.astype(np.float32), sizes, np.array(rows), np.array(weights))


def joined(samples: list[Sample]) -> tuple[str, dict[int, Mistake]]:
    """Make one text of the samples, and file each mistake under all its characters' places."""
    text, mistakes = "", {}
    for typed, wrong in samples:
        for start, end, meant in wrong:
            mistake = Mistake(len(text) + start, len(text) + end, meant)
            mistakes.update(dict.fromkeys(range(mistake.start, mistake.end), mistake))
        text += f"{typed}\n"
    return text, mistakes


def clean_lines(paths: Iterable[Path]) -> list[str]:
    found = []
    for path in paths:
        lines = halves(path)[0]
        totals = np.cumsum([len(line.split()) for line in lines])
        found += lines[: totals.searchsorted(CLEAN_WORDS)]
    return found


def fragments(lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Cut out a few words, as someone types them into a search box or tries a corrector."""
    for words in map(str.split, rng.choices(lines, list(map(len, lines)), k=FRAGMENTS)):
        start = rng.randrange(len(words))
        yield Sample(" ".join(words[start : start + rng.choice([1, 1, 2, 3, 4])]), [])


def placed(misspelt: list[Sample], lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Put each misspelt word in the place of its right form, in some sentence that has that."""
    places = defaultdict(list)
    for line in lines:
        for word in WORD.finditer(line):
            places[plain(word[0])].append(word)
    for typed, mistakes in misspelt:
        for start, end, meant in mistakes:
            if uses := places.get(plain(meant)):
                word, wrong = rng.choice(uses), typed[start:end].lower()
                wrong = wrong.capitalize() if word[0].istitle() else wrong
                yield replaced(word.string, *word.span(), wrong)


def careless(misspelt: list[Sample], lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Misspell many words of each line, so that a crowd of odd words is not always jargon."""
    spellings = defaultdict(list)
    for typed, mistakes in misspelt:
        for start, end, meant in mistakes:
            spellings[plain(meant)].append(typed[start:end].lower())
    for line in lines:
        text, done, mistakes = "", 0, []
        for word in WORD.finditer(line):
            bare = ["".join(filter(str.isalpha, word[0]))] if CONTRACTION.match(word[0]) else []
            if (wrong := bare or spellings.get(word[0])) and rng.random() < len(word[0]) / 15:
                text, done = text + line[done : word.start()], word.end()
                typed = rng.choice(wrong)
                mistakes.append(Mistake(len(text), len(text) + len(typed), word[0]))
                text += typed
        yield Sample(text + line[done:], mistakes)


def confused(model: ngram.Model, lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Replace a word with a real word that is a slip away. Common ones are likelier."""
    speller, lexicon = Speller(model.predictor, model.indexes), model.indexes.lexicon
    for line in rng.choices(list(filter(WORD.search, lines)), k=CONFUSIONS):
        word = rng.choice(list(WORD.finditer(line)))
        if word[0].islower() and lexicon.is_real(word[0]):
            near = [
                each
                for each in speller.readings(word[0], UNKNOWN, True)
                if len(each.words) == 1 and lexicon.is_real(each.words[0])
            ]
            odds = [exp(-each.cost) * lexicon.frequency(each.ids[0]) ** 0.3 for each in near]
            if rng.random() < sum(odds) * CONFUSION_SCALE:
                yield replaced(line, *word.span(), rng.choices(near, odds)[0].words[0])


def hurried(lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Type a few words as in a chat: in lower case, and without some apostrophe or spaces."""
    for text, _ in fragments(lines, rng):
        text = text.lower()
        if found := CONTRACTION.search(text):
            yield replaced(text, *found.span(), "".join(filter(str.isalpha, found[0])))
        elif rng.random() < RUN_TOGETHER and may_run_together(text):
            yield replaced(text, 0, len(text), text.replace(" ", ""))


def slipped(lines: list[str], language: str, count: int, rng: random.Random) -> Iterator[Sample]:
    return filter(None, (with_slip(line, language, rng) for line in rng.choices(lines, k=count)))


def without_rare_names(model: ngram.Model, samples: Iterable[Sample]) -> list[Sample]:
    lexicon, vocabulary = model.indexes.lexicon, model.predictor.vocabulary
    return [
        sample
        for sample in samples
        if not (meant := sample.mistakes[0].meant).istitle()
        or lexicon.frequency(vocabulary.id(plain(meant))) > RAREST_NAME
    ]


def misspelt_names(lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Drop or swap a letter of a long name, in its line or else alone and in lower case."""
    for name in filter(None, map(NAME_IN_SENTENCE.search, lines)):
        word, at = name[0], rng.randrange(1, len(name[0]) - 2)
        typed = word[:at] + word[at + 1] + rng.choice(["", word[at]]) + word[at + 2 :]
        if typed != word and rng.random() < 0.5:
            yield replaced(name.string, *name.span(), typed)
        elif typed != word:
            yield replaced(word, 0, len(word), typed.lower())


def without_dictionary(model: ngram.Model) -> ngram.Model:
    model.indexes.lexicon.dictionary = Dictionary()
    return model


def english(options: argparse.Namespace, rng: random.Random) -> Iterator[Examples]:
    lines = [line for path in options.train for line in lines_of(path)]
    rng.shuffle(lines)
    held_out, lines = lines[:HELD_OUT_LINES], lines[HELD_OUT_LINES:]
    prose = [line for path in options.clean for line in halves(path)[0]]
    clean = clean_lines(options.clean)
    # A quotation in another language is right as it stands.
    clean += [line for _, _, path, *_ in options.other for line in halves(Path(path))[0][:30]]
    real = [each for path in options.misspellings for each in paired(halves(path)[0])]
    essays = [each for each in real if len(each.text.split()) > 2]
    words = [each for each in real if len(each.text.split()) <= 2]
    smooth = {"smoothing": "kneser-ney", "order": 4}
    large = ngram.build_from_lines(lines, **smooth)
    # Jargon must be safe by itself too, as the misspellings that come without a sentence are fixed.
    chunks = {each.rstrip(".,") for line in prose for each in line.split()}
    is_real = large.indexes.lexicon.is_real
    terms = sorted(
        each for each in chunks if each.isalpha() and each.islower() and not is_real(each)
    )
    for model, weight in [
        (large, USUAL_MODEL),
        (ngram.build_from_lines(lines), USUAL_MODEL),
        (default_model(), USUAL_MODEL),
        (ngram.build_from_lines(lines[:20_000], **smooth), 1),
        (ngram.build_from_lines(lines[:1000]), 1),
        (ngram.build_from_lines(lines[:20] * 50), 1),
        (ngram.build_from_lines(lines[:20], **smooth), 1),
        (without_dictionary(ngram.build_from_lines(lines[:200_000])), 1),
        (without_dictionary(ngram.build_from_lines(lines[:1000], **smooth)), 1),
    ]:
        texts = [
            Text(CLEAN, [Sample(line, []) for line in clean]),
            Text(FRAGMENT, list(fragments(clean, rng))),
            Text(LONE_TERM, [Sample(word, []) for word in terms]),
            Text(ESSAY, essays),
            Text(LONE_WORD, words),
            Text(PLACED, without_rare_names(large, placed(real, clean + held_out, rng)), True),
            Text(SLIP, without_rare_names(large, slipped(clean, "en", SLIPS, rng)), True),
            Text(CARELESS, list(careless(words, held_out[:CARELESS_LINES], rng)), True),
            Text(NAME_SLIP, without_rare_names(large, misspelt_names(held_out, rng)), True),
            Text(HURRIED, list(hurried(held_out, rng)), True),
            Text(CONFUSION, list(confused(large, held_out, rng)), True),
            Text(ESSAY_CONFUSION, list(confused(large, [each.text for each in essays], rng)), True),
        ]
        yield from examples(model, weight, texts, rng)


def other(language: str, train: Path, paths: list[Path], rng: random.Random) -> Iterator[Examples]:
    """Read another language's prose. With no real misspellings at hand, slips stand in for them."""
    clean = clean_lines(paths)
    lines = sorted(set(lines_of(train)) - set(clean))
    build = partial(ngram.build_from_lines, lines, word_list=language, smoothing="kneser-ney")
    texts = [
        Text(CLEAN, [Sample(line, []) for line in clean]),
        Text(PLACED, list(slipped(clean, language, 2 * len(clean), rng)), True),
    ]
    for model in build(), without_dictionary(build()):
        yield from examples(model, 1, texts, rng)


def fit(data: Examples) -> Weights:
    """Minimise the weighted cross-entropy with Adam, on standardised facts."""
    rng = np.random.default_rng(0)
    mean, spread = data.facts.mean(0, np.float64), data.facts.std(0, np.float64) + 0.1
    facts = (data.facts - mean.astype(np.float32)) / spread.astype(np.float32)
    first_rows, importance = np.cumsum(data.sizes) - data.sizes, data.weights / data.weights.mean()
    shapes = (len(FEATURES), HIDDEN_UNITS), HIDDEN_UNITS, HIDDEN_UNITS
    weights = Weights(*(rng.normal(0, 0.15, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights]
    order = np.concatenate([rng.permutation(len(data.sizes)) for _ in range(EPOCHS)])
    batches = np.array_split(order, len(order) // STEP_SUSPECTS)
    for step, batch in enumerate(batches, 1):
        sizes, answers = data.sizes[batch], data.answers[batch]
        starts = np.cumsum(sizes) - sizes
        rows = facts[np.repeat(first_rows[batch] - starts, sizes) + np.arange(sizes.sum())]
        hidden = activations(weights, rows)
        errors = probabilities(hidden @ weights.output, starts)
        errors[(starts + answers)[answers >= 0]] -= 1
        errors *= np.repeat(importance[batch] / len(batch), sizes).astype(np.float32)
        inner = np.outer(errors, weights.output) * (hidden > 0)
        gradients = rows.T @ inner, inner.sum(0), errors @ hidden
        rate = LEARNING_RATE * (1 - step / len(batches))
        for value, gradient, (first, second) in zip(weights, gradients, moments, strict=True):
            gradient += DECAY * value
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            value -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    unscaled = weights.hidden / spread[:, None]
    return Weights(unscaled, weights.bias - mean @ unscaled, weights.output)


def write(weights: Weights) -> None:
    rows = {**dict(zip(FEATURES, weights.hidden, strict=True))}
    rows |= {"bias": weights.bias, "output": weights.output}
    lines = (
        f'"{name}": {json.dumps([round(each, 4) + 0 for each in row.tolist()])}'
        for name, row in rows.items()
    )
    WEIGHTS_PATH.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def gathered(options: argparse.Namespace) -> Examples:
    rng = random.Random(0)
    found = list(english(options, rng))
    for language, train, *clean in options.other:
        found += other(language, Path(train), list(map(Path, clean)), rng)
    return Examples(*map(np.concatenate, zip(*found, strict=True)))


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for name in "--train", "--misspellings", "--clean":
        parser.add_argument(name, nargs="+", type=Path, required=True, metavar="FILE")
    parser.add_argument("--other", nargs="+", action="append", default=[])
    return parser.parse_args()


if __name__ == "__main__":
    write(fit(gathered(arguments())))
