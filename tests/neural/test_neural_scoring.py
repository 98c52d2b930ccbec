"""`Neural` as a scorer of text, against its own `probability`."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from tiny_network import write_network

import ngram
from ngram.cli.commands import commands
from ngram.neural.session import Session

LINES = [
    "I want to go home, and we want to see the white house.",
    "The dog wants to eat pizza in London.",
    "We don't want to walk to London.",
    'She said "thanks for the mail" today.',
]
# Each line is cut before its tokens. `</s>` stands where a sentence could still go on.
CUT = [
    "|I |want |to |go|</s>",
    "|I |want |to |go|</s>.  |We |don't|</s>!",
    '  |She |said|, |"|thanks|</s>!" |The |dog|</s>...  ',
    "|We |eat |pizza |in |Zürich|</s>. |See |http://a.example.com/x.html|</s>.",
    "|We |see |(|the |dog)|</s>.",
]


@pytest.fixture(scope="module")
def network(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    return write_network(folder, " " + " ".join(LINES), subwords=500, max_position_embeddings=256)


@pytest.fixture(scope="module")
def model():
    return ngram.build_from_lines(LINES, block=["pizza"])


@pytest.fixture(scope="module")
def neural(model, network):
    return ngram.Neural(model, network)


def written(cut):
    return cut.replace("|", "").replace("</s>", "")


def word_by_word(keyboard, cut):
    history, *parts = cut.split("|")
    found = []
    for part in parts:
        word = "</s>" if part.startswith("</s>") else part.strip()
        found.append(math.log10(keyboard.probability(word, history)))
        history += written(part)
    return found


def cut_at_spaces(words):
    return "|" + " |".join(words) + "|</s>"


@pytest.mark.parametrize("cut", CUT)
def test_a_score_is_the_sum_of_the_probabilities(neural, model, cut):
    wanted = word_by_word(neural, cut)
    assert neural.score(written(cut)) == pytest.approx(sum(wanted), abs=1e-4)
    assert neural.score(written(cut), eos=False) == pytest.approx(sum(wanted[:-1]), abs=1e-4)
    assert sum(wanted) != pytest.approx(model.score(written(cut)), abs=0.01)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from(["we", "want", "London", "zürich", "don't", "pizza"]), min_size=1))
def test_any_words_agree_with_probability(neural, words):
    wanted = sum(word_by_word(neural, cut_at_spaces(words)))
    assert neural.score(" ".join(words)) == pytest.approx(wanted, abs=1e-3)


def test_a_line_longer_than_the_window_agrees_too(neural):
    words = ["we", "want", "to", "see", "the", "dog", "today"] * 45
    wanted = sum(word_by_word(neural, cut_at_spaces(words)))
    assert neural.score(" ".join(words)) == pytest.approx(wanted, abs=0.01)


def test_each_line_stands_alone(neural, model, tmp_path):
    lines = [*map(written, CUT), "", "..."]
    scores, counted = neural.score_lines(lines), model.score_lines(lines)
    wanted = [neural.score(line) for line in lines[:-2]]
    np.testing.assert_allclose(scores.log10, [*wanted, np.nan, np.nan], atol=1e-4)
    for column in ("tokens", "unknown", "masked"):
        assert scores[column].tolist() == counted[column].tolist()
    assert neural.score("\n".join(lines)) == pytest.approx(sum(wanted), abs=1e-3)
    (tmp_path / "text.txt").write_bytes("\r\n".join(lines).encode("utf-8-sig"))
    result = neural.perplexity(tmp_path / "text.txt")
    assert result.perplexity == pytest.approx(10 ** (-sum(wanted) / result.tokens), rel=1e-4)
    limit = np.nanmedian(scores.perplexity) * 1.001
    kept = [line for line, each in zip(lines, scores.perplexity, strict=True) if each <= limit]
    assert list(neural.filter(lines, limit)) == kept
    assert len(kept) == 3


def test_a_line_takes_one_pass(neural, monkeypatch):
    neural.score("We")
    passes, extend = [], Session._extend
    monkeypatch.setattr(Session, "_extend", lambda *at: passes.append(at) or extend(*at))
    neural.score_lines(LINES[:3])
    assert len(passes) == 3


def test_no_words_and_no_start(neural):
    assert neural.score("") == math.log10(neural.probability("</s>"))
    assert neural.score("", eos=False) == 0
    with pytest.raises(ngram.OptionError, match="bos=False"):
        neural.score("we want", bos=False)


@pytest.mark.filterwarnings("ignore::ngram.InputWarning")
@pytest.mark.parametrize(
    ("options", "cut"),
    [
        ({"tokenized": True}, "|We |want |_UNK_ |London. |zzz |.|</s> "),
        ({"paragraphs": True}, "|We |want\n|to |go|</s>. |The\n|dog|</s>\n"),
        ({"smoothing": "kneser-ney"}, CUT[2]),
    ],
)
def test_other_models_and_mixes(network, options, cut):
    model = ngram.build_from_lines(LINES, **options)
    for base in model, ngram.mix([model, ngram.build_from_lines(LINES[:2], **options)]):
        neural = ngram.Neural(base, network)
        assert neural.score(written(cut)) == pytest.approx(sum(word_by_word(neural, cut)), abs=1e-4)


def test_a_typists_new_words_are_scored(model, network, tmp_path):
    with ngram.Personal(model, tmp_path / "me.db") as me:
        neural = ngram.Neural(me, network)
        assert neural.score_lines(["We see Zorba"]).unknown.tolist() == [1]
        me.learn("We see Zorba. " * 5)
        scores = neural.score_lines(["We see Zorba"])
        assert scores.unknown.tolist() == [0]
        wanted = sum(word_by_word(neural, "|We |see |Zorba|</s>"))
        assert scores.log10[0] == pytest.approx(wanted, abs=1e-4)


def test_distribution(neural):
    wanted = [neural.probability(word, "we want") for word in neural.vocabulary]
    np.testing.assert_allclose(neural.distribution("we want"), wanted, rtol=1e-6)


def test_the_commands(neural, model, network, tmp_path):
    model.save(tmp_path / "m.ngram")
    (tmp_path / "text.txt").write_text("\n".join(LINES))

    def run(*arguments):
        given = ["-m", tmp_path / "m.ngram", "--neural-model", network, tmp_path / "text.txt"]
        result = CliRunner().invoke(commands, [*map(str, [*arguments, *given])])
        assert result.exit_code == 0, result.output
        return result.stdout.splitlines()

    scores = neural.score_lines(LINES)
    np.testing.assert_allclose([*map(float, run("score"))], scores.log10, atol=1e-4)
    found = json.loads("".join(run("perplexity", "--json")))["perplexity"]
    assert found == pytest.approx(neural.perplexity_lines(LINES).perplexity)
    best = LINES[scores.perplexity.argmin()]
    assert run("filter", "--max-perplexity", scores.perplexity.min() * 1.001) == [best]


def test_emoji_come_from_the_model_beneath(network):
    model = ngram.build_from_lines([*LINES, "the dog wants to walk 🐾"])
    assert ngram.Neural(model, network).emoji("to walk", 1) == ["🐾"]
