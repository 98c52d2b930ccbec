import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ngram.markers import MARKERS
from ngram.text._strings import StringTable

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
# Shared prefixes and NULs are what a comparison of padded heads could confuse.
texts = st.lists(
    st.tuples(st.sampled_from(["", "abcdefg", "x" * 260]), st.text("ab\0é字", max_size=4)).map(
        "".join
    ),
    max_size=60,
)


@seeded
@given(texts, texts)
def test_ids_follow_first_insertion(first, second):
    table, other = StringTable(first), StringTable(second)
    assert table.strings() == list(dict.fromkeys(first))
    assert [table.find(text) >= 0 for text in second] == [text in first for text in second]
    new_ids = table.absorb(other)
    assert table.strings() == list(dict.fromkeys(first + second))
    assert table.strings(new_ids) == other.strings() == table.take(new_ids).strings()
    copy = pickle.loads(pickle.dumps(table))
    assert [copy.find(text) for text in table.strings()] == list(range(len(table)))


@seeded
@given(texts)
def test_sorting_by_bytes(words):
    table = StringTable(words)
    assert table.strings(table.by_bytes()) == sorted(set(words), key=str.encode)


def test_order_is_markers_then_falling_count_then_bytes():
    rng = random.Random(1)
    words = (
        rng.choice(["", "abcdefgh"]) + "".join(rng.choices("ab\0é", k=rng.randrange(12)))
        for _ in range(20_000)
    )
    table = StringTable([*MARKERS, *words])
    counts = [rng.choice([0, 1, 1, 2, 300, 2**40, rng.randrange(10**6)]) for _ in range(len(table))]
    rest = sorted(range(4, len(table)), key=lambda i: (-counts[i], table[i].encode()))
    assert table.by_falling_count(np.array(counts, np.uint64)).tolist() == [0, 1, 2, 3, *rest]


def test_absorbing_itself_changes_nothing():
    table = StringTable("abcdefgh")
    assert table.absorb(table).tolist() == list(range(8))


def test_ids_outside_the_table_are_refused():
    table = StringTable(["a"])
    for read in (table.strings, table.take):
        with pytest.raises(IndexError):
            read(np.array([1], np.uint32))
    with pytest.raises(IndexError):
        table[-1]
    with pytest.raises(ValueError, match="2 counts"):
        table.by_falling_count(np.zeros(2, np.uint64))


def test_a_lone_surrogate_is_absent():
    assert StringTable(["a", "?"]).find("\ud800") == -1
