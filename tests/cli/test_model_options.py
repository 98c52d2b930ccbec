"""-m repeated, --weights and --neural, on the commands that take them."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from tiny_network import write_network

import ngram
from ngram.cli import indexing
from ngram.cli.commands import commands

MIX = ("-m", "want.ngram", "-m", "law.ngram", "--weights", "0.2,0.8")


@pytest.fixture
def both(tmp_path, monkeypatch, want_model):
    monkeypatch.chdir(tmp_path)
    want_model.save("want.ngram")
    ngram.build_from_lines(["i want to sue", "the court rules"]).save("law.ngram")
    Path("text.txt").write_text("I want to sue.\n")
    return ngram.mix(["want.ngram", "law.ngram"], [0.2, 0.8])


def invoke(*arguments):
    return CliRunner().invoke(commands, arguments, catch_exceptions=False)


def answer(*arguments):
    return json.loads(invoke(*arguments, "--json").stdout)


def assert_as_in_python(flags, keyboard):
    def scores(*arguments):
        return [(each["word"], each["score"]) for each in answer(*arguments, *flags)["suggestions"]]

    def expected(found):
        return [(each.word, pytest.approx(each.score, rel=1e-3)) for each in found]

    assert scores("predict", "i want to") == expected(keyboard.rank("i want to"))
    assert scores("complete", "i want to s") == expected(keyboard.suggest("i want to s"))
    assert answer("generate", "--seed", "1", *flags)["text"] == keyboard.generate(seed=1)
    assert answer("accuracy", "text.txt", *flags) == vars(keyboard.accuracy("text.txt"))
    assert invoke("personal", "learn", "me.db", "text.txt", *flags).exit_code == 0
    with ngram.Personal(keyboard, "me.db") as me:
        assert scores("personal", "predict", "me.db", "to") == expected(me.rank("to"))
        assert scores("personal", "complete", "me.db", "to s") == expected(me.suggest("to s"))


def test_a_mix(both):
    assert_as_in_python(MIX, both)
    assert answer("perplexity", "text.txt", *MIX) == vars(both.perplexity("text.txt"))
    assert answer("score", "text.txt", *MIX)["log10"] == pytest.approx(both.score("I want to sue."))
    assert answer("tokenize", "text.txt", *MIX) == [["i", "want", "to", "sue"]]


def test_a_mix_with_fixed_weights(both):
    fixed = ngram.mix(both.models, both.weights, follow=False)
    assert fixed.rank("i want to") != both.rank("i want to")
    assert_as_in_python((*MIX, "--fixed-weights"), fixed)


def test_a_network_over_a_mix(both):
    write_network(Path("network"))
    assert_as_in_python((*MIX, "--neural-model", "network"), ngram.Neural(both, "network"))


def test_the_network_is_left_alone_unless_it_is_needed(both):
    for flags in [("predict", *MIX, "to"), ("personal", "add", "--neural", *MIX, "me.db", "tort")]:
        command = [sys.executable, "-X", "importtime", "-m", "ngram", *flags]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "ngram.mixing.mix" in imports
        assert "ngram.neural" not in imports


@pytest.mark.parametrize("arguments", [("counts", "--order", "1"), ("identify", "to go")])
def test_some_commands_refuse_a_mix(both, arguments):
    result = invoke(*arguments, *MIX[:4])
    assert result.exit_code == 2
    assert "give -m once" in result.stderr


@pytest.mark.parametrize(
    ("models", "weights", "message"),
    [
        (2, "0.7", "one weight for each model"),
        (1, "0.7,0.3", "one weight for each model"),
        (0, "0.7,0.3", "one weight for each model"),
        (2, "0.7;0.3", "commas between"),
        (2, "1,nan", "finite"),
    ],
)
def test_bad_weights_are_refused_before_a_model_is_read(models, weights, message):
    with pytest.raises(ngram.OptionError, match=message):
        invoke("predict", *["-m", "missing.ngram"] * models, "--weights", weights, "to")


@pytest.mark.parametrize("command", ["score", "perplexity"])
@pytest.mark.parametrize("flags", [MIX[:2], MIX])
def test_the_index_changes_scores_by_rounding_alone(both, command, flags):
    plain, indexed = (answer(command, "text.txt", *flags, *more) for more in ([], ["--index"]))
    assert plain != indexed == pytest.approx(plain, rel=1e-5)


@pytest.mark.parametrize("command", ["score", "perplexity"])
def test_the_index_is_chosen_for_a_long_text_if_it_fits_in_memory(both, command, monkeypatch):
    def printed(*flags):
        return answer(command, "long.txt", *MIX[:2], *flags)

    Path("long.txt").write_text("I want to sue. " * 1000 + "\n")
    plain, indexed = printed("--no-index"), printed("--index")
    assert printed() == plain != indexed
    monkeypatch.setattr(indexing, "LEAST_TEXT_BYTES", 0)
    assert (printed(), printed("--no-index")) == (indexed, plain)
    assert not indexing.index_pays(ngrams=10_000, text_bytes=15_000)
    monkeypatch.setattr(indexing, "available_memory", lambda: 100)
    assert printed() == plain
