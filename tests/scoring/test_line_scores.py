"""Output line i belongs to input line i."""

import json
import math
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import ngram

TRAINING = ["i want to go", "we need to rest. i want to eat"]
MODELS = [
    ngram.build_from_lines(TRAINING, **options)
    for options in ({}, {"paragraphs": True}, {"tokenized": True, "smoothing": "kneser-ney"})
]
PARTS = [
    "i",
    "want",
    "zzz",
    " ",
    " ",
    ". ",
    "\n",
    "\r",
    "\x0b",
    "<br>",
    "\x85",
    "\u2028",
    "\0",
    "!",
    "\ud800",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.sampled_from(MODELS), st.lists(st.lists(st.sampled_from(PARTS)).map("".join)))
def test_each_line_scores_as_it_does_alone(model, lines):
    scores = model.score_lines(lines)
    expected = [model.score(line) if model.tokenize(line) else math.nan for line in lines]
    assert scores.log10.tolist() == pytest.approx(expected, nan_ok=True)
    tokens = [sum(len(sentence) + 1 for sentence in model.tokenize(line)) for line in lines]
    assert scores.tokens.tolist() == tokens


def test_the_four_columns():
    scores = MODELS[0].score_lines(["i want to juggle", "", "?!"])
    assert (scores.tokens.tolist(), scores.unknown.tolist()) == ([5, 0, 0], [1, 0, 0])
    assert scores.perplexity[0] == pytest.approx(10 ** (-scores.log10[0] / 5))
    assert np.isnan(scores.perplexity[1:]).all()


def test_a_model_of_paragraphs_keeps_lines_apart_but_joins_within_one():
    model = MODELS[1]
    expected = [model.score(text) for text in ("i want", "to go", "i want to go")]
    assert model.score_lines(["i want", "to go", "i want\nto go"]).log10 == pytest.approx(expected)


@pytest.mark.parametrize("line", ["i want<br>to go", "i want\vto go", "i want<br><br>to go"])
def test_a_break_within_a_paragraph_is_read_alike_in_a_stream(line):
    assert MODELS[1].score_lines(iter([line])).log10 == pytest.approx([MODELS[1].score(line)])


def test_lines_stay_aligned_around_one_of_several_megabytes():
    lines = ["i want to go", "i want to go. " * 200_000, "", "we need to rest"] * 2
    scores = MODELS[0].score_lines(lines)
    assert scores.tokens.tolist() == [5, 1_000_000, 0, 5] * 2
    assert scores.log10[5] == pytest.approx(200_000 * scores.log10[0])


@pytest.mark.parametrize(
    ("content", "tokens"),
    [
        (b"i want\n\ngo", [3, 0, 2]),
        (b"i want\r\n\r\ngo\r\n", [3, 0, 2]),
        (b"i want\r\rgo\r", [3, 0, 2]),
        (b"i\rwant\n\ngo\n\n", [4, 0, 2, 0]),
    ],
)
def test_the_command_prints_a_line_for_each_line_of_each_file(tmp_path, content, tokens):
    MODELS[0].save(tmp_path / "m.ngram")
    (tmp_path / "in.txt").write_bytes(content)

    def run(*flags):
        command = [sys.executable, "-m", "ngram", "score", "-m", "m.ngram", "in.txt", "in.txt"]
        return subprocess.check_output([*command, *flags], cwd=tmp_path, text=True).splitlines()

    rows = [json.loads(line) for line in run("--json")]
    assert [row["tokens"] for row in rows] == tokens * 2
    for field, flags in (("log10", []), ("perplexity", ["--perplexity"])):
        expected = [row[field] or math.nan for row in rows]
        assert list(map(float, run(*flags))) == pytest.approx(expected, nan_ok=True, abs=1e-5)


@pytest.mark.parametrize("end", ["", "\n", "\r", "\r\n"])
def test_one_cr_in_a_paragraph_is_a_space_however_the_item_ends(end):
    scores = MODELS[1].score_lines([f"i want\rto go{end}", f"i want\r\rto go{end}"])
    expected = [MODELS[1].score("i want to go"), MODELS[1].score("i want. to go")]
    assert scores.log10.tolist() == pytest.approx(expected)
