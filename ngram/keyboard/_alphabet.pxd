cimport cython
from libcpp.string cimport string
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from ngram._types cimport u32, u64

# The words at the places [start, stop) share their first `depth` bytes.
cdef struct Prefix:
    u32 start
    u32 stop
    u32 depth

cdef struct Match:
    u32 start
    u32 stop
    float weight


@cython.final
cdef class Alphabet:
    cdef string text
    cdef vector[u64] starts
    cdef vector[u64] heads  # each word's first 8 bytes, which spare most visits to `text`
    cdef vector[u32] ids  # by place
    cdef unordered_map[u32, u32] bare  # accented letters to plain ones

    cdef u32 letter(self, u32 place, u32 depth) noexcept
    cdef u32 first_from(self, Prefix prefix, u32 letter) noexcept
    cdef Prefix first_branch(self, Prefix prefix, u32 letter) noexcept
    cdef Prefix extended(self, Prefix prefix, u32 letter) noexcept
    cdef Prefix starting_with(self, str typed) noexcept
    cdef int near(self, str typed, int slips, vector[Match] *matches) except -1
