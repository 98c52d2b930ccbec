"""Cut tokens into records, and sort those into the trie's own order.

A record is a row of 32-bit fields: `order` words padded with BOS, which follows no word; then,
for Kneser-Ney, the word before them or EOS for none; then, if weighted, a 64-bit weight.
"""

import numpy as np

from libcpp.algorithm cimport sort

from ngram._types cimport EOS, u32, u64
from ngram.store._bits cimport bit_length, low_bits, prefetch

cdef enum:
    AHEAD = 16  # records to prefetch from the processor's caches
    FAR_AHEAD = 64  # records to prefetch from memory


def look_up(const u32[::1] table, const u32[::1] tokens):
    """Return table[tokens], without numpy's 64-bit copy of the indices."""
    found = np.empty(tokens.shape[0], np.uint32)
    cdef u32[::1] out = found
    cdef Py_ssize_t i
    with nogil:
        for i in range(tokens.shape[0]):
            if tokens[i] >= table.shape[0]:
                raise IndexError("a token is outside the table")
            out[i] = table[tokens[i]]
    return found


def gather(const u32[::1] tokens, const u32[::1] positions, int order, u32[:, ::1] records):
    """Write the record that starts at each position of whole sentences."""
    cdef size_t i, depth, position, count = positions.shape[0], size = tokens.shape[0]
    cdef size_t width = records.shape[1], length = order
    cdef u32 word, live
    if <size_t>records.shape[0] != count or width < length:
        raise ValueError("the records do not match the positions")
    if count == 0:
        return
    cdef const u32 *text = &tokens[0]
    cdef u32 *record = &records[0, 0]
    with nogil:
        for i in range(count):
            if i + FAR_AHEAD < count:  # a record's words may lie in two cache lines
                prefetch(text + positions[i + FAR_AHEAD] - 1)
                prefetch(text + positions[i + FAR_AHEAD] + length - 1)
            position, live = positions[i], 0xFFFFFFFFU
            if width > length:
                record[length] = text[position - 1] if position else EOS
            for depth in range(length):
                word = text[position + depth] if position + depth < size else EOS
                record[depth] = word & live
                live = 0 if word == EOS else live
            record += width


cdef struct Sorting:
    const u32 *records
    size_t width
    int order
    u32 word_bits
    u32 index_bits


cdef void sort_ties(const Sorting *job, u64 *keys, size_t count, int depth) noexcept nogil:
    """The keys are sorted by their records' first `depth` words; order them by the rest."""
    cdef int field, stop = min(job.order, depth + <int>((64 - job.index_bits) // job.word_bits))
    cdef size_t i, start = 0, end
    cdef u64 key, index, index_mask = low_bits(job.index_bits)
    cdef const u32 *record
    while start + 1 < count:
        end = start + 1
        while end < count and (keys[end] ^ keys[start]) <= index_mask:
            end += 1
        # Records that have reached EOS or its padding are equal.
        if end - start > 1 and (
            depth == 1 or keys[start] >> job.index_bits & low_bits(job.word_bits) > EOS
        ):
            for i in range(start, end):
                prefetch(job.records + (keys[min(i + AHEAD, count - 1)] & index_mask) * job.width)
                index, key = keys[i] & index_mask, 0
                record = job.records + index * job.width
                for field in range(depth, stop):
                    key = key << job.word_bits | record[field]
                keys[i] = key << job.index_bits | index
            sort(keys + start, keys + end)
            if stop < job.order:
                sort_ties(job, keys + start, end - start, stop)
        start = end


def sort_records(const u32[:, ::1] records, int order, u32 first_word, u32 stop_word, u32 words):
    """Return the row numbers in order of their words.

    First words lie in [first_word, stop_word).
    """
    cdef size_t i, count = records.shape[0]
    if <u64>count >> 32 or records.shape[1] < order:
        raise ValueError("too many records, or too narrow ones")
    sorted_rows = np.empty(count, np.uint64)
    if count == 0:
        return sorted_rows
    cdef u64[::1] keys = sorted_rows
    cdef Sorting job = Sorting(
        &records[0, 0], records.shape[1], order, bit_length(words), bit_length(count)
    )
    # A key holds as many leading words as fit above the row number.
    cdef u32 spare_bits = 64 - job.index_bits - bit_length(stop_word - first_word - 1)
    cdef int field, depth = min(order, 1 + <int>(spare_bits // job.word_bits))
    cdef u64 key
    with nogil:
        for i in range(count):
            key = records[i, 0] - first_word
            for field in range(1, depth):
                key = key << job.word_bits | records[i, field]
            keys[i] = key << job.index_bits | i
    sorted_rows.sort()
    with nogil:
        if depth < order:
            sort_ties(&job, &keys[0], count, depth)
        for i in range(count):
            keys[i] &= low_bits(job.index_bits)
    return sorted_rows
