"""Cluster words by the exchange algorithm (Kneser and Ney, 1993).

Each word in turn moves to the class that makes the bigrams likeliest under a class bigram model.
Adding n to a cell of N changes the sum of x log x by about n (log(N + n / e) + 1), which is exact
for an empty cell and in the limit of a full one.
"""

from libcpp.vector cimport vector

import numpy as np

from ngram._types cimport MARKER_COUNT, i64, u16, u32
from ngram.mixing._simd cimport STRIDE, add_logs

cdef float INVERSE_E = 0.36787944


cdef class Side:
    """Each word's neighbours on one side, and the table of (neighbour's class, own class)."""

    cdef const i64[::1] starts
    cdef const u16[::1] neighbours
    cdef const float[::1] counts
    cdef float[:, ::1] cells
    cdef float[::1] totals, by_class
    cdef vector[u32] met
    cdef float total

    def __cinit__(self, starts, neighbours, counts, size_t width):
        self.starts, self.neighbours, self.counts = starts, neighbours, counts
        self.cells = np.zeros((width, width), np.float32)
        self.totals, self.by_class = np.zeros((2, width), np.float32)
        self.met.reserve(width)

    cdef void gather(self, u32 word, const u32 *classes) noexcept nogil:
        """Sum a word's neighbours by class, leaving out the word itself."""
        cdef u32 other
        cdef i64 i
        for other in self.met:
            self.by_class[other] = 0
        self.met.clear()
        self.total = 0
        for i in range(self.starts[word], self.starts[word + 1]):
            if self.neighbours[i] != word:
                other = classes[self.neighbours[i]]
                if self.by_class[other] == 0:
                    self.met.push_back(other)
                self.by_class[other] += self.counts[i]
                self.total += self.counts[i]

    cdef void move(self, u32 own, float sign, Side opposite) noexcept nogil:
        # Large sums are rounded, so taking a word out could otherwise leave less than nothing.
        cdef u32 other
        for other in self.met:
            self.cells[other, own] = max(self.cells[other, own] + sign * self.by_class[other], 0)
            if opposite is not None:
                opposite.cells[own, other] = self.cells[other, own]
        self.totals[own] = max(self.totals[own] + sign * self.total, 0)

    cdef void add_gains(self, float *gains) noexcept nogil:
        cdef size_t width = self.totals.shape[0]
        cdef float count
        cdef u32 other
        for other in self.met:
            count = self.by_class[other]
            add_logs(gains, width, &self.cells[other, 0], count * INVERSE_E, count)
        if self.total:
            add_logs(gains, width, &self.totals[0], self.total * INVERSE_E, -self.total)


def exchange(before, after, u32 size, passes):
    """Return the class of each word. The markers and the last word keep classes of their own.

    `before` and `after` are (starts, neighbours, counts). A pass moves so many of the first words.
    """
    cdef u32 word, own, other, stop, words = len(before[0]) - 1, last = size - 1
    cdef size_t width = (size + STRIDE - 1) // STRIDE * STRIDE
    if size < MARKER_COUNT + 2 or words <= MARKER_COUNT or len(after[0]) != words + 1:
        raise ValueError("there are too few classes or words")
    cdef Side left = Side(*before, width), right = Side(*after, width)
    found = np.minimum(np.arange(words, dtype=np.uint32), last)
    found[words - 1] = last
    cdef u32[::1] classes = found
    cdef vector[float] gains
    with nogil:
        for word in range(words):
            left.gather(word, &classes[0])
            left.move(classes[word], 1, None)
            right.gather(word, &classes[0])
            right.move(classes[word], 1, None)
    for stop in [min(count, words - 1) for count in passes]:
        with nogil:
            for word in range(MARKER_COUNT, stop):
                left.gather(word, &classes[0])
                right.gather(word, &classes[0])
                if left.total + right.total == 0:
                    continue
                left.move(classes[word], -1, right)
                right.move(classes[word], -1, left)
                gains.assign(width, 0)
                left.add_gains(gains.data())
                right.add_gains(gains.data())
                own = MARKER_COUNT
                for other in range(MARKER_COUNT, last):
                    if gains[other] > gains[own]:
                        own = other
                classes[word] = own
                left.move(own, 1, right)
                right.move(own, 1, left)
    return found
