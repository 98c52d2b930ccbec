from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32
from ngram.scoring._scorer cimport Scorer
from ngram.store._vocabulary cimport Vocabulary
from ngram.text._scanner cimport LineReader, Scanner
from ngram.text._strings cimport StringTable

cdef struct Step:
    double log10
    int matched  # the length of the n-gram matched

cdef struct TokenScore:
    double probability
    double mass  # what stupid backoff's score is divided by
    u8 matched
    u8 kept  # how many tokens, up to and with this one, bear on the next


cdef class Lookup:
    cdef Scorer scorer
    cdef int order

    # Score tokens[first:count], with those before as their context. `count` is at most WINDOW.
    cdef void score(
        self, const u32 *tokens, int first, int count, TokenScore *out
    ) noexcept nogil


cdef class Scratch:
    cdef LineReader reader
    cdef vector[u32] ids  # of each spelling that the reader has met
    cdef string text
    cdef vector[size_t] text_ends, token_ends
    cdef vector[u32] tokens
    cdef vector[TokenScore] scores


cdef class LineScorer:
    cdef readonly Scanner scanner
    cdef readonly Vocabulary vocabulary
    cdef readonly int order
    cdef readonly bint indexed
    cdef Lookup lookup
    cdef StringTable words  # the whole vocabulary by id, if `indexed`
    cdef bint masks_as_unknown
    cdef list idle  # scratch that no call is using
    cdef public double unknown_share  # in a text's scores; `step` and `probabilities` give all

    # Of a token as it stands; UNKNOWN if it is absent.
    cdef u32 token_id(self, str token) except? 0
    # Contexts have their oldest word first, and at most order - 1 words. `next_context` is the
    # shortest that scores alike, and may be `context` itself.
    cdef Step step(
        self, const u32 *context, int length, u32 word, u32 *next_context, int *next_length
    ) noexcept nogil
    cpdef double score(self, str text, bint bos=*, bint eos=*) except? 1
