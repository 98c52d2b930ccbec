"""A network with sparse inputs, one hidden layer of rectified units, and exponential outputs."""

cimport cython

from ngram.mixing._simd cimport STRIDE, dot_then_add, exponentiate, sum_rows


@cython.final
cdef class Network:
    """Two layers of weights, which learning changes in place.

    `first` has a row for each input, and `second` a row for each hidden unit.
    """

    def __cinit__(self, float[:, ::1] first not None, float[:, ::1] second not None):
        self.first, self.second = first, second
        self.inputs, self.hidden, self.outputs = first.shape[0], first.shape[1], second.shape[1]
        if (
            second.shape[0] != self.hidden
            or not (0 < self.hidden <= MOST_HIDDEN and 0 < self.outputs <= MOST_OUTPUTS)
            or self.hidden % STRIDE
            or self.outputs % STRIDE
        ):
            raise ValueError("the layers have the wrong shapes")

    cdef float run(self, const Active *inputs, Active *hidden, float *out) noexcept nogil:
        """Write the outputs, which are positive and not normalised, and return their sum."""
        cdef float sums[MOST_HIDDEN]
        cdef u32 unit, count = 0
        sum_rows(sums, self.hidden, &self.first[0, 0], inputs.rows, inputs.values, inputs.count)
        sums[0] = 1  # the outputs' bias
        for unit in range(self.hidden):
            hidden.rows[count], hidden.values[count] = unit, sums[unit]
            count += sums[unit] > 0
        hidden.count = count
        sum_rows(out, self.outputs, &self.second[0, 0], hidden.rows, hidden.values, count)
        return exponentiate(out, self.outputs)

    cdef void learn(
        self, const Active *inputs, const Active *hidden, const float *gradient, float rate
    ) noexcept nogil:
        """Take one step of descent. `gradient` is the loss's, by the outputs' logarithms."""
        cdef float back[MOST_HIDDEN]
        cdef u32 i
        for i in range(self.hidden):
            back[i] = 0
        for i in range(hidden.count):
            back[hidden.rows[i]] = dot_then_add(
                &self.second[hidden.rows[i], 0], self.outputs, gradient, -rate * hidden.values[i]
            )
        back[0] = 0
        for i in range(inputs.count):
            dot_then_add(
                &self.first[inputs.rows[i], 0], self.hidden, back, -rate * inputs.values[i]
            )
