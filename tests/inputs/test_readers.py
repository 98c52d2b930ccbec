"""Choosing a reader with --format, and saying how each kind of file was read."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.cli.querying import score
from ngram.errors import InputError, OptionError
from ngram.inputs.corpus import Corpus
from ngram.inputs.coverage import Coverage
from ngram.inputs.decoding import counted_lines
from ngram.inputs.readers import FORMATS
from ngram.text.wordlists import text_settings

MAIL = "From: a@example.org\nTo: b@example.org\nSubject: Lunch\nDate: today\n\nSee you soon.\n"
ARTICLE = '<doc id="1" title="Tea">\nTea is a drink.\n\nIt is hot.\n</doc>\n'
FILES = {
    "a.eml": MAIL,
    "wiki": ARTICLE,
    "a.html": '<html><meta charset="latin-1"><p>Hello there</p></html>\n',
    "a.csv": "id,text\n1,good day\n2,good night\n",
    "rows": '{"text": "good day"}\n{"text": "good night"}\n',
    "a.xml": '<?xml version="1.0"?>\n<a><b>good day</b></a>\n',
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in (FILES | {"plain.txt": "good day\n\ngood night"}).items():
        (tmp_path / name).write_bytes(text.encode())


def text_of(name, **reading):
    return b"".join(Corpus(name, **reading).files(text_settings())[0].read()).decode()


def run(*arguments):
    command = [sys.executable, "-m", "ngram", *arguments]
    return subprocess.run(command, capture_output=True, encoding="utf-8", check=True)


@pytest.mark.parametrize("name", FILES)
def test_format_text_reads_any_text_as_it_is_written(name):
    assert text_of(name, format="text") == FILES[name]


@pytest.mark.parametrize("name", ["a.csv", "rows", "a.xml"])
def test_the_refusal_of_a_table_or_xml_names_format(name):
    with pytest.raises(InputError, match="--format text"):
        text_of(name)


def test_a_named_reader_takes_a_file_that_is_not_evidently_its_own(tmp_path):
    (tmp_path / "part").write_text("Hello <b>there</b><script>hidden()</script>")
    assert "hidden" in text_of("part")
    assert text_of("part", format="html").split() == ["Hello", "there"]


def test_wide_text_is_not_taken_for_mail_in_utf8(tmp_path):
    (tmp_path / "wide").write_text(MAIL, "utf-16")
    with pytest.raises(InputError, match="--encoding utf-16"):
        text_of("wide", format="mail")
    assert text_of("wide", format="mail", encoding="utf-16").strip() == "See you soon."


def test_an_unknown_format_or_one_without_columns_is_refused():
    with pytest.raises(OptionError, match="must be one of text, "):
        ngram.build("plain.txt", format="docx")
    with pytest.raises(OptionError, match="leave out --column"):
        ngram.build("a.csv", format="text", column="text")


def test_help_names_every_format():
    (option,) = (each for each in score.params if each.name == "format")
    assert set(FORMATS) <= set(option.help.replace(",", " ").replace(".", " ").split())


@given(st.lists(st.text("a\n")))
def test_lines_are_counted_alike_wherever_blocks_end(blocks):
    coverage = Coverage()
    assert b"".join(counted_lines(map(str.encode, blocks), coverage)).decode() == "".join(blocks)
    assert coverage.read == len("".join(blocks).split())


def test_a_command_says_how_it_read_unless_all_was_plain_text(want_model):
    want_model.save("m.ngram")
    assert run("tokenize", "-m", "m.ngram", "plain.txt").stderr == ""
    assert run("score", "-m", "m.ngram", "wiki", "plain.txt", "wiki").stderr.splitlines() == [
        "Read 1 file as text: 2 lines, 0 left out",
        "Read 1 file as wikiextractor: 2 lines, 2 left out",
    ]
    kept = run("filter", "-m", "m.ngram", "a.xml", "--format", "text", "--max-perplexity", "inf")
    assert "good day" in kept.stdout


@pytest.mark.parametrize(
    "how", [[], ["--threads", "2", "--memory", "200MB"], ["--cluster", "local"]]
)
def test_a_builds_json_says_what_was_read(how, tmp_path):
    if "--cluster" in how:
        pytest.importorskip("distributed")
    (tmp_path / "large.txt").write_text("one more line of plain text\n\n" * 300_000)
    done = run("build", "large.txt", "plain.txt", "wiki", "-o", "m.ngram", "--json", *how)
    assert json.loads(done.stdout)["read"] == {
        "text": {"files": 2, "read": 300_002, "left_out": 0, "unit": "lines"},
        "wikiextractor": {"files": 1, "read": 2, "left_out": 2, "unit": "lines"},
    }
