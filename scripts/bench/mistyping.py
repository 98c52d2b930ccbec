"""Texts whose mistakes are known: real misspellings, and slips that are put into good text."""

import random
import re
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from statistics import mode
from typing import NamedTuple

from ngram.keyboard.layouts import neighbours

WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)*")
_CHUNK = re.compile(r"\w(?:\S*\w)?|(?<!\S)[^\w\s]+(?!\S)")
_RUN, _REPEATED = 4, 0.2  # a line repeats another if they share that much of its runs of words
_neighbours = cache(neighbours)


class Mistake(NamedTuple):
    start: int
    end: int
    meant: str


class Sample(NamedTuple):
    """A text as it was typed, with all that is wrong in it."""

    text: str
    mistakes: list[Mistake]


def plain(words: str) -> str:
    """Drop the differences that do not count as mistakes."""
    return words.lower().replace("’", "'")


def lines_of(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def halves(path: Path) -> tuple[list[str], list[str]]:
    """Deal a file's lines into a half to fit on and a half to judge by.

    JFLEG has several versions of many sentences, so a line joins any earlier one that it repeats.
    """
    found: tuple[list[str], list[str]] = [], []
    sides: dict[tuple[str, ...], int] = {}
    for line in lines_of(path):
        words = WORD.findall(plain(line))
        runs = [tuple(words[at : at + _RUN]) for at in range(max(len(words) - _RUN + 1, 1))]
        seen = [sides[run] for run in runs if run in sides]
        is_repeat = len(seen) > _REPEATED * len(runs)
        side = mode(seen) if is_repeat else int(len(found[0]) > len(found[1]))
        sides.update(dict.fromkeys(runs, side))
        found[side].append(line)
    return found


def paired(rows: Iterable[str]) -> Iterator[Sample]:
    """Read rows of `as typed<TAB>as meant`: a word, or a sentence with as many words each side."""
    for row in rows:
        typed, meant = row.split("\t")
        left, right = list(_CHUNK.finditer(typed)), _CHUNK.findall(meant)
        if len(left) == len(right):
            pairs = zip(left, right, strict=True)
            yield Sample(
                typed, [Mistake(*a.span(), b) for a, b in pairs if plain(a[0]) != plain(b)]
            )
        elif len(left) <= 2:
            yield Sample(typed, [Mistake(0, len(typed), meant)])


def replaced(line: str, start: int, end: int, typed: str) -> Sample:
    """Make a sample in which line[start:end] was typed wrongly."""
    mistake = Mistake(start, start + len(typed), line[start:end])
    return Sample(line[:start] + typed + line[end:], [mistake])


def may_run_together(words: str) -> bool:
    """Two long words make a compound, such as `filesystem`, which cannot be called a mistake."""
    return " " in words and words.replace(" ", "").isalpha() and min(map(len, words.split())) < 4


def with_slip(line: str, language: str, rng: random.Random) -> Sample | None:
    """Make one slip of the fingers in a line. Longer words are likelier to get it."""
    words = list(WORD.finditer(line))
    if len(words) < 3:
        return None
    [number] = rng.choices(range(len(words)), [len(each[0]) for each in words])
    start, end = words[number].span()
    word, letters = line[start:end], [each for each in line if each.islower()] or [*line]
    at = (
        rng.randrange(len(word))
        if rng.random() < 0.3
        else rng.randint(len(word) > 1, len(word) - 1)
    )
    before, own, after = word[:at], word[at], word[at + 1 :]
    near = [each for each in _neighbours(language).get(own.lower(), "") if each.isalpha()]
    key = rng.choice(near if near and rng.random() < 0.7 else letters)
    run = line[start : words[min(number + rng.choice([1, 1, 1, 2]), len(words) - 1)].end()]
    slips = [
        (16, word, before + key + after),
        (24, word, before + after),
        (10, word, before + key + own + after),
        (7, word, before + own + own.lower() + after),
        (18, word, before + after[:1] + own + after[1:]),
        (60 * bool(re.search("['’](?!s)", word)), word, re.sub("['’]", "", word)),
        (20 * may_run_together(run), run, run.replace(" ", "")),
        (4 * bool(before), word, f"{before} {own}{after}"),
        (20 * (len(word) <= 4), word, f"{word} {word.lower()}"),
    ]
    [(_, meant, typed)] = rng.choices(slips, [weight for weight, *_ in slips])
    if not typed or plain(typed) == plain(meant):
        return None
    if meant.istitle():
        typed = typed.capitalize()
    return replaced(line, start, start + len(meant), typed)
