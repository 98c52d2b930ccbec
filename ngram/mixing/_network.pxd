cimport cython

from ngram._types cimport u32

cdef enum:
    MOST_INPUTS = 128
    MOST_HIDDEN = 256
    MOST_OUTPUTS = 1024

# The inputs, or the hidden units, that are not 0.
cdef struct Active:
    u32 count
    u32 rows[MOST_HIDDEN]  # MOST_INPUTS is less, with room for the row that `activate` tries
    float values[MOST_HIDDEN]


cdef inline void activate(Active *active, u32 row, float value) noexcept nogil:
    active.rows[active.count], active.values[active.count] = row, value
    active.count += value != 0


cdef inline void activate_all(Active *active, const float *values, u32 rows) noexcept nogil:
    """Activate each of the first rows, keeping the count in a register."""
    cdef u32 row, count = active.count
    for row in range(rows):
        active.rows[count], active.values[count] = row, values[row]
        count += values[row] != 0
    active.count = count


@cython.final
cdef class Network:
    cdef float[:, ::1] first, second
    cdef readonly u32 inputs, hidden, outputs

    cdef float run(self, const Active *inputs, Active *hidden, float *out) noexcept nogil
    cdef void learn(
        self, const Active *inputs, const Active *hidden, const float *gradient, float rate
    ) noexcept nogil
