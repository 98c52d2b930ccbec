"""`ngram correct` changes the misspelt words and no other byte."""

import gzip
import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands

TYPED = "Café  au lait\r\n\r\nI want to recieve the mail.\rI want to recieve"
MEANT = TYPED.replace("recieve", "receive")


@pytest.fixture(autouse=True)
def _model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    ngram.build_from_lines(["I want to receive the mail.", "on the zürichsee"] * 50).save("m.ngram")


def correct(content, *flags, name="a.txt"):
    Path(name).write_bytes(content)
    arguments = ["correct", "-m", "m.ngram", name, *flags]
    return CliRunner().invoke(commands, arguments, catch_exceptions=False).stdout_bytes


@pytest.mark.parametrize(
    ("mark", "codec", "option"),
    [
        ("", "utf-8", "utf-8"),
        ("\ufeff", "utf-8", "utf-8"),
        ("", "cp1252", "cp1252"),
        ("\ufeff", "utf-16-le", "utf-16"),
        ("\ufeff", "utf-16-be", "utf-16"),
        ("\ufeff", "utf-32-be", "utf-32"),
    ],
)
def test_every_other_byte_stays(mark, codec, option):
    written = correct((mark + TYPED).encode(codec), "--encoding", option)
    assert written == (mark + MEANT).encode(codec)


def test_invalid_bytes_are_refused_or_kept():
    with pytest.raises(ngram.InputError, match="--encoding"):
        correct(TYPED.encode("cp1252"))
    assert correct(TYPED.encode("cp1252"), "--errors", "replace") == MEANT.encode("cp1252")


def test_a_word_that_the_encoding_lacks_is_not_put_in():
    typed = b"on the zurichsee"
    assert correct(typed, "--confidence", "0.5") == "on the zürichsee".encode()
    assert correct(typed, "--confidence", "0.5", "--encoding", "ascii") == typed


def test_only_changes_of_the_asked_confidence_are_made():
    assert correct(TYPED.encode(), "--confidence", "1") == TYPED.encode()
    assert correct(b"I want the the mail.") == b"I want the the mail."
    for wrong in "90", "nan":
        with pytest.raises(ngram.OptionError, match="from 0 to 1"):
            correct(b"", "--confidence", wrong)


def test_empty_compressed_and_long():
    assert correct(b"") == b""
    assert correct(gzip.compress(TYPED.encode()), name="a.txt.gz") == MEANT.encode()
    assert correct(b"x" * 600_000 + b" to recieve") == b"x" * 600_000 + b" to receive"


def test_json_gives_places():
    text = "\ufeffto recieve\r\n" + "é\n" * 40_000 + "I want to recieve"
    found = json.loads(correct(text.encode(), "--json", "-k", "1"))
    assert [(each["line"], each["column"]) for each in found] == [(1, 4), (40_002, 11)]
    for each in found:
        assert text[each["start"] : each["end"]] == each["typed"] == "recieve"
        assert (each["file"], each["words"]) == ("a.txt", ["receive"])


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", b"id,text\n1,to recieve\n"),
        ("a.txt", b'{"text": "to recieve"}\n{"text": "the mail"}\n'),
        ("a.eml", b"From: a@example.com\nSubject: mail\nContent-Type: text/html\n\nto recieve\n"),
    ],
)
def test_structured_files_are_refused(name, content):
    with pytest.raises(ngram.InputError, match="plain text"):
        correct(content, name=name)
    assert b"receive" in correct(content + b"\nI want to recieve", "--format", "text", name=name)


def test_only_the_senders_text_of_a_mail_is_corrected():
    header = "From: a@example.com\nSubject: mail\n"
    kept = header + "\n> I want to recieve the mail.\n\n"
    written = correct(f"{kept}I want to recieve the mail.".encode(), name="a.eml")
    assert written == f"{kept}I want to receive the mail.".encode()
    with pytest.raises(ngram.InputError, match="encoded"):
        correct(f"{header}Content-Transfer-Encoding: base64\n\ndGVo".encode(), "--format", "mail")


def test_a_folder_needs_json():
    Path("drafts").mkdir()
    for name in "bc":
        Path("drafts", name).write_text("to recieve")
    with pytest.raises(ngram.InputError, match="--json"):
        correct(b"", "drafts")
    assert len(json.loads(correct(b"", "drafts", "--json"))) == 2


def test_a_line_is_answered_before_the_input_ends():
    command = [sys.executable, "-m", "ngram", "correct", "-m", "m.ngram", "-"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for _ in range(2):
            process.stdin.write(b"I want to recieve\n")
            process.stdin.flush()
            assert process.stdout.readline() == b"I want to receive\n"
