"""Whole numbers in a few bits each. docs/format.md draws the layout.

A run holds a 4-bit class for each number and then their mantissas: class c stands for
2^c - 1 plus a c-bit mantissa. Class 15 has `extra` more bits, enough for the run's largest.
Readers load 8 bytes at a time, so 8 readable bytes must follow any run.
"""

from libc.string cimport memcpy

from ngram._types cimport u8, u16, u32, u64

cdef extern from "ngram/_portable.h":
    int popcount "ngram_popcount"(u64) noexcept nogil
    int leading_zeros "ngram_leading_zeros"(u64) noexcept nogil
    int trailing_zeros "ngram_trailing_zeros"(u64) noexcept nogil
    void prefetch "ngram_prefetch"(const void *) noexcept nogil

cdef extern from *:
    """
    static const unsigned short CLASS_MASKS[15] = {
        0, 1, 3, 7, 15, 31, 63, 127, 255, 511, 1023, 2047, 4095, 8191, 16383};

    struct NgramPair { unsigned short masks[2], least[2]; unsigned char first, both, wide; };
    struct NgramPairs {
        NgramPair of[256];
        constexpr NgramPairs() : of() {
            for (int byte = 0; byte < 256; byte++) {
                NgramPair &pair = of[byte];
                int first = byte & 15, second = byte >> 4;
                pair.masks[0] = (1 << first) - 1, pair.masks[1] = (1 << second) - 1;
                pair.least[0] = pair.masks[0] + pair.masks[1];
                pair.least[1] = pair.least[0] + (first > 0) + (second > 0);
                pair.first = first, pair.both = first + second;
                pair.wide = first == 15 || second == 15;
            }
        }
    };
    static constexpr NgramPairs CLASS_PAIRS;
    """
    const u16 CLASS_MASKS[15]  # 2^c - 1: a load is quicker than a variable shift
    # What a byte of two classes says.
    ctypedef struct Pair "NgramPair":
        u16 masks[2]
        u16 least[2]  # the least sum of the numbers; and with 1 added to each that is not 0
        u8 first  # the width of the first mantissa
        u8 both
        u8 wide  # whether a class is 15, so that the rest does not hold
    const Pair PAIRS "CLASS_PAIRS.of"[256]
    bint unlikely(bint) noexcept nogil

cdef enum:
    BLOCK = 64
    BLOCK_SHIFT = 6
    NUMBER_BITS = 56  # the most that one unaligned load is sure to hold
    MOST_EXTRA = NUMBER_BITS - 15

cdef struct Run:
    const u8 *classes
    const u8 *mantissas
    u64 index
    u64 bit
    u32 extra


cdef inline u64 load64(const u8 *at) noexcept nogil:
    cdef u64 value
    memcpy(&value, at, 8)
    return value


cdef inline u32 load32(const u8 *at) noexcept nogil:
    cdef u32 value
    memcpy(&value, at, 4)
    return value


cdef inline u16 load16(const u8 *at) noexcept nogil:
    cdef u16 value
    memcpy(&value, at, 2)
    return value


cdef inline void prefetch_lines(const u8 *start, int lines) noexcept nogil:
    """Ask for this many lines of the processor's cache, from `start` on."""
    cdef int line
    for line in range(lines):
        prefetch(start + 64 * line)


cdef inline u64 low_bits(u32 count) noexcept nogil:
    """Return a mask of the lowest `count` bits. `count` is below 64."""
    return (<u64>1 << count) - 1


cdef inline u32 bit_length(u64 value) noexcept nogil:
    return 64 - leading_zeros(value) if value else 0


cdef inline u32 extra_bits(const u64 *numbers, u64 count) noexcept nogil:
    cdef u64 i, union_ = 0x7FFF
    for i in range(count):
        union_ |= numbers[i]
    return bit_length(union_) - 15


cdef inline u8 *write_run(
    const u64 *numbers, u64 count, u32 extra, u8 *classes, u8 *mantissas
) noexcept nogil:
    """Write a run and return the end of its mantissas. Up to 8 bytes past it are overwritten."""
    cdef u64 i, pending = 0
    cdef u32 kind, filled = 0, pair = 0
    for i in range(count):
        kind = min(<u32>(63 - leading_zeros(numbers[i] + 1)), <u32>15)
        pair = pair >> 4 | kind << 4
        classes[i >> 1] = <u8>pair
        pending |= (numbers[i] - low_bits(kind)) << filled
        filled += kind + ((kind + 1) >> 4) * extra
        memcpy(mantissas, &pending, 8)
        mantissas += filled >> 3
        pending >>= filled & 56
        filled &= 7
    if count & 1:
        classes[count >> 1] = <u8>(pair >> 4)
    return mantissas + (filled > 0)


cdef inline Run open_run(const u8 *classes, const u8 *mantissas, u32 extra) noexcept nogil:
    cdef Run run
    run.classes, run.mantissas, run.extra = classes, mantissas, extra
    run.index = run.bit = 0
    return run


cdef inline u64 read_number(Run *run) noexcept nogil:
    cdef u32 kind = run.classes[run.index >> 1] >> ((run.index & 1) << 2) & 15
    cdef u64 bits = load64(run.mantissas + (run.bit >> 3)) >> (run.bit & 7)
    run.index += 1
    run.bit += kind
    if kind == 15:
        run.bit += run.extra
        return 0x7FFF + (bits & low_bits(15 + run.extra))
    return CLASS_MASKS[kind] + (bits & CLASS_MASKS[kind])


cdef inline u64 pair_mantissas(Run *run, const Pair *pair, u64 *second) noexcept nogil:
    """Pass the mantissas of a pair that is not wide, and return the first."""
    cdef u64 bits = load64(run.mantissas + (run.bit >> 3)) >> (run.bit & 7)
    run.bit += pair.both
    second[0] = bits >> pair.first & pair.masks[1]
    return bits & pair.masks[0]


cdef inline u64 sum_pairs(Run *run, u32 count, u32 raised) noexcept nogil:
    """Sum up to `count` numbers of a newly opened run. Stop early at a class of 15.

    If `raised` is 1, each number that is not 0 counts as 1 more.
    """
    cdef const Pair *pair
    cdef u64 second, total = 0
    while run.index < count:
        pair = &PAIRS[run.classes[run.index >> 1] & (0xFF if run.index + 1 < count else 0x0F)]
        if unlikely(pair.wide):
            return total
        total += pair.least[raised] + pair_mantissas(run, pair, &second)
        total += second
        run.index += 2
    run.index = count
    return total


cdef inline u64 mantissa_bits(u64 classes, u32 extra) noexcept nogil:
    """Return the summed widths of the mantissas of 16 classes."""
    cdef u64 low = 0x0F0F0F0F0F0F0F0FULL
    cdef u64 widest = classes & classes >> 2
    widest &= widest >> 1 & 0x1111111111111111ULL
    return (
        ((classes & low) + (classes >> 4 & low)) * 0x0101010101010101ULL >> 56
    ) + popcount(widest) * extra


cdef inline void seek(Run *run, u32 index) noexcept nogil:
    """Move a newly opened run to its number `index`."""
    cdef u32 i, whole = index >> 4
    for i in range(whole):
        run.bit += mantissa_bits(load64(run.classes + 8 * i), run.extra)
    run.bit += mantissa_bits(
        load64(run.classes + 8 * whole) & low_bits((index & 15) << 2), run.extra
    )
    run.index = index
