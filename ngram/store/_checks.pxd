"""Check that a file's sizes and offsets can be followed.

8 readable bytes must follow every `stop`.
"""

from libc.string cimport memcpy, memset

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport (
    BLOCK, MOST_EXTRA, NUMBER_BITS, load16, load32, load64, popcount, seek, trailing_zeros,
)
from ngram.store._column cimport (
    COLUMN_HEADER, DENSE, MASKED, SPARSE, Column, is_plain, open_column, read_column,
)
from ngram.store._level cimport (
    BACKOFF_HEADER, BACKOFFS_AT, CHILDREN_AT, COUNTS_AT, FIRST_CHILD, INNER_HEADER, NARROW,
    WORD_EXTRA, Level, Mark, block_of, column_of,
)
from ngram.store._tight cimport tight_followers
from ngram.store._tight_block cimport (
    HEAD_BITS, MOST_BLOCK_BYTES, WIDTHS, Codes, Entry, Tight, TightColumn, entry_of, open_gaps,
    seek_code,
)

cdef enum:
    LEAST_SUMMARY = 19  # bytes: `extra`, and the classes of 3 totals and 16 pairs
    TIGHT_OVERRUN = 128  # bytes: a tight block's shapes and masks, a one for each code, and a load


cdef inline const u8 *golomb_end(
    const u8 *at, u32 count, u32 shift, const u8 *stop
) noexcept nogil:
    """Return the end of a Golomb run, or NULL unless it lies before `stop` and can be read."""
    cdef Py_ssize_t one, bit = 0, loaded = 0, room = 8 * (stop - at)
    cdef u64 ones = load64(at)
    for _ in range(count):
        while ones == 0:
            loaded += 64
            if loaded >= room:
                return NULL
            ones = load64(at + (loaded >> 3))
        one = loaded + trailing_zeros(ones)
        if one - bit + shift >= NUMBER_BITS:
            return NULL
        bit, ones = one + 1, ones & (ones - 1)
    bit += bit - count + count * shift
    return at + ((bit + 7) >> 3) if bit <= room else NULL


cdef inline const u8 *column_end(const u8 *at, u32 count, const u8 *stop) noexcept nogil:
    """Return the end of a column of 1 to 64 numbers, or NULL unless it lies before `stop`."""
    if stop <= at:
        return NULL
    cdef u32 code = at[0] >> 2
    if code >= DENSE:
        return golomb_end(at + 1, BLOCK, at[0] - 4 * DENSE, stop) if count == BLOCK else NULL
    if code < SPARSE and not is_plain(at):
        if stop - at < COLUMN_HEADER or load64(at + 1) >> (count - 1) > 1:
            return NULL
        return golomb_end(at + COLUMN_HEADER, popcount(load64(at + 1)), code - MASKED, stop)
    cdef Column column = open_column(at)
    if column.others >> (count - 1) > 1 or column.run.mantissas > stop:
        return NULL
    seek(&column.run, popcount(column.others))
    cdef Py_ssize_t size = (column.run.bit + 7) >> 3
    return column.run.mantissas + size if size <= stop - column.run.mantissas else NULL


cdef inline u32 last_column(const u8 *block, u32 header) noexcept nogil:
    """Return where a block's last column starts, or 0 if its columns overlap."""
    cdef u32 start = load16(block + COUNTS_AT)
    if start < header:
        return 0
    if header >= INNER_HEADER:
        if load16(block + CHILDREN_AT) <= start:
            return 0
        start = load16(block + CHILDREN_AT)
    if header >= BACKOFF_HEADER:
        if load16(block + BACKOFFS_AT) <= start:
            return 0
        start = load16(block + BACKOFFS_AT)
    return start


cdef inline bint blocks_fit(const Level *level, u32 words) noexcept nogil:
    """Check that the index points to blocks that fill the level and point into the next level."""
    cdef u64 i, start = 0, stop, size = level.summaries - level.blocks
    cdef u64 blocks = (<u64>level.nodes + BLOCK - 1) // BLOCK
    cdef u32 column = 0, first_child = 0
    cdef u64 left_out = level.blocks - level.origin
    cdef bint inner = level.header >= INNER_HEADER
    cdef const u8 *block = NULL
    if blocks == 0:
        return size == 0 and not (inner and (level + 1).nodes)
    if level.offsets[0]:
        return False
    for i in range(blocks):
        stop = level.offsets[(i + 1) * level.stride] if i + 1 < blocks else size
        if not start + level.header - left_out <= stop <= size:
            return False
        block = level.origin + start
        column = last_column(block, level.header)
        if column == 0 or start + column - left_out >= stop:
            return False
        if level.ranked:
            if load16(block + COUNTS_AT) == level.header:
                return False
        elif level.index[i].key >= words or block[WORD_EXTRA] > MOST_EXTRA:
            return False
        if inner:
            if not first_child <= load32(block + FIRST_CHILD) <= ((level + 1).nodes if i else 0):
                return False
            first_child = load32(block + FIRST_CHILD)
        start = stop
    cdef u32 filled = (level.nodes - 1) % BLOCK + 1
    if column_end(block + column, filled, level.summaries) != level.summaries:
        return False
    return not inner or followers_end_with_level(level, filled)


cdef inline bint followers_end_with_level(const Level *level, u32 filled) noexcept nogil:
    """Check that the last block's followers end where the next level does.

    `filled` counts the nodes of the last block.
    """
    cdef const u8 *block = block_of(level, level.nodes - 1)
    cdef u64 widths[BLOCK]
    cdef u64 stop = load32(block + FIRST_CHILD)
    cdef u32 i
    if not column_end(column_of(block, CHILDREN_AT), filled, level.summaries):
        return False
    read_column(column_of(block, CHILDREN_AT), 0, filled, widths)
    for i in range(filled):
        stop += widths[i]
    return stop == (level + 1).nodes


cdef inline bint last_tight_block_fits(const Level *level, u64 anchor) noexcept nogil:
    """Check that the block at `anchor` ends with its level, and that its mantissas start in it."""
    cdef u64 size = level.summaries - level.blocks - (anchor >> 3)
    if size > MOST_BLOCK_BYTES:
        return False
    # A copy that ends in ones can be read, whatever the block says of itself.
    cdef u8 copy[MOST_BLOCK_BYTES + TIGHT_OVERRUN]
    memcpy(copy, level.blocks + (anchor >> 3), size)
    memset(copy + size, 255, TIGHT_OVERRUN)
    cdef Tight tight = level.tight
    cdef TightColumn ranks
    tight.blocks = copy
    open_gaps(&tight, anchor & 7, &ranks)
    cdef Codes end = seek_code(&tight, &ranks, popcount(ranks.mask.bits))
    return (end.next_class + 7) >> 3 == size and (anchor & 7) - end.mantissa <= anchor


cdef inline bint tight_blocks_fit(const Level *level) noexcept nogil:
    """Check of a tight level what `blocks_fit` does of another."""
    cdef u64 block, least = 0, size = level.summaries - level.blocks
    cdef bint inner = level.tight.values > WIDTHS
    cdef u32 width, first_child = 0
    cdef Entry entry
    if level.nodes == 0:
        return size == 0 and not (inner and (level + 1).nodes)
    for block in range((<u64>level.nodes + BLOCK - 1) // BLOCK):
        entry = entry_of(&level.tight, block)
        if not least <= entry.anchor or entry.anchor + HEAD_BITS > 8 * size:
            return False
        if inner and not first_child <= entry.first_child <= ((level + 1).nodes if block else 0):
            return False
        least, first_child = entry.anchor + HEAD_BITS, entry.first_child
    if not last_tight_block_fits(level, entry.anchor):
        return False
    if not inner:
        return True
    first_child = tight_followers(&level.tight, level.nodes - 1, &width)
    return <u64>first_child + width == (level + 1).nodes


cdef inline bint counts_fit(const Level *level) noexcept nogil:
    """Check that every count can be read, in a level whose blocks fit."""
    cdef u64 block, node
    for block in range((<u64>level.nodes + BLOCK - 1) // BLOCK):
        node = block * BLOCK
        if not column_end(
            column_of(block_of(level, node), COUNTS_AT), min(level.nodes - node, <u64>BLOCK),
            level.summaries,
        ):
            return False
    return True


cdef inline bint summaries_fit(const Level *level, const u8 *stop) noexcept nogil:
    """Check that the wide contexts do not overlap, and that their summaries lie before `stop`."""
    cdef u64 node = 0, offset = 0, size = stop - level.summaries
    cdef u32 i
    cdef Mark mark
    if level.wide_count == 0:
        return size < 8
    for i in range(level.wide_count):
        mark = level.wide[i]
        if mark.key < node or mark.offset < offset:
            return False
        node, offset = <u64>mark.key + NARROW + 1, <u64>mark.offset + LEAST_SUMMARY
        if node > level.nodes or offset > size or level.summaries[mark.offset] > MOST_EXTRA:
            return False
    return level.wide[0].offset == 0
