"""Weights that follow a line, towards the models that have predicted it.

A blend weighs its sources by `infer_shares`, and a mix its members.
"""

cimport cython
from libcpp.vector cimport vector

import numpy as np

from ngram._types cimport UNKNOWN, i64, u32
from ngram.text._strings cimport StringTable, strings_find


@cython.final
cdef class LineWeights:
    """The weights of a mix's members along a line. Threads may share it.

    `evidence` has a row for each word id, with each member's log likelihood of that word.
    """

    cdef const float[:, ::1] evidence
    cdef vector[double] start
    cdef size_t window
    cdef Response response

    def __cinit__(self, evidence, weights, size_t window, double temper, double decay, double lag):
        self.evidence, self.window = evidence, window
        self.response, self.start = Response(temper, decay, lag), np.log(weights) / temper
        if not window or <size_t>self.evidence.shape[1] != self.start.size():
            raise ValueError("the evidence does not fit the weights")

    cdef inline void observe(self, u32 word, size_t at, double *ring) noexcept nogil:
        cdef size_t i, members = self.start.size()
        word = word if word < self.evidence.shape[0] else UNKNOWN
        for i in range(members):
            ring[at % self.window * members + i] = self.evidence[word, i]

    cdef inline void weigh(self, const double *ring, size_t count, double *out) noexcept nogil:
        infer_shares(
            ring, self.window, count, self.start.size(), self.start.data(), self.response, out
        )

    def after(self, list tokens not None, StringTable words=None):
        """List the weights after a line's tokens, which are ids or else strings among `words`."""
        cdef vector[double] ring, weights
        cdef bytes text
        cdef size_t at
        ring.resize(self.window * self.start.size())
        weights.resize(self.start.size())
        for at, token in enumerate(tokens):
            if words is None:
                self.observe(token, at, ring.data())
            else:
                text = (<str?>token).encode("utf-8", "surrogatepass")
                self.observe(<u32>strings_find(&words.table, text, len(text)), at, ring.data())
        self.weigh(ring.data(), len(tokens), weights.data())
        return weights

    def along(self, const u32[::1] tokens not None, const i64[::1] lines not None):
        """Give a row of weights for each token. Line i is tokens[lines[i]:lines[i + 1]]."""
        found = np.zeros((tokens.shape[0], self.start.size()))
        cdef double[:, ::1] out = found
        cdef vector[double] ring
        cdef i64 line, at
        ring.resize(self.window * self.start.size())
        with nogil:
            for line in range(lines.shape[0] - 1):
                for at in range(max(lines[line], 0), min(lines[line + 1], tokens.shape[0])):
                    self.weigh(ring.data(), at - lines[line], &out[at, 0])
                    self.observe(tokens[at], at - lines[line], ring.data())
        return found
