"""A right word that is typed in full is among the suggestions."""

import pytest
from spellchecker import SpellChecker

import ngram
from ngram.keyboard.dictionary import English

LINES = [
    *["she has hypertension", "she traveled far", "we receive it", "the patients wait"] * 300,
    *["we don't", "we don't", "we don't", "we dont"] * 50,
    *["we perform", "we wan", "we recieve it", "the patents wait", "see Zorvath"],
    *["we performed it", "we performs it", "we performing it", "we want it"] * 50,
    *["see Zorvathland go", "see Zorvathopolis go", "see Zorvathshire go"] * 20,
]
RIGHT = ["she has hypotension", "she travelled", "the patents", "we perform", "see Zorvath"]
OPTIONS = [{}, {"after": " it"}, {"repeat": False}, {"after": " go", "repeat": False}]


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES, block=["inedible"])


@pytest.fixture(scope="module", params=["plain", "kneser-ney", "tokenized", "mix", "personal"])
def keyboard(request, model, tmp_path_factory):
    if request.param == "personal":
        with ngram.Personal(model, tmp_path_factory.mktemp("me") / "me.db") as me:
            me.learn("She has hypotension now.")
            yield me
    elif request.param == "mix":
        yield ngram.Mix([model, ngram.build_from_lines(["we receive more"] * 900)])
    else:
        options = {"kneser-ney": {"smoothing": "kneser-ney"}, "tokenized": {"tokenized": True}}
        yield ngram.build_from_lines(LINES, block=["inedible"], **options.get(request.param, {}))


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("k", [1, 3])
def test_a_right_word_is_offered(keyboard, k, options):
    for text in RIGHT:
        found = keyboard.complete(text, k, **options)
        assert text.split()[-1] in found
        assert len(set(found)) == len(found) <= k


@pytest.mark.parametrize("options", OPTIONS[:2], ids=str)
def test_a_misspelling_gets_no_place(model, options):
    assert model.complete("we recieve", 1, **options) == ["receive"]
    assert model.complete("we dont", 1, **options) == ["don't"]
    assert model.complete("she has hypertenson", 1, **options) == ["hypertension"]


@pytest.mark.parametrize("text", ["it is inedible", "oh shit", "see example.com/hypotension"])
def test_masked_text_is_not_offered(keyboard, text):
    assert keyboard.complete(text) == []


def test_what_a_typist_has_blocked_is_not_offered(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        words = ["tarball", "tarballs", "patents"]
        assert all(word in me.complete(f"the {word}") for word in words)
        me.block("tarball")
        me.block("patents")
        assert not any(word in me.complete(f"the {word}") for word in words)


def test_a_shortcut_keeps_its_place(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("low blood pressure", shortcut="hypotension")
        assert me.complete("hypotension", 1) == ["low blood pressure"]
        assert me.complete("a hypotension", 2) == ["low blood pressure", "hypotension"]


def test_a_word_of_the_dictionary_follows_the_capitals(model):
    typed = ["hypotension", "a Hypotension", "a HYPOTENSION", "a HYpotension", "a... hypotension"]
    first = [model.complete(text, 1)[0] for text in typed]
    assert first == ["Hypotension", "Hypotension", "HYPOTENSION", "Hypotension", "hypotension"]


def test_the_caret_may_be_inside_the_word(model):
    assert model.complete("she travel", 1, after="led far") == ["travelled"]


@pytest.fixture(scope="module")
def crowded():
    longer = "and are all in is it want wanted wants oxen oxford oxide the that this can car cat"
    return ngram.build_from_lines(
        [f"we {word}" for word in longer.split()] * 300
        + [f"so {word}" for word in ("a", "i", "wan", "th", "ca", "t")]
        + ["so ox", "so AR"] * 10
    )


@pytest.mark.parametrize("options", OPTIONS, ids=str)
@pytest.mark.parametrize("k", [1, 3])
@pytest.mark.parametrize("word", ["a", "i", "ox", "wan", "ant"])
def test_a_short_word_is_offered(crowded, word, k, options):
    assert word in map(str.lower, crowded.complete(f"we {word}", k, **options))


@pytest.mark.parametrize("letters", ["t", "th", "ca", "ar"])
def test_a_letter_or_short_form_that_few_people_mean_gets_no_place(crowded, letters):
    assert letters not in map(str.lower, crowded.complete(f"we {letters}", 1))


def test_a_real_word_is_not_doubted(model):
    [plain] = model.suggest("the patent", 1, correct=False)
    assert plain.word == "patents"
    assert plain in model.suggest("the patent", 5)


@pytest.mark.parametrize(
    ("uses", "expected"),
    [(40, ["performing", "performer", "perform"]), (900, ["performed", "performing", "perform"])],
)
def test_a_word_that_was_passed_over_stays_only_if_it_is_far_likelier(uses, expected):
    counts = {"performed": uses, "performs": 30, "perforce": 25, "performing": 20}
    counts |= {"performer": 10, "perform": 1}
    model = ngram.build_from_lines([f"we {word}" for word, n in counts.items() for _ in range(n)])
    assert model.complete("we perfor") == ["performed", "performs", "perforce"]
    assert model.complete("we perform") == expected


def test_the_rare_words_are_those_of_the_spell_checker():
    assert set(English()._rare_words) == set(SpellChecker("en").word_frequency.words())


def test_a_word_that_was_typed_past_keeps_its_place_as_a_correction():
    counts = {"performer": 3000, "performers": 30, "performership": 20, "performerscope": 5}
    model = ngram.build_from_lines([f"we {word}" for word, n in counts.items() for _ in range(n)])
    assert model.complete("we performer")[0] == "performer"
    assert "performer" in model.complete("we performers")
