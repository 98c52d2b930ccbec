"""Write the blocks and the index that _tight_block.pxd reads."""

from ngram.store._bits cimport bit_length, load64, low_bits, popcount
from ngram.store._column cimport commonest
from ngram.store._golomb cimport best_shift, golomb_bits, golomb_class
from ngram.store._tight_block cimport (
    BACKOFFS, BASE_BITS, COUNTS, EMPTY_MASK, FLAT_MASK, FULL_MASK, GROUP, HEAD_BITS,
    MOST_BLOCK_BYTES, OWN_MASKS, SHAPE_BITS, SPARSE_MASK, Entry,
)

cdef enum:
    RANK_SHIFTS = 16
    VALUE_SHIFTS = 32
    LEAST_BASE = 1 << 16  # a smaller base would save less than it takes

# One way to store a column.
cdef struct Plan:
    u64 numbers[BLOCK]  # what the codes hold
    u32 count
    u64 marks
    u32 kind
    u32 shift
    u64 least
    u32 common
    u32 bits  # of the mask and the codes


cdef inline u64 put_bits(u8 *out, u64 at, u64 value, u32 width) noexcept nogil:
    """Write up to 56 bits over zeros, and return their end."""
    cdef u64 merged = load64(out + (at >> 3)) | value << (at & 7)
    memcpy(out + (at >> 3), &merged, 8)
    return at + width


cdef void plan_mask(Plan *plan, u64 marks) noexcept nogil:
    cdef u64 pairs = marks | marks >> 1
    cdef u32 sparse = 16 + 4 * popcount((pairs | pairs >> 2) & 0x1111111111111111ULL)
    plan.marks, plan.kind, plan.bits = marks, EMPTY_MASK, 0
    if marks:
        plan.kind, plan.bits = SPARSE_MASK if sparse < BLOCK else FLAT_MASK, min(sparse, BLOCK)


cdef u64 put_mask(u8 *out, u64 at, const Plan *plan) noexcept nogil:
    cdef u64 four, marks, bits = plan.marks
    cdef u32 width = BLOCK
    if plan.kind == FULL_MASK:
        return put_bits(out, at, plan.least, BASE_BITS) if plan.common else at
    if plan.kind == EMPTY_MASK:
        return at
    if plan.kind == SPARSE_MASK:
        bits, width = 0, 16
        for four in range(16):
            marks = plan.marks >> 4 * four & 15
            bits |= <u64>(marks != 0) << four | marks << width
            width += 4 * (marks != 0)
    put_bits(out, at, <u32>bits, 32)
    put_bits(out, at + 32, bits >> 32, 32)
    return at + width


cdef void plan_own(const u64 *values, u32 filled, bint are_ranks, Plan *plan) noexcept nogil:
    """Choose the smallest shape for a column that has its own mask."""
    cdef u32 i, bits, shifts = RANK_SHIFTS if are_ranks else VALUE_SHIFTS
    cdef u64 marks = 0, least = 0 if are_ranks else 0xFFFFFFFFU
    for i in range(filled):
        least = min(least, values[i])
    plan.common = 0 if are_ranks else commonest(values, filled)
    plan.least, plan.count = min(least, <u64>3), 0
    for i in range(filled):
        marks |= <u64>(values[i] != plan.common) << i
        plan.numbers[plan.count] = values[i] - plan.least - (values[i] > plan.common)
        plan.count += values[i] != plan.common
    plan_mask(plan, marks)
    plan.shift = best_shift(plan.numbers, plan.count, shifts, &bits)
    plan.bits += bits
    if filled < BLOCK or 4 * plan.count < BLOCK:
        return
    cdef Plan full
    full.kind, full.count, full.common = FULL_MASK, BLOCK, least >= LEAST_BASE
    full.least = least if full.common else plan.least
    for i in range(BLOCK):
        full.numbers[i] = values[i] - full.least
    full.shift = best_shift(full.numbers, BLOCK, shifts, &full.bits)
    full.bits += BASE_BITS * full.common
    if full.bits <= plan.bits:
        plan[0] = full


cdef bint plan_shared(const u64 **columns, u32 values, u32 filled, Plan *plans) noexcept nogil:
    """Plan the columns of values under the first one's mask, unless a count is 0."""
    cdef u32 i, number
    cdef u64 marks = 0, least
    cdef Plan *plan
    for i in range(filled):
        if columns[<u32>COUNTS][i] == 0:
            return False
        for number in range(values):
            marks |= <u64>(columns[number][i] != <u64>(number != BACKOFFS)) << i
    for number in range(values):
        plan, least = plans + number, (number == COUNTS) + (values == 1)
        plan_mask(plan, marks if number == COUNTS else 0)
        plan.count = plan.shift = 0
        for i in range(filled):
            plan.numbers[plan.count] = columns[number][i] - least
            plan.count += marks >> i & 1
        plan.bits += golomb_bits(plan.numbers, plan.count, 0)
    return True


cdef u64 plan_block(Draft *draft, u32 values, Plan *plans) noexcept nogil:
    """Plan the values and then the ranks, and return the block's head with any shapes."""
    cdef const u64 *columns[3]
    cdef Plan shared[3]
    cdef Plan *plan
    cdef u32 number, own_bits = 0, shared_bits = 0
    columns[0], columns[1], columns[2] = draft.counts, draft.children, draft.backoffs
    plan_own(draft.gaps, draft.filled, True, plans + values)
    cdef u64 shape, shapes = 0, head = plans[values].kind | plans[values].shift << 2
    cdef bint can_share = plan_shared(columns, values, draft.filled, shared)
    for number in range(values):
        plan = plans + number
        plan_own(columns[number], draft.filled, False, plan)
        shape = plan.kind | plan.shift << 2 | (plan.least & 3) << 7 | plan.common << 9
        shapes |= shape << SHAPE_BITS * number
        own_bits += SHAPE_BITS + plan.bits
        shared_bits += shared[number].bits if can_share else 0
    if not can_share or own_bits < shared_bits:
        return head | OWN_MASKS << 6 | shapes << HEAD_BITS
    memcpy(plans, shared, values * sizeof(Plan))
    return head | plans[0].kind << 6


cdef u64 append_tight(vector[u8] *blocks, Draft *draft, u32 values) except? 0 nogil:
    """Add the draft's block straight after the last one's bits, and return its anchor."""
    cdef Plan plans[4]
    cdef const Plan *plan
    cdef u64 head = plan_block(draft, values, plans), anchor = draft.bits_written
    cdef u32 i, number, kind
    for number in range(values + 1):
        plan = plans + number
        for i in range(plan.count):
            anchor += golomb_class(plan.numbers[i], plan.shift) + plan.shift
    blocks.resize(blocks.size() + MOST_BLOCK_BYTES)
    cdef u8 *out = blocks.data()
    cdef u32 shapes = values if head >> 6 & 3 == OWN_MASKS else 0
    cdef u64 mantissa = anchor, at = put_bits(out, anchor, head, HEAD_BITS + SHAPE_BITS * shapes)
    for number in range(values + 1):
        at = put_mask(out, at, plans + number)
    for number in range(values + 1):
        plan = plans + number
        for i in range(plan.count):
            kind = golomb_class(plan.numbers[i], plan.shift)
            at = put_bits(out, at + kind, 1, 1)
            mantissa -= kind + plan.shift
            put_bits(out, mantissa, plan.numbers[i] - (low_bits(kind) << plan.shift), 0)
    blocks.resize((at + 7) >> 3)
    draft.bits_written = at
    return anchor


cdef tuple tight_index(const vector[Entry] &entries, bint inner):
    """Return a level's index, and the bits in an entry of a block's anchor and its first child."""
    cdef u64 anchor, child, at = 0, anchors = 1, children = 0
    cdef size_t i
    for i in range(entries.size()):
        anchors |= entries[i].anchor - (entries[i - i % GROUP].anchor & ~<u64>7)
        children |= entries[i].first_child - entries[i - i % GROUP].first_child
    cdef u32 anchor_bits = bit_length(anchors), child_bits = bit_length(children)
    cdef vector[u8] index = vector[u8](16 * entries.size() + 16)
    for i in range(entries.size()):
        if i % GROUP == 0:
            anchor, child = entries[i].anchor & ~<u64>7, entries[i].first_child
            at = put_bits(index.data(), at, anchor >> 3, 32)
            at = put_bits(index.data(), at, child, 32 * inner)
        at = put_bits(index.data(), at, entries[i].anchor - anchor, anchor_bits)
        at = put_bits(index.data(), at, entries[i].first_child - child, child_bits)
    return copied(index.data(), (at + 31) // 32 * 4), anchor_bits, child_bits
