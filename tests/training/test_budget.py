"""--max-size."""

import itertools
import re
from pathlib import Path

import pytest

import ngram

DATA = Path(__file__).parents[2] / "data"
TEXTS = [DATA / "blogs.txt", DATA / "twitter.txt"]


@pytest.mark.parametrize("smoothing", ["stupid-backoff", "kneser-ney"])
@pytest.mark.parametrize("budget", [30_000, 60_000, 80_000])
def test_the_file_fills_its_budget_and_still_sums_to_one(tmp_path, smoothing, budget):
    model = ngram.build(TEXTS, order=4, smoothing=smoothing, max_size=budget)
    model.save(tmp_path / "small.ngram")
    assert 0.97 * budget < (tmp_path / "small.ngram").stat().st_size <= budget
    for context in ("", "i want to", "thanks for the", "zzz of"):
        total = sum(model.probability(word, context) for word in model.vocabulary)
        assert total == pytest.approx(1)


def test_kept_ngrams_keep_their_prefixes_and_suffixes():
    model = ngram.build(TEXTS, order=4, max_size="60KB")
    kept = {tokens for order in range(1, 5) for tokens, _ in model.ngrams(order)}
    assert any(len(tokens) == 4 for tokens in kept)
    assert all({tokens[1:], tokens[:-1]} <= kept for tokens in kept if len(tokens) > 1)


def test_a_telling_ngram_outlasts_a_commoner_one_that_adds_nothing():
    filler = [f"x{i % 97} y{i % 89} z{i % 83}" for i in range(4000)]
    lines = filler + ["p q r", "o q r"] * 60 + ["k q s"] * 20
    full = ngram.build_from_lines(lines, tokenized=True).info()["bytes"]
    model = ngram.build_from_lines(lines, tokenized=True, max_size=full * 2 // 3)
    assert model.count("k q s") == 20
    assert model.count("q r </s>") == 0


def test_a_budget_that_is_already_met_prunes_nothing():
    assert ngram.build(TEXTS, max_size="5MB").ngrams(3) == ngram.build(TEXTS).ngrams(3)


def test_the_error_gives_the_smallest_size_that_can_be_met():
    with pytest.raises(ngram.LimitError) as error:
        ngram.build(TEXTS, max_size="1KB")
    smallest = int(re.search(r"takes (\d+) bytes", str(error.value))[1])
    assert ngram.build(TEXTS, max_size=smallest).info()["bytes"] == smallest
    with pytest.raises(ngram.LimitError):
        ngram.build(TEXTS, max_size=smallest - 1)


@pytest.mark.parametrize(
    "options", [{}, {"tokenized": True}, {"order": 1}, {"preset": "accurate"}], ids=str
)
def test_a_size_that_no_model_can_meet_is_refused_without_reading_it_all(options):
    with pytest.raises(ngram.LimitError, match="any model") as error:
        ngram.build_from_lines(itertools.repeat("a " * 500), max_size="1KB", **options)
    least = int(re.search(r"takes over (\d+) bytes", str(error.value))[1])
    smallest = ngram.build_from_lines(["a"], max_size="1MB", vocab_size=1, **options)
    with pytest.raises(ngram.LimitError) as error:
        ngram.build_from_lines(["a"], max_size="1KB", **options)
    size = int(re.search(r"takes (\d+) bytes", str(error.value))[1])
    assert size - 1500 < least < min(size, smallest.info()["bytes"])


def test_a_large_file_is_not_read_for_such_a_size(tmp_path):
    (tmp_path / "text.txt").write_bytes(b"\xff is not UTF-8\n" * 400_000)
    with pytest.raises(ngram.LimitError, match="cannot be met"):
        ngram.build(tmp_path / "text.txt", max_size="1KB")


def test_the_bytes_do_not_depend_on_threads(tmp_path, monkeypatch):
    monkeypatch.setattr("ngram.training.stages.segments.SEGMENT_TOKENS", 2000)
    for threads in (1, 4):
        ngram.build(TEXTS, max_size="70KB", threads=threads).save(tmp_path / str(threads))
    assert (tmp_path / "1").read_bytes() == (tmp_path / "4").read_bytes()


@pytest.mark.parametrize("order", [5, 20])
def test_a_budget_that_the_compact_model_meets_prunes_nothing(order):
    whole = ngram.build(TEXTS, order=order)
    budget = ngram.build(TEXTS, order=order, compact=True).info()["bytes"] + 64
    assert budget < whole.info()["bytes"]
    fitted = ngram.build(TEXTS, order=order, max_size=budget)
    assert fitted.info()["bytes"] <= budget
    assert fitted.ngrams(5) == whole.ngrams(5)


def test_the_preset_thins_only_the_side_tries_of_a_large_text(monkeypatch):
    def tries():
        return ngram.build(TEXTS, preset="accurate", by_source=True).file.metadata.tries

    small = tries()
    monkeypatch.setattr("ngram.training.preset.parts._LARGE_TEXT", 1000)
    large = tries()
    assert large.pop("main") == small["main"]
    assert {"source0", "classes0"} <= large.keys()
    for name, trie in large.items():
        assert trie.ngrams[:2] == small[name].ngrams[:2]
        assert trie.ngrams[-1] == small[name].ngrams[-1] - small[name].spectra[-1][0]
