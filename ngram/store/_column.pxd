"""Up to 64 numbers: one common value, a mask of the other numbers, and those as a run.

The first byte holds the common value and a code. A compact file has three more kinds of column,
each where it is smaller. See docs/format.md.
"""

from libc.string cimport memcpy

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport (
    BLOCK, MOST_EXTRA, Run, extra_bits, load64, low_bits, open_run, popcount, read_number, seek,
    sum_pairs, trailing_zeros, unlikely, write_run,
)
from ngram.store._golomb cimport (
    best_shift, open_golomb, read_golomb, seek_golomb, sum_golomb, write_golomb,
)

# Codes up to MOST_EXTRA are the `extra` of a run after a mask.
cdef enum:
    MASKED = 42  # plus the shift of a Golomb run after a mask
    MASKED_SHIFTS = 6
    SPARSE = 48  # plus the number of places, which stand for the mask
    MOST_PLACES = 7
    DENSE = 56  # a Golomb run of all 64 numbers: the first byte is 4 * DENSE plus the shift
    DENSE_SHIFTS = 32

cdef enum:
    COLUMN_HEADER = 9
    COLUMN_BYTES = 9 + 32 + 64 * 7 + 8  # the most that write_column touches

cdef struct Column:
    u64 common
    u64 others  # a bit for each number that is not the common one
    Run run
    bint golomb


cdef inline u32 commonest(const u64 *numbers, u32 count) noexcept nogil:
    """Return the commonest of the values 0 to 3."""
    cdef u64 tally = 0
    cdef u32 i, common = 0
    for i in range(count):  # a byte of `tally` for each of 0, 1, 2, 3 and more
        tally += <u64>1 << (min(numbers[i], <u64>4) << 3)
    for i in range(1, 4):
        if tally >> (i << 3) & 255 > tally >> (common << 3) & 255:
            common = i
    return common


cdef inline u8 *write_column(const u64 *numbers, u32 count, u8 *out, bint compact) noexcept nogil:
    cdef u64 rest[BLOCK]
    cdef u64 others = 0, common = commonest(numbers, count), differs
    cdef u32 i, extra, rest_count = 0
    for i in range(count):
        differs = numbers[i] != common
        others |= differs << i
        rest[rest_count] = numbers[i] - (numbers[i] > common)
        rest_count += differs
    extra = extra_bits(rest, rest_count)
    cdef u8 *end = out + COLUMN_HEADER
    cdef u64 places = others
    if compact and extra == 0 and rest_count <= MOST_PLACES:
        out[0] = <u8>(common | (SPARSE + rest_count) << 2)
        for i in range(rest_count):
            out[1 + i] = trailing_zeros(places)
            places &= places - 1
        end = out + 1 + rest_count
    else:
        out[0] = <u8>(common | extra << 2)
        memcpy(out + 1, &others, 8)
    end = write_run(rest, rest_count, extra, end, end + (rest_count + 1) // 2)
    if not compact or extra == MOST_EXTRA:  # then a class and its one could exceed a load
        return end

    cdef u32 bits, shift = best_shift(rest, rest_count, MASKED_SHIFTS, &bits)
    if COLUMN_HEADER + (bits + 7) // 8 < end - out:
        out[0] = <u8>(common | (MASKED + shift) << 2)
        memcpy(out + 1, &others, 8)
        end = write_golomb(rest, rest_count, shift, out + COLUMN_HEADER)
    if count == BLOCK and 2 * rest_count > BLOCK:
        shift = best_shift(numbers, BLOCK, DENSE_SHIFTS, &bits)
        if 1 + (bits + 7) // 8 < end - out:
            out[0] = 4 * DENSE + shift
            end = write_golomb(numbers, BLOCK, shift, out + 1)
    return end


cdef inline bint is_plain(const u8 *at) noexcept nogil:
    return at[0] < (MOST_EXTRA + 1) << 2


cdef inline Column open_plain(const u8 *at) noexcept nogil:
    cdef Column column
    column.common, column.others, column.golomb = at[0] & 3, load64(at + 1), False
    column.run = open_run(
        at + COLUMN_HEADER, at + COLUMN_HEADER + ((popcount(column.others) + 1) >> 1), at[0] >> 2
    )
    return column


cdef inline Column open_column(const u8 *at) noexcept nogil:
    cdef Column column
    cdef u32 i, places, code = at[0] >> 2
    if is_plain(at):
        return open_plain(at)
    if code >= DENSE:
        column.common, column.others, column.golomb = ~<u64>0, ~<u64>0, True
        column.run = open_golomb(at + 1, BLOCK, at[0] - 4 * DENSE)
    elif code >= SPARSE:
        places = code - SPARSE
        column.common, column.others, column.golomb = at[0] & 3, 0, False
        for i in range(places):
            column.others |= <u64>1 << (at[1 + i] & (BLOCK - 1))
        column.run = open_run(at + 1 + places, at + 1 + places + ((places + 1) >> 1), 0)
    else:
        column.common, column.others, column.golomb = at[0] & 3, load64(at + 1), True
        column.run = open_golomb(at + COLUMN_HEADER, popcount(column.others), code - MASKED)
    return column


cdef inline void seek_place(Column *column, u32 place) noexcept nogil:
    """Move a newly opened column past the other numbers before `place`."""
    if column.golomb:
        seek_golomb(&column.run, popcount(column.others & low_bits(place)))
    else:
        seek(&column.run, popcount(column.others & low_bits(place)))


cdef inline u64 read_other(Column *column) noexcept nogil:
    cdef u64 number = read_golomb(&column.run) if column.golomb else read_number(&column.run)
    return number + (number >= column.common)


cdef inline u64 read_place(Column *column, u32 place) noexcept nogil:
    """Read the number at `place`. The column must have been read or sought up to there."""
    return read_other(column) if column.others >> place & 1 else column.common


cdef inline u64 number_at(Column column, u32 place) noexcept nogil:
    if not column.others >> place & 1:
        return column.common
    seek_place(&column, place)
    return read_other(&column)


cdef inline u64 column_number(const u8 *at, u32 place) noexcept nogil:
    if unlikely(not is_plain(at)):
        return number_at(open_column(at), place)
    return number_at(open_plain(at), place)


cdef inline u64 sum_before(Column column, u32 place, u64 *number) noexcept nogil:
    """Return the sum of the numbers before `place`, and set `number` to the one there."""
    cdef u32 others = popcount(column.others & low_bits(place))
    cdef u64 total = (place - others) * column.common
    if column.golomb:
        total += sum_golomb(&column.run, others, column.common)
    else:
        for _ in range(others):
            total += read_other(&column)
    number[0] = read_place(&column, place)
    return total


cdef inline u64 column_sum(const u8 *at, u32 place, u64 *number) noexcept nogil:
    if unlikely(not is_plain(at)):
        return sum_before(open_column(at), place, number)
    cdef Column column = open_plain(at)
    cdef u32 others = popcount(column.others & low_bits(place))
    cdef u64 total = (place - others) * column.common
    if column.common <= 1:
        total += sum_pairs(&column.run, others, column.common)
        total += column.run.index * (column.common == 0)
    while column.run.index < others:
        total += read_other(&column)
    number[0] = read_place(&column, place)
    return total


cdef inline const u8 *read_column(const u8 *at, u32 start, u32 count, u64 *out) noexcept nogil:
    """Read `count` numbers, at least one, from `start`. Return the end of the bytes read."""
    cdef Column column = open_column(at)
    cdef u64 others = column.others >> start & ~<u64>0 >> (BLOCK - count)
    cdef u32 i
    for i in range(count):
        out[i] = column.common
    if start and others:
        seek_place(&column, start)
    while others:
        out[trailing_zeros(others)] = read_other(&column)
        others &= others - 1
    return column.run.mantissas + ((column.run.bit + 7) >> 3)
