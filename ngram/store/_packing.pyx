"""Arrays of whole numbers that are read back in one piece, stored as columns."""

import numpy as np

from ngram.errors import LimitError

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport BLOCK, NUMBER_BITS, load64, popcount
from ngram.store._checks cimport column_end
from ngram.store._column cimport (
    COLUMN_BYTES, Column, open_column, read_column, read_other, write_column,
)


def pack(numbers, bint compact=False):
    numbers = np.ascontiguousarray(numbers, np.uint64)
    if int(numbers.max(initial=0)) >> NUMBER_BITS:
        raise LimitError("a count is 2^56 or more, which is beyond the format")
    cdef const u64[::1] source = numbers
    cdef u64 block, count = source.shape[0], blocks = (count + BLOCK - 1) // BLOCK
    packed = np.zeros(16 + blocks * COLUMN_BYTES, np.uint8)
    packed[:8].view(np.uint64)[0] = count
    cdef u8[::1] out = packed
    cdef u8 *end = &out[8]
    with nogil:
        for block in range(blocks):
            end = write_column(
                &source[block * BLOCK], min(count - block * BLOCK, BLOCK), end, compact
            )
    return packed[: end - &out[0] + 8].tobytes()


cdef u64 checked_length(const u8[::1] packed) except? 0:
    """Return how many numbers there are. Raise ValueError unless their columns fill the bytes."""
    if packed.shape[0] < 16:
        raise ValueError("the array has no length")
    cdef u64 count = load64(&packed[0]), left = count
    cdef const u8 *at = &packed[8]
    cdef const u8 *stop = &packed[packed.shape[0] - 8]
    while left and at:
        at = column_end(at, min(left, BLOCK), stop)
        left -= min(left, BLOCK)
    if not at or stop - at >= 8:
        raise ValueError("the array does not have its stated length")
    return count


def unpack(const u8[::1] packed not None):
    cdef u64 block, count = checked_length(packed)
    numbers = np.empty(count, np.uint64)
    cdef u64[::1] out = numbers
    cdef const u8 *at = &packed[8]
    with nogil:
        for block in range((count + BLOCK - 1) // BLOCK):
            at = read_column(at, 0, min(count - block * BLOCK, BLOCK), &out[block * BLOCK])
    return numbers


def survey(const u8[::1] packed not None):
    """Return (length, sum modulo 2^64, largest number), decoding only the uncommon numbers."""
    cdef u64 block, number, total = 0, largest = 0, count = checked_length(packed)
    cdef u32 others, common
    cdef const u8 *at = &packed[8]
    cdef Column column
    for block in range((count + BLOCK - 1) // BLOCK):
        column = open_column(at)
        others = popcount(column.others)
        common = min(count - block * BLOCK, BLOCK) - others
        total, largest = total + common * column.common, max(largest, column.common * (common > 0))
        for _ in range(others):
            number = read_other(&column)
            total, largest = total + number, max(largest, number)
        at = column.run.mantissas + ((column.run.bit + 7) >> 3)
    return count, total, largest
