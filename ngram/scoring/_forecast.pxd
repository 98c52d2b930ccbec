from libcpp.vector cimport vector

from ngram._types cimport u32
from ngram.store._vocabulary cimport Vocabulary

cdef struct Ranked:
    u32 word
    int order  # of the longest n-gram that matched
    double score

# Some words, each with a factor on its score. None is hidden, and none is listed twice.
cdef struct Selection:
    const u32 *words
    size_t count
    const float *weights  # by word id; 0 for all other words


cdef class Forecast:
    cdef Vocabulary vocabulary
    cdef readonly u32 previous  # the word before, or BOS
    cdef readonly bint first  # whether a sentence starts here

    # For any word but BOS. Divided by `mass`, it is a probability.
    cdef double score(self, u32 word) noexcept
    cpdef double mass(self) noexcept
    # The k best, best first: of the selection by weighted score, or if it is NULL of all words
    # that are not hidden. This runs no Python code, so the GIL guards any shared working memory.
    cdef int best(self, size_t k, const Selection *selection, vector[Ranked] *out) except -1
