from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

ctypedef uint8_t u8
ctypedef uint16_t u16
ctypedef uint32_t u32
ctypedef uint64_t u64
ctypedef int64_t i64

# The ids of ngram.markers, for native code.
cdef enum:
    BOS = 0
    EOS = 1
    UNKNOWN = 2
    MASKED = 3
    MARKER_COUNT = 4

cdef enum:
    # Code that runs for each word must not copy or clear a whole array of this size.
    MAX_ORDER = 20
    MAX_BLEND_ORDER = 6  # a blend's gate has a stored output for each order of a trie
