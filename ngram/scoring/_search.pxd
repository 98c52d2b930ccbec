from libcpp.vector cimport vector

from ngram._types cimport MAX_ORDER, u8, u32, u64
from ngram.scoring._followers cimport Cursor
from ngram.scoring._scorer cimport History, Scorer
from ngram.store._level cimport Follower

cdef struct Candidate:
    double scores[MAX_ORDER]  # after the whole context, then after each shorter one
    u32 word
    int order  # of the longest n-gram that matched


cdef class Search:
    cdef Scorer scorer
    cdef const u8[::1] hidden
    cdef History history
    cdef Cursor cursors[MAX_ORDER]
    cdef vector[vector[Follower]] decoded
    cdef double weights[MAX_ORDER]  # the product of the longer contexts' backoffs
    cdef double bounds[MAX_ORDER]  # the most that a context can give a word it has yet to offer
    cdef u32 next_unigram
    cdef size_t wanted
    cdef vector[Candidate] best

    cdef int run(self, const u32 *words, Py_ssize_t count, size_t wanted) except -1 nogil
    cdef void set_bound(self, int length) noexcept nogil
    cdef bint out_of_reach(self, double root_bound) noexcept nogil
    cdef int next_context(self) noexcept nogil
    cdef int consider(self, u32 word, int offered_by) except -1 nogil
