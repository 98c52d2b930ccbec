cimport cython

from ngram._types cimport u32


@cython.final
cdef class Choice:
    cdef readonly u32 word
    cdef readonly int order
    cdef readonly double score
    cdef readonly str kind, prefix

    cpdef Choice times(self, double factor, str prefix=*)


cdef inline Choice new_choice(u32 word, double score, int order, str kind):
    cdef Choice made = Choice.__new__(Choice)
    made.word, made.score, made.order, made.kind, made.prefix = word, score, order, kind, ""
    return made
