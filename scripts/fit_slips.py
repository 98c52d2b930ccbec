"""Fit what slips cost to real misspellings, and write ngram/keyboard/costs.py.

    python scripts/fit_slips.py MODEL FILE...

A row of a file is `as typed<TAB>as meant`: a word or a sentence, in English. Only the even rows
are read, so that the odd ones can judge the result. The costs are fitted both to how often each
slip is made where it could be, and to ranking the word that was meant above its rivals.
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from math import inf, log
from pathlib import Path
from string import ascii_lowercase, punctuation
from typing import Any

import numpy as np
from scipy.optimize import minimize
from sklearn.feature_extraction import DictVectorizer

import ngram
from ngram.keyboard import costs
from ngram.keyboard.slips import MARKS, Slip, Slips

ERROR_RATE = 0.3  # the share of words that a typist is taken to misspell
RIVALS, MOST_SLIPS = 20, 3
COUNTS_WEIGHT = 0.3  # against the ranking's
KIND_PENALTY, LETTERS_PENALTY = 0.5, 1.0  # on the squares of the changes
LEAST_ADJUSTMENT = 0.45
LEAST_SEEN = 4  # slips of the same letters, made or expected, for them to have a cost of their own
# Essays say little of accents and touch screens. A further slip must cost something.
UNFITTED = ("accent", "apostrophe", "key for space", "near key", "extra near key", "further slip")

SLIPS = Slips("en")
Names = tuple[str, ...]


def misspellings(files: list[str]) -> Iterator[tuple[str | None, str, str]]:
    """The words before, if any, the word as typed, and as meant."""
    for file in files:
        for row in Path(file).read_text(encoding="utf-8").lower().splitlines()[::2]:
            left, right = (side.split() for side in row.split("\t"))
            if len(left) == 1:
                yield None, left[0], " ".join(right)
            elif len(left) == len(right):
                for at, pair in enumerate(zip(left, right, strict=True)):
                    typed, meant = (word.strip(punctuation) for word in pair)
                    if typed != meant:
                        yield " ".join(right[:at]), typed, meant


def names_of(slip: Slip, first: bool) -> Names:
    return slip.kind, slip.letters, *["first letter"] * first


def slips_at(meant: str, typed: str, i: int, j: int) -> Iterator[Slip | str]:
    """Those that could start at meant[i] and typed[j]; for some kinds, only the name."""
    if i < len(meant):
        yield SLIPS.missing(meant[i], meant[i - 1] if i else " ")
    if j < len(typed):
        for beside in typed[j - 1 : j], typed[j + 1 : j + 2]:
            yield SLIPS.extra(typed[j], beside)
        if i < len(meant) and meant[i] != typed[j]:
            yield SLIPS.wrong(meant[i], typed[j])
        whole = [*SLIPS.respellings(typed[j]), SLIPS.swapped(typed[j : j + 2])]
        for slip in whole:
            fits = typed.startswith(slip.typed, j) and meant.startswith(slip.meant, i)
            if fits and slip.typed != slip.meant:
                yield slip
        if len(three := typed[j : j + 3]) == 3 and meant.startswith(three[::-1], i):
            yield "swapped apart"


def explain(meant: str, typed: str) -> Names | None:
    """The names of the costs on the cheapest way from one word to the other."""
    if " " in meant:
        return ("missing space",) if meant.replace(" ", "") == typed else None

    @cache
    def rest(i: int, j: int, made: int) -> tuple[float, Names]:
        if made > MOST_SLIPS or abs(len(meant) - i - len(typed) + j) > MOST_SLIPS - made + 1:
            return inf, ()
        ways = [(0.0 if (i, j) == (len(meant), len(typed)) else inf, ())]
        if meant[i : i + 1] == typed[j : j + 1] != "":
            ways.append(rest(i + 1, j + 1, made))
        for slip in slips_at(meant, typed, i, j) if made < MOST_SLIPS else ():
            if isinstance(slip, str):
                names, used, given = (slip, *["first letter"] * (j == 0)), 3, 3
            else:
                twice = slip.kind in ("doubled", "undoubled")
                names = names_of(slip, j == 0)
                used, given = len(slip.meant) - twice, len(slip.typed) - twice
            counts = names[0] not in MARKS
            names += ("further slip",) * (counts and made > 0)
            cost, later = rest(i + used, j + given, made + counts)
            ways.append((cost + sum(map(cost_of, names)), names + later))
        return min(ways)

    cost, names = rest(0, 0, 0)
    return names if cost < inf else None


def cost_of(name: str) -> float:
    return costs.KINDS.get(name, costs.ENGLISH.get(name, 0))


def chances(words: list[str]) -> Counter[Names]:
    """How often each slip could have been made."""
    found: Counter[Names] = Counter()
    text = " ".join(["", *words])
    for (before, meant), count in Counter(pairwise(text)).items():
        slips = [
            min((SLIPS.extra(key, before), SLIPS.extra(key, meant)), key=SLIPS.cost)
            for key in ascii_lowercase
            if key != meant
        ]
        if meant != " ":
            slips += [SLIPS.wrong(meant, key) for key in ascii_lowercase if key != meant]
            slips.append(SLIPS.missing(meant, before))
            if before not in (" ", meant):
                slips.append(SLIPS.swapped(meant + before))
        for slip in slips:
            found[names_of(slip, before == " ")] += count
    for key in ascii_lowercase:
        for slip in SLIPS.respellings(key):
            found[names_of(slip, False)] += text.count(slip.meant)
    found["swapped apart",] = len(text) - 3 * len(words)
    return found


def contests(model: Any, files: list[str]) -> Iterator[tuple[str, list[tuple[float, Names]]]]:
    """Each word meant, with the log probability and the slips of itself and then of its rivals."""
    predictor, channel = model.predictor, model.indexes.channel
    frequencies, vocabulary = channel.frequencies, predictor.vocabulary
    for before, typed, meant in misspellings(files):
        rivals = (
            " ".join(map(vocabulary.word, ids))
            for ids, _, _ in channel.rivals(vocabulary, typed, RIVALS)
        )
        entries = []
        for candidate in dict.fromkeys([meant, *rivals]):
            first, *second = ids = vocabulary.ids(candidate.split()).tolist() or [0]
            names = explain(candidate, typed)
            if names is not None and not vocabulary.hidden[ids].any():
                chance = (
                    frequencies[first]
                    if before is None
                    else predictor.forecast(before).probability(first)
                )
                for word in second:
                    chance *= predictor.forecast(vocabulary.word(first)).probability(word)
                entries.append((log(chance), names))
            elif candidate == meant:
                break
        if entries:
            yield meant, entries


def fit(found: list[tuple[str, list[tuple[float, Names]]]]) -> dict[str, float]:
    possible = chances([meant for meant, _ in found])
    entries = [entry for _, each in found for entry in each]
    vectorizer = DictVectorizer()
    table = vectorizer.fit_transform(map(Counter, [*(names for _, names in entries), *possible]))
    ranked, counted = table[: len(entries)], table[len(entries) :]
    sizes = [len(each) for _, each in found]
    starts, priors = np.cumsum([0, *sizes[:-1]]), np.array([prior for prior, _ in entries])
    made = np.asarray(ranked[starts].sum(0)).ravel()
    seen = made * (np.asarray(counted.sum(0)).ravel() > 0)
    exposure = np.array(list(possible.values())) / ERROR_RATE
    names = vectorizer.feature_names_
    origin = np.array([costs.KINDS.get(name, 0) for name in names])
    penalty = np.array([KIND_PENALTY if name in costs.KINDS else LETTERS_PENALTY for name in names])

    def loss(values: Any) -> tuple[float, Any]:
        odds = np.exp(priors - ranked @ values)
        totals, expected = np.add.reduceat(odds, starts), exposure * np.exp(-(counted @ values))
        total = -np.log(odds[starts] / totals).sum() + penalty @ (values - origin) ** 2
        slope = (
            made - ranked.T @ (odds / np.repeat(totals, sizes)) + 2 * penalty * (values - origin)
        )
        return (
            total + COUNTS_WEIGHT * (expected.sum() + seen @ values),
            slope + COUNTS_WEIGHT * (seen - counted.T @ expected),
        )

    def best(free: Any) -> Any:
        bounds = [(None, None) if may else (at, at) for may, at in zip(free, origin, strict=True)]
        return minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x

    kinds = np.array([name in costs.KINDS and name not in UNFITTED for name in names])
    evidence = np.maximum(made, counted.T @ (exposure * np.exp(-(counted @ best(kinds)))))
    letters = (evidence >= LEAST_SEEN) & [name not in costs.KINDS for name in names]
    values = best(kinds | letters & (abs(best(kinds | letters)) >= LEAST_ADJUSTMENT))
    return {name: round(float(value), 1) for name, value in zip(names, values, strict=True)}


def main(model_file: str, *files: str) -> None:
    fitted = fit(list(contests(ngram.load(model_file), list(files))))
    kinds = {kind: fitted.get(kind, cost) for kind, cost in costs.KINDS.items()}
    letters = {name: value for name, value in fitted.items() if name not in kinds and value}
    source = Path(costs.__file__)
    heading = source.read_text(encoding="utf-8").partition("KINDS =")[0]
    tables = (json.dumps(table, indent=4).replace("\n}", ",\n}") for table in (kinds, letters))
    source.write_text(heading + "KINDS = {}\n\nENGLISH = {}\n".format(*tables), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
