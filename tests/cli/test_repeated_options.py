"""A repeated option is gathered or refused, and never dropped."""

import click
import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands


def single_options(group, path=()):
    context = click.Context(group)
    for name in group.list_commands(context):
        command = group.get_command(context, name)
        if isinstance(command, click.Group):
            yield from single_options(command, (*path, name))
        for each in command.params:
            if isinstance(each, click.Option) and not (each.multiple or each.is_flag):
                yield (*path, name), each.opts


def run(*args):
    return CliRunner().invoke(commands, list(map(str, args)))


def test_every_option_that_takes_one_value_refuses_two():
    found = list(single_options(commands))
    assert (("personal", "add"), ["--shortcut"]) in found
    for path, flags in found:
        result = run(*path, flags[0], "1", flags[-1], "2")
        assert result.exit_code == 2, (path, flags)
        assert f"{flags[-1]} takes one value, but was given '1' and '2'" in result.output


def test_opposite_flags_are_refused():
    result = run("import", "a.arpa", "-o", "b", "--raw-text", "--tokenized")
    assert result.exit_code == 2
    assert "only one of --raw-text and --tokenized" in result.output


@pytest.mark.parametrize("languages", [["--language=en,de"], ["--language=en", "--language=de"]])
def test_lists_are_gathered_and_the_same_value_may_be_repeated(tmp_path, languages):
    for name, text in {"text": "so dick blorp zonk", "a": "blorp", "b": "zonk"}.items():
        (tmp_path / name).write_text(text)
    blocks = ["--block-file", tmp_path / "a", "--block-file", tmp_path / "b"]
    twice = ["--order=2", "--compact"] * 2
    result = run("build", tmp_path / "text", "-o", tmp_path / "m", *languages, *blocks, *twice)
    assert result.exit_code == 0, result.output
    model = ngram.load(tmp_path / "m")
    assert model.tokenize("dick blorp so zonk") == [["dick", "_UNK_", "so", "_UNK_"]]
    assert "en,de" in run("info", tmp_path / "m").output


def test_text_after_two_dashes_is_no_option(tmp_path):
    ngram.build_from_lines(["a b"]).save(tmp_path / "m")
    assert run("predict", "-m", tmp_path / "m", "-k1", "--", "-k2").exit_code == 0
