"""Turn the counter's records into a sparse matrix of documents by n-grams.

A feature is a row of term ids padded with BOS, as records are. The features are kept sorted.
`columns[position, i]` is the feature of `shortest + i` terms that starts there, or -1.
"""

import numpy as np

from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ngram._types cimport EOS, i64, u32, u64
from ngram.store._bits cimport prefetch

cdef enum:
    AHEAD = 16  # records to prefetch


def number_features(const u32[:, ::1] records, const u64[::1] sorted_rows, int shortest):
    """Return the columns of the records, and the features that they hold."""
    cdef Py_ssize_t i, count = records.shape[0], longest = records.shape[1]
    if sorted_rows.shape[0] != count or not 1 <= shortest <= longest:
        raise ValueError("the rows or the lengths do not match the records")
    all_columns = np.empty((count, longest - shortest + 1), np.int32)
    # Pages that no feature reaches are never touched, and are given back below.
    all_features = np.zeros((all_columns.size, longest), np.uint32)
    cdef int[:, ::1] columns = all_columns
    cdef u32[:, ::1] features = all_features
    cdef vector[int] current = vector[int](longest)
    cdef const u32 *record
    cdef const u32 *before = NULL
    cdef int depth, field, found = 0
    cdef bint differs
    with nogil:
        for i in range(count):
            if i + AHEAD < count:
                prefetch(&records[sorted_rows[i + AHEAD], 0])
                prefetch(&columns[sorted_rows[i + AHEAD], 0])
            record, differs = &records[sorted_rows[i], 0], before == NULL
            for depth in range(longest):
                differs = differs or record[depth] != before[depth]
                if depth + 1 < shortest:
                    continue
                if record[depth] <= EOS:
                    current[depth] = -1
                elif differs:
                    for field in range(depth + 1):
                        features[found, field] = record[field]
                    current[depth] = found
                    found += 1
                columns[sorted_rows[i], depth + 1 - shortest] = current[depth]
            before = record
    features = None
    all_features.resize((found, longest), refcheck=False)
    return all_columns, all_features


cdef inline i64 first_at_least(
    const u32 *field, i64 stride, i64 start, i64 stop, u32 term
) noexcept nogil:
    cdef i64 middle
    while start < stop:
        middle = (start + stop) // 2
        if field[middle * stride] < term:
            start = middle + 1
        else:
            stop = middle
    return start


def find_features(
    const u32[:, ::1] records, const u64[::1] sorted_rows, const u32[:, ::1] features, int shortest
):
    """Return the columns of the records among known features. Sorted searches stay in the cache."""
    cdef i64 i, row, start, stop, depth, count = sorted_rows.shape[0], longest = records.shape[1]
    if features.shape[1] != longest or not features.shape[0] or not 1 <= shortest <= longest:
        raise ValueError("the features or the lengths do not match the records")
    all_columns = np.full((records.shape[0], longest - shortest + 1), -1, np.int32)
    cdef int[:, ::1] columns = all_columns
    cdef u32 term
    with nogil:
        for i in range(count):
            if i + AHEAD < count:
                prefetch(&records[sorted_rows[i + AHEAD], 0])
                prefetch(&columns[sorted_rows[i + AHEAD], 0])
            row, start, stop = sorted_rows[i], 0, features.shape[0]
            for depth in range(longest):
                term = records[row, depth]
                if term <= EOS:
                    break
                start = first_at_least(&features[0, depth], longest, start, stop, term)
                if start == stop or features[start, depth] != term:
                    break
                if depth + 1 < longest:
                    stop = first_at_least(&features[0, depth], longest, start, stop, term + 1)
                    if features[start, depth + 1] > EOS:  # only longer features begin like this
                        continue
                if depth + 1 >= shortest:
                    columns[row, depth + 1 - shortest] = start
    return all_columns


def count_rows(const int[::1] columns, const i64[::1] ends):
    """Return the data, indices and indptr of a CSR matrix.

    Row i counts the columns up to ends[i].
    """
    all_counts = np.empty(columns.shape[0], np.int64)
    all_indices = np.empty(columns.shape[0], np.int32)
    all_starts = np.zeros(ends.shape[0] + 1, np.int32)
    cdef i64[::1] counts = all_counts
    cdef int[::1] indices = all_indices, starts = all_starts
    cdef i64 row, i, stop, at = 0, size = 0
    with nogil:
        for row in range(ends.shape[0]):
            if not at <= ends[row] <= columns.shape[0]:
                raise ValueError("a row lies outside the columns")
            stop = size
            for i in range(at, ends[row]):
                indices[stop] = columns[i]
                stop += columns[i] >= 0
            if stop > size:
                sort(&indices[size], &indices[size] + (stop - size))
            for i in range(starts[row], stop):
                if size > starts[row] and indices[i] == indices[size - 1]:
                    counts[size - 1] += 1
                else:
                    indices[size], counts[size] = indices[i], 1
                    size += 1
            starts[row + 1], at = size, ends[row]
    counts = None
    indices = None
    all_counts.resize(size, refcheck=False)
    all_indices.resize(size, refcheck=False)
    return all_counts, all_indices, all_starts
