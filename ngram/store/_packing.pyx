"""Arrays of whole numbers that are read back in one piece, stored as columns."""

import numpy as np

from ngram._types cimport u8, u64
from ngram.store._bits cimport BLOCK, COLUMN_BYTES, load64, read_column, write_column


def pack(numbers):
    cdef const u64[::1] source = np.ascontiguousarray(numbers, np.uint64)
    cdef u64 block, count = source.shape[0], blocks = (count + BLOCK - 1) // BLOCK
    packed = np.zeros(16 + blocks * COLUMN_BYTES, np.uint8)
    packed[:8].view(np.uint64)[0] = count
    cdef u8[::1] out = packed
    cdef u8 *end = &out[8]
    with nogil:
        for block in range(blocks):
            end = write_column(&source[block * BLOCK], min(count - block * BLOCK, BLOCK), end)
    return packed[: end - &out[0] + 8].tobytes()


def unpack(const u8[::1] packed):
    cdef u64 block, count = load64(&packed[0])
    numbers = np.empty(count, np.uint64)
    cdef u64[::1] out = numbers
    cdef const u8 *at = &packed[8]
    with nogil:
        for block in range((count + BLOCK - 1) // BLOCK):
            at = read_column(at, 0, min(count - block * BLOCK, BLOCK), &out[block * BLOCK])
    return numbers
