cimport cython
from libc.stdint cimport int8_t, int16_t, int32_t
from libcpp.vector cimport vector

from ngram._types cimport u32, u64

cdef enum:
    WINDOW = 256  # the most tokens of a line that a blend reads
    MOST_UNITS = 2048  # inputs of a layer, so that its sums fit 32 bits


@cython.final
cdef class Layer:
    cdef const int8_t[:, ::1] weights
    cdef const float[::1] scales, biases
    cdef readonly u32 outputs, inputs

    cdef void apply(self, const float *values, int32_t *sums, float *out) noexcept nogil


@cython.final
cdef class Recurrent:
    cdef Layer words, gates, projection
    cdef u32 shortlist, width, hidden
    cdef const double[::1] counts
    cdef double group_count  # the summed counts of <unk> and the words beyond the shortlist
    cdef bint masked

    cdef void step(self, u32 token, const float *state, int32_t *sums, float *out) noexcept nogil


@cython.final
cdef class Recall:
    cdef Recurrent network
    cdef vector[u64] keys
    cdef vector[float] states
    cdef vector[int32_t] sums

    cdef const float *state_after(self, const u32 *line, size_t count) noexcept nogil
    cdef double predict(self, const u32 *line, size_t count, float *out) noexcept nogil
