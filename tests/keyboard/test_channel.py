"""How people misspell, split and join words, and which rare words are doubted."""

import gc
import weakref

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram
from ngram.keyboard.slips import Slips

COMMON = [
    "i will receive it tomorrow",
    "thanks for the weird phone",
    "i want to definitely separate them",
    "thank you for the letter from home",
    "it is necessary to fill the form",
]
RARE = [
    "i will recieve it tommorow",
    "a wierd one to seperate definately",
    "thank yu yummy yule yucca otter other otherwise",
    "on the morrow we saw a quokka",
]


@pytest.fixture(scope="module", params=["stupid-backoff", "kneser-ney"])
def model(request):
    # Kneser-Ney measures a word by the number of words that it follows.
    varied = [f"w{n} {word}" for n in range(60) for word in " ".join(COMMON).split()]
    return ngram.build_from_lines(COMMON * 200 + varied + RARE, smoothing=request.param)


def meant(model, word):
    vocabulary = model.predictor.vocabulary
    rivals = model.indexes.channel.rivals(vocabulary, word, 8)
    return [" ".join(map(vocabulary.word, each.words)) for each in rivals]


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("i will recieve", "i will receive"),
        ("the wierd", "the weird"),
        ("definitely seperate", "definitely separate"),
        ("to definately", "to definitely"),
        ("receive it tommorow", "receive it tomorrow"),
        ("thank yu", "thank you"),
        ("I want ot", "I want to"),
        ("the fone", "the phone"),
        ("is nesesery", "is necessary"),
        ("is nexessqr", "is necessary"),
        ("thanks forthe", "thanks for the"),
        ("i wantbto", "i want to"),
        ("Thankyou", "Thank you"),
        ("THANKS FORTHE", "THANKS FOR THE"),
        ("receive it to morrow", "receive it tomorrow"),
        ("it is Neces sary", "it is Necessary"),
        ("a quokka", "a quokka"),
        ("fill the form", "fill the form"),
    ],
)
def test_the_first_suggestion_is_what_was_meant(model, text, result):
    best = model.suggest(text)[0]
    assert text[: best.start] + best.word == result


def test_slips_are_tried_in_the_same_order_in_every_run():
    one, other = Slips("en,de,fr"), Slips("en,de,fr")
    one.sounds, other.sounds = sorted(one.sounds), sorted(one.sounds, reverse=True)
    for letter in "aceiostu":
        assert one.key(letter) == other.key(letter)
    assert len(one.key("s").respelled) > 5


@pytest.mark.parametrize("text", ["i don' t", "a well- known", "so l' eau", "the caf é", "a né e"])
def test_a_word_is_joined_whatever_comes_before_the_space(text):
    whole = "".join(text.rsplit(" ", 1))
    best = ngram.build_from_lines([whole] * 3).suggest(text)[0]
    assert text[: best.start] + best.word == whole


@pytest.mark.parametrize(
    ("typed", "word"),
    [
        ("xouldn'r", "couldn't"),
        ("c'ouldmt", "c'ouldnt"),
        ("xoupdnt", "couldnt"),
        ("ocuplde", "coupled"),
        ("xchanheait", "échangeait"),
    ],
)
def test_slips_are_found_before_and_after_marks(typed, word):
    assert meant(ngram.build_from_lines([f"so {word}"]), typed) == [word]


@pytest.mark.parametrize("mark", [".", "'", "-"])
def test_corrections_take_no_places_after_a_final_symbol(mark):
    words = [f"m{mark}{letter}{'.' * (mark == '.')}" for letter in "abc"]
    model = ngram.build_from_lines(["so me", "so my", "so ma"] * 5000 + words, tokenized=True)
    assert sorted(model.complete(f"so m{mark}")) == words


def test_words_are_not_joined_over_punctuation_or_lines(model):
    for text in ("it to, morrow", "it to\nmorrow", "it to. morrow"):
        assert all(text[each.start :] == "morrow" for each in model.suggest(text, 50))


@pytest.mark.parametrize(
    ("text", "word"),
    [("i will recie", "receive"), ("to definat", "definitely"), ("receive it tommor", "tomorrow")],
)
def test_the_start_of_a_known_misspelling_leads_to_the_right_word(model, text, word):
    assert model.complete(text)[0] == word


def test_only_rare_words_beside_common_ones_are_doubted(model):
    for word in ("recieve", "Recieve", "tommorow", "thanksfor", "necesary"):
        assert 0 < model.indexes.channel.doubt(word.lower()).factor < 0.5
    for word in ("receive", "form", "quokka", "zorvath", "", "42"):
        assert model.indexes.channel.doubt(word.lower()).factor == 1


def test_alternatives_are_other_whole_words(model):
    assert meant(model, "recieve")[0] == "receive"
    assert meant(model, "forthe")[0] == "for the"
    assert meant(model, "form")[0] in ("from", "for")
    assert "form" not in meant(model, "form")
    assert meant(model, "nece") == []


@pytest.mark.parametrize(
    ("language", "typed", "near", "far"),
    [
        ("en", "hzt", "hat", "hut"),
        ("de", "hzt", "hut", "hat"),
        ("fr", "lzs", "les", "lis"),
        ("fr", "mos", "los", "dos"),
        ("ru", "кнт", "кет", "кит"),
    ],
)
def test_neighbouring_keys_follow_the_language(language, typed, near, far):
    model = ngram.build_from_lines([f"x {far}"] * 3 + [f"x {near}"] * 2, language=language)
    assert model.complete(f"x {typed}") == [near, far]


def test_a_missing_accent_outranks_rare_completions():
    lines = ["danke für alles"] * 50 + ["furcht furie furnier"]
    assert ngram.build_from_lines(lines, language="de").complete("danke fur")[0] == "für"


@pytest.mark.parametrize(
    ("typed", "word"),
    [("wexe", "we're"), ("dxnt", "don't"), ("donx", "don't"), ("cxfe", "café"), ("éxole", "école")],
)
def test_a_slip_may_stand_beside_a_mark(typed, word):
    model = ngram.build_from_lines(["so we're", "so don't", "so café", "so école"])
    assert meant(model, typed) == [word]


def test_nothing_is_corrected_into_or_out_of_masked_text():
    model = ngram.build_from_lines(["a blorp and a blurp or 2 of 1990s"] * 5, block=["blorp"])
    for text in ("a blorp", "a BLORP", "a blurp@and.or", "of 1991", "of 1991s"):
        assert [each for each in model.suggest(text, 50) if each.kind == "correction"] == []
    for text in ("a blarp", "ablorp", "a bl orp", "blorpand"):
        assert "blorp" not in " ".join(model.complete(text, 50)).lower()
    assert meant(model, "blorp") == []
    assert meant(model, "blarp") == ["blurp"]


def test_a_blocked_word_is_no_part_of_a_split_or_a_join(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.block("the")
        me.block("tomorrow")
        assert "for the" not in me.complete("thanks forthe", 50)
        assert "tomorrow" not in me.complete("it to morrow", 50)
        assert me.complete("i will recieve")[0] == "receive"
        assert "tomorrow" not in me.complete("it tommor", 50)


def test_the_channel_ends_with_its_model():
    model = ngram.build_from_lines(COMMON)
    assert model.complete("the fone") == ["phone"]
    vocabulary = weakref.ref(model.predictor.vocabulary)
    del model
    gc.collect()
    assert vocabulary() is None


def one_slip_from(word, letters):
    for at in range(len(word) + 1):
        before, after = word[:at], word[at:]
        yield before + after[1:]
        yield before + after[1:2] + after[:1] + after[2:]
        for letter in letters:
            yield from (before + letter + after, before + letter + after[1:])


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data(), st.sampled_from(["bdm", "ж語𐐨"]))
def test_a_short_word_finds_just_the_words_one_slip_away(data, letters):
    words = data.draw(st.sets(st.text(letters, min_size=1, max_size=5), min_size=1, max_size=40))
    typed = data.draw(st.text(letters, min_size=2, max_size=4))
    model = ngram.build_from_lines(sorted(words), tokenized=True)
    predictor = model.predictor
    found = {
        predictor.vocabulary.word(ids[0])
        for ids, _, _ in model.indexes.channel.rivals(predictor.vocabulary, typed, 1000)
        if len(ids) == 1
    }
    near = {*one_slip_from(typed, letters)}
    near |= {typed[:at] + typed[at : at + 3][::-1] + typed[at + 3 :] for at in range(len(typed))}
    assert found == words & near - {typed}
