"""The three ways to score tokens agree where the twin is too slow: on many words and tokens."""

import numpy as np
import pytest

import ngram
from ngram.markers import BOS, EOS, MARKERS
from ngram.mixing.loading import open_predictor

WORDS = 70_000  # so that gaps and numbers of followers reach the widest class


@pytest.mark.parametrize(
    "options",
    [{"smoothing": "kneser-ney"}, {"smoothing": "kneser-ney", "compact": True}, {}],
    ids=str,
)
def test_a_sentence_that_is_longer_than_a_window(options):
    random = np.random.default_rng(0)
    numbers = random.zipf(1.2, 150_000) % WORDS
    lines = [" ".join(map(str, each)) for each in numbers.reshape(-1, 30).tolist()]
    lines += [f"1 {number}" for number in range(WORDS)]
    model = ngram.build_from_lines(lines, tokenized=True, order=4, **options)
    predictor = open_predictor(model.file)
    seen = predictor.vocabulary.ids(list(map(str, numbers.tolist())))
    unseen = random.integers(len(MARKERS), WORDS, 2000)
    # The windows are counted from the end, so the first one ends among n-grams that were seen.
    tokens = np.concatenate([[BOS], unseen, *[seen] * 7, [EOS]]).astype(np.uint32)
    assert len(tokens) > 1 << 20

    found = predictor.probabilities(tokens)
    start = tokens[: len(unseen) + len(seen)]
    np.testing.assert_allclose(found[: len(start)], predictor.lines.probabilities(start), 1e-12)
    predictor.lines.build_index()
    np.testing.assert_allclose(found, predictor.probabilities(tokens), 1e-5)
