cimport cython

from ngram._types cimport u32, u64
from ngram.mixing._network cimport Active, Network

cdef enum:
    SEEN_WORDS = 5  # how many words the class network sees
    SOURCE_INPUTS = 16


@cython.final
cdef class Classes:
    cdef readonly u32 size
    cdef const u32[::1] of_word
    cdef double[::1] per_count  # 1 over the summed counts of each class's words


@cython.final
cdef class ClassNetwork:
    cdef Network network
    cdef Classes coarse, fine
    cdef readonly Classes targets
    cdef u32 own_rows, rows_per_place

    cdef void read(self, const u32 *tokens, size_t count, Active *inputs) noexcept nogil
