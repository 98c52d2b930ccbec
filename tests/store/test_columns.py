"""Every kind of column gives its numbers back, and no bytes lead a reader astray."""

from contextlib import suppress

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ngram.errors import LimitError
from ngram.store._packing import pack, survey, unpack


@st.composite
def columns(draw):
    """Mostly one small value, or none, among numbers of about one length."""
    common, share = draw(st.integers(0, 4)), draw(st.sampled_from([0, 0.5, 0.8, 0.95]))
    rng, bits = draw(st.randoms(use_true_random=True)), draw(st.integers(0, 56))
    least = draw(st.integers(0, bits))
    return [
        common if rng.random() < share else rng.getrandbits(rng.randint(least, bits))
        for _ in range(draw(st.integers(0, 200)))
    ]


@given(columns())
@example([2**55 - 1] + [0, 1, 2] * 21)
@example([2**56 - 1] + [0, 1, 2] * 21)
def test_numbers_come_back_and_compact_is_no_larger(numbers):
    plain, small = pack(numbers), pack(numbers, compact=True)
    assert len(small) <= len(plain)
    for packed in (plain, small):
        assert unpack(packed).tolist() == numbers
        assert survey(packed) == (len(numbers), sum(numbers) % 2**64, max(numbers, default=0))


@pytest.mark.parametrize(
    ("numbers", "code", "size"),
    [
        ([1] * 48 + [2] * 16, 43, 1 + 8 + 16 * 2 // 8),
        ([1] * 63 + [2], 49, 1 + 1 + 1 + 1),
        (list(range(1000, 1064)), 58, 1 + 64 * 12 // 8),
    ],
)
def test_the_smallest_kind_is_chosen(numbers, code, size):
    column = pack(numbers, compact=True)[8:-8]
    assert (column[0] >> 2, len(column)) == (code, size)


@given(columns(), st.lists(st.tuples(st.integers(0), st.integers(0, 255)), min_size=1))
def test_a_changed_array_is_refused_or_has_its_length(numbers, changes):
    packed = bytearray(pack(numbers, compact=True))
    for place, value in changes:
        packed[8 + place % (len(packed) - 8)] = value
    with suppress(ValueError):
        assert len(unpack(bytes(packed))) == len(numbers)


@pytest.mark.parametrize("compact", [False, True])
@pytest.mark.parametrize("number", [2**56, 2**64 - 1])
def test_a_number_beyond_the_format_is_refused(number, compact):
    with pytest.raises(LimitError, match="beyond the format"):
        pack([number] * 640, compact)
