"""Word classes, and a network that predicts the next word's class."""

cimport cython

import numpy as np

from ngram._types cimport BOS, i64
from ngram.mixing._simd cimport scale
from ngram.mixing._network cimport MOST_OUTPUTS, activate
from ngram.store._bits cimport prefetch

cdef u64 LEAP = 2654435761  # a prime above any sample's size, so leaping visits every token once


@cython.final
cdef class Classes:
    """A class for each word. Within a class, probability follows the counts, each at least 1."""

    def __cinit__(self, of_word, counts):
        self.of_word = of_word
        totals = np.bincount(of_word, counts)
        self.size = len(totals)
        if self.size > MOST_OUTPUTS or not totals.all():
            raise ValueError("there are too many classes, or an empty one")
        self.per_count = 1 / totals


def network_inputs(u32 own_rows, u32 coarse, u32 fine):
    return SOURCE_INPUTS + SEEN_WORDS * (own_rows + coarse + fine)


@cython.final
cdef class ClassNetwork:
    """Predicts the class of the next word.

    Its inputs are the source, two classes of each of the last words, and each of those words itself
    if it is common.
    """

    def __cinit__(
        self, Network network not None, u32 own_rows, Classes coarse not None,
        Classes fine not None, Classes targets not None,
    ):
        self.network, self.own_rows = network, own_rows
        self.coarse, self.fine, self.targets = coarse, fine, targets
        self.rows_per_place = own_rows + coarse.size + fine.size
        if (
            network.inputs != network_inputs(own_rows, coarse.size, fine.size)
            or network.outputs < targets.size
        ):
            raise ValueError("the network does not fit the classes")

    cdef void read(self, const u32 *tokens, size_t count, Active *inputs) noexcept nogil:
        """Set the inputs for the token after these, all but the source."""
        cdef u32 word, row = SOURCE_INPUTS
        cdef size_t back
        inputs.count = 0
        for back in range(1, min(count, <size_t>SEEN_WORDS) + 1):
            word = tokens[count - back]
            activate(inputs, row + self.coarse.of_word[word], 1)
            activate(inputs, row + self.coarse.size + self.fine.of_word[word], 1)
            if word < self.own_rows:
                activate(inputs, row + self.coarse.size + self.fine.size + word, 1)
            if word == BOS:
                break
            row += self.rows_per_place

    def train(
        self, const u32[::1] tokens, const i64[::1] source_stops, u64 start, u64 stop, u64 steps,
        float rate,
    ):
        """Take the steps from `start` to `stop`, of `steps` over which the rate falls to 0."""
        cdef u64 step, at, count = tokens.shape[0]
        cdef u32 source
        cdef Active inputs, hidden
        cdef float out[MOST_OUTPUTS]
        if not 0 < count < LEAP or source_stops[source_stops.shape[0] - 1] != <i64>count:
            raise ValueError("the sources do not cover the tokens")
        with nogil:
            for step in range(start, stop):
                prefetch(&tokens[(step + 2) * LEAP % count])
                at, source = step * LEAP % count, 0
                if tokens[at] == BOS:
                    continue
                while <i64>at >= source_stops[source]:
                    source += 1
                self.read(&tokens[0], at, &inputs)
                activate(&inputs, source % SOURCE_INPUTS, 1)
                scale(out, self.network.outputs, 1 / self.network.run(&inputs, &hidden, out))
                out[self.targets.of_word[tokens[at]]] -= 1
                self.network.learn(&inputs, &hidden, out, rate * (steps - step) / steps)
