"""Fit the model that gives a finding its confidence, and write the proofreader's confidence.json.

    python scripts/fit_confidence.py --train FILE... --misspellings FILE... --clean FILE... \\
        --documents FILE... --other de TRAIN CLEAN... --other fr TRAIN CLEAN...

--train is English text to build models from, and --clean is edited English prose. A row of
--misspellings is `as typed<TAB>as meant`. Each --other names a language, text for its model, and
its edited prose. Only half of each clean or misspelt file is read, so that the other half
can judge the result. Each of --documents is one whole document of edited prose, without markup.
docs/benchmarks.md lists the files that gave today's weights.

The weights must suit any user's model, so every text is read by models of several sizes and
kinds, with and without a dictionary.
"""

import argparse
import json
import random
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain
from math import prod
from pathlib import Path
from typing import NamedTuple

import numpy as np
from bench.drafts import SPARE_RATE, drafts, excerpts, misspellings
from bench.mistyping import (
    WORD,
    Mistake,
    Sample,
    halves,
    lines_of,
    paired,
    plain,
)
from bench.short_texts import (
    careless,
    closed_compounds,
    confused,
    fragments,
    hurried,
    misspelt_names,
    opening_names,
    placed,
    slipped,
    with_capitals,
    without_rare_names,
)

import ngram
from ngram.keyboard.dictionary import Dictionary
from ngram.keyboard.proofreading.accepted import AcceptedWords
from ngram.keyboard.proofreading.confidence import WEIGHTS_PATH, Weights, activations, probabilities
from ngram.keyboard.proofreading.document import Document
from ngram.keyboard.proofreading.evidence import FEATURES
from ngram.keyboard.proofreading.examiner import Examiner
from ngram.keyboard.proofreading.passage import Passage
from ngram.keyboard.proofreading.suspects import Finder, Suspect
from ngram.keyboard.proofreading.weighing import context_lifts, tabulate
from ngram.markers import UNKNOWN
from ngram.public.starter import default_model

CLEAN_WORDS = 20_000  # at most, of each file
SLIPS, CARELESS_LINES, HELD_OUT_LINES = 3000, 1000, 30_000
BATCH = 200  # samples that are read as one text
LONGEST_CARELESS, SHORT_LINES = 3000, 6000  # words of a careless document, and lines

# How much a sample of each kind counts. Together they set how much of the mix is misspelt.
CLEAN, FRAGMENT, LONE_TERM, SHORT_LINE, OPENING_NAME, COMPOUND = 1.0, 0.5, 0.6, 0.6, 1.0, 2.5
ESSAY, LONE_WORD, PLACED, SLIP, NAME_SLIP, HURRIED = 60.0, 5.0, 0.75, 2.1, 0.5, 12.0
CAPITALS, CARELESS, CONFUSION, ESSAY_CONFUSION = 1.5, 0.4, 0.05, 0.15
DRAFT, DIALECT = 1.0, 1.0
BRIEF_WORDS, BRIEF = 200, 20.0  # a factor on the mistakes of a draft so brief that it may be a note
UNNOTICED = 4e-4  # mistakes for each word, which even a document that looks flawless may have
# Further factors: on kinds of model, and on short samples that are gathered into documents.
USUAL_MODEL, SMALL_MODEL, MODEL_WITHOUT_DICTIONARY, IN_DOCUMENT = 3.0, 2.0, 0.04, 0.3
# Factors on right words, where a wrong change does most harm. `caution` says where each applies.
IN_DRAFT, NAME, WELL_FORMED, WITHOUT_DICTIONARY, ONLY_IN_CORPUS = 10.0, 4.0, 4.0, 8.0, 4.0
DERIVED_IN_DOCUMENT = 3.0
REPEAT = 3.0  # a factor on a word that was typed twice, which is nearly always a mistake
REAL_WORDS_KEPT = 0.15  # of the right real words, which are most of the suspects

NETWORKS, HIDDEN_UNITS = 3, 28
STEPS, STEP_SUSPECTS, LEARNING_RATE, DECAY = 9000, 1024, 0.01, 3e-5


class Text(NamedTuple):
    """Samples of one kind."""

    weight: float
    samples: list[Sample]
    is_made: bool = False
    """Whether the mistakes were put in here. The words around them then teach nothing."""
    document: str = ""
    """The long document that they stand in. Without one, each sample is a text of its own."""
    has_real_words: bool = True
    """Whether real words are examined too."""
    caution: float = 1
    """A factor on the weight of its right words."""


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


def caution(suspect: Suspect) -> float:
    """Give a factor on the weight of a word that is right as typed."""
    word, is_unlisted = suspect.options.word, not suspect.is_real
    factors = [
        (NAME, suspect.place.has_inner_capital),
        (WELL_FORMED, is_unlisted and (word.is_derived or word.halves_length >= 4)),
        (DERIVED_IN_DOCUMENT, word.is_derived and suspect.document.is_in_long_document),
        (WITHOUT_DICTIONARY, not word.has_dictionary),
        (ONLY_IN_CORPUS, is_unlisted and not word.has_dictionary and UNKNOWN not in suspect.ids),
    ]
    return prod(factor for factor, applies in factors if applies)


def examples(
    model: ngram.Model, weight: float, texts: list[Text], rng: random.Random
) -> Iterator[Examples]:
    """Read the samples as `check` would."""
    predictor = model.predictor
    examiner = Examiner(predictor, model.indexes, AcceptedWords())
    weight *= 1 if model.indexes.lexicon.dictionary else MODEL_WITHOUT_DICTIONARY

    @lru_cache(1)
    def read(prose: str) -> Document:
        document = Document(examiner)
        document.read(prose)
        return document

    for text in texts:
        document = read(text.document)
        finder = Finder(examiner, document)
        for first in range(0, len(text.samples), BATCH):
            lines, mistakes = joined(text.samples[first : first + BATCH])
            passage, kept = Passage(predictor, lines), []
            for suspect in finder.suspects(passage, text.has_real_words):
                row, factor = answer(suspect, mistakes), weight * text.weight
                if row < 0:
                    share = REAL_WORDS_KEPT if suspect.is_real else 1
                    if (text.is_made and suspect.start not in mistakes) or rng.random() > share:
                        continue
                    factor *= text.caution * caution(suspect) / share
                elif suspect.is_repeat:
                    factor *= REPEAT
                if suspect.is_term:  # or else a few names would outweigh all the other words
                    factor /= max(map(document.uses, suspect.words))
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


def in_documents(text: Text, rng: random.Random) -> Iterator[Text]:
    """Gather short samples into long documents."""
    shuffled = rng.sample(text.samples, len(text.samples))
    for samples in excerpts(shuffled, LONGEST_CARELESS, rng):
        yield Text(IN_DOCUMENT * text.weight, samples, text.is_made, joined(samples)[0], False)


def drafted(
    sources: list[list[str]],
    share: float,
    language: str,
    spellings: dict[str, list[str]],
    rng: random.Random,
) -> Iterator[Text]:
    """Make documents of a share of the sources' text, with few mistakes or with many."""
    for source in sources:
        for lines, spare, dialect in drafts(source, language, spellings, rng):
            if rng.random() < share:
                document = joined(lines)[0]
                haste = BRIEF if len(WORD.findall(document)) < BRIEF_WORDS else 1
                yield Text(DRAFT * haste, lines, False, document, False, IN_DRAFT / haste)
                yield Text(DRAFT * haste * UNNOTICED / SPARE_RATE, spare, True, document, False)
                yield Text(DIALECT, dialect, False, document, False)


def without_dictionary(model: ngram.Model) -> ngram.Model:
    model.indexes.lexicon.dictionary = Dictionary()
    return model


def english(options: argparse.Namespace, rng: random.Random) -> Iterator[Examples]:
    lines = [line for path in options.train for line in lines_of(path)]
    rng.shuffle(lines)
    held_out, lines = lines[:HELD_OUT_LINES], lines[HELD_OUT_LINES:]
    sources = [halves(path)[0] for path in options.clean]
    prose = [line for source in sources for line in source]
    sources += map(lines_of, options.documents)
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
    unusual = [
        Sample(line, [])
        for source in sources
        for line in source
        if not all(is_real(word) for word in WORD.findall(line) if word.islower())
    ]
    for model, weight, share_of_documents in [
        (large, USUAL_MODEL, 1),
        (ngram.build_from_lines(lines), USUAL_MODEL, 1),
        (default_model(), USUAL_MODEL, 1),
        (ngram.build_from_lines(lines[:20_000], **smooth), SMALL_MODEL, 0.4),
        (ngram.build_from_lines(lines[:1000]), SMALL_MODEL, 0.4),
        (ngram.build_from_lines(lines[:20] * 50), SMALL_MODEL, 0.3),
        (ngram.build_from_lines(lines[:20], **smooth), SMALL_MODEL, 0.3),
        (without_dictionary(ngram.build_from_lines(lines[:200_000])), 1, 0.05),
        (without_dictionary(ngram.build_from_lines(lines[:1000], **smooth)), 1, 0.03),
    ]:
        crowded = [
            Text(LONE_TERM, [Sample(word, []) for word in terms]),
            Text(ESSAY, essays),
            Text(LONE_WORD, words),
            Text(CARELESS, list(careless(words, held_out[:CARELESS_LINES], rng)), True),
        ]
        misspelt = without_rare_names(large, placed(real, clean + held_out, rng))
        compounds = list(closed_compounds(chain(held_out, *sources), rng))
        short = rng.choices(unusual, k=round(SHORT_LINES * share_of_documents))
        texts = [
            Text(CLEAN, [Sample(line, []) for line in clean]),
            Text(FRAGMENT, list(fragments(clean, rng))),
            Text(SHORT_LINE, short, has_real_words=False),
            Text(OPENING_NAME, list(opening_names(held_out, rng)), has_real_words=False),
            Text(COMPOUND, compounds, has_real_words=False),
            *crowded,
            *(each for text in crowded for each in in_documents(text, rng)),
            *drafted(sources, share_of_documents, "en", misspellings(real), rng),
            Text(PLACED, misspelt, True),
            Text(CAPITALS, list(with_capitals(misspelt, rng)), True),
            Text(SLIP, without_rare_names(large, slipped(clean, "en", SLIPS, rng)), True),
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
        *drafted([clean], 1, language, {}, rng),
    ]
    for model in build(), without_dictionary(build()):
        yield from examples(model, 1, texts, rng)


def fit(data: Examples) -> Weights:
    """Fit several networks, and join them into one whose score is the mean of theirs.

    Each errs in its own way on words that are unlike any in the examples.
    """
    rng = np.random.default_rng(0)
    mean, spread = data.facts.mean(0, np.float64), data.facts.std(0, np.float64) + 0.1
    facts = (data.facts - mean.astype(np.float32)) / spread.astype(np.float32)
    networks = [fit_one(data._replace(facts=facts), rng) for _ in range(NETWORKS)]
    hidden, bias, output = map(np.hstack, zip(*networks, strict=True))
    unscaled = hidden / spread[:, None]
    return Weights(unscaled, bias - mean @ unscaled, output / NETWORKS)


def fit_one(data: Examples, rng: np.random.Generator) -> Weights:
    """Minimise the weighted cross-entropy with Adam, on standardised facts."""
    first_rows = np.cumsum(data.sizes) - data.sizes
    shapes = (len(FEATURES), HIDDEN_UNITS), HIDDEN_UNITS, HIDDEN_UNITS
    weights = Weights(*(rng.normal(0, 0.15, shape).astype(np.float32) for shape in shapes))
    moments = [(np.zeros_like(each), np.zeros_like(each)) for each in weights]
    # Suspects are drawn in proportion to their weights, which differ too much to scale errors by.
    uses = rng.multinomial(STEPS * STEP_SUSPECTS, data.weights / data.weights.sum())
    batches = rng.permutation(np.repeat(np.arange(len(uses)), uses)).reshape(STEPS, -1)
    for step, batch in enumerate(batches, 1):
        sizes, answers = data.sizes[batch], data.answers[batch]
        starts = np.cumsum(sizes) - sizes
        rows = data.facts[np.repeat(first_rows[batch] - starts, sizes) + np.arange(sizes.sum())]
        hidden = activations(weights, rows)
        errors = probabilities(hidden @ weights.output, starts)
        errors[(starts + answers)[answers >= 0]] -= 1
        errors /= len(batch)
        inner = np.outer(errors, weights.output) * (hidden > 0)
        gradients = rows.T @ inner, inner.sum(0), errors @ hidden
        rate = LEARNING_RATE * (1 - step / len(batches))
        for value, gradient, (first, second) in zip(weights, gradients, moments, strict=True):
            gradient += DECAY * value
            first += 0.1 * (gradient - first)
            second += 0.01 * (gradient**2 - second)
            value -= rate * first / (np.sqrt(second / (1 - 0.99**step)) + 1e-8)
    return weights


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
    for name in "--train", "--misspellings", "--clean", "--documents":
        parser.add_argument(name, nargs="+", type=Path, required=True, metavar="FILE")
    parser.add_argument("--other", nargs="+", action="append", default=[])
    return parser.parse_args()


if __name__ == "__main__":
    write(fit(gathered(arguments())))
