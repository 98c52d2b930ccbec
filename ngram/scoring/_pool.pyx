"""Working memory that calls borrow, so that threads can share a predictor."""

cimport cython


@cython.final
cdef class Pool:
    """Lends objects to one call at a time, and calls `make(*arguments)` when none is idle.

    An object that is not given back, as after an error, is freed and never lent again.
    """

    def __cinit__(self, make, *arguments):
        self.make, self.arguments, self.idle = make, arguments, []

    cdef object take(self):
        # The GIL is held from the test to the pop, so no two calls get the same object.
        return self.idle.pop() if self.idle else self.make(*self.arguments)

    cdef int give_back(self, memory) except -1:
        self.idle.append(memory)
        return 0
