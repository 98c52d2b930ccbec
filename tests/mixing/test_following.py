"""A mix whose weights follow the text, and the keyboard of several languages that it makes."""

import math
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram.keyboard.dictionary import dictionary_of
from ngram.mixing._following import LineWeights

DATA = Path(__file__).parents[2] / "data"
GERMAN = [
    "Das ist wirklich so gut.",
    "Das ist wirklich so schön.",
    "Das war wirklich so einfach.",
    "Ich habe keine Zeit für dich.",
    "Wir haben heute viel Zeit und ich bin müde.",
    "Ich war gestern zu Hause und habe ein Buch gelesen.",
    "Er sagt i und sie sagt nichts dazu.",
    "Die Straße ist nicht weit von der Schule.",
]
UNCOUNTED = ["nervös", "Nervus"]  # the test's German dictionary has these too


def build(lines, **options):
    return ngram.build_from_lines(lines, order=3, smoothing="kneser-ney", **options)


@pytest.fixture(scope="module", autouse=True)
def german_dictionary(tmp_path_factory):
    """Use a small dictionary, whatever the system has installed."""
    folder = tmp_path_factory.mktemp("hunspell")
    words = sorted({*" ".join(GERMAN).replace(".", "").split(), *UNCOUNTED})
    (folder / "de_DE.aff").write_text("SET UTF-8\n")
    (folder / "de_DE.dic").write_text("\n".join([str(len(words)), *words]), "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("ngram.keyboard.dictionary._hunspell_folders", lambda: [folder])
        dictionary_of.cache_clear()
        yield
    dictionary_of.cache_clear()


@pytest.fixture(scope="module")
def english_lines():
    own = ["I went home and then I slept.", "I was so nervous.", "He was nervous yesterday."]
    return [*(DATA / "twitter.txt").read_text("utf-8").splitlines(), *own * 9, "so much zeit"]


@pytest.fixture(scope="module")
def english(english_lines):
    return build(english_lines)


@pytest.fixture(scope="module")
def german():
    return build(GERMAN * 3, language="de")


@pytest.fixture(scope="module", params=[1, -1], ids=["English first", "German first"])
def both(request, english, german):
    return ngram.mix([english, german][:: request.param])


def test_suggestions_are_in_the_language_of_the_line(both, english):
    assert set(both.predict("Das ist wirklich so")) == {"gut", "schön", "einfach"}
    assert both.predict("I went home and") == english.predict("I went home and")


def test_the_weights_come_back_within_a_few_words(both, english):
    long_german, long_english = " ".join(GERMAN), "I went home and then I slept. " * 9
    assert both.predict(f"{long_german} thanks for the") == english.predict("thanks for the")
    assert set(both.predict(f"{long_english} Das ist wirklich so")) == {"gut", "schön", "einfach"}


def test_each_line_starts_with_the_given_weights(english, german):
    following, fixed = (ngram.mix([english, german], [3, 1], follow=each) for each in (True, False))
    for text in ["", "Ich habe keine Zeit.\n", "Ich habe keine Zeit.\r"]:
        assert following.probability("ich", text) == pytest.approx(fixed.probability("ich"))
    assert following.probability("ich", "Ich habe keine Zeit. ") > 3 * fixed.probability("ich")
    assert pickle.loads(pickle.dumps(following)).follow
    assert not pickle.loads(pickle.dumps(fixed)).follow


def test_with_paragraphs_the_weights_last_beyond_a_line():
    both = ngram.mix([build(["we go home"], paragraphs=True), build(GERMAN)])
    assert both.probability("zeit", "Ich habe\nkeine") == both.probability("zeit", "Ich habe keine")
    assert both.probability("ich", "Ich habe\n\n") == both.probability("ich")


def test_models_that_are_alike_both_keep_a_say(english):
    news = ngram.build(DATA / "news.txt", smoothing="kneser-ney")
    word = max(set(news.vocabulary) - set(english.vocabulary), key=news.probability)
    context = "thanks for the follow lol i love you so"
    share = ngram.mix([english, news]).probability(word, context) / news.probability(word, context)
    assert 0.05 < share < 0.5


def test_capitals_come_from_the_leader(both, tmp_path):
    with ngram.Personal(both, tmp_path / "me.db") as me:
        me.learn("Something else.")
        for keyboard in both, me:
            assert keyboard.complete("ich habe keine zei", 1) == ["Zeit"]
            assert keyboard.complete("ich habe keine... zei", 1) == ["Zeit"]
            assert keyboard.complete("ich habe keine lese-zei", 1) == ["lese-Zeit"]
            assert keyboard.predict("I went home and then", 1) == ["I"]
            assert keyboard.correct("Ich habe keine ziet.") == "Ich habe keine Zeit."


@pytest.mark.parametrize("step", [1, -1])
def test_the_rules_for_letters_come_from_the_leader(english, step):
    turkish = build(["bu güzel ışık için", "bu güzel işler"], language="tr")
    both = ngram.mix([english, turkish][::step])
    assert both.complete("bu güzel Iş", 1, correct=False) == ["Işık"]
    assert both.complete("bu güzel ışık İÇ", 1) == ["İÇİN"]
    assert both.complete("we went home and it was so NIC", 1) == ["NICE"]
    assert both.complete("we went home and thought about It", 1, correct=False) == ["It"]


def test_keyboard_neighbours_come_from_the_leader():
    # `7` lies above `y` on an English keyboard, and above `z` on a German one.
    ends = ["kkyk", "kkzk"]
    english = build([f"we have seen {each}" for each in ends])
    both = ngram.mix([english, build([f"wir haben es {each}" for each in ends], language="de")])
    assert both.complete("we have seen kk7k", 1) == ["kkyk"]
    assert both.complete("wir haben es kk7k", 1) == ["kkzk"]


@pytest.mark.parametrize(
    "text", ["Ich war gestern nervös.", "I was so nervus.", "Ich war gestern nervous."]
)
def test_a_word_of_either_language_is_never_corrected(both, english_lines, text):
    fixed = ngram.mix(both.models, follow=False)
    single = (build([*english_lines, *GERMAN], language=each) for each in ("en,de", "de,en"))
    for keyboard in both, fixed, *single:
        assert keyboard.correct(text) == text
        assert {each.kind for each in keyboard.check(text)} <= {"confusion"}
        assert text.split()[-1][:-1] in keyboard.complete(text[:-1])


def test_misspellings_are_still_corrected(both, english, english_lines):
    assert english.correct("I was so nervus.") == "I was so nervous."
    typed = "I was so nervuos.\nDas ist wirklcih so gut."
    for keyboard in both, build([*english_lines, *GERMAN * 9], language="en,de"):
        assert keyboard.correct(typed) == "I was so nervous.\nDas ist wirklich so gut."


@pytest.mark.parametrize("options", [{}, {"language": "fi"}], ids=["unnamed", "not installed"])
def test_a_language_without_a_dictionary_is_left_alone(english, options):
    both = ngram.mix([english, build([*GERMAN, "Er ist nervus."], **options)])
    for text in ["Ich war gestern nervouss.", "I was so nervus."]:
        assert english.correct(text) != text
        assert both.correct(text) == text
    assert both.correct("I was so nervuos.") == "I was so nervous."


def test_compare_scores_a_mix_as_it_scores_itself(english, german):
    mixes = {str(each): ngram.mix([english, german], follow=each) for each in (True, False)}
    rows = ngram.compare_lines(mixes, GERMAN, words=1).models
    expected = [each.perplexity_lines(GERMAN).perplexity for each in mixes.values()]
    assert [each.perplexity for each in rows] == pytest.approx(expected)
    assert expected[0] < expected[1]


WORDS = ["a", "an", "and", "bat", "be", "cab", "cat", "do"]
SENTENCE = st.lists(st.sampled_from(WORDS), min_size=1, max_size=7).map(" ".join)
MEMBER = st.tuples(
    st.lists(SENTENCE, min_size=1, max_size=4),
    st.fixed_dictionaries({"order": st.integers(1, 3), "tokenized": st.booleans()}),
    st.floats(0.01, 5),
)


@settings(max_examples=25)
@given(st.lists(MEMBER, min_size=1, max_size=2), st.lists(SENTENCE, min_size=1, max_size=3))
def test_every_way_of_scoring_agrees(members, sentences):
    models = [ngram.build_from_lines(lines, **options) for lines, options, _ in members]
    both = ngram.mix([*models, build(["do be do"])], [*(each[2] for each in members), 1])
    total, context, state = 0.0, "", both.start()
    for word in " </s> ".join([*sentences, ""]).split():
        scores = {each: both.probability(each, context) for each in both.vocabulary}
        assert sum(scores.values()) == pytest.approx(1)
        best = sorted((score for each, score in scores.items() if each.isalpha()), reverse=True)
        assert [each.score for each in both.rank(context, 2)] == pytest.approx(best[:2])
        log10, state = both.advance(state, word)
        assert log10 == pytest.approx(math.log10(both.probability(word, context)))
        total, context = total + log10, context + ("! " if word == "</s>" else f"{word} ")
    assert both.score(context) == pytest.approx(total)
    assert sum(each[0] for each in both.full_scores(context)) == pytest.approx(total)
    assert both.score_lines(["do do", context]).log10[1] == pytest.approx(total)
    result = both.perplexity_lines([context, context])
    assert result.perplexity == pytest.approx(10 ** (-2 * total / result.tokens))


def test_the_weights_by_hand():
    evidence = np.log(np.float32([[1, 1], [1, 1], [1, 1], [1, 1], [1, 4], [1e-9, 1]]))
    weights = LineWeights(evidence, [0.75, 0.25], 2, temper=1, decay=0.5, lag=math.log(100))
    assert weights.after([]) == pytest.approx([0.75, 0.25])
    assert weights.after([4]) == pytest.approx([3 / 7, 4 / 7])
    assert weights.after([4, 2]) == pytest.approx([3 / 5, 2 / 5])
    assert weights.after([4, 2, 99]) == pytest.approx([0.75, 0.25])
    assert weights.after([5]) == pytest.approx([0.0075 / 1.0075, 1 / 1.0075])
    along = weights.along(np.uint32([4, 2, 2]), np.int64([0, 2, 3]))
    assert along[:, 0] == pytest.approx([0.75, 3 / 7, 0.75])
