"""An allocator for large vectors that are read at random.

With small pages, most of those reads would also wait for their address to be translated.
"""

cdef extern from *:
    """
    #include <new>
    #if defined(__linux__)
    #include <sys/mman.h>
    #endif

    template <class Item> struct HugePages {
        typedef Item value_type;
        static constexpr size_t PAGE = 2 << 20;

        HugePages() = default;
        template <class Other> HugePages(const HugePages<Other> &) {}
        bool operator==(const HugePages &) const { return true; }
        bool operator!=(const HugePages &) const { return false; }

        static std::align_val_t alignment(size_t count) {
    #if defined(MADV_HUGEPAGE)
            if (count * sizeof(Item) >= PAGE) return std::align_val_t(PAGE);
    #endif
            return std::align_val_t(alignof(Item));
        }

        Item *allocate(size_t count) {
            void *block = ::operator new(count * sizeof(Item), alignment(count));
    #if defined(MADV_HUGEPAGE)
            if (size_t whole = count * sizeof(Item) / PAGE * PAGE) {
                madvise(block, whole, MADV_HUGEPAGE);
            }
    #endif
            return static_cast<Item *>(block);
        }

        void deallocate(Item *block, size_t count) { ::operator delete(block, alignment(count)); }
    };
    """
    cppclass HugePages[Item]:
        pass
