"""The search of a range against scoring each of its words, and the index against sorting."""

import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import ngram
from ngram.keyboard._prefixes import best_matches, next_letters


def zipf_lines(seed):
    """Contexts wide enough to outrun their summaries, and ranges of every length."""
    random = np.random.default_rng(seed)
    words = [
        "".join(random.choice(list("aaaaabbcdé"), random.integers(1, 12))) for _ in range(9000)
    ]
    ranks = (len(words) ** random.random((9000, 6))).astype(int) - 1
    ranks[::2, ::2] = 0
    ranks[::2, 1::2] = random.integers(len(words), size=(4500, 3))
    return [" ".join(words[rank] for rank in line) for line in ranks]


LINES = zipf_lines(1)


TRIES = ["stupid-backoff", "kneser-ney", "compact", "arpa"]


@pytest.fixture(scope="module", params=[*TRIES, "blend", "mix", "personal"])
def keyboard(request, tmp_path_factory):
    if request.param == "compact":
        return ngram.build_from_lines(LINES, order=4, compact=True)
    if request.param == "arpa":
        path = tmp_path_factory.mktemp("arpa") / "model.arpa"
        ngram.build_from_lines(LINES, smoothing="kneser-ney", tokenized=True).export_arpa(path)
        return ngram.import_arpa(path)
    if request.param in ("stupid-backoff", "kneser-ney"):
        return ngram.build_from_lines(LINES, smoothing=request.param)
    if request.param == "blend":
        folder = tmp_path_factory.mktemp("sources")
        for name, lines in ("one", LINES[:5000]), ("two", LINES[5000:]):
            (folder / name).write_text("\n".join(lines), encoding="utf-8")
        return ngram.build({name: folder / name for name in ("one", "two")})
    model = ngram.build_from_lines(LINES)
    if request.param == "mix":
        return ngram.mix([model, ngram.build_from_lines(zipf_lines(2)[:2000])])
    personal = ngram.Personal(model, tmp_path_factory.mktemp("typist") / "words.db")
    personal.learn("\n".join(zipf_lines(2)[:40] * 2 + LINES[:40]))
    for word in model.complete("so a", 2, correct=False):
        personal.block(word)
    return personal


@pytest.mark.parametrize("smoothing", ["stupid-backoff", "kneser-ney"])
def test_a_short_range_is_found_in_a_very_wide_context(smoothing):
    random = np.random.default_rng(0)
    words = ["".join(letters) for letters in itertools.product("bdglmnpr", repeat=4)]
    uses = random.choice([0, 1, 1, 1, 2, 3, 9], (len(words), 2))
    lines = [
        f"{first} {word}"
        for word, counts in zip(words, uses, strict=True)
        for first, count in zip(("so", "we"), counts, strict=True)
        for _ in range(count)
    ]
    forecast = ngram.build_from_lines(lines, smoothing=smoothing).predictor.forecast("so")
    known = forecast.vocabulary.words()
    for typed, k in itertools.product({word[:2] for word in words} | {"b", "r"}, [3, 20, 60]):
        ids = [id_ for id_, word in enumerate(known) if word.startswith(typed)]
        found = [(each.word, each.score, each.order) for each in best_matches(forecast, typed, k)]
        assert found == forecast.top(k, ids)


@given(
    st.sampled_from(LINES[:50]),
    st.integers(0, 5),
    st.text("abcdé", min_size=1, max_size=3),
    st.sampled_from([1, 3, 10, 200]),
)
def test_a_range_has_the_best_of_its_words(keyboard, line, length, typed, k):
    forecast = keyboard.predictor.forecast(" ".join(line.split()[:length]))
    words = forecast.vocabulary.words()
    expected = forecast.top(k, [id_ for id_, word in enumerate(words) if word.startswith(typed)])
    found = [(each.word, each.score, each.order) for each in best_matches(forecast, typed, k)]
    assert [each[1] for each in found] == pytest.approx([each[1] for each in expected], rel=1e-9)
    assert len({each[0] for each in found}) == len(found)
    for word, score, order in found:
        assert words[word].startswith(typed)
        assert forecast.top(1, [word]) == [(word, pytest.approx(score), order)]


@given(
    st.sampled_from(LINES[:50]),
    st.integers(0, 5),
    st.text("aabé", max_size=2),
    st.sampled_from(["b", "ab", "aab", "z"]),
)
def test_letters_sum_the_words_that_are_not_barred(keyboard, line, length, typed, barred):
    forecast = keyboard.predictor.forecast(" ".join(line.split()[:length]))
    probabilities, sums, skipped = forecast.distribution().tolist(), Counter(), []
    for word, id_ in forecast.vocabulary.suggestible():
        if word.startswith(barred) or id_ % 50 == 5:
            skipped.append(id_)
        elif word.startswith(typed):
            sums[(word + " ")[len(typed)]] += probabilities[id_]
    found = next_letters(forecast, typed, 2 * skipped)
    assert found == pytest.approx({each: sums[each] / sums.total() for each in sums}, rel=1e-8)
    assert list(found.values()) == sorted(found.values(), reverse=True)


PIECES = st.sampled_from(["a", "b", "ing", "é", "한", "😀", "\0", "abcdefghijklmnopqrst"])


@given(st.sets(st.lists(PIECES, min_size=1, max_size=5).map("".join), min_size=1, max_size=60))
def test_the_index_of_a_file_has_its_words(words):
    model = ngram.build_from_lines([" ".join(sorted(words))], tokenized=True)
    forecast = model.predictor.forecast("")
    entries = list(forecast.vocabulary.suggestible())
    for typed in {"", *(word for word, _ in entries), *(word[:2] for word, _ in entries)}:
        found = sorted(each.word for each in best_matches(forecast, typed, 100))
        assert found == sorted(id_ for word, id_ in entries if word.startswith(typed))
