"""Masked text, empty text and odd candidates cannot earn a better score than they deserve."""

import json
import math

import pytest
from click.testing import CliRunner

import ngram
from ngram.cli.commands import commands

LINES = ["see www.example.org today"] * 40 + ["see you today", "i want to go", "i want to eat, too"]
BUILDS = {
    "stupid backoff": {},
    "kneser-ney": {"smoothing": "kneser-ney", "order": 4},
    "unigrams": {"order": 1},
    "limited": {"min_count": 2},
    "preset": {"preset": "accurate"},
}


@pytest.fixture(scope="module", params=BUILDS)
def model(request):
    return ngram.build_from_lines(LINES, block=["blorp"], **BUILDS[request.param])


@pytest.mark.parametrize("masked", ["http://example.com/a", "555-867-5309", "blorp"])
def test_a_mask_scores_as_an_unknown_word_and_stays_a_mask_as_context(model, masked):
    steps = [("see", ""), ("zzz", "see"), ("today", f"see {masked}")]
    steps.append(("</s>", f"see {masked} today"))
    expected = sum(math.log10(model.probability(*step)) for step in steps)
    assert model.score(f"see {masked} today") == pytest.approx(expected)
    assert model.probability(masked, "see") == model.probability("zzz", "see")
    assert model.probability("_UNK_", "see") > 5 * model.probability("zzz", "see")
    if model.order > 1:
        assert model.probability("today", f"see {masked}") > model.probability("today", "see zzz")


def test_masks_are_counted_as_unknown_and_as_masked(model, tmp_path):
    lines = ["see a@example.org zzz", "see today", "blorp blorp"]
    scores = model.score_lines(lines)
    assert (scores.unknown.tolist(), scores.masked.tolist()) == ([2, 0, 2], [1, 0, 2])
    (tmp_path / "in.txt").write_text("\n".join(lines))
    result = model.perplexity(tmp_path / "in.txt")
    assert (result.tokens, result.unknown, result.masked) == (10, 4, 3)
    model.save(tmp_path / "m.ngram")
    for command, expected in (("perplexity", [3]), ("score", [1, 0, 2])):
        arguments = [command, "--json", "-m", str(tmp_path / "m.ngram"), str(tmp_path / "in.txt")]
        rows = CliRunner().invoke(commands, arguments).stdout.splitlines()
        assert [json.loads(row)["masked"] for row in rows] == expected


def test_a_line_of_addresses_is_worse_than_prose():
    lines = ["www.example.org www.example.com 555-867-5309", "i want to go"]
    addresses, prose = ngram.build_from_lines(LINES).score_lines(lines).perplexity
    assert addresses > 10 * prose


def test_held_out_masks_score_as_they_do_in_a_file():
    lines = [f"see w{number}.example.org today {number % 7}" for number in range(200)]
    result = ngram.build_from_lines(lines, holdout=0.2).holdout
    assert result.masked == result.unknown == result.sentences > 0
    assert result.perplexity > 3 * result.perplexity_known


def test_in_tokenised_text_the_marker_is_a_token_like_any_other():
    model = ngram.build_from_lines(["see _UNK_ today"] * 3, tokenized=True)
    steps = [("see", ""), ("_UNK_", "see"), ("today", "see _UNK_"), ("</s>", "see _UNK_ today")]
    scores = model.score_lines(["see _UNK_ today"])
    assert scores.log10[0] == pytest.approx(sum(math.log10(model.probability(*s)) for s in steps))
    assert (scores.unknown[0], scores.masked[0]) == (0, 0)


@pytest.mark.parametrize(
    ("candidate", "token"),
    [
        *((each, "go") for each in ("go.", " Go ", "go,", '"go"', "(GO)!", "go\n", "go 😀")),
        *((each, "</s>") for each in (".", "?!")),
        ("，", ","),
        ("zzz.", "qqq"),
        ("a@example.org", "qqq"),
        ("(555) 867-5309", "qqq"),
    ],
)
def test_a_candidate_is_read_as_text_is(candidate, token):
    model = ngram.build_from_lines(LINES)
    assert model.probability(candidate, "i want to") == model.probability(token, "i want to")


@pytest.mark.parametrize("tokenized", [False, True])
@pytest.mark.parametrize("candidate", ["to go", "go. Go", "", " ", "go " * 50_000])
def test_a_candidate_must_be_one_word(tokenized, candidate):
    model = ngram.build_from_lines(LINES, tokenized=tokenized)
    with pytest.raises(ngram.OptionError, match="give one"):
        model.probability(candidate, "i want")


def test_a_tokenised_model_takes_a_candidate_as_it_stands():
    model = ngram.build_from_lines(LINES, tokenized=True)
    chances = [model.probability(each, "i want to") for each in (" go ", "go", "go.", "<unk>")]
    assert chances[0] == chances[1] > chances[2] == chances[3]


@pytest.mark.parametrize("text", ["", " \n\n", "?!", "😀"])
def test_a_text_without_words_is_an_empty_sentence(model, text):
    assert model.score(text) == math.log10(model.probability("</s>", "")) < 0


def test_an_empty_sentence_scores_as_in_kenlm(tmp_path):
    kenlm = pytest.importorskip("kenlm")
    model = ngram.build_from_lines(LINES, tokenized=True, smoothing="kneser-ney")
    model.export_arpa(tmp_path / "m.arpa")
    assert model.score("") == pytest.approx(kenlm.Model(str(tmp_path / "m.arpa")).score(""))
