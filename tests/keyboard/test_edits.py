"""What a suggestion replaces, and which spaces it brings. `|` is the caret, `[...]` a selection."""

import random
import re
from pathlib import Path

import pytest

import ngram
from ngram.serve.actions import answer

DATA = Path(__file__).parents[2] / "data"
LINES = [
    "We work together on it.",
    "I am very happy in the house.",
    "We have a short plan and a long plan.",
    "It is great and it is nice.",
    "We had dinner at the hospital.",
    "It took a lot of days.",
    "I don't know my friend.",
    "It is a well-known fact.",
    "Ask Dr. Hill.",
    "Das Wort ter ist selten.",
    "我们明天去学校。",
    "ผมชอบกินข้าว",
] * 5


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES)


def results(keyboard, marked, **options):
    """Map each offered word to the text that taking it makes, with the caret marked."""
    before, *selected, after = re.split(r"[|\[\]]", marked)
    text = "".join([before, *selected, after])
    found = keyboard.edits(text, len(before), 50, end=len(text) - len(after), **options)
    return {each.word: f"{text[: each.start]}{each.text}|{text[each.end :]}" for each in found}


@pytest.mark.parametrize(
    ("marked", "word", "expected"),
    [
        ("We work togeh|ter on it.", "together", "We work together |on it."),
        ("We work |togehter on it.", "together", "We work together |on it."),
        ("I am very h|appy.", "happy", "I am very happy|."),
        ("I am in th|house.", "the", "I am in the |house."),
        ("I am in |house.", "the", "I am in the |house."),
        ("I am in |(house)", "the", "I am in the |(house)"),
        ("We have a sho|-term plan", "short", "We have a short|-term plan"),
        ("We have a [long]-term plan", "short", "We have a short|-term plan"),
        ("We have a [long ]plan", "short", "We have a short |plan"),
        ("It is a we|ll-known fact", "well-known", "It is a well-known |fact"),
        ("It is [good]—really", "great", "It is great|—really"),
        ("It is [good,] and", "great", "It is great|, and"),
        ('It is ["good"] and', "great", 'It is "great|" and'),
        ("It is **[good**] and", "nice", "It is **nice|** and"),
        ("I know my parents'|", "and", "I know my parents' and |"),
        ("It is 'good'| it", "and", "It is 'good' and |it"),
        ("I am in |$5", "the", "I am in the |$5"),
        ("I am in |#houses", "the", "I am in the |#houses"),
        ("I am very ha|🙂", "happy", "I am very happy |🙂"),
        ("I am in th|(house)", "the", "I am in the |(house)"),
        ("It is „|“", "nice", "It is „nice|“"),
        ("It is <b>|</b>", "nice", "It is <b>nice|</b>"),
        ("It is—|", "great", "It is—great |"),
        ("It is *[good]*", "nice", "It is *nice|*"),
        ("It is *|*", "nice", "It is *nice|*"),
        ('It is "|"', "nice", 'It is "nice|"'),
        ('It is "great"|', "and", 'It is "great" and |'),
        ("It is great,|", "and", "It is great, and |"),
        ("We had dinn|.", "dinner", "We had dinner|."),
        ("We had dinn|\nat", "dinner", "We had dinner |\nat"),
        ("I know my fri|'s dog", "friend", "I know my friend|'s dog"),
        ("I know my friend|'s dog", "friend's", "I know my friend's |dog"),
        ("I don’|", "don’t", "I don’t |"),
        ("It’s so, I do|", "don’t", "It’s so, I don’t |"),
        ("I don'|", "don't", "I don't |"),
        ("It took a lo|", "lot of days", "It took a lot of days |"),
        ("It took a lo|.", "lot of days", "It took a lot of days|."),
        ("我们|天去学校。", "明", "我们明|天去学校。"),
        ("我们[今]天", "明", "我们明|天"),
        ("我们明|", "天", "我们明天|"),
        ("我们明天|", "去学校", "我们明天去学校|"),
    ],
)
def test_the_text_that_an_edit_makes(model, marked, word, expected):
    assert results(model, marked, phrases=1)[word] == expected


def test_thai_gets_no_spaces(model):
    made = results(model, "ผมชอบ|ข้าว", phrases=1).values()
    assert made
    assert all(
        re.fullmatch(r"ผมชอบ\S+\|ข้าว", each) for each in made if not re.search("[a-zA-Z]", each)
    )


@pytest.mark.parametrize("marked", ["It took a lo| of days", "It took a |lot of days"])
def test_nothing_repeats_the_text_to_its_right(model, marked):
    made = [each.replace("|", "") for each in results(model, marked, phrases=5).values()]
    assert made
    assert not [each for each in made if re.search(r"\b(\w+) \1\b|of days of", each[10:])]


def test_an_opening_mark_is_a_token_of_tokenised_text():
    model = ngram.build_from_lines(['he said " hello there "'] * 3, tokenized=True)
    candidates = ["hello there", "hello he"]
    assert model.choose('he said "', candidates) == model.choose('he said " ', candidates)


def test_several_selected_words_are_left_alone(model):
    assert results(model, "We [work together] on it.") == {}


def test_no_edit_makes_masked_text():
    model = ngram.build_from_lines(["I like to blow bubbles.", "I like my job."] * 5)
    assert "blow" in results(model, "I like to | bubbles")
    assert "blow" not in results(model, "I like to | job")
    assert results(model, "I like to bl|bubbles")["blow"] == "I like to blow |bubbles"
    assert "I like to blow |job" not in results(model, "I like to bl|job").values()
    assert "blow" not in results(model, "I like to bl|ow job")


def test_every_keyboard_has_edits(model, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        me.add("on my way", shortcut="omw")
        assert results(me, "I am om|w.")["on my way"] == "I am on my way|."
        for keyboard in (me, ngram.mix([model, model])):
            assert keyboard.edits("We had dinn", k=1) == [
                ngram.Edit(7, 11, "dinner ", "dinner", "completion")
            ]


def test_positions_count_from_the_start_of_a_long_text(model):
    opening = "😀 We had dinner. " * 10_000
    [edit] = model.edits(f"{opening}We had dinn. {opening}", len(opening) + 9, k=1)
    assert edit[:3] == (len(opening) + 7, len(opening) + 11, "dinner")


@pytest.mark.parametrize("place", [{"caret": -1}, {"caret": 3}, {"caret": 2, "end": 1}, {"end": 3}])
def test_a_caret_outside_the_text_is_refused(model, place):
    with pytest.raises(ngram.OptionError, match="caret"):
        model.edits("We", **place)
    with pytest.raises(ngram.NgramError, match=r"caret|end"):
        answer(model, "/edits", {"text": "We", **place})


def test_the_route(model):
    reply = answer(model, "/edits", {"text": "a [x] lo.", "caret": 8, "k": 1, "phrases": 1})
    expected = model.edits("a [x] lo.", 8, 1, phrases=1)
    assert [ngram.Edit(**each) for each in reply["edits"]] == expected != []


def retyped(model, sentences, seed):
    """Yield (typed, result, sentence) for each caret in a word for which that word is offered."""
    chance = random.Random(seed)
    for sentence in sentences:
        if not (words := list(re.finditer(r"(?<![\w'’])[a-z]{4,}(?![\w'’])", sentence))):
            continue
        word = chance.choice(words)
        right, at = word[0], chance.randrange(1, len(word[0]) - 1)
        swapped = right[:at] + right[at + 1] + right[at] + right[at + 2 :]
        dropped, doubled = right[:at] + right[at + 1 :], right[: at + 1] + right[at:]
        for typed in (right, chance.choice([swapped, dropped, doubled])):
            text = sentence[: word.start()] + typed + sentence[word.end() :]
            for caret in range(word.start() + 1, word.start() + len(typed) + 1):
                found = [each for each in model.edits(text, caret, 5) if each.word == right]
                made = [text[: each.start] + each.text + text[each.end :] for each in found]
                yield f"{text[:caret]}|{text[caret:]}", made, sentence


@pytest.mark.parametrize("name", ["blogs", "news", "twitter"])
def test_taking_the_right_word_gives_the_right_sentence(name):
    lines = (DATA / f"{name}.txt").read_text(encoding="utf-8").splitlines()[:2000]
    sentences = [each.strip() for each in random.Random(1).sample(lines, 80)]
    cases = list(retyped(ngram.build_from_lines(lines), sentences, seed=1))
    for typed, made, sentence in cases:
        assert [each.removesuffix(" ") for each in made] in ([], [sentence]), typed
    assert sum(bool(made) for _, made, _ in cases) > 0.9 * len(cases)


@pytest.mark.parametrize(
    "marked",
    [
        *("the U.|S. army", "It is 1,|000", "at 10:|30", "It is $|5", "open read|me.txt"),
        *("It is\r|\nso", "I ❤|\ufe0f it", "the cafe|\u0301 is", "It is[ ]nice", "It is[,] so"),
    ],
)
def test_nothing_is_put_inside_a_character_number_or_file_name(model, marked):
    assert results(model, marked) == {}


def test_a_word_does_not_get_two_endings(model):
    assert not any("'t't" in each for each in results(model, "I do|'t know").values())
