"""Answer the questions that are asked of a tight level.

These functions have their own module so that they add little to the code that reads plain levels.
"""

from ngram.store._bits cimport BLOCK, BLOCK_SHIFT, trailing_zeros
from ngram.store._tight_block cimport (
    COUNTS, WIDTHS, Entry, TightColumn, anchor_of, entry_of, is_marked, marks_before, marks_from,
    open_gaps, open_values, read_code, seek_code,
)

# Left to itself, the compiler calls the steps of each answer, and scoring takes a tenth longer.
cdef extern from "ngram/_always_inline.h":
    pass


cdef u64 tight_anchor(const Tight *level, u32 node) noexcept nogil:
    return anchor_of(level, node)


cdef u64 tight_number(const Tight *level, u32 node, u32 wanted) noexcept nogil:
    """Return a node's value in the column COUNTS, WIDTHS or BACKOFFS."""
    cdef TightColumn column
    cdef u32 place = node & (BLOCK - 1)
    open_values(level, anchor_of(level, node), wanted, &column)
    if not is_marked(column.mask, place):
        return column.common
    cdef Codes codes = seek_code(level, &column, marks_before(column.mask, place))
    return read_code(&codes)


cdef u32 first_tight_rank(const Tight *level, u32 block) noexcept nogil:
    cdef TightColumn column
    open_gaps(level, entry_of(level, block).anchor, &column)
    if not column.mask.fours & column.mask.bits & 1:
        return 0
    cdef Codes codes = seek_code(level, &column, 0)
    return <u32>read_code(&codes)


cdef u32 tight_followers(const Tight *level, u32 node, u32 *width) noexcept nogil:
    """Return a node's first follower, and set `width` to their number."""
    cdef Entry entry = entry_of(level, node >> BLOCK_SHIFT)
    cdef TightColumn column
    open_values(level, entry.anchor, WIDTHS, &column)
    cdef u32 place = node & (BLOCK - 1), marked = marks_before(column.mask, place)
    cdef u64 start = entry.first_child + (place - marked) * column.common
    cdef Codes codes = seek_code(level, &column, 0)
    for _ in range(marked):
        start += read_code(&codes)
    width[0] = <u32>(read_code(&codes) if is_marked(column.mask, place) else column.common)
    return <u32>start


cdef CountTotals total_tight(const Tight *level, u32 node, u32 stop) noexcept nogil:
    """Total the counts of the nodes from `node` up to `stop`."""
    cdef CountTotals totals = CountTotals(0, 0, 0)
    cdef TightColumn counts
    cdef Codes codes
    cdef u32 width, last, before, others
    while node < stop:
        width = min((node | (BLOCK - 1)) + 1, stop) - node
        last = (node + width - 1) & (BLOCK - 1)
        open_values(level, anchor_of(level, node), COUNTS, &counts)
        before = marks_before(counts.mask, node & (BLOCK - 1))
        others = marks_before(counts.mask, last) + is_marked(counts.mask, last) - before
        add_count(&totals, counts.common, width - others)
        if others:
            codes = seek_code(level, &counts, before)
        for _ in range(others):
            add_count(&totals, read_code(&codes), 1)
        node += width
    return totals


cdef inline u32 read_stretch(Stretch *stretch) noexcept nogil:
    cdef bint marked = stretch.marks & 1
    stretch.marks >>= 1
    return <u32>read_code(&stretch.codes) if marked else 0


cdef void read_tight(
    const Tight *level, u32 node, u32 count, u32 wanted, u64 *out
) noexcept nogil:
    """Write the values of `count` nodes of one block, at least one, to `out`."""
    cdef TightColumn column
    cdef u32 i, place = node & (BLOCK - 1)
    open_values(level, anchor_of(level, node), wanted, &column)
    for i in range(count):
        out[i] = column.common
    cdef u64 marks = marks_from(column.mask, place, count)
    if marks == 0:
        return
    cdef Codes codes = seek_code(level, &column, marks_before(column.mask, place))
    while marks:
        out[trailing_zeros(marks)] = read_code(&codes)
        marks &= marks - 1


cdef u32 open_tight_ranks(
    const Tight *level, u32 start, u32 stop, Stretch *gaps
) noexcept nogil:
    """Return the first rank of some followers in one block, and open `gaps` at the others."""
    cdef TightColumn column
    cdef u32 place = start & (BLOCK - 1)
    open_gaps(level, anchor_of(level, start), &column)
    gaps.marks = marks_from(column.mask, place, stop - start)
    if gaps.marks:
        gaps.codes = seek_code(level, &column, marks_before(column.mask, place))
    return read_stretch(gaps)


cdef u32 scan_ranks(Stretch *opened, u32 most, u32 *rank, u32 wanted) noexcept nogil:
    """Add up to `most` gaps to `rank`, until it reaches `wanted`. Return how many were added."""
    cdef Stretch gaps = opened[0]
    cdef u32 added = 0, found = rank[0]
    while found < wanted and added < most:
        found += read_stretch(&gaps) + 1
        added += 1
    opened[0], rank[0] = gaps, found
    return added


cdef void read_tight_ranks(const Tight *level, u32 start, u32 stop, u32 *out) noexcept nogil:
    cdef Stretch opened, gaps
    cdef u32 i, end, rank
    while start < stop:
        end = min((start | (BLOCK - 1)) + 1, stop)
        out[0] = rank = open_tight_ranks(level, start, end, &opened)
        gaps = opened
        for i in range(1, end - start):
            rank += read_stretch(&gaps) + 1
            out[i] = rank
        out += end - start
        start = end


cdef void select_ranks(const Tight *level, u32 first, u32 *places, u32 count) noexcept nogil:
    """Replace ascending places among the followers from `first` on with their ranks."""
    cdef u32 i = 0, node, end, rank
    cdef Stretch opened, gaps
    while i < count:
        node = max(first, (first + places[i]) & ~<u32>(BLOCK - 1))
        end = min(node | (BLOCK - 1), first + places[count - 1]) + 1
        rank = open_tight_ranks(level, node, end, &opened)
        gaps = opened
        while i < count and first + places[i] < end:
            while node < first + places[i]:
                node += 1
                rank += read_stretch(&gaps) + 1
            places[i] = rank
            i += 1


cdef u32 read_tight_gap(Stretch *gaps) noexcept nogil:
    return read_stretch(gaps)
