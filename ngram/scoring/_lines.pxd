from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32, u64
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

cdef struct TrieSuffix:
    u32 level
    u32 node  # ABSENT if the n-gram affects no later token
    u32 start  # of its followers
    u32 stop

cdef struct IndexSuffix:
    u64 key
    u32 context  # as in its entry

# Where a lookup found the last few words of a state, so that it need not find them again.
cdef union Suffix:
    TrieSuffix trie
    IndexSuffix index


cdef class Lookup:
    cdef Scorer scorer
    cdef int order

    # Score each token after those before it. `count` is at most WINDOW.
    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil
    # Ask for the memory that `step` will read.
    cdef void prefetch(self, const Suffix *before, int count, u32 word) noexcept nogil
    # Score a word after a context's `count` suffixes, shortest first. Write the suffixes that end
    # with the word to `after`, up to the longest that affects a later token, and return how many.
    cdef int step(
        self, const Suffix *before, int count, u32 word, Suffix *after, TokenScore *score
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
    # Call `Lookup.step`, then normalise, and score masked text as an unknown word.
    cdef Step step(
        self, const Suffix *before, int count, u32 word, Suffix *after, int *after_count
    ) noexcept nogil
    cpdef double score(self, str text, bint bos=*, bint eos=*) except? 1
