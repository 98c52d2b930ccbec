from ngram._types cimport u32, u64
from ngram.store._tight_block cimport Codes, Tight

cdef struct CountTotals:
    u64 total
    u64 ones
    u64 twos

# The gaps of some ranks. Loops read from a copy, which can stay in registers.
cdef struct Stretch:
    u64 marks  # a bit for each gap that is yet to be read: whether it has a code
    Codes codes


cdef u64 tight_anchor(const Tight *level, u32 node) noexcept nogil
cdef u64 tight_number(const Tight *level, u32 node, u32 wanted) noexcept nogil
cdef u32 first_tight_rank(const Tight *level, u32 block) noexcept nogil
cdef u32 tight_followers(const Tight *level, u32 node, u32 *width) noexcept nogil
cdef CountTotals total_tight(const Tight *level, u32 node, u32 stop) noexcept nogil
cdef void read_tight(
    const Tight *level, u32 node, u32 count, u32 wanted, u64 *out
) noexcept nogil
cdef u32 open_tight_ranks(
    const Tight *level, u32 start, u32 stop, Stretch *gaps
) noexcept nogil
cdef u32 scan_ranks(Stretch *opened, u32 most, u32 *rank, u32 wanted) noexcept nogil
cdef void read_tight_ranks(const Tight *level, u32 start, u32 stop, u32 *out) noexcept nogil
cdef void select_ranks(const Tight *level, u32 first, u32 *places, u32 count) noexcept nogil
cdef u32 read_tight_gap(Stretch *gaps) noexcept nogil


cdef inline void add_count(CountTotals *totals, u64 count, u64 times) noexcept nogil:
    totals.total += times * count
    totals.ones += times * (count == 1)
    totals.twos += times * (count == 2)
