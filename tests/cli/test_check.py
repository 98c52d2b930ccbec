"""`ngram check`, and the options that it shares with `ngram correct`."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands
from ngram.keyboard.dictionary import TERM_USES

LINES = ["I want to receive the mail."] * 50
SLIP = "I want to recieve the mail.\n"
TERM = "I want to qwzxkjh the mail.\n"


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ngram.build_from_lines(LINES).save("m.ngram")


def run(command, *arguments):
    arguments = [command, "-m", "m.ngram", *arguments]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False)


def check(text, *flags, name="a.txt"):
    Path(name).write_bytes(text.encode())
    return run("check", name, *flags)


def typed(result):
    return [each["typed"] for each in json.loads(result.stdout)]


def test_a_line_for_each_finding():
    result = check(SLIP + "I want to receive the the mail.\n" + TERM, "-k", "1")
    assert result.exit_code == 3
    assert result.stdout.splitlines() == [
        "a.txt:1:11: recieve -> receive",
        "a.txt:2:19: the the -> the",
        "a.txt:3:11: qwzxkjh -> (no suggestion)",
    ]


@pytest.mark.parametrize("text", ["", LINES[0]])
def test_a_clean_file(text):
    assert (check(text).exit_code, check(text).stdout) == (0, "")
    assert (check(text, "--json").exit_code, check(text, "--json").stdout) == (0, "[]\n")


def test_json_has_kinds_and_confidences():
    result = check(SLIP + TERM, "--json", "-k", "1")
    slip, unknown = json.loads(result.stdout)
    assert result.exit_code == 3 and 0.9 <= slip.pop("confidence") <= 1
    place = {"file": "a.txt", "line": 1, "column": 11, "start": 10, "end": 17}
    assert slip == place | {"typed": "recieve", "words": ["receive"], "kind": "misspelling"}
    assert (unknown["kind"], unknown["words"]) == ("unknown", [])


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_every_line_end_counts_once(ending):
    text = "\ufeff" + ("\n" * 140_001 + SLIP).replace("\n", ending)
    assert check(text, "-k", "1").stdout == "a.txt:140002:11: recieve -> receive\n"


def test_a_term_is_counted_over_the_whole_file_and_no_other():
    Path("b.txt").write_text(TERM)
    far_apart = ("\n" * 70_000).join([TERM] * TERM_USES)
    found = json.loads(check(far_apart, "b.txt", "--json").stdout)
    assert [each["file"] for each in found] == ["b.txt"]


SOURCES = ["b.py", "Makefile", "CMakeLists.txt", "requirements-dev.txt", "de.po", "books.bib"]


@pytest.mark.parametrize(
    ("name", "start"), [*((each, "") for each in SOURCES), ("b", "#!/bin/sh\n")]
)
def test_source_code_is_read_only_on_request(name, start):
    Path(name).write_text(start + SLIP)
    with pytest.raises(ngram.InputError, match="is source code"):
        run("correct", name)
    assert "receive" in run("correct", name, "--format", "text").stdout


def test_redirected_input_is_read_twice_from_where_it_stood():
    Path("a.txt").write_text(SLIP + ("\n" * 70_000).join([TERM] * TERM_USES) + SLIP)
    command = [sys.executable, "-m", "ngram", "check", "-m", "m.ngram", "--json", "-"]
    with open("a.txt", "rb", buffering=0) as stream:
        stream.seek(len(SLIP))
        result = subprocess.run(command, stdin=stream, capture_output=True)
    assert (result.returncode, typed(result)) == (3, ["recieve"])


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe cannot be waited for")
@pytest.mark.parametrize("name", ["-", "/dev/stdin"])
def test_a_whole_text_in_a_pipe_is_checked_as_a_file_is(name):
    command = [sys.executable, "-m", "ngram", "check", "--json", "-m", "m.ngram", name]
    text = TERM + "I want to go.\n" * 20_000 + TERM * TERM_USES + SLIP
    result = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    assert typed(result) == ["recieve"]


def test_a_pipe_is_answered_and_counted_line_by_line():
    command = [sys.executable, "-m", "ngram", "check", "-m", "m.ngram", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for number in range(1, TERM_USES):
            process.stdin.write(TERM.encode())
            process.stdin.flush()
            assert process.stdout.readline().startswith(b"standard input:%d:11: qwzxkjh" % number)
        assert process.communicate(TERM.encode())[0] == b""
    assert process.returncode == 3


@pytest.mark.parametrize("option", ["--ignore-file", "--dictionary"])
def test_lists_of_right_words(option):
    Path("one.txt").write_bytes(b"\xef\xbb\xbfrecieve\r\n\r\n")
    Path("two.dic").write_text("1\nqwzxkjh/S\n")
    assert typed(check(SLIP + TERM, "--json", option, "one.txt")) == ["qwzxkjh"]
    assert typed(check(SLIP + TERM, "--json", option, "one.txt", option, "two.dic")) == []
    assert run("correct", "a.txt", option, "one.txt").stdout == SLIP + TERM
    with pytest.raises(ngram.NgramError, match=r"missing\.txt"):
        check(LINES[0], option, "missing.txt")


def test_the_personal_file_is_heeded_and_only_read():
    with ngram.Personal(ngram.load("m.ngram"), "me.db") as me:
        me.add("recieve")
    os.chmod("me.db", 0o644)
    Path("empty.db").touch()

    def state():
        return {each: (each.read_bytes(), each.stat().st_mode) for each in Path().glob("*.db*")}

    before = state()
    assert check(SLIP, "--personal", "me.db").exit_code == 0
    assert run("correct", "a.txt", "--personal", "me.db").stdout == SLIP
    assert check(SLIP, "--personal", "empty.db").exit_code == 3
    with pytest.raises(ngram.PersonalFileError, match="no such file"):
        check(SLIP, "--personal", "missing.db")
    assert state() == before


def test_the_format_follows_the_name_or_the_option():
    text = f"Thanks.\n\n    {SLIP}"
    assert check(text, name="a.md").exit_code == 0
    assert check(text, "--format", "text", name="a.md").exit_code == 3
    assert check(text, "--format", "markdown").exit_code == 0


def test_a_folder_stands_for_its_prose():
    Path("docs").mkdir()
    Path("docs/a.md").write_text(SLIP)
    Path("docs/b.txt").write_text(TERM)
    Path("docs/c.png").write_bytes(b"\x89PNG\r\n")
    with pytest.warns(ngram.InputWarning, match=r"skipped .*c\.png: is an image"):
        assert typed(run("check", "docs", "docs/a.md", "--json")) == ["recieve", "qwzxkjh"]
    assert typed(run("check", "docs", "--include", "*.txt", "--json")) == ["qwzxkjh"]
    Path("docs/b.txt").write_bytes("café".encode("cp1252") + b".")
    with pytest.raises(ngram.InputError, match="--encoding"):
        run("check", "docs", "--include", "?.[mt]*")


@pytest.mark.skipif(os.name == "nt", reason="Windows allows no such name")
@pytest.mark.parametrize("command", ["check", "check --json", "correct --json", "correct --diff"])
def test_controls_in_a_name_are_escaped(command):
    Path(name := "a\x1b[2J\x9b\n.txt").write_text(SLIP)
    printed = run(*command.split(), name).stdout
    assert "recieve" in printed and printed.replace("\n", "").isprintable()
    assert "\n.txt" not in printed
