cimport cython
from libcpp.vector cimport vector

from ngram._types cimport i64, u8, u32, u64

cdef enum:
    ORDER_LIMIT = 32

# A table of entries. In a trie, each has a key, its values and a pointer to its extensions.
cdef struct Level:
    const u8 *start
    u64 count  # of buckets, or of a trie's entries
    u64 width  # of a bucket in bytes, or of a trie's entry in bits
    u64 key_mask, probability_mask, backoff_mask, pointer_mask
    u32 probability_at, backoff_at, pointer_at, pointer_bits
    const u8 *probabilities  # the floats that quantised values stand for, or NULL
    const u8 *backoffs
    const u8 *steps  # the first entry for each value of the pointers' high bits, or NULL
    u64 step_count
    const i64 *index  # where to look in `steps`, or in a sorted vocabulary, by a key's high bits
    u32 index_shift

# The longest n-gram found so far that ends in some word. It grows to the left.
cdef struct Match:
    u64 start, stop  # where its extensions lie in a trie, or else its hash and whether it has any
    float log10, backoff
    int length

# What the model needs of the words so far. Both arrays begin with the latest word.
cdef struct Recent:
    u32 words[ORDER_LIMIT]
    float backoffs[ORDER_LIMIT]
    int length


@cython.final
cdef class KenlmTables:
    cdef const u8[::1] data
    cdef Level levels[ORDER_LIMIT + 1]  # the vocabulary, and then the n-grams of each length
    cdef list indexes  # owns the levels' indexes
    cdef bint is_trie
    cdef readonly int order
    cdef readonly u32 size, bos, eos

    cdef const u8 *place(self, offset) except? NULL
    cdef int add_index(self, Level *level, u64 offset, u64 count, u64 most) except -1
    cdef u32 word_id(self, const u8 *word, size_t size) noexcept nogil
    cdef u32 hashed_id(self, u64 key) noexcept nogil
    cdef int read_words(self, const u8 *at, size_t size, vector[u32] &ids) except -1 nogil
    cdef int step(self, Recent *recent, u32 word, float *log10) noexcept nogil
    cdef void score_run(self, const u32 *words, size_t count, float *log10) noexcept nogil
