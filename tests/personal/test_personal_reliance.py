"""Habits weigh as much as they have earned."""

import random

import pytest

import ngram

WORDS = [a + b + c for a in "bdlmnr" for b in "aeiou" for c in ("lk", "mp", "nd", "rv")]


def lines(writer, count, seed):
    """Each writer has a few favourite followers of each word, and often strays from them."""
    habits, chance = random.Random(writer), random.Random(seed)
    followers = {word: habits.sample(WORDS, 3) for word in WORDS}
    made = []
    for _ in range(count):
        line = [chance.choice(WORDS)]
        while len(line) < 10:
            line.append(chance.choice(followers[line[-1]] if chance.random() < 0.4 else WORDS))
        made.append(" ".join(line))
    return made


@pytest.fixture(scope="module")
def models():
    return [
        ngram.build_from_lines(lines(writer, 8000, 0), order=2, smoothing="kneser-ney")
        for writer in (0, 1)
    ]


def top3(keyboard, writer):
    tested = [line.split() for line in lines(writer, 300, 2)]
    hits = [
        words[at] in map(str.lower, keyboard.predict(" ".join(words[:at]) + " "))
        for words in tested
        for at in range(1, len(words))
    ]
    return 100 * sum(hits) / len(hits)


@pytest.mark.parametrize("at_once", [True, False])
def test_the_weight_suits_the_model_in_use(models, path, at_once):
    (alike, other), text = models, lines(0, 300, 1)
    with ngram.Personal(alike, path) as me:
        for part in ["\n".join(text)] if at_once else text:
            me.learn(part)
        assert top3(me, 0) > top3(alike, 0) - 0.3
    with ngram.Personal(other, path) as me:
        assert top3(me, 0) > top3(other, 0) + 15
    with ngram.Personal(alike, path) as me:
        assert top3(me, 0) > top3(alike, 0) - 0.3


def test_a_firm_habit_comes_through_ordinary_text(models, path):
    with ngram.Personal(models[0], path) as me:
        me.learn("\n".join(lines(0, 600, 1) + ["balk damp Uppercross"] * 12))
        assert "Uppercross" in me.predict("balk damp ")
        assert me.complete("rind upp", 1) == ["Uppercross"]
