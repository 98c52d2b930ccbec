"""choose, phrases, letters, --after and --no-repeat."""

import json

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands


@pytest.fixture
def run(tmp_path):
    path = tmp_path / "see.ngram"
    ngram.build_from_lines(["see you at noon"] * 3 + ["see you in the morning"]).save(path)

    def run(command, *arguments, **how):
        result = CliRunner().invoke(commands, [command, "-m", str(path), *arguments], **how)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


def test_after_and_no_repeat(run):
    for command in ("predict", "complete"):
        assert run(command, "see you ", "-k", "1", "--after", "the morning") == "in\n"
    assert run("complete", "see you a", "--no-correct", "--no-repeat") == ""


def test_choose(run):
    assert run("choose", "see you", "in", "at") == "at\t0.750000\nin\t0.250000\n"
    found = json.loads(run("choose", "see you", "at", "in", "--after", "the", "--json"))
    assert [each["candidate"] for each in found["choices"]] == ["in", "at"]


def test_phrases(run):
    assert run("phrases", "see you", "-k", "2") == "at noon\nin the morning\n"
    found = json.loads(run("phrases", "see yo", "-k", "1", "--json"))
    assert found == {"phrases": ["you at noon"], "start": 4}


def test_letters(run):
    assert run("letters", "-", input="see yo\nsee you\n") == "u\t1\n \t1\n"
    assert json.loads(run("letters", "see yo", "--json")) == {"letters": {"u": 1}}


def test_emoji(run, tmp_path):
    assert run("emoji", "happy birthday", "-k", "1") == "🎂\n"
    assert run("emoji", "-", "-k", "1", input="pizza\nqwerty\n") == "🍕\n\n"
    assert json.loads(run("emoji", "pizza", "-k", "1", "--json")) == {"emoji": ["🍕"]}
    own = ["-m", str(tmp_path / "see.ngram"), str(tmp_path / "me.db")]
    CliRunner().invoke(commands, ["personal", "add", *own, "🦔"])
    assert CliRunner().invoke(commands, ["personal", "emoji", *own, "qwerty"]).stdout == "🦔\n"
