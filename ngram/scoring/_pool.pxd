cimport cython


@cython.final
cdef class Pool:
    cdef object make
    cdef tuple arguments
    cdef list idle

    cdef object take(self)
    cdef int give_back(self, memory) except -1
