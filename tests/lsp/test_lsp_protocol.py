"""`ngram lsp` as a process, over its standard streams."""

import os
import signal
import subprocess
import sys

import pytest
from bench.editor import URI, Editor, position
from hypothesis import given
from hypothesis import strategies as st
from tiny_network import write_network

import ngram
from ngram.keyboard.dictionary import TERM_USES

DOCUMENT = {"uri": URI}


@pytest.fixture(scope="module")
def shared(lsp_command):
    with Editor(lsp_command) as editor:
        yield editor


@pytest.fixture
def editor(shared):
    yield shared
    assert [each for each in shared.inbox if each.get("method") == "window/showMessage"] == []


def opened(editor, marked, language="plaintext"):
    """Open the text, and give the place of its `|`."""
    before, after = marked.split("|")
    editor.open(before + after, language)
    return before.count("\n"), len(before.rpartition("\n")[2])


def labels(items):
    return [each["label"] for each in items]


def columns(span):
    return span["start"]["line"], span["start"]["character"], span["end"]["character"]


def marked(editor):
    return [columns(each["range"]) for each in editor.diagnostics()]


def actions(editor, line, character):
    span = {"start": position(line, character), "end": position(line, character)}
    return editor.request(
        "textDocument/codeAction", textDocument=DOCUMENT, range=span, context={"diagnostics": []}
    )


def save(editor):
    editor.notify("textDocument/didSave", textDocument=DOCUMENT)


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [
        ("I want to |", "text", "I want to receive"),
        ("I want\r\nto rec|\r\n", "text", "I want\r\nto receive\r\n"),
        ("I want to recie|", "text", "I want to receive"),
        ("We will see\nyou |", "text", "We will see\nyou at"),
        ("We will see you |\nthe morning.", "text", "We will see you in\nthe morning."),
        ("We will see you |the morning.", "text", "We will see you in the morning."),
        ("They come to|morrow.", "text", "They come tomorrow."),
        ("I want to recie|ve it", "text", "I want to receive it"),
        ("They don’|", "text", "They don’t"),
        ("They don'|", "text", "They don't"),
        ("I want to\n\n# Th|", "markdown", "I want to\n\n# Thanks"),
        ("> We *will* [see](x.md)\n> |", "markdown", "> We *will* [see](x.md)\n> you"),
        ("I want to \\emph{|}", "latex", "I want to \\emph{receive}"),
        ("I want % the\nto |", "latex", "I want % the\nto receive"),
    ],
)
def test_the_first_item(editor, text, language, expected):
    edit = editor.complete(*opened(editor, text, language))[0]["textEdit"]
    lines, (line, start, end) = text.replace("|", "").split("\n"), columns(edit["range"])
    lines[line] = lines[line][:start] + edit["newText"] + lines[line][end:]
    assert "\n".join(lines) == expected


def test_items_keep_our_order_and_pass_a_clients_filter(editor):
    items = editor.complete(*opened(editor, "Thanks for teh|"))
    assert labels(items)[:2] == ["the", "the lovely evening"]
    assert sorted(items, key=lambda each: each["sortText"]) == items
    assert {each["filterText"] for each in items} == {"teh"}


@pytest.mark.parametrize(("text", "space"), [("She said,|", True), ('She said "|', False)])
def test_a_space_follows_only_closing_punctuation(editor, text, space):
    items = editor.complete(*opened(editor, text))
    assert {each["textEdit"]["newText"].startswith(" ") for each in items} == {space}


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("```\nI want to |\n```", "markdown"),
        ("```\n|\n```", "markdown"),
        ("I `want to |", "markdown"),
        ("[I want](to|", "markdown"),
        ("See https://example.org/th|", "text"),
        ("I $want to |", "latex"),
        ("% I want to |", "latex"),
        ("> I want to |", "mail"),
        ("Fix\n\n# I want to |", "gitcommit"),
    ],
)
def test_nothing_is_offered_outside_prose(editor, text, language):
    assert editor.complete(*opened(editor, text, language)) == []


def test_inline_completion_only_adds(editor):
    def inline(text):
        place, context = position(*opened(editor, text)), {"triggerKind": 2}
        found = editor.request(
            "textDocument/inlineCompletion", textDocument=DOCUMENT, position=place, context=context
        )
        return [(each["insertText"], columns(each["range"])) for each in found["items"]]

    assert "inlineCompletionProvider" in editor.capabilities
    assert inline("Thanks for the lov|") == [("lovely evening", (0, 15, 18))]
    assert inline("I want to recie|") == []


@pytest.mark.parametrize(("encoding", "emoji"), [("utf-8", 4), ("utf-16", 2), ("utf-32", 1)])
def test_positions(start, encoding, emoji):
    editor = start(capabilities={"general": {"positionEncodings": [encoding, "utf-16"]}})
    assert editor.capabilities["positionEncoding"] == encoding
    editor.open("\f\u2028\r\n\r\n😀 I want to \r\n")
    editor.change("recieve the ma", (2, emoji + 11))
    assert marked(editor)[0] == (2, emoji + 11, emoji + 18)
    edit = editor.complete(2, 999)[0]["textEdit"]
    assert (edit["newText"], columns(edit["range"])) == ("mail", (2, emoji + 23, emoji + 25))


def test_misspellings_follow_edits_and_have_fixes(editor):
    editor.open("I want to\n**recieve** `teh` mail.\n\n```\nteh\n```\n", "markdown")
    assert marked(editor) == [(1, 2, 9)]
    editor.change("Thanks.\n\n", (0, 0))
    fix, *_, add = actions(editor, 3, 4)
    (edit,) = fix["edit"]["changes"][URI]
    assert (edit["newText"], columns(edit["range"])) == ("receive", (3, 2, 9))
    assert add["title"] == 'Add "recieve" to my words'
    assert marked(editor) == [(3, 2, 9)]
    editor.change("receive", (3, 2), (3, 9))
    editor.change("I want to receive", (5, 0), (5, 3))
    assert marked(editor) == [(6, 0, 3)]
    editor.inbox.clear()
    editor.notify("textDocument/didClose", textDocument=DOCUMENT)
    assert editor.wait(lambda each: "version" not in each["params"])["params"]["diagnostics"] == []
    assert editor.complete(0, 0) == []


def test_the_word_being_typed_is_not_marked(editor):
    editor.open("I want to reciev")
    editor.change("e", (0, 16))
    assert marked(editor) == []
    editor.change(" ", (0, 17))
    assert marked(editor) == [(0, 10, 17)]


def test_a_documents_own_words(editor):
    place = opened(editor, "We saw Zorblatt. `Zorcode`\n\nWe will see Zor|", "markdown")
    assert labels(editor.complete(*place))[0] == "Zorblatt"
    assert not {"Zor", "Zorcode"} & set(labels(editor.complete(*place)))
    editor.change("blatt and Quuxley and Quu", place)
    assert labels(editor.complete(2, 99))[0] == "Quuxley"
    editor.open("Zor", uri="file:///other")
    assert "Zorblatt" not in labels(editor.complete(0, 3, "file:///other"))
    editor.change("We will see Quu")
    editor.diagnostics()
    assert "Quuxley" not in labels(editor.complete(0, 99))


def test_a_slip_that_is_made_twice_is_marked_and_not_offered(editor):
    place = opened(editor, "I want to recieve the mail.\n\n" * 2 + "I want to r|")
    assert marked(editor)[:2] == [(0, 10, 17), (2, 10, 17)]
    assert "recieve" not in labels(editor.complete(*place))


def test_a_term_is_counted_over_the_whole_document_as_it_changes(editor):
    use, gap = "I want to see the qwzxkjh.\n", "\n" * 700
    editor.open("\n\n" + (gap + use) * (TERM_USES - 1), "markdown")
    far = marked(editor)
    assert len(far) == TERM_USES - 1
    editor.change(use, (0, 0))
    assert marked(editor) == []
    editor.change("    ", (0, 0))  # code does not count
    assert marked(editor) == [(line + 1, *rest) for line, *rest in far]


def test_each_kind_of_finding(editor):
    editor.open("I want to recieve it.\n\nI want the the mail.\n\nI want to see the qwzxkjh.")
    assert [(each["code"], each["severity"], each["message"]) for each in editor.diagnostics()] == [
        ("misspelling", 2, '"recieve" may be misspelt; try "receive"'),
        ("repeat", 3, '"the the" repeats a word; try "the"'),
        ("unknown", 4, '"qwzxkjh" is an unknown word'),
    ]

    def offered(*place):
        return [(each["title"], each.get("isPreferred")) for each in actions(editor, *place)]

    assert offered(0, 12)[0] == ('Change to "receive"', True)
    assert offered(2, 9) == [('Change to "the"', False)]
    assert offered(4, 20) == [('Add "qwzxkjh" to my words', None)]


@pytest.mark.parametrize(
    ("text", "place"),
    [("I want the\nthe mail.", (1, 0, 3)), ("I want the *the* mail.", (0, 12, 15))],
)
def test_a_repeat_over_a_wrap_or_markup_is_marked_without_a_fix(editor, text, place):
    editor.open(text, "markdown")
    assert marked(editor) == [place]
    assert actions(editor, *place[:2]) == []


@pytest.mark.parametrize(
    ("text", "language", "place"),
    [
        (".. code:: sh\n\n   I want to recieve\n\nI want to recieve it.\n", "rst", (4, 10, 17)),
        (
            "04/03/2026, 21:15 - recieve: Thanks for the mail.\n" * 2
            + "04/03/2026, 21:16 - Bob: I want to recieve it.\n",
            "plaintext",
            (2, 35, 42),
        ),
    ],
)
def test_restructured_text_and_chats(editor, text, language, place):
    editor.open(text, language)
    assert marked(editor) == [place]


@pytest.mark.parametrize("option", ["--ignore-file", "--dictionary"])
def test_lists_of_right_words(start, tmp_path, option):
    (tmp_path / "words.txt").write_text("recieve\n")
    editor = start(option, tmp_path / "words.txt")
    editor.open("I want to recieve teh mail.")
    assert marked(editor) == [(0, 18, 21)]


@pytest.mark.parametrize("personal", [False, True])
def test_adding_a_word(start, tmp_path, mail_model, personal):
    places = dict.fromkeys(("HOME", "TMPDIR", "NGRAM_CACHE", "XDG_CACHE_HOME"), str(tmp_path))
    editor = start(*["--personal", "me.db"] * personal, cwd=tmp_path, env=os.environ | places)
    editor.open("I want to recieve the mail.\n\nWe will reci")
    assert (0, 10, 17) in marked(editor)
    command = actions(editor, 0, 12)[-1]["command"]
    del command["title"]
    editor.request("workspace/executeCommand", **command)
    editor.change("Thanks, Zorblatt.", (1, 0))
    assert (0, 10, 17) not in marked(editor)
    assert "recieve" in labels(editor.complete(2, 99))
    editor.open("I want to recieve the mail.", uri="file:///other")
    assert editor.diagnostics("file:///other") == []
    editor.request("workspace/executeCommand", command=command["command"], arguments=["a b"])
    shown = editor.wait(lambda each: each.get("method") == "window/showMessage")
    assert "not one word" in shown["params"]["message"]
    save(editor)
    assert editor.quit() == 0
    assert os.listdir(tmp_path) == ["me.db"] * personal
    if personal:
        with ngram.Personal(mail_model, tmp_path / "me.db") as me:
            assert me.added() == ["recieve"]


def test_only_saved_new_sentences_are_learned_once(start, tmp_path, mail_model):
    editor = start("--personal", tmp_path / "me.db")
    editor.open("We saw Oldham.\n\n", "markdown")
    for column, key in enumerate("We saw Newton. We saw Halfway"):
        editor.change(key, (2, column))
    save(editor)
    editor.change(" twice", (0, 13))
    save(editor)
    editor.change(" too.", (2, 99))
    assert editor.quit() == 0
    with (
        ngram.Personal(mail_model, tmp_path / "me.db") as me,
        ngram.Personal(mail_model, tmp_path / "twin.db") as twin,
    ):
        twin.learn("We saw Newton.")
        assert me.words() == twin.words() != []
        assert me.rank("We ", 20) == twin.rank("We ", 20)


def test_the_personal_file_is_heeded(start, tmp_path, mail_model):
    with ngram.Personal(mail_model, tmp_path / "me.db") as me:
        me.learn("We saw Kellynch. We left Kellynch. We left Kelvedon.")
        me.block("noon")
        me.add("on my\nway", shortcut="omw")
    editor = start("--personal", tmp_path / "me.db")
    offered = labels(editor.complete(*opened(editor, "To Kel|")))
    assert offered[0] == "Kellynch" and "Kelvedon" not in offered
    assert "noon" not in labels(editor.complete(*opened(editor, "At noon. See you at n|")))
    assert editor.complete(*opened(editor, "I am omw|"))[0]["textEdit"]["newText"] == "on my\nway"


# Every forecast waits until the test opens a pipe, and prints as a careless library might.
STALLED = """
import os, sys
from ngram.cli import main
from ngram.neural.predictor import NeuralPredictor

gate, encode = sys.argv.pop(1), NeuralPredictor._encode

def stalled(self, history):
    print("noise", flush=True)
    if "stall" in history:
        open(gate).close()
        NeuralPredictor._encode = encode
    return encode(self, history)

NeuralPredictor._encode = stalled
main()
"""


def test_a_busy_network_blocks_neither_edits_nor_cancelling(mail_model_path, tmp_path):
    os.mkfifo(gate := tmp_path / "gate")
    flags = "-m", mail_model_path, "--neural-model", write_network(tmp_path / "network")
    with Editor([sys.executable, "-c", STALLED, gate, "lsp", *flags]) as editor:
        place = {"textDocument": DOCUMENT, "position": position(*opened(editor, "We stall to r|"))}
        first, second = (editor.ask("textDocument/completion", **place) for _ in range(2))
        editor.change("```\n", (0, 0))
        editor.notify("$/cancelRequest", id=second)
        assert editor.reply(second)["error"]["code"] == -32800
        assert editor.complete(1, 3) == []  # so the edit has been made
        assert all(each.get("id") != first for each in editor.inbox)
        gate.open("w").close()
        assert "receive" in labels(editor.reply(first)["result"]["items"])
        assert editor.quit() == 0


def test_a_mix(start, tmp_path):
    ngram.build_from_lines(["I want to sleep."] * 5).save(tmp_path / "other.ngram")
    editor = start("-m", tmp_path / "other.ngram", "--weights", "0.1,0.9")
    offered = labels(editor.complete(*opened(editor, "I want to |")))
    assert offered[0] == "sleep" and "receive" in offered


def test_it_ends_with_its_input_or_a_signal(start):
    editor = start()
    editor.open("I want to")
    editor.process.stdin.close()
    assert editor.process.wait(60) == 0
    editor = start()
    editor.process.terminate()
    assert editor.process.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize(
    ("prelude", "flags", "message"),
    [
        ("", ["-m", "missing.ngram"], "missing.ngram"),
        ("", ["--dictionary", "missing.dic"], "missing.dic"),
        ("", ["--ignore-file", "missing.txt"], "missing.txt"),
        ("", ["--personal", "."], "not a regular file"),
        ("sys.modules['pygls'] = None;", [], "pip install '.[lsp]'"),
    ],
)
def test_errors_at_the_start(mail_model_path, prelude, flags, message):
    program = f"import sys; {prelude} from ngram.cli import main; main()"
    command = [sys.executable, "-c", program, "lsp", "-m", mail_model_path, *flags]
    result = subprocess.run(command, input="", capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert message in result.stderr and "Traceback" not in result.stderr


PARTS = [*"\n\n\r  .,'\"`*[]()<>$%#\\{}😀\ud83d\0\1語İ", "\r\n", "```", " teh ", "I want to "]
PARTS += ["recieve", "to morrow", "Zorblatt. ", "the mail. "]
TEXTS = st.lists(st.sampled_from(PARTS), max_size=20).map("".join)
PLACES = st.tuples(st.integers(0, 3), st.integers(0, 30))


def test_any_text_and_any_edit(start, tmp_path):
    editor = start("--personal", tmp_path / "me.db")

    @given(
        st.sampled_from(["text", "markdown", "latex", "rst", "mail", "gitcommit"]),
        TEXTS,
        st.lists(st.tuples(TEXTS, PLACES, PLACES), max_size=4),
    )
    def session(language, text, changes):
        editor.open(text, language)
        for new, first, last in changes:
            editor.change(new, first, last)
            for item in editor.complete(*last):
                span = item["textEdit"]["range"]
                assert span["start"]["line"] == span["end"]["line"] <= last[0]
            actions(editor, *first)
            save(editor)

    session()
    assert editor.quit() == 0
    assert [each for each in editor.inbox if each["method"] == "window/showMessage"] == []


def test_a_marked_slip_is_not_offered_although_the_corpus_has_it(tmp_path):
    lines = ["I want to receive the mail."] * 3000 + ["They recieve it."]
    ngram.build_from_lines(lines).save(tmp_path / "sloppy.ngram")
    with Editor([sys.executable, "-m", "ngram", "lsp", "-m", tmp_path / "sloppy.ngram"]) as editor:
        assert "recieve" in labels(editor.complete(*opened(editor, "They r|")))
        place = opened(editor, "I want to recieve the mail.\n\nThey r|")
        assert marked(editor) == [(0, 10, 17)]
        assert "recieve" not in labels(editor.complete(*place))


def test_requests_at_the_wrong_time_or_with_bad_parameters_get_errors(start):
    editor, place = start(initialize=False), {"textDocument": DOCUMENT, "position": position(0, 0)}

    def code(method, **params):
        return editor.reply(editor.ask(method, **params))["error"]["code"]

    editor.open("This notification is dropped.")
    assert code("textDocument/completion", **place) == -32002
    assert code("initialize", capabilities=1) == -32602
    editor.initialize()
    assert editor.complete(0, 0) == []
    assert code("initialize", processId=None, capabilities={}) == -32600
    assert code("textDocument/completion") == -32602
    assert code("textDocument/completion", textDocument=DOCUMENT) == -32602
    assert code("textDocument/completion", **place | {"position": position(-1, "x")}) == -32602
    assert code("workspace/executeCommand", command="ngram.addWord", arguments=[]) == -32602
    assert code("workspace/executeCommand", command="ngram.addWord", arguments=[1]) == -32602
    assert code("no/such/method") == -32601
    editor.request("shutdown")
    assert code("textDocument/completion", **place) == -32600
    editor.send(method="exit")
    assert editor.process.wait(60) == 0
