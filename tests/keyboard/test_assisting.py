"""Text after the caret, choices, letters, phrases and repeats, on every kind of predictor."""

import math
from collections import Counter

import pytest
from test_any_predictor import AddOneBigrams
from tiny_network import write_network

import ngram
from ngram.keyboard.context import log_probability, phrase_steps
from ngram.keyboard.keyboard import Keyboard
from ngram.neural.transformer import Transformer

LINES = 20 * [
    *["See you at noon."] * 3,
    "See you in the morning.",
    "See you tomorrow at six.",
    *["See you tonight."] * 2,
    "I would like some ice cream.",
    "We lay asphalt.",
    "Thanks for your lovely gift.",
    *["I want to eat."] * 4,
    *["I want to explain."] * 3,
    *["I want to expand."] * 2,
    "I want to exit.",
]


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES)


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    write_network(folder := tmp_path_factory.mktemp("network") / "tiny")
    return folder


@pytest.fixture(
    scope="module", params=["model", "kneser-ney", "mix", "python", "personal", "neural"]
)
def keyboard(request, model, tmp_path_factory):
    if request.param == "personal":
        with ngram.Personal(model, tmp_path_factory.mktemp("me") / "me.db") as me:
            me.learn("We visit Exmoor. " * 3)
            yield me
        return
    yield {
        "model": lambda: model,
        "kneser-ney": lambda: ngram.build_from_lines(LINES, order=4, smoothing="kneser-ney"),
        "mix": lambda: ngram.mix([model, ngram.build_from_lines(["We sue them."])], [0.9, 0.1]),
        "python": lambda: Keyboard(AddOneBigrams(" ".join(LINES))),
        "neural": lambda: ngram.Neural(model, request.getfixturevalue("network")),
    }[request.param]()


def test_the_text_after_the_caret_decides(keyboard):
    for after in (" the morning", "the morning", " the morning" * 100_000):
        assert keyboard.complete("see you ", 1, after=after) == ["in"]
        assert keyboard.predict("see you", 1, after=after) == ["in"]
    assert keyboard.complete("see you t", 1, after=" at six") == ["tomorrow"]
    assert keyboard.predict("see you", 1, after=". The morning") == ["tonight"]
    assert keyboard.predict("see you", 0, after=" the") == []


@pytest.mark.parametrize("after", [" ", "\nthe morning", " \r\nthe morning", "\ud800"])
def test_a_line_end_says_nothing(model, after):
    assert model.suggest("see you ", after=after) == model.suggest("see you ")


def test_a_caret_in_mid_word(keyboard):
    assert keyboard.complete("see you to", 1, after="morrow") == ["tomorrow"]
    assert keyboard.complete("i want to e", 1, after="it. See") == ["exit"]
    assert keyboard.complete("see you i", 2, after="the morning")[0] == "in"


def test_scores_keep_their_sum(model):
    plain, filled = model.rank("see you", 200), model.rank("see you", 200, after=" the")
    assert sum(each.score for each in filled) == pytest.approx(sum(each.score for each in plain))


def test_log_probability_follows_the_chain_rule(model):
    steps = [("in", "see you"), ("the", "you in"), ("morning", "in the"), ("</s>", "the morning")]
    expected = sum(math.log(model.probability(*step)) for step in steps)
    found = log_probability(model.predictor, "see you", ["in", "the"], " morning. We lay")
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("after", ["", " now"])
def test_nothing_passed_over_is_offered_again(keyboard, after):
    shown = [
        word.lower()
        for typed in ("", "E", "Ex", "Exp")
        for word in keyboard.complete("i want to " + typed, 1, after=after, repeat=False)
    ]
    assert len(shown) == len(set(shown)) >= 3


def test_not_repeating_saves_keys(model, tmp_path):
    assert model.complete("i want to e", 2, repeat=False, correct=False) == ["expand", "exit"]
    (path := tmp_path / "typed.txt").write_text("I want to exit")
    assert (
        model.accuracy(path, repeat=False).keystroke_savings
        > model.accuracy(path).keystroke_savings
    )


def test_not_repeating_prefers_a_word_that_the_text_has_had():
    lines = ["we go"] * 2000 + ["we quit"] * 3 + ["we quote", "we quibble", "we quibble"]
    model = ngram.build_from_lines(lines)

    def first(text, **options):
        return model.complete(f"{text} Then we q", 1, **options)

    assert first("A (Quote).", repeat=False) == ["quote"]
    assert first("A quote.") == first("A quote.", repeat=False, correct=False) == ["quit"]
    assert first("A misquote, or quotes.", repeat=False) == ["quit"]
    assert first("A quote." + " So on." * 200, repeat=False) == ["quit"]


def test_a_shortcut_stays_first(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("at", shortcut="in")
        assert me.complete("see you in", 1, after=" the morning", repeat=False) == ["at"]


def test_choose(keyboard):
    given = ["asphalt", "", "zzyzx", "shit", "ice cream", "😀", "asphalt", "\ud800"]
    found = keyboard.choose("i would like some", iter(given))
    assert [each for each, _ in found[:2]] == ["ice cream", "asphalt"]
    assert len(found) == 7
    assert sum(share for _, share in found) == pytest.approx(1)
    assert keyboard.choose("see you", ["at", "in"], " the morning")[0][0] == "in"
    assert keyboard.choose("see you", ["zzyzx " * 500]) == [("zzyzx " * 500, 1)]
    assert keyboard.choose("see you", []) == []


@pytest.mark.parametrize("candidates", ["tea", ["tea", 3], [b"tea"]])
def test_candidates_must_be_strings(model, candidates):
    with pytest.raises(ngram.OptionError, match="list of strings"):
        model.choose("some", candidates)


def test_masked_text_neither_wins_nor_is_passed_through():
    model = ngram.build_from_lines(["oh what shit luck"] * 9 + ["oh what fun"])
    assert model.choose("oh what", ["shit", "anna@example.org", "fun"])[0][0] == "fun"
    assert model.phrases("oh", 1) == ["what"]


def test_a_phrase_does_not_make_a_blocked_one():
    model = ngram.build_from_lines(["very red"] * 9 + ["a herring"], block=["red herring"])
    both = ngram.mix([model, ngram.build_from_lines(["very red herring"] * 9)], [0.1, 0.9])
    assert both.phrases("very", 1) == ["red"]
    assert "herring" not in both.phrases("very red ", 5)


@pytest.mark.parametrize("typed", ["", "e", "Ex", "exp", "to", "eat"])
def test_letters_are_sums_over_words(keyboard, typed):
    sums = Counter()
    for each in keyboard.rank("i want to", 1000):
        if (word := each.word.lower()).startswith(typed.lower()):
            sums[(word + " ")[len(typed)]] += each.score
    found = keyboard.letters("i want to " + typed)
    assert found == pytest.approx({each: sums[each] / sums.total() for each in sums}, rel=1e-4)
    assert list(found.values()) == sorted(found.values(), reverse=True)


def test_letters_after_those_of_no_word(keyboard):
    found = keyboard.letters("see Zorexpl")
    assert list(found)[:2] == ["a", " "]
    assert sum(found.values()) == pytest.approx(1)
    assert sum(keyboard.letters("q" * 1000).values()) == pytest.approx(1)


def test_letters_leave_blocked_words_out(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.block("exit")
        me.add("Exmoor")
        assert set(me.letters("i want to ex")) == {"p", "m"}


def test_phrases(keyboard):
    if isinstance(keyboard, ngram.Neural):  # the tiny network is sure of nothing
        assert keyboard.phrases("thanks for your lov", 1)[0].startswith("lovely")
        return
    assert keyboard.phrases("thanks for", 1)[0].startswith("your lovely")
    assert keyboard.phrases("thanks for your lov", 1) == ["lovely gift"]
    assert keyboard.phrases("i want to ", 2) == ["eat", "explain"]
    starts = map(keyboard.phrase_start, ["thanks for", "thanks fo", "thanks ", "hi Asphalx"])
    assert list(starts) == [10, 7, 7, 10]
    assert keyboard.phrases("thanks", 0) == []


def test_a_phrase_does_not_loop():
    assert ngram.build_from_lines(["ha " * 50]).phrases("", 1)[0].lower() == "ha ha ha"


@pytest.mark.parametrize(("language", "run"), [("zh", "谢谢你"), ("ja", "ありがとう")])
def test_phrases_are_spaced_as_the_script_is(language, run):
    model = ngram.build_from_lines([run] * 5, language=language)
    assert model.phrases("", 1) == [run]
    assert model.phrases(run[0], 1) == [run[1:]]


def test_a_network_makes_few_passes(model, network, tmp_path, monkeypatch):
    passes, logits = [], Transformer.logits
    with ngram.Personal(ngram.Neural(model, network), tmp_path / "me.db") as me:
        monkeypatch.setattr(
            Transformer, "logits", lambda self, pieces: passes.append(1) or logits(self, pieces)
        )
        me.complete("see you to", after=" at six", repeat=False, correct=False)
        me.choose("see you", model.vocabulary[3:], " the morning")
        me.phrases("see you ", 20)
        me.letters("see you to")
    assert len(passes) == 1


def test_a_long_candidate_takes_room_in_proportion(model):
    short, long = (phrase_steps(model.predictor.scanner, "é see " * n) for n in (500, 5000))
    assert max(len(each.lead) for each in long) == max(len(each.lead) for each in short)
