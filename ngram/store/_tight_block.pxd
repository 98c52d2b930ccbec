"""Read the tight blocks of a ranked level, which waste no bits on padding. See docs/format.md.

A block has up to three columns of values, and then a column of ranks. Their shapes, masks and
Golomb classes start at the block's anchor, a bit that the index gives. The mantissas run backwards
from there, so finding a class also finds its mantissa. Every position here counts bits.
"""

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport (
    BLOCK, BLOCK_SHIFT, load32, load64, low_bits, popcount, trailing_zeros, unlikely,
)
from ngram.store._golomb cimport select_one

cdef enum:  # the columns of values
    COUNTS = 0
    WIDTHS = 1
    BACKOFFS = 2

cdef enum:  # the kinds of mask
    EMPTY_MASK = 0
    SPARSE_MASK = 1  # a bit for each four places, and then four bits for each of those that is set
    FLAT_MASK = 2
    FULL_MASK = 3
    OWN_MASKS = 3  # in place of a shared mask's kind

cdef enum:
    HEAD_BITS = 8  # the ranks' kind of mask (2), their shift (4), and the shared mask's kind (2)
    SHAPE_BITS = 11  # a column's kind of mask (2), shift (5), least (2) and common value (2)
    BASE_BITS = 32
    GROUP_SHIFT = 4
    GROUP = 16  # the blocks that share an offset and a first child in the index
    MOST_ANCHOR_BITS = 20
    MOST_CHILD_BITS = 32
    MOST_BLOCK_BYTES = 64 + 4 * 64 * 14  # a code has under 14 bytes

cdef struct Tight:
    const u8 *index
    const u8 *blocks
    u32 values  # the number of columns before the ranks
    u32 anchor_bits  # an entry of the index has these, and then those of the first child
    u32 entry_bits
    u32 group_head  # the bytes before a group's entries
    u32 group_bytes

cdef struct Entry:
    u64 anchor
    u32 first_child

# Bit i of `fours` says whether `bits` includes the places 4i to 4i + 3. The rest are not marked.
cdef struct Mask:
    u64 fours
    u64 bits

# Reads the Golomb codes of one column in turn.
cdef struct Codes:
    const u8 *blocks
    u64 ones  # the unread classes among the 64 bits from `loaded` on
    u64 loaded
    u64 next_class
    u64 mantissa  # where the next one ends
    u64 bias
    u64 skipped  # numbers from this one on are stored minus 1
    u32 shift

cdef struct TightColumn:
    Mask mask
    u64 common  # the number at every place that the mask does not mark
    u64 least
    u64 skipped
    u32 shift
    u32 earlier  # the number of codes in the columns before this one
    u64 masks_end  # of the values' masks. The ranks' mask follows, and then the classes
    u32 rank_kind
    u64 mantissas  # where they would start if every earlier class were 0


cdef inline u64 bits_at(const u8 *bytes, u64 at) noexcept nogil:
    """Return at least 57 bits."""
    return load64(bytes + (at >> 3)) >> (at & 7)


cdef inline const u8 *group_of_block(const Tight *level, u32 block) noexcept nogil:
    return level.index + <size_t>(block >> GROUP_SHIFT) * level.group_bytes


cdef inline Entry entry_of(const Tight *level, u32 block) noexcept nogil:
    """Look a block up in the index. At the top order, its first child means nothing."""
    cdef const u8 *group = group_of_block(level, block)
    cdef u64 bits = bits_at(group + level.group_head, (block & (GROUP - 1)) * level.entry_bits)
    return Entry(
        8 * <u64>load32(group) + (bits & low_bits(level.anchor_bits)),
        load32(group + 4) + <u32>((bits & low_bits(level.entry_bits)) >> level.anchor_bits),
    )


# The kinds of mask alternate at random, so these three functions have no branch.
cdef inline u64 fours_at(const u8 *blocks, u64 at, u32 kind) noexcept nogil:
    return (bits_at(blocks, at) & -<u64>(kind == SPARSE_MASK) | -<u64>(kind >= FLAT_MASK)) & 0xFFFF


cdef inline u64 mask_end(u64 at, u32 kind, u64 fours) noexcept nogil:
    return at + 16 * (kind == SPARSE_MASK) + (4 * popcount(fours) & -<u64>(kind != FULL_MASK))


cdef inline Mask mask_at(const u8 *blocks, u64 at, u32 kind) noexcept nogil:
    cdef u64 fours = fours_at(blocks, at, kind), half = 2 * popcount(fours)
    at += 16 * (kind == SPARSE_MASK)
    cdef u64 bits = bits_at(blocks, at) | load64(blocks + ((at + 7) >> 3)) << (-at & 7)
    return Mask(fours, bits & ((<u64>1 << half << half) - 1) | -<u64>(kind == FULL_MASK))


cdef inline u32 bit_of(Mask mask, u32 place) noexcept nogil:
    """Return the first of a mask's bits that stands for `place` or a later one."""
    cdef u32 four = place >> 2
    return 4 * popcount(mask.fours & low_bits(four)) + (place & 3 & -(mask.fours >> four & 1))


cdef inline bint is_marked(Mask mask, u32 place) noexcept nogil:
    return mask.fours >> (place >> 2) & mask.bits >> bit_of(mask, place) & 1


cdef inline u32 marks_before(Mask mask, u32 place) noexcept nogil:
    return popcount(mask.bits & low_bits(bit_of(mask, place)))


cdef inline u64 marks_from(Mask mask, u32 start, u32 count) noexcept nogil:
    """Return a bit for each of `count` places, at least one, from `start` on."""
    cdef u64 bits, fours, marks = mask.bits
    if mask.fours != 0xFFFF:
        fours = mask.fours & low_bits((start + count + 3) >> 2) & ~low_bits(start >> 2)
        bits, marks = mask.bits >> bit_of(mask, start & ~<u32>3), 0
        while fours:
            marks |= (bits & 15) << 4 * trailing_zeros(fours)
            bits, fours = bits >> 4, fours & (fours - 1)
    return marks >> start & ~<u64>0 >> (BLOCK - count)


cdef inline void open_own(
    const Tight *level, u64 head, u32 wanted, TightColumn *column
) noexcept nogil:
    """Pass the shape and the mask of each column of values."""
    cdef u64 least, at = column.masks_end + SHAPE_BITS * level.values, shape = head >> HEAD_BITS
    cdef u32 number, kind, shift, common
    cdef Mask mask
    column.earlier = 0
    for number in range(level.values):
        kind, shift, least, common = shape & 3, shape >> 2 & 31, shape >> 7 & 3, shape >> 9 & 3
        mask = mask_at(level.blocks, at, kind)
        at = mask_end(at, kind, mask.fours)
        if kind == FULL_MASK and common:
            least = <u32>bits_at(level.blocks, at)
            at += BASE_BITS
        if number < wanted:
            column.earlier += popcount(mask.bits)
            column.mantissas -= popcount(mask.bits) * shift
        elif number == wanted:
            column.mask, column.common, column.least, column.shift = mask, common, least, shift
            column.skipped = ~<u64>0 if kind == FULL_MASK else common
        shape >>= SHAPE_BITS
    column.masks_end = at


cdef inline void open_values(
    const Tight *level, u64 anchor, u32 wanted, TightColumn *column
) noexcept nogil:
    """Open a column of values in the block at `anchor`."""
    cdef u64 head = bits_at(level.blocks, anchor)
    cdef u32 kind = head >> 6 & 3
    column.masks_end, column.mantissas, column.rank_kind = anchor + HEAD_BITS, anchor, head & 3
    if unlikely(kind == OWN_MASKS):
        open_own(level, head, wanted, column)
        return
    column.mask = mask_at(level.blocks, anchor + HEAD_BITS, kind)
    column.masks_end = mask_end(anchor + HEAD_BITS, kind, column.mask.fours)
    column.earlier = wanted * popcount(column.mask.bits)
    column.common, column.least, column.shift = wanted != BACKOFFS, wanted == COUNTS, 0
    column.skipped = 1 if level.values == 1 else ~<u64>0


cdef inline void open_gaps(const Tight *level, u64 anchor, TightColumn *column) noexcept nogil:
    """Open the column of ranks in the block at `anchor`."""
    open_values(level, anchor, level.values, column)
    column.mask = mask_at(level.blocks, column.masks_end, column.rank_kind)
    column.common, column.least, column.shift = 0, 0, bits_at(level.blocks, anchor) >> 2 & 15
    column.skipped = -<u64>(column.rank_kind == FULL_MASK)


cdef inline u64 anchor_of(const Tight *level, u32 node) noexcept nogil:
    return entry_of(level, node >> BLOCK_SHIFT).anchor


cdef inline Codes seek_code(const Tight *level, const TightColumn *column, u32 code) noexcept nogil:
    """Move past the codes of earlier columns, and `code` more."""
    cdef Codes codes
    cdef u32 passed = column.earlier + code, left = passed
    cdef u64 fours = fours_at(level.blocks, column.masks_end, column.rank_kind)
    cdef u64 classes = mask_end(column.masks_end, column.rank_kind, fours)
    cdef u64 last = classes - 1  # taken for a one, so that there is always a last one
    codes.blocks, codes.loaded = level.blocks, last & ~<u64>7
    codes.ones = (bits_at(level.blocks, last) | 1) << (last & 7)
    while <u32>popcount(codes.ones) <= left:
        left -= popcount(codes.ones)
        codes.loaded += 64
        codes.ones = load64(level.blocks + (codes.loaded >> 3))
    last = select_one(codes.ones, left)
    codes.ones &= ~<u64>1 << last
    codes.next_class = codes.loaded + last + 1
    codes.mantissa = column.mantissas - (codes.next_class - classes - passed) - code * column.shift
    codes.shift, codes.skipped = column.shift, column.skipped
    codes.bias = column.least - low_bits(column.shift)
    return codes


cdef inline u64 read_code(Codes *codes) noexcept nogil:
    while codes.ones == 0:
        codes.loaded += 64
        codes.ones = load64(codes.blocks + (codes.loaded >> 3))
    cdef u64 one = codes.loaded + trailing_zeros(codes.ones)
    cdef u64 width = one - codes.next_class + codes.shift, mask = low_bits(width & 63)
    codes.ones &= codes.ones - 1
    codes.next_class = one + 1
    codes.mantissa -= width
    cdef u64 number = codes.bias + mask + (bits_at(codes.blocks, codes.mantissa) & mask)
    return number + (number >= codes.skipped)
