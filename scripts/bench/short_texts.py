"""Make short texts for fitting the confidence model: some right, and some with a known mistake."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from math import exp

import ngram
from bench.drafts import misspellings
from bench.mistyping import WORD, Mistake, Sample, may_run_together, plain, replaced, with_slip
from ngram.keyboard.proofreading.readings import Speller
from ngram.markers import UNKNOWN

FRAGMENTS, RIDDLED_LINES = 4000, 1500
CONFUSIONS, CONFUSION_SCALE = 4000, 1000  # tries, and a factor on the chance of each
SHOUTED = 0.25  # the share of capitalised fragments that are wholly in capitals
RUN_TOGETHER = 0.3  # the share of hurried fragments that lose their spaces
CONTRACTION = re.compile(r"\b\w+['’](?:t|m|re|ve|ll)\b|\b(?:that|what|there)['’]s\b")
NAME_IN_SENTENCE = re.compile(r"(?<=[a-z] )[A-Z][a-z]{5,}\b(?! [A-Z])")
CAPITALISED = re.compile(r"(?<=[a-z] )[A-Z][a-z]{3,}\b(?! [A-Z])")
HYPHENATED = re.compile(r"(?<!\S)([a-z]{4,})-([a-z]{4,})(?![\w-])")
RAREST_NAME = 4e-5  # nothing in a text shows that a rarer name is misspelt, and not another name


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
    spellings = misspellings(misspelt)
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


def riddled(lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Make several slips in a few words, which can leave little to show their language."""
    for line in rng.choices(lines, k=RIDDLED_LINES):
        line = " ".join(line.split()[: rng.randint(4, 14)])
        line = line.lower() if rng.random() < 0.5 else line
        tries = rng.randint(2, 2 + len(line.split()))
        text, done, mistakes = "", 0, []
        slips = sorted(slipped([line], "en", tries, rng), key=lambda each: each.mistakes)
        for typed, [(start, end, meant)] in slips:
            if start >= done:
                text += line[done:start]
                mistakes.append(Mistake(len(text), len(text) + end - start, meant))
                text, done = text + typed[start:end], start + len(meant)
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


def opening_names(lines: list[str], rng: random.Random) -> Iterator[Sample]:
    """Start a short text at a name, where its capital no longer shows that it is one."""
    for name in filter(None, map(CAPITALISED.search, lines)):
        yield Sample(" ".join(name.string[name.start() :].split()[: rng.randint(2, 6)]), [])


def with_capitals(samples: list[Sample], rng: random.Random) -> Iterator[Sample]:
    """Start a short text at a misspelling, with one capital or all in capitals."""
    for text, [(start, end, meant)] in samples:
        rest = " ".join(text[end:].split(" ")[: rng.randint(1, 6)])
        typed = text[start:end].capitalize() + rest
        if meant.islower() and typed.isascii():
            typed = typed.upper() if rng.random() < SHOUTED else typed
            yield Sample(typed, [Mistake(0, end - start, meant)])


def closed_compounds(lines: Iterable[str], rng: random.Random) -> Iterator[Sample]:
    """Leave out a compound's hyphen, as in `hardcode`. That is style, and no mistake."""
    for found in filter(None, map(HYPHENATED.search, lines)):
        before, after = found.string[: found.start()].split(), found.string[found.end() :].split()
        words = *before[-rng.randint(1, 4) :], found[1] + found[2], *after[: rng.randint(0, 4)]
        yield Sample(" ".join(words), [])
