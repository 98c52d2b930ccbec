"""Tell glibc when to return freed memory, which counts towards a cap, and when to reuse it."""

from libc.stdlib cimport free, malloc

cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #include <sys/mman.h>
    static void advise_huge_pages(size_t start, size_t size) {
        madvise((void *)start, size, MADV_HUGEPAGE);
    }
    #else
    enum { M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, M_MMAP_MAX, M_ARENA_MAX };
    static void advise_huge_pages(size_t, size_t) {}
    static int malloc_trim(size_t) { return 0; }
    static int mallopt(int, int) { return 0; }
    #endif
    """
    enum:
        M_TRIM_THRESHOLD
        M_MMAP_THRESHOLD
        M_MMAP_MAX
        M_ARENA_MAX
    void advise_huge_pages(size_t start, size_t size) noexcept nogil
    int malloc_trim(size_t pad) noexcept nogil
    int mallopt(int parameter, int value) noexcept nogil

cdef enum:
    HUGE_PAGE = 2 << 20
    MOST_MAPPINGS = 65536  # glibc's default


def return_freed_memory():
    with nogil:
        malloc_trim(0)


def keep_freed_blocks(int size=64 << 20):
    """Set how much freed memory each thread may keep. The default is glibc's."""
    mallopt(M_MMAP_THRESHOLD, min(size, 32 << 20))
    mallopt(M_TRIM_THRESHOLD, size)


def prepare_heap(int size, int heaps):
    """Make all threads share a few heaps, and keep `size` bytes of the first, in huge pages.

    Threads then reuse what others have freed, and new memory takes 512 times fewer page faults.
    This changes the whole process for good.
    """
    if not mallopt(M_ARENA_MAX, heaps):
        return
    keep_freed_blocks(size + 2 * HUGE_PAGE)
    mallopt(M_MMAP_MAX, 0)
    cdef void *block = malloc(size)
    mallopt(M_MMAP_MAX, MOST_MAPPINGS)
    if block:
        advise_huge_pages((<size_t>block // HUGE_PAGE + 1) * HUGE_PAGE, size - HUGE_PAGE)
    free(block)
