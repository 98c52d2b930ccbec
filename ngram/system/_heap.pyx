"""Make glibc return freed memory, which would otherwise count towards a memory cap."""

cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #else
    enum { M_TRIM_THRESHOLD, M_MMAP_THRESHOLD };
    static int malloc_trim(size_t) { return 0; }
    static int mallopt(int, int) { return 0; }
    #endif
    """
    enum:
        M_TRIM_THRESHOLD
        M_MMAP_THRESHOLD
    int malloc_trim(size_t pad) noexcept nogil
    int mallopt(int parameter, int value) noexcept nogil


def return_freed_memory():
    with nogil:
        malloc_trim(0)


def keep_freed_blocks(int size=64 << 20):
    """Set how much freed memory each thread may keep. The default is glibc's."""
    mallopt(M_MMAP_THRESHOLD, min(size, 32 << 20))
    mallopt(M_TRIM_THRESHOLD, size)
