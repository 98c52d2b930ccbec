"""glibc keeps freed memory for reuse, where it still counts towards a memory cap."""

cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #else
    static int malloc_trim(size_t) { return 0; }
    #endif
    """
    int malloc_trim(size_t pad) noexcept nogil


def return_freed_memory():
    with nogil:
        malloc_trim(0)
