"""Completion, correction, sampling and the typing measure."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram

DATA = Path(__file__).parents[2] / "data"
WANT = ["i want to go"] * 3 + ["i want to eat"] * 2 + ["i want to sleep", "we need to rest"]
OTHERS = [
    "see London and Seattle",
    "so they'll find a café near the well-known accommodation on my iPhone #fun",
]
seeded = settings(max_examples=200, derandomize=True, deadline=None)


@pytest.fixture(scope="module", params=["stupid-backoff", "kneser-ney"])
def model(request):
    return ngram.build_from_lines(WANT + OTHERS, smoothing=request.param)


@pytest.fixture(scope="module", params=["stupid-backoff", "kneser-ney"])
def larger(request):
    return ngram.build(sorted(DATA.glob("[bnt]*.txt")), smoothing=request.param)


@pytest.mark.parametrize(
    ("text", "word", "replaced", "kind"),
    [
        ("i want to ", "go", "", "next"),
        ("", "I", "", "next"),
        ("i want to e", "eat", "e", "completion"),
        ("i want to eat", "eat", "eat", "completion"),
        ("i want to leep", "sleep", "leep", "correction"),
        ("i want to selep", "sleep", "selep", "correction"),
        ("i want to sleeep", "sleep", "sleeep", "correction"),
        ("i want to xleep", "sleep", "xleep", "correction"),
        ("i want to eqt", "eat", "eqt", "correction"),
        ("we need to est", "rest", "est", "correction"),
        ("the acomodation", "accommodation", "acomodation", "correction"),
        ("the sccommodatoin", "accommodation", "sccommodatoin", "correction"),
        ("so theyl", "they'll", "theyl", "correction"),
        ("so they’", "they'll", "they’", "completion"),
        ("a cafe", "café", "cafe", "correction"),
        ("a cafè", "café", "cafè", "correction"),
        ("a cafe\u0301", "café", "cafe\u0301", "completion"),
        ("the well-", "well-known", "well-", "completion"),
        ("😀 #f", "#fun", "#f", "completion"),
        ("😀(lon", "London", "lon", "completion"),
        ("so,lon", "London", "lon", "completion"),
        ("go\nwan", "Want", "wan", "completion"),
        ("Lon", "London", "Lon", "completion"),
        ("see LON", "LONDON", "LON", "completion"),
        ("see LNO", "LONDON", "LNO", "correction"),
        ("thanks, Sl", "Sleep", "Sl", "completion"),
        ("my iph", "iPhone", "iph", "completion"),
        ("We rest.", "I", "", "next"),
        ("i want to SLe", "Sleep", "SLe", "completion"),
        ("i want to SLEe", "Sleep", "SLEe", "completion"),
        ("i want to SLpee", "Sleep", "SLpee", "correction"),
        ("my IPh", "iPhone", "IPh", "completion"),
        ("i want to... sl", "sleep", "sl", "completion"),
        ("i want to…sl", "sleep", "sl", "completion"),
        ("i want to . . . sl", "sleep", "sl", "completion"),
        ("i want to... Sl", "Sleep", "Sl", "completion"),
        ("i want to...\nsl", "Sleep", "sl", "completion"),
        ("i want to... lon", "London", "lon", "completion"),
        ("i want to... togo", "to go", "togo", "correction"),
        ("i want to... sl eep", "sleep", "sl eep", "correction"),
        ('"Go?" sl', "sleep", "sl", "completion"),
        ('"Go." sl', "Sleep", "sl", "completion"),
        ("i want to 3at", "eat", "3at", "correction"),
        ("i want to ea5", "eat", "ea5", "correction"),
        ("i want to EA5", "EAT", "EA5", "correction"),
        ("i want to sl33p", "sleep", "sl33p", "correction"),
        ("so they'll \ufb01", "find", "\ufb01", "completion"),
    ],
)
def test_the_first_suggestion(model, text, word, replaced, kind):
    first = model.suggest(text)[0]
    assert (first.word, text[first.start :], first.kind) == (word, replaced, kind)
    assert model.complete(text)[0] == word


@pytest.mark.parametrize(
    "typed", ["b4", "mp3", "5pm", "4am", "9mg", "2in", "43", "a.co/a4e", "@a4e"]
)
def test_digits_that_are_meant_stay(typed):
    model = ngram.build_from_lines(["so be rpm ram omg win re are map"])
    assert model.complete("so a4e") == ["are"]
    assert model.complete(f"so {typed}") == []


def test_a_known_word_with_a_digit_comes_before_the_slip():
    model = ngram.build_from_lines(["an a4e", "an are", "an are"])
    assert model.complete("an a4e") == ["a4e", "are"]


def test_the_capitals_of_a_short_form_are_no_slip():
    model = ngram.build_from_lines(["two tvs urls mhz was McDonald"])
    typed = ["TVs", "URLs", "MHz", "WAs", "McD"]
    first = [model.complete(f"two {each}")[0] for each in typed]
    assert first == ["TVs", "URLs", "MHz", "Was", "McDonald"]


@pytest.mark.parametrize(
    ("typed", "word"),
    [("i.e", "i.e."), ("i.e.", "i.e."), ("U.S", "U.S."), ("U.S.A", "U.S.A."), ("Ph.D", "Ph.D.")],
)
def test_an_abbreviation_with_dots_is_one_word(typed, word):
    lines = ["so i.e. the U.S. and U.S. or U.S.A. have a Ph.D. too"] + ["Even So And Do"] * 9
    first = ngram.build_from_lines(lines).suggest(f"that is, {typed}")[0]
    assert (first.word, first.start) == (word, len("that is, "))


def test_a_dot_without_a_space_still_ends_a_sentence(model):
    first = model.suggest("we rest.w")[0]
    assert (first.word[0], first.start) == ("W", len("we rest."))
    assert all(each.start == len("so ") for each in model.suggest("so i.e"))


def test_a_capital_inside_a_sentence_speaks_for_a_name():
    model = ngram.build_from_lines(["we love", "Love it"] * 3 + ["we London"])
    assert [model.complete(text)[0] for text in ("we lo", "we Lo", "Lo")] == [
        "love",
        "London",
        "Love",
    ]


def test_a_short_word_is_forgiven_fewer_slips(model):
    assert "eat" not in model.complete("i want to xax")
    assert "sleep" not in model.complete("i want to xlxxp")
    assert model.complete("the akomodation") == ["accommodation"]


def test_a_misspelling_in_the_text_gives_way_but_its_completions_do_not():
    model = ngram.build_from_lines(["i don't"] * 20 + ["i dont", "i dontcha", "i donte"])
    assert model.complete("i dont") == ["don't", "dontcha", "donte"]


def test_a_likely_correction_displaces_unlikely_completions():
    model = ngram.build_from_lines(["so the"] * 50_000 + ["x tehran", "x tehuti", "x tehama"])
    assert model.complete("so teh") == ["the", "tehama", "tehran"]
    assert model.complete("so teh", correct=False) == ["tehama", "tehran", "tehuti"]


def test_a_neighbouring_key_is_the_likelier_slip():
    model = ngram.build_from_lines(["the bat", "the pat", "the pat"])
    assert model.complete("the vat") == ["bat", "pat", "vat"]


def test_the_previous_word_can_decide_a_spelling():
    lines = ["the White House", "born in May"] * 4 + ["my house", "you may", "a white cat"] * 6
    for smoothing in ("stupid-backoff", "kneser-ney"):
        model = ngram.build_from_lines(lines, smoothing=smoothing, order=4)
        texts = ["the White h", "my h", "born in ma", "you ma", "born in "]
        assert [model.complete(text)[0] for text in texts] == [
            "House",
            "house",
            "May",
            "may",
            "May",
        ]


def test_listed_words_are_neither_completed_nor_corrected_to():
    for tokenized in (False, True):
        model = ngram.build_from_lines(["a blorp blorpish"], block=["blorp"], tokenized=tokenized)
        assert model.complete("a blorp") == model.complete("a blorq") == ["blorpish"]


def test_tokenized_words_keep_their_case():
    model = ngram.build_from_lines(["a NASA nap Nap."], tokenized=True)
    assert sorted(model.complete("a N")) == ["NASA", "Nap."]


@seeded
@given(
    context=st.sampled_from(["", "the ", "i want to ", "one of the ", "zzz ", "he said, "]),
    typed=st.text("aetshw'", min_size=1, max_size=3).filter(lambda t: "''" not in "'" + t),
    k=st.sampled_from([1, 3, 50, 10_000]),
)
def test_completions_are_the_ranking_of_the_words_that_fit(larger, context, typed, k):
    fitting = [each for each in larger.rank(context, 10**6) if each.word.lower().startswith(typed)]
    found = larger.suggest(context + typed, k, correct=False)
    assert [each[:3] for each in found] == [each[:3] for each in fitting[:k]]
    scores = [each.score for each in larger.suggest(context + typed, k)]
    assert scores == sorted(scores, reverse=True)
    assert len(found) <= len(scores) <= k


@seeded
@given(st.text(st.characters() | st.sampled_from("ab '.-#\ud800\n"), max_size=12))
def test_any_text_gets_distinct_suggestions_within_it(model, text):
    found = model.suggest(text, 5)
    assert len({each.word for each in found}) == len(found) <= 5
    assert all(0 <= each.start <= len(text) and " " not in text[each.start :] for each in found)


def test_a_giant_word_has_no_completions(model):
    assert model.complete("i want " + "a" * 10**6) == []


def test_threads_get_the_same_completions(larger):
    texts = [f"the {one}{other}" for one in "stuvw" for other in ("", "a", "eh", "irst")] * 20
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(larger.suggest, texts)) == list(map(larger.suggest, texts))


def test_generation_follows_its_seed_and_offers_no_marker(larger):
    text = larger.generate("i want to", words=200, seed=1)
    assert text == larger.generate("i want to", words=200, seed=1)
    assert text != larger.generate("i want to", words=200, seed=2)
    assert text.startswith("i want to ")
    assert sum(word not in "-&" for word in text.split()) == 203
    assert not {"<", "_"} & set(text)


def test_generation_draws_words_as_often_as_the_model_expects(model):
    words = [model.generate("i want to", 1, seed).split()[-1] for seed in range(2000)]
    ratio = model.probability("go", "i want to") / model.probability("eat", "i want to")
    assert words.count("go") / words.count("eat") == pytest.approx(ratio, rel=0.15)


def test_accuracy_counts_words_and_keys(tmp_path):
    (tmp_path / "typed.txt").write_text("I want to eat! (sic)\nzzz\n")
    ngram.build_from_lines(WANT).save(tmp_path / "m.ngram")
    command = [sys.executable, "-m", "ngram", "accuracy", "-m", "m.ngram", "typed.txt", "--json"]
    # Four words cost a key each and zzz four, against 2 + 5 + 3 + 4 + 4.
    assert json.loads(subprocess.check_output(command, cwd=tmp_path)) == {
        "words": 5,
        "top1": 60.0,
        "top3": 80.0,
        "keystroke_savings": round(100 * (1 - 8 / 18), 2),
    }
    assert ngram.load(tmp_path / "m.ngram").accuracy(tmp_path / "typed.txt", words=2).words == 2


def test_a_rare_long_word_is_forgiven_a_slip_and_an_accent():
    model = ngram.build_from_lines(["a b c"] * 5000 + ["désastre"])
    assert model.complete("a pesastre") == ["désastre"]
