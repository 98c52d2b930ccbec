"""Run a blend along whole lines: to score them, or to gather examples and fit the gate."""

cimport cython
from libc.math cimport log
from libcpp.vector cimport vector

import numpy as np

from ngram._types cimport BOS, EOS, MASKED, UNKNOWN, i64, u16, u32, u64
from ngram.mixing._blend cimport EVIDENCE, SLOTS, Blend, Sighting, Weighing, context_length
from ngram.mixing._classes cimport Classes
from ngram.mixing._network cimport MOST_INPUTS, Active, Network
from ngram.mixing._recurrent cimport Recall
from ngram.scoring._scorer cimport Context, Scorer, weigh_context
from ngram.store._bits cimport BLOCK_SHIFT, prefetch, prefetch_lines
from ngram.store._level cimport (
    ABSENT, NARROW, Level, Range, block_for, block_of, count_of, find_key, followers_of,
    prefetch_offset, rank_of, wide_number,
)
from ngram.store._trie cimport Node, find_unigram

include "_lookahead.pxi"

cdef struct Example:
    float given[SLOTS]  # what each slot gave the word that came
    float masses[SLOTS]
    float values[MOST_INPUTS]
    u16 rows[MOST_INPUTS]
    u32 count

EXAMPLE_BYTES = sizeof(Example)


@cython.final
cdef class BlendReader:
    """Opens the blend before each token of a line in turn. It serves one call at a time."""

    cdef Blend blend
    cdef Lookahead lookahead
    cdef vector[double] evidence, shares
    cdef Recall recall
    cdef vector[float] shortlisted
    cdef Weighing weighing

    def __cinit__(self, Blend blend not None):
        self.blend, self.lookahead = blend, Lookahead(blend)
        self.evidence.resize(EVIDENCE * blend.sources.size())
        self.shares.resize(blend.sources.size())
        if blend.recurrent is not None:
            self.recall = Recall(blend.recurrent)
            self.shortlisted.resize(blend.recurrent.words.outputs)
            self.weighing.shortlisted = self.shortlisted.data()

    cdef int check(self, const u32[::1] tokens, const i64[::1] bounds) except -1:
        cdef Py_ssize_t i, lines = bounds.shape[0] - 1
        for i in range(tokens.shape[0]):
            if tokens[i] >= self.blend.counts.shape[0]:
                raise ValueError("a token is outside the vocabulary")
        cdef bint covered = lines >= 0 and bounds[0] == 0 and bounds[lines] == tokens.shape[0]
        for i in range(lines):
            covered &= bounds[i] <= bounds[i + 1]
        if not covered:
            raise ValueError("the lines do not cover the tokens")
        return 0

    cdef bint reach(self, const u32 *line, size_t at, size_t count, i64 source) noexcept nogil:
        """Open the blend before line[at], and return whether that token is to be predicted.

        A `source` below 0 is inferred from the line.
        """
        cdef const Sighting *sightings = self.lookahead.at(line, at, count) if at else NULL
        cdef bint predicted = at and line[at] != BOS and line[at - 1] != EOS
        cdef size_t i
        if source >= 0:
            for i in range(self.shares.size()):
                self.shares[i] = i == <size_t>source
        else:
            if predicted:
                self.blend.infer(self.evidence.data(), at, self.shares.data())
            self.blend.observe(line, at, sightings, self.evidence.data())
        if predicted:
            self.blend.open(
                line, at, sightings, self.shares.data(), source >= 0, self.recall, &self.weighing
            )
        return predicted

    def probabilities(
        self, const u32[::1] words not None, const i64[::1] starts not None, bint masks_as_unknown
    ):
        """Return each token's probability, which is 1 for `<s>`.

        Line i is words[starts[i]:starts[i + 1]].
        """
        self.check(words, starts)
        found = np.ones(words.shape[0])
        cdef double[::1] out = found
        cdef i64 line, start, at
        cdef u32 word
        with nogil:
            for line in range(starts.shape[0] - 1):
                start = starts[line]
                for at in range(start, starts[line + 1]):
                    if self.reach(&words[start], at - start, starts[line + 1] - start, -1):
                        self.blend.weigh(&self.weighing)
                        word = UNKNOWN if masks_as_unknown and words[at] == MASKED else words[at]
                        out[at] = self.blend.probability(&self.weighing, word)
        return found


def examples(Blend blend not None, tokens, bounds, const i64[::1] sources not None):
    """Return an example for each token but `<s>`. A line's source is inferred if it is -1."""
    cdef BlendReader reader = BlendReader(blend)
    reader.check(tokens, bounds)
    if sources.shape[0] != len(bounds) - 1:
        raise ValueError("each line needs a source")
    found = np.zeros((len(tokens), sizeof(Example) // 4), np.uint32)
    cdef const u32[::1] words = tokens
    cdef const i64[::1] starts = bounds
    cdef u32[:, ::1] out = found
    cdef const Weighing *weighing = &reader.weighing
    cdef Example *example
    cdef double given[SLOTS]
    cdef i64 line, start, stop, at, count = 0
    cdef u32 i
    with nogil:
        for line in range(starts.shape[0] - 1):
            start, stop = starts[line], starts[line + 1]
            for at in range(start, stop):
                if not reader.reach(&words[start], at - start, stop - start, sources[line]):
                    continue
                example = <Example *>&out[count, 0]
                count += 1
                blend.split(weighing, words[at], given)
                for i in range(SLOTS):
                    example.given[i], example.masses[i] = given[i], weighing.masses[i]
                example.count = weighing.features.count
                for i in range(example.count):
                    example.rows[i] = weighing.features.rows[i]
                    example.values[i] = weighing.features.values[i]
    return found[:count]


def train_gate(
    Network gate not None, const u32[:, ::1] rows, const i64[::1] order, u64 done, u64 steps,
    float rate,
):
    """Take a step for each row in `order`, and return the rows' summed log probabilities.

    The rate falls to 0 over `steps` steps in all, of which `done` have been taken.
    """
    if rows.shape[1] * 4 != sizeof(Example) or gate.outputs != SLOTS:
        raise ValueError("these are not examples for this gate")
    cdef const Example *example
    cdef Active inputs, hidden
    cdef float out[SLOTS]
    cdef double given, mass, total = 0
    cdef Py_ssize_t step
    cdef u32 i
    with nogil:
        for step in range(order.shape[0]):
            example = <const Example *>&rows[order[step], 0]
            inputs.count = example.count
            for i in range(example.count):
                inputs.rows[i], inputs.values[i] = example.rows[i], example.values[i]
            gate.run(&inputs, &hidden, out)
            given = mass = 1e-300
            for i in range(SLOTS):
                given += <double>out[i] * example.given[i]
                mass += <double>out[i] * example.masses[i]
            total += log(given / mass)
            given, mass = 1 / given, 1 / mass
            for i in range(SLOTS):  # the loss is log(mass) - log(given)
                out[i] *= example.masses[i] * mass - example.given[i] * given
            gate.learn(&inputs, &hidden, out, rate * (steps - done - step) / steps)
    return total
