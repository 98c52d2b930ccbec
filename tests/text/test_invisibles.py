"""An invisible character hides nothing from masking, and stays where a script needs it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import read, scan, scanner, scanner_without_rules

import ngram

INVISIBLES = [
    *"\u200b\u200c\u200d\xad\u2060\u2062\ufeff\u200e\u200f\u061c\u202e\u2066\u2069",
    *"\ufe00\ufe0f\U000e0100\U000e0041\u180b\u180e\u034f\u115f\u1160\u3164\uffa0\u17b4\u2065",
    *["\x1b[0m", "&shy;", "&#x200b;"],
]
PRIVATE = [
    *[("en", each) for each in ["shitshow", "sh1t", "f*cking", "sh!t", "zo$$", "zib zab"]],
    *[("en", each) for each in ["zorvath@example.org", "example.it", "@zorvath", "555-867-5309"]],
    ("en", "bo at example dot org"),
    ("en", "GB82 WEST 1234 5698 7654 32"),
    ("en", "sk-live-9fQx7Zk2LmW4vB8nR3tY6pJ1"),
    ("ja", "ちんこ"),
    ("fa", "کسکش"),
    ("fa", "کس ننت"),
    ("fa", "زیب\u200cزاب"),
    ("hi", "मादरचोद"),
]
BLOCK = ("zo$$", "zib zab", "زیب\u200cزاب")


@pytest.mark.parametrize(("language", "private"), PRIVATE)
def test_one_invisible_character_anywhere_hides_nothing(language, private):
    by = scanner(language=language, block=BLOCK)
    for hidden in ["", *INVISIBLES]:
        for at in range(len(private) + 1):
            text = f"see {private[:at]}{hidden}{private[at:]} now"
            assert read(text, by=by) == "see _UNK_ now", ascii(text)


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.sampled_from(PRIVATE), st.data())
def test_many_invisible_characters_hide_nothing(case, data):
    language, private = case
    gaps = st.lists(st.sampled_from(INVISIBLES), max_size=3).map("".join)
    text = "see " + "".join(data.draw(gaps) + each for each in private) + " now"
    by = scanner(language=language, block=BLOCK)
    assert read(text, by=by) == "see _UNK_ now"
    assert by.context(text, 2)[0] == ["_UNK_", "now"]
    assert text.encode()[scan(text, by).offsets[3] :] == b"now"


@pytest.mark.parametrize("word", ["می\u200cخواهم", "क्\u200dष", "ශ්\u200dරී"])
def test_a_joiner_stays_in_the_spelling_of_a_word(word):
    assert read(word) == read(f"{word[0]}\u200b{word[1:]}\u200e") == word
    assert ngram.build_from_lines([word]).complete(word[:2], k=1) == [word]


@pytest.mark.parametrize(
    "emoji",
    [
        "👨\u200d👩\u200d👧",
        "❤\ufe0f",
        "❤\ufe0f\u200d🔥",
        "👩🏽\u200d⚕\ufe0f",
        "7\ufe0f\u20e3",
        "🏴\U000e0067\U000e0062\U000e0077\U000e006c\U000e0073\U000e007f",
    ],
)
def test_an_emoji_stays_whole(emoji):
    model = ngram.build_from_lines([f"well do\xadne {emoji}"] * 5)
    assert model.emoji("well done", k=1) == [emoji]


def test_a_model_without_the_rule_reads_as_it_did():
    by = scanner_without_rules("invisibles")
    assert read("sh\u200b!t sh\u034fit", by=by) == "sh | t sh\u034fit"


def test_a_model_of_tokenised_text_does_not_offer_a_broken_listed_word():
    lines = ["oh sh\u200bit", "oh sh\u034fit", "oh sh\u3164it", "oh dear"]
    assert ngram.build_from_lines(lines, tokenized=True).predict("oh", k=9) == ["dear", "oh"]


def test_no_keyboard_finishes_a_broken_number():
    model = ngram.build_from_lines(["5309 is odd"])
    for hidden in INVISIBLES:
        assert "5309" not in model.predict(f"call 555{hidden} 867 {hidden}", k=9), ascii(hidden)


def test_a_personal_file_stores_nothing_that_is_broken_up(tmp_path):
    with ngram.Personal(ngram.build_from_lines(["see you"]), tmp_path / "me.db") as me:
        me.learn("see f\u200b*cking zor\u3164vath\u034f@example.org sh\u034fit now. " * 3)
        assert sorted(me.words()) == ["now", "see"]
