"""Make long documents with known mistakes out of edited prose, some careful and some not."""

import random
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from math import exp, log
from typing import NamedTuple

from bench.mistyping import WORD, Sample, plain, replaced, with_slip

SHORTEST, LONGEST = 70, 60_000  # words in a document
FLAWLESS = 0.4  # the share of documents that are given no mistake
FEWEST, MOST = 2e-4, 3e-2  # mistakes for each word, in the others
SPARE_RATE = 5e-3  # further mistakes for each word, in lines that are kept out of the document
SPARE_LINES = 0.12
REAL = 0.7  # the chance that a mistake is a real misspelling, if the line has a word for one
DIALECT_RATE, DIALECT_WORDS = 4e-4, 14  # quotations for each word, and their length
HABIT = 0.25  # the chance that a mistake is made again at the word's next use


class Draft(NamedTuple):
    lines: list[Sample]
    spare: list[Sample]
    """Lines of the same source with a mistake each, since a careful document has too few."""
    dialect: list[Sample]
    """Quotations that are spelled oddly on purpose. Only a flawless document has them."""


def misspellings(samples: Iterable[Sample]) -> dict[str, list[str]]:
    """List the ways in which each word was misspelt."""
    found = defaultdict(list)
    for typed, mistakes in samples:
        for start, end, meant in mistakes:
            found[plain(meant)].append(typed[start:end].lower())
    return dict(found)


def excerpts(samples: Iterable[Sample], longest: int, rng: random.Random) -> Iterator[list[Sample]]:
    """Cut lines into documents, with lengths that are spread evenly on a log scale."""
    held: list[Sample] = []
    size, wanted = 0, _log_uniform(SHORTEST, longest, rng)
    for sample in samples:
        held.append(sample)
        size += len(WORD.findall(sample.text))
        if size >= wanted:
            yield held
            held, size, wanted = [], 0, _log_uniform(SHORTEST, longest, rng)
    if size >= SHORTEST:
        yield held


def drafts(
    lines: Sequence[str], language: str, spellings: dict[str, list[str]], rng: random.Random
) -> Iterator[Draft]:
    """Cut one source into documents, and give each its own rate of mistakes."""

    def mistyped(line: str) -> Sample | None:
        words = [each for each in WORD.finditer(line) if each[0] in spellings]
        if not words or rng.random() > REAL:
            return with_slip(line, language, rng)
        [word] = rng.choices(words, [len(each[0]) ** 2 for each in words])
        return replaced(line, *word.span(), rng.choice(spellings[word[0]]))

    for excerpt in excerpts((Sample(line, []) for line in lines), LONGEST, rng):
        rate = 0 if rng.random() < FLAWLESS else _log_uniform(FEWEST, MOST, rng)
        draft, habits = Draft([], [], []), {}
        for line, _ in excerpt:
            words = list(WORD.finditer(line))
            if rng.random() < SPARE_LINES:
                tries = int(len(words) * SPARE_RATE / SPARE_LINES + rng.random())
                draft.spare.extend(filter(None, (mistyped(line) for _ in range(tries))))
                if not rate and rng.random() < len(words) * DIALECT_RATE / SPARE_LINES / FLAWLESS:
                    draft.dialect.append(_in_dialect(line, language, rng))
                continue
            if again := next((each for each in words if each[0] in habits), None):
                sample = replaced(line, *again.span(), habits.pop(again[0]))
            else:
                sample = (rng.random() < rate * len(words) and mistyped(line)) or Sample(line, [])
            draft.lines.append(sample)
            for start, end, meant in sample.mistakes:
                if rng.random() < HABIT:
                    habits[meant] = sample.text[start:end]
        yield draft


def _in_dialect(line: str, language: str, rng: random.Random) -> Sample:
    speech = " ".join(WORD.findall(line)[:DIALECT_WORDS])
    for _ in range(rng.randint(3, 5)):
        speech = (with_slip(speech, language, rng) or Sample(speech, [])).text
    return Sample(f'"{speech}."', [])


def _log_uniform(low: float, high: float, rng: random.Random) -> float:
    return exp(rng.uniform(log(low), log(high)))
