"""Within one message, block or cell, a line end hides nothing from masking."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scanning import read, scanner, scanner_without_rules

import ngram
from ngram.inputs.chats import chat_text
from ngram.inputs.rows import Opened
from ngram.keyboard.lessons import typed_sentences
from ngram.text.wraps import rejoined

MAIL = "From: ann@example.org\nTo: bo@example.org\nContent-Type: text/{}\n\n"
FILES = {
    "chat.txt": lambda lines: (
        "[3/4/26, 9:15] Ann: " + "\n".join(lines) + "\n[3/4/26, 9:16] Bob: \n[3/4/26, 9:17] Ann: "
    ),
    "plain.eml": lambda lines: MAIL.format("plain") + "\n".join(lines),
    "html.eml": lambda lines: MAIL.format("html") + "".join(map("<div>{}</div>".format, lines)),
    "breaks.html": lambda lines: "<html><p>" + "<br>\n".join(lines),
    "pre.html": lambda lines: "<html><pre>" + "\n".join(lines),
    "cell.html": lambda lines: "<html><table><tr><td>" + "<br/>".join(lines),
    "cue.srt": lambda lines: "1\n00:00:01,000 --> 00:00:02,000\n" + "\n".join(lines),
    "cues.srt": lambda lines: "".join(
        f"{at}\n00:0{at}:01,000 --> 00:0{at}:02,000\n{line}\n\n" for at, line in enumerate(lines, 1)
    ),
    "cell.csv": lambda lines: 'id,text\n1,"' + "\n".join(lines) + '"\n',
    "breaks.csv": lambda lines: "id,text\n1," + "<br />".join(lines),
    "breaks.txt": "<br>".join,
}
SPLIT = [
    "Call 555 867\n5309 now",
    "Call 555\n867\n5309 now",
    "Call (555)\n867-5309 now",
    "Call 555-867-\n5309 now",
    "Call ۵۵۵ ۸۶۷\n۵۳۰۹ now",
    "Call 4111 1111\n1111 1111 now",
    "Call GB82\nWEST 1234 5698\n7654 32 now",
]


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(["call now"])


def sentences(model, folder, name, text):
    (folder / name).write_text(FILES[name](text.split("\n")), encoding="utf-8")
    column = "text" if name.endswith(".csv") else None
    return list(model.sentences(folder / name, column=column))


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("text", SPLIT)
def test_a_number_over_the_lines_of_one_text_is_masked(model, tmp_path, name, text):
    assert sentences(model, tmp_path, name, text) == [["call", "_UNK_", "now"]]


@pytest.mark.parametrize("name", sorted(FILES.keys() - {"cue.srt", "cell.csv"}))
def test_other_lines_of_one_text_stay_apart(model, tmp_path, name):
    found = sentences(model, tmp_path, name, "Room 12\n30 came\nRing\n555-867-5309\nBye")
    assert found == [["room", "12"], ["30", "came"], ["ring"], ["_UNK_"], ["bye"]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.txt", "555\n867\n5309\n"),
        ("list.txt", "555<br><br>867<br> <br>5309"),
        ("list.eml", MAIL.format("plain") + "555\n\n867\n\n5309\n"),
        ("list.html", "<html><table><tr><td>555<td>867<td>5309"),
        ("list.html", "<html><p>555<br><br>867<br><br>5309"),
        ("chat.txt", "[3/4/26, 9:15] A: 555\n[3/4/26, 9:15] B: 867\n[3/4/26, 9:16] A: 5309\n"),
    ],
)
def test_numbers_in_separate_texts_stay(model, tmp_path, name, text):
    (tmp_path / name).write_text(text)
    assert list(model.sentences(tmp_path / name)) == [["555"], ["867"], ["5309"]]


def test_a_chat_keeps_a_row_for_each_line_wherever_its_blocks_end():
    text = b"[3/4/26, 9:15] Ann: hi\nCall 555 867\n5309 now\n[3/4/26, 9:16] Bob: ok\n"
    for cut in range(25, len(text)):
        rows = b"".join(chat_text(Opened("chat", iter([text[:cut], text[cut:]]))))
        assert rows.replace(b"\r", b"") == b"hi\nCall 555 867 5309 now\n\nok\n"


WORDS = ["Call", "555", "867", "5309", "(555)", "867-", "é", "12", "now.", "at", "dot", "org"]


@settings(max_examples=500, derandomize=True, deadline=None)
@given(st.lists(st.lists(st.sampled_from(WORDS), min_size=1, max_size=3).map(" ".join)))
def test_rejoined_lines_keep_their_text_and_show_no_more_than_one_line_does(lines):
    def shown(text):
        return {word for word in read(text).split() if word.isalnum()}

    found = list(rejoined(lines))
    assert len(found) == len(lines)
    assert " ".join(filter(None, found)) == " ".join(lines)
    assert shown("\n".join(found)) <= shown(" ".join(lines))


def test_a_model_without_the_rule_reads_a_break_as_it_did():
    by = scanner_without_rules("wrapped-lines")
    assert read("555 867<br>5309", by=by) == "555 867 | 5309"


def test_a_typed_sentence_does_not_end_within_a_number():
    text = "Call 555 867\n5309 now. Bye.\n"
    assert typed_sentences(scanner(), text, [(0, len(text))]) == [(0, 22), (23, 27)]
    assert typed_sentences(scanner(), text, [(13, len(text))]) == [(23, 27)]
