"""Count distinct strings without storing them."""

import numpy as np

from ngram._types cimport u8, u64
from ngram.text._strings cimport StringTable, key_of, strings_find, strings_get


def unseen(StringTable known not None, StringTable other not None):
    """Return how many of `other`'s strings `known` lacks, and their total length."""
    cdef u64 id_, count = 0, text_bytes = 0
    cdef size_t length = 0
    cdef const u8* text
    with nogil:
        for id_ in range(other.table.size):
            text = strings_get(&other.table, id_, &length)
            if strings_find(&known.table, text, length) < 0:
                count += 1
                text_bytes += length
    return count, text_bytes


def lots(StringTable strings not None, u64 start, u64 stop):
    """Return a hash in (0, 1] and the length of each string from `start` up to `stop`."""
    stop = min(stop, strings.table.size)
    start = min(start, stop)
    drawn, lengths = np.empty(stop - start), np.empty(stop - start)
    cdef double[::1] drawn_view = drawn, length_view = lengths
    cdef u64 i, hashed
    cdef size_t length = 0
    cdef const u8* text
    with nogil:
        for i in range(stop - start):
            text = strings_get(&strings.table, start + i, &length)
            hashed = key_of(text, length).hashed * 0x9E3779B97F4A7C15ULL
            drawn_view[i] = ((hashed >> 11) + 1) / <double>(1ULL << 53)
            length_view[i] = length
    return drawn, lengths
