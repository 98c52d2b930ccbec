"""Run the recurrent network of `--preset best`: one LSTM layer, with weights of 8 bits.

The network knows the `shortlist` commonest tokens. It reads and predicts any other word as <unk>.
training/preset/lstm.py has the same network in PyTorch.
"""

cimport cython
from libc.math cimport fabsf, sqrtf

import numpy as np

from ngram._types cimport BOS, EOS, MARKER_COUNT, MASKED, UNKNOWN
from ngram.mixing._simd cimport BYTE_STRIDE, STRIDE, byte_dots, exponentiate, scale

cdef enum:
    LARGEST_INPUT = 8191  # MOST_UNITS * 128 * this is below 2^31
    LEAST_READ = 64  # tokens, of a line that is longer than the window
    STATE_BITS = 9  # `Recall` has room for 2^this states

cdef float VARIANCE_FLOOR = 1e-5  # as in PyTorch's layer norm
cdef u64 GOLDEN = 0x9E3779B97F4A7C15ULL


@cython.final
cdef class Layer:
    """A linear layer. Output i is scales[i] * (weights[i] . inputs) + biases[i]."""

    def __cinit__(
        self, const int8_t[:, ::1] weights not None, const float[::1] scales not None,
        const float[::1] biases not None,
    ):
        self.weights, self.scales, self.biases = weights, scales, biases
        self.outputs, self.inputs = weights.shape[0], weights.shape[1]
        if (
            not (0 < self.outputs == scales.shape[0] == biases.shape[0])
            or not 0 < self.inputs <= MOST_UNITS
            or self.outputs % STRIDE
            or self.inputs % BYTE_STRIDE
        ):
            raise ValueError("a layer has the wrong shape")

    cdef void apply(self, const float *values, int32_t *sums, float *out) noexcept nogil:
        """Round the inputs to whole numbers, which multiply quickly and alike on any processor."""
        cdef int16_t whole[MOST_UNITS]
        cdef float largest = 1e-20, factor
        cdef const float *scales = &self.scales[0]
        cdef const float *biases = &self.biases[0]
        cdef u32 i
        for i in range(self.inputs):
            largest = max(largest, fabsf(values[i]))
        factor = LARGEST_INPUT / largest
        for i in range(self.inputs):
            whole[i] = <int16_t>(values[i] * factor + <float>(LARGEST_INPUT + 0.5)) - LARGEST_INPUT
        byte_dots(sums, self.outputs, self.inputs, &self.weights[0, 0], whole)
        factor = 1 / factor
        for i in range(self.outputs):
            out[i] = sums[i] * factor * scales[i] + biases[i]


cdef inline float tanh(float x) noexcept nogil:
    """Lambert's continued fraction, which is within 1e-4 and far quicker than the C library."""
    x = min(max(x, <float>-4.97), <float>4.97)
    cdef float square = x * x
    return x * (135135 + square * (17325 + square * (378 + square))) / (
        135135 + square * (62370 + square * (3150 + square * 28))
    )


cdef inline float sigmoid(float x) noexcept nogil:
    return (1 + tanh(x / 2)) / 2


@cython.final
cdef class Recurrent:
    """The network's weights. A token's row of `words` is both its embedding and its output.

    `gates` maps the embedding and the last output to the input, forget, cell and output gates, in
    that order. `counts` has a count for each word of the model. The rows of `words` beyond the
    shortlist are padding, and so are those places of a row of probabilities.
    """

    def __cinit__(
        self, Layer words not None, Layer gates not None, Layer projection not None,
        const double[::1] counts not None, bint masked, u32 shortlist,
    ):
        self.words, self.gates, self.projection = words, gates, projection
        self.shortlist, self.width, self.hidden = shortlist, words.inputs, projection.inputs
        self.counts, self.masked = counts, masked
        if (
            not MARKER_COUNT < self.shortlist <= counts.shape[0]
            or self.shortlist > words.outputs
            or (gates.outputs, gates.inputs) != (4 * self.hidden, self.width + self.hidden)
            or projection.outputs != self.width
        ):
            raise ValueError("the recurrent network's layers do not fit each other")
        self.group_count = counts[UNKNOWN] + np.sum(counts[self.shortlist :])

    cdef void step(self, u32 token, const float *state, int32_t *sums, float *out) noexcept nogil:
        """Read one token. A state is the outputs and then the cells, and `out` may be `state`."""
        cdef float inputs[MOST_UNITS]
        cdef float gates[4 * MOST_UNITS]
        cdef float mean = 0, variance = 0, cell
        cdef u32 i, width = self.width, hidden = self.hidden
        for i in range(width):
            inputs[i] = self.words.weights[token, i] * self.words.scales[token]
            mean += inputs[i] / width
        for i in range(width):
            inputs[i] -= mean
            variance += inputs[i] * inputs[i] / width
        scale(inputs, width, 1 / sqrtf(variance + VARIANCE_FLOOR))
        for i in range(hidden):
            inputs[width + i] = state[i]
        self.gates.apply(inputs, sums, gates)
        for i in range(hidden):
            cell = sigmoid(gates[hidden + i]) * state[hidden + i]
            cell += sigmoid(gates[i]) * tanh(gates[2 * hidden + i])
            out[i], out[hidden + i] = sigmoid(gates[3 * hidden + i]) * tanh(cell), cell


cdef inline u64 hash_with(u64 key, u32 token) noexcept nogil:
    key = (key + token + 1) * GOLDEN
    return key ^ key >> 29


cdef size_t first_read(const u32 *line, size_t count) noexcept nogil:
    """Choose where the network starts to read a line.

    In a line that fills the window, that is the pair of tokens with the least hash. The place
    seldom moves as the line grows, so most words still cost one step.
    """
    cdef size_t at, first = 0
    cdef u64 key, least = <u64>-1
    if count >= WINDOW:
        for at in range(count - WINDOW + 1, count - LEAST_READ):
            key = hash_with(hash_with(0, line[at - 1]), line[at])
            if key <= least:
                first, least = at, key
    return first


@cython.final
cdef class Recall:
    """Runs a network, and keeps its states after recent beginnings of lines.

    What is kept never changes an answer. A `Recall` serves one call at a time.
    """

    def __cinit__(self, Recurrent network not None):
        self.network = network
        self.keys.resize(1 << STATE_BITS)
        self.states.resize(((1 << STATE_BITS) + 1) * 2 * network.hidden)  # the last one stays 0
        self.sums.resize(max(network.words.outputs, 4 * network.hidden, network.width))

    cdef const float *state_after(self, const u32 *line, size_t count) noexcept nogil:
        """Read the line from its longest beginning that is remembered.

        The network reads <s> at the start of a line, and </s> alone between two sentences.
        """
        cdef u32 tokens[WINDOW + 1]
        cdef u64 keys[WINDOW + 1]
        cdef size_t at, place, length = 1, first = first_read(line, count)
        cdef size_t size = 2 * self.network.hidden
        cdef const float *state = &self.states[size << STATE_BITS]
        tokens[0], keys[0] = BOS, hash_with(0, BOS)
        for at in range(first, count):
            if line[at] != EOS and (line[at] != BOS or length > 1):
                tokens[length] = EOS if line[at] == BOS else line[at]
                if line[at] >= self.network.shortlist:
                    tokens[length] = UNKNOWN
                keys[length] = hash_with(keys[length - 1], tokens[length])
                length += 1
        first = length
        while first and self.keys[keys[first - 1] >> (64 - STATE_BITS)] != keys[first - 1]:
            first -= 1
        if first:
            state = &self.states[size * (keys[first - 1] >> (64 - STATE_BITS))]
        for at in range(first, length):
            place = keys[at] >> (64 - STATE_BITS)
            self.network.step(tokens[at], state, self.sums.data(), &self.states[size * place])
            self.keys[place], state = keys[at], &self.states[size * place]
        return state

    cdef double predict(self, const u32 *line, size_t count, float *out) noexcept nogil:
        """Write the probability of each token of the shortlist after a line's tokens.

        Return a rarer word's probability for each of its counts.
        """
        cdef float projected[MOST_UNITS]
        cdef u32 row, rows = self.network.words.outputs
        self.network.projection.apply(self.state_after(line, count), self.sums.data(), projected)
        self.network.words.apply(projected, self.sums.data(), out)
        out[BOS] = out[UNKNOWN] - 100
        if not self.network.masked:
            out[MASKED] = out[BOS]
        for row in range(self.network.shortlist, rows):
            out[row] = out[BOS]
        scale(out, rows, 1 / exponentiate(out, rows))
        cdef double per_count = out[UNKNOWN] / self.network.group_count
        out[UNKNOWN] = per_count * self.network.counts[UNKNOWN]
        return per_count

    def probabilities(self, const u32[::1] line not None):
        """Return the probability of each token of the shortlist after a line's tokens."""
        found = np.empty(self.network.words.outputs, np.float32)
        cdef float[::1] out = found
        self.predict(&line[0], line.shape[0], &out[0])
        return found[: self.network.shortlist]
