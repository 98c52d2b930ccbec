"""Perplexity over the union of the vocabularies, and the other columns of a comparison."""

import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.markers import BOS, EOS, MASKED, UNKNOWN
from ngram.mixing.sharing import sharing_scorers

WORDS = st.sampled_from(["a", "b", "c", "d", "e", "f", "g", "bo@example.org"])
LINES = st.lists(st.lists(WORDS, min_size=1, max_size=6).map(" ".join), min_size=1, max_size=5)
OPTIONS = st.fixed_dictionaries(
    {
        "order": st.integers(1, 4),
        "smoothing": st.sampled_from(["stupid-backoff", "kneser-ney"]),
        "vocab_size": st.sampled_from([None, 2]),
    }
)
TEXT = ["I want to see the game tonight.", "Thanks, zorblax! Mail bo@example.org about pizza."]


def plain_twin(model, models, lines):
    """Perplexity and unknown tokens, from each model's own scores."""
    union = {word for each in models for word in each.vocabulary}
    shares = len(union - set(model.vocabulary)) + 1
    if not model.predictor.scanner.settings.tokenized:  # its scores have a share already
        shares = max(1, shares * model.probability("qqqq") / model.probability("<unk>"))
    scores = [each for line in lines for each in model.full_scores(line)]
    log10 = sum(score - unknown * math.log10(shares) for score, _, unknown in scores)
    return 10 ** (-log10 / len(scores)), sum(unknown for *_, unknown in scores)


@given(st.lists(st.tuples(LINES, OPTIONS), min_size=1, max_size=3), LINES, st.booleans())
def test_perplexity_is_that_of_the_plain_twin(builds, lines, with_mix):
    models = [ngram.build_from_lines(["a", *text], **options) for text, options in builds]
    if with_mix:
        models.append(ngram.mix(models[:2]))
    lines = ["b zebra", *lines]
    result = ngram.compare_lines(models, lines)
    assert result.vocabulary == len({word for each in models for word in each.vocabulary})
    for model, row in zip(models, result, strict=True):
        perplexity, unknown = plain_twin(model, models, lines)
        assert (row.perplexity, row.unknown) == (pytest.approx(perplexity, rel=1e-5), unknown)


@pytest.fixture(scope="module")
def kinds(sample_files, tmp_path_factory):
    blogs, news, twitter = sample_files
    arpa = tmp_path_factory.mktemp("kinds") / "news.arpa"
    smoothed = ngram.build(news, smoothing="kneser-ney")
    smoothed.export_arpa(arpa)
    plain = ngram.build(twitter)
    return {
        "plain": plain,
        "small": ngram.build(twitter, vocab_size=200, compact=True),
        "imported": ngram.import_arpa(arpa),
        "quantised": ngram.import_arpa(arpa, bits=8),
        "blend": ngram.build({"blogs": blogs, "news": news}),
        "preset": ngram.build(blogs, preset="accurate"),
        "mix": ngram.mix([plain, smoothed], [0.7, 0.3]),
        "idle member": ngram.mix([plain, smoothed], [1, 0]),
    }


def test_every_kind_of_model(kinds, tmp_path):
    (tmp_path / "text.txt").write_text("\n".join(TEXT))
    result = ngram.compare(kinds, tmp_path / "text.txt", repeat=False)
    assert [row.name for row in result] == list(kinds)
    for model, row in zip(kinds.values(), result, strict=True):
        perplexity, unknown = plain_twin(model, kinds.values(), TEXT)
        assert (row.perplexity, row.unknown) == (pytest.approx(perplexity, rel=1e-4), unknown)
        alone = model.accuracy(tmp_path / "text.txt", repeat=False)
        assert (result.words, row.top1, row.top3, row.keystroke_savings) == (*vars(alone).values(),)
        assert row.microseconds > 0
    sizes = {row.name: row.bytes for row in result}
    assert sizes["plain"] == kinds["plain"].info()["bytes"]
    assert sizes["mix"] == sum(each.info()["bytes"] for each in kinds["mix"].models)


def total_after(scorer, context):
    """The sum over the union, less a model's own `_UNK_`, which is scored as `<unk>`."""
    vocabulary = scorer.vocabulary
    start = [BOS, *map(vocabulary.id, context)]
    words = [each for each in range(EOS, vocabulary.size) if each != MASKED or scorer.unknown[each]]
    tokens = np.array([[*start, word, EOS] for word in words], np.uint32)
    lines = np.arange(len(words) + 1) * tokens.shape[1] if scorer.reads_lines else None
    found = scorer.probabilities(tokens.ravel(), lines).reshape(tokens.shape)[:, -2]
    unclaimed = scorer._shares - np.count_nonzero(scorer.unknown)  # by the union's words
    assert unclaimed >= 0
    return found.sum() + unclaimed * found[words.index(UNKNOWN)]


@pytest.mark.parametrize("context", [[], ["i", "want"], ["of", "zorblax"]])
def test_each_distribution_sums_to_one_over_the_union(kinds, context):
    models = [model for name, model in kinds.items() if name != "quantised"]
    for model, scorer in zip(models, sharing_scorers(models), strict=True):
        masked = model.probability("_UNK_", " ".join(context))
        assert total_after(scorer, context) + masked == pytest.approx(1, abs=1e-4)


def test_a_small_vocabulary_does_not_win(sample_files):
    *train, test = sample_files
    models = [ngram.build(train, smoothing="kneser-ney", vocab_size=size) for size in (50, None)]
    assert models[0].perplexity(test).perplexity > models[1].perplexity(test).perplexity
    small, full = ngram.compare(models, test, words=10)
    assert small.perplexity > full.perplexity
    assert full.perplexity == pytest.approx(models[1].perplexity(test).perplexity)
    assert small.unknown == models[0].perplexity(test).unknown


def test_models_with_other_rules_are_scored_on_the_same_tokens():
    lines = ["We like Pizza", "we like tea", "They like tea"]
    models = {
        "tokens": ngram.build_from_lines([*lines, "more words"], tokenized=True),
        "raw": ngram.build_from_lines(lines),
        "strict": ngram.build_from_lines(lines, block=["pizza"]),
    }
    with pytest.warns(ngram.InputWarning, match="tokens: reads text by other rules than raw"):
        result = ngram.compare_lines(models, ["WE like pizza. More tea"])
    assert result.tokens == 7
    assert [row.unknown for row in result] == [1, 2, 2]
    tokens, raw, _ = sharing_scorers([*models.values()])
    assert total_after(tokens, ["we"]) == pytest.approx(1)
    assert total_after(raw, ["we"]) + models["raw"].probability("_UNK_", "we") == pytest.approx(1)


def test_in_tokenised_text_the_mask_is_a_word_that_a_model_may_lack():
    models = [ngram.build_from_lines([line], tokenized=True) for line in ("a _UNK_ b", "a b c")]
    lines = ["a _UNK_ c d"]
    with warnings.catch_warnings(action="error"):
        result = ngram.compare_lines(models, lines)
    for model, row in zip(models, result, strict=True):
        assert (row.perplexity, row.unknown) == pytest.approx(plain_twin(model, models, lines))


def test_names(want_model, tmp_path):
    path = tmp_path / "want.ngram"
    want_model.save(path)
    result = ngram.compare_lines([want_model, path, ngram.load(path)], iter(["i want to go"]))
    assert [row.name for row in result] == ["model 1", str(path), str(path)]
    assert len({row.perplexity for row in result}) == len(ngram.compare_lines(path, ["go"])) == 1


def test_what_cannot_be_compared(want_model, tmp_path):
    with pytest.raises(ngram.OptionError, match="no model"):
        ngram.compare_lines([], ["go"])
    with pytest.raises(ngram.InputError, match="no words"):
        ngram.compare_lines(want_model, ["", None])
    with pytest.raises(ngram.OptionError, match="words is -1"):
        ngram.compare_lines(want_model, ["go"], -1)
    personal = ngram.Personal(want_model, tmp_path / "me.db")
    with personal, pytest.raises(ngram.OptionError, match="Personal has no perplexity"):
        ngram.compare_lines([want_model, personal], ["go"])
