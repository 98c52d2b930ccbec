"""The search for the words that fit a gap, against Bayes' rule over every word."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st
from test_properties_ranges import zipf_lines

import ngram
from ngram.keyboard.context import steps_after, tokens_after

LINES = zipf_lines(3)[:300]
FILLERS = ["".join(letters) for letters in itertools.product("bdglmnprtv", "aeo", "bdlmnrv", "ou")]


@pytest.fixture(scope="module", params=[1, 2, 3, 4])
def model(request):
    compact = request.param == 4
    return ngram.build_from_lines(
        LINES, order=request.param, smoothing="kneser-ney", compact=compact
    )


@given(st.sampled_from(LINES), st.integers(0, 4))
def test_a_word_scores_by_both_sides(model, line, gap):
    words = line.split()
    before, following = " ".join(words[:gap]), [*words[gap + 1 :], "</s>"][:2]
    plain = {each.word: each for each in model.rank(before, 10_000)}
    fits = {
        word: model.probability(following[0], f"{before} {word}")
        * model.probability(following[1], f"{before} {word} {following[0]}")
        for word in plain
    }
    total = sum(each.score for each in plain.values())
    mean = sum(each.score * fits[word] for word, each in plain.items()) / total
    found = model.rank(before, 10_000, after=" ".join(words[gap + 1 :]) + ". The")
    assert {each.word: each.score for each in found} == pytest.approx(
        {word: each.score * (0.1 + 0.9 * fits[word] / mean) for word, each in plain.items()}
    )
    assert all(each.order == plain[each.word].order for each in found)
    assert [each.score for each in found] == sorted((each.score for each in found), reverse=True)


@given(st.sampled_from(LINES), st.integers(0, 3), st.sampled_from(["", "("]))
def test_a_completion_scores_by_both_sides(model, line, gap, opening):
    words = line.split()
    before = " ".join([*words[:gap], opening])
    text, (first, second) = before + words[gap][0], words[gap + 1 : gap + 3]
    plain = {each.word: each.score for each in model.suggest(text, 10_000, correct=False)}
    fits = {
        word: model.probability(first, before + word)
        * model.probability(second, f"{before}{word} {first}")
        for word in plain
    }
    mean = sum(score * fits[word] for word, score in plain.items()) / sum(plain.values())
    found = model.suggest(text, 10_000, correct=False, after=f" {first} {second}")
    assert {each.word: each.score for each in found} == pytest.approx(
        {word: score * (0.1 + 0.9 * fits[word] / mean) for word, score in plain.items()}
    )


@pytest.mark.parametrize("smoothing", ["stupid-backoff", "kneser-ney"])
def test_the_right_side_finds_a_word_that_is_unlikely_from_the_left(smoothing):
    lines = [f"we saw {word} there" for word in FILLERS] * 2 + ["visit los angeles"] * 3
    model = ngram.build_from_lines(lines, smoothing=smoothing)
    assert "los" not in model.predict("we saw", 300)
    assert "los" in model.predict("we saw", after=" angeles")
    assert model.complete("we saw ", after=" angeles") == model.predict("we saw", after=" angeles")
    assert "los" in [each.word for each in model.edits("we saw  angeles", 7)]


COMMON = FILLERS[:100]
OPENINGS = [f"we saw {word} there" for word in COMMON] * 3


@pytest.mark.parametrize("kind", ["preset", "mix", "personal"])
def test_a_slower_predictor_finds_the_word_that_fits_among_many(kind, tmp_path):
    lines = [*OPENINGS, "we saw los there", *["visit los angeles"] * 3]
    model = ngram.build_from_lines(lines, preset="accurate" if kind == "preset" else None)
    if kind == "mix":
        model = ngram.mix([ngram.build_from_lines(OPENINGS), model])
    if kind == "personal":
        model = ngram.Personal(model, tmp_path / "me.db")
        model.learn("Hello there.")
    assert "los" not in model.predict("we saw", 50)
    assert model.predict("we saw", 1, after=" angeles") == ["los"]


def test_a_habit_that_the_model_lacks_fills_a_gap(tmp_path):
    model = ngram.build_from_lines([*OPENINGS * 9, "we saw los there", "angeles"])
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.learn("\n".join([*OPENINGS, "visit los angeles"]))
        assert "los" not in me.predict("we saw", 50)
        assert "los" in me.predict("we saw", after=" angeles")


PIECES = [
    "see",
    "Mr",
    "3",
    " ",
    " ",
    ".",
    ",",
    "?",
    '"',
    "(",
    "-",
    "'s",
    "\n",
    "😀",
    "a@b.org",
    "中",
]


@given(st.lists(st.sampled_from(PIECES), max_size=8), st.sampled_from([" see", " see.", " see?"]))
def test_the_tokens_after_are_those_of_the_steps(model, pieces, ending):
    scanner, after = model.predictor.scanner, "".join(pieces).replace("\n", ending + "\n") + ending
    assert tokens_after(scanner, after) == [each.token for each in steps_after(scanner, after)]
