from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32
from ngram.scoring._pool cimport Pool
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
    u8 state_length  # how many tokens, ending with this one, affect the next token


cdef class Lookup:
    cdef Scorer scorer
    cdef int order

    # Score tokens[first:count], with those before as their context. `count` is at most WINDOW.
    cdef void score(
        self, const u32 *tokens, int first, int count, TokenScore *out
    ) noexcept nogil


cdef class Scratch:
    cdef LineReader reader
    cdef vector[u32] ids  # the word id of each spelling that the reader has met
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
    cdef Pool scratches
    # The share of `<unk>` that an unknown word gets in a text's scores. `step` and `probabilities`
    # give it the whole.
    cdef public double unknown_share

    # Return the id of a token as it is written, or UNKNOWN.
    cdef u32 token_id(self, str token) except? 0
    # Score a word after a context of at most order - 1 words, oldest first. `next_context` is set
    # to the shortest context that gives the same scores, and may be `context` itself.
    cdef Step step(
        self, const u32 *context, int length, u32 word, u32 *next_context, int *next_length
    ) noexcept nogil
    cpdef double score(self, str text, bint bos=*, bint eos=*) except? 1
