"""Weighted sums of forecasts, against plain Python."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ngram.keyboard._prefixes import best_matches
from ngram.scoring._forecast import DenseForecast, Forecast
from ngram.scoring._interpolation import Interpolation
from ngram.store._vocabulary import Vocabulary

SIZE = 60
WORDS = st.integers(1, SIZE - 1)
WEIGHTS = st.sampled_from([0.5, 1.0, 2.0]) | st.floats(1e-6, 100)  # some are equal
TABLES = st.dictionaries(WORDS, WEIGHTS, min_size=1, max_size=40)
HIDDEN = st.sets(WORDS, max_size=20)
SELECTIONS = st.none() | st.lists(WORDS, max_size=50)
KS = st.integers(0, 8) | st.just(2 * SIZE)


class Numerals(Vocabulary):
    """The words are their own ids, in base 3, so that many start alike."""

    def __init__(self, hidden=(), size=SIZE):
        flags = [id_ == 0 or id_ in hidden for id_ in range(size)]
        super().__init__(np.array(flags, np.uint8), False, False)

    def word(self, id_):
        return np.base_repr(id_, 3)


def dense(vocabulary, table):
    weights = np.array([table.get(word, 0) for word in range(SIZE)])
    return DenseForecast(vocabulary, weights / weights.sum(), False)


def ranked(scores, hidden, among=None):
    offered = set(scores if among is None else among) & set(scores) - hidden
    return sorted(((word, scores[word]) for word in offered), key=lambda pair: (-pair[1], pair[0]))


def assert_best(found, scores, expected):
    """Words whose scores differ only by rounding may change places."""
    assert len({word for word, _, _ in found}) == len(found)
    assert [score for _, score, _ in found] == pytest.approx([score for _, score in expected])
    assert [score for _, score, _ in found] == pytest.approx([scores[word] for word, _, _ in found])


@given(
    st.lists(WEIGHTS, min_size=4, max_size=SIZE),
    st.lists(st.tuples(st.floats(0.01, 0.9), TABLES), max_size=4),
    HIDDEN,
    HIDDEN,
    SELECTIONS,
    st.text("012", min_size=1, max_size=4),
    KS,
)
def test_an_interpolation(base, habits, hidden, hidden_by_first, among, typed, k):
    """The first term may know fewer words, and differ from the whole on which are hidden."""
    vocabulary = Numerals(hidden)
    left, terms, scores = 1.0, [], dict.fromkeys(range(1, SIZE if habits else len(base)), 0.0)
    for share, table in habits:
        terms.append((left * share, dense(vocabulary, table)))
        for word, weight in table.items():
            scores[word] = scores.get(word, 0) + left * share * weight / sum(table.values())
        left *= 1 - share
    table = np.array([0, *base[1:]]) / sum(base[1:])
    for word in range(1, len(base)):
        scores[word] += left * table[word]
    first = DenseForecast(Numerals(hidden_by_first, len(base)), table, False)
    forecast = Interpolation(vocabulary, [(left, first), *terms])

    assert forecast.probabilities(np.arange(SIZE, dtype=np.uint32)) == pytest.approx(
        [scores.get(word, 0) for word in range(SIZE)]
    )
    found, offered = forecast.top(k, among), ranked(scores, hidden, among)
    assert_best(found, dict(offered), offered[:k])
    fitting = {word: scores[word] for word in scores if vocabulary.word(word).startswith(typed)}
    found = [(each.word, each.score, each.order) for each in best_matches(forecast, typed, k)]
    assert_best(found, fitting, ranked(fitting, hidden)[:k])


def test_impossible_terms_are_refused():
    vocabulary = Numerals()
    with pytest.raises(ValueError, match="a term"):
        Interpolation(vocabulary, [])
    with pytest.raises(ValueError, match="share"):
        Interpolation(vocabulary, [(np.nan, dense(vocabulary, {1: 1.0}))])


def test_a_forecast_without_a_vocabulary_is_refused():
    with pytest.raises(AttributeError):
        Forecast().top(3)
    with pytest.raises(TypeError):
        Interpolation(Numerals(), [(1.0, Forecast())])


@pytest.mark.parametrize(
    ("entries", "error"),
    [
        ([("ab", 1), ("a", 2)], ValueError),
        ([("a", 1), ("a", 2)], ValueError),
        ([("a", SIZE)], IndexError),
    ],
)
def test_a_vocabulary_that_lists_its_words_wrongly_is_refused(entries, error):
    vocabulary = Numerals()
    vocabulary.suggestible = lambda: entries
    with pytest.raises(error):
        best_matches(dense(vocabulary, {1: 1.0}), "a", 3)
