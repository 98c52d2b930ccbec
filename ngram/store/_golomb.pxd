"""A run in exponential Golomb codes: smaller than one with 4-bit classes, and slower to enter.

Number n has class c = floor(log2((n >> shift) + 1)), and stands for (2^c - 1) << shift plus a
mantissa of c + shift bits. The classes come first, each as c zeros and a one, then the mantissas.
A Run holds the shift as `extra`, and the bit at which the next class starts as `index`.
"""

from libc.string cimport memcpy

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport Run, leading_zeros, load64, low_bits, popcount, trailing_zeros


cdef inline u32 golomb_class(u64 number, u32 shift) noexcept nogil:
    return 63 - leading_zeros((number >> shift) + 1)


cdef inline u32 golomb_bits(const u64 *numbers, u32 count, u32 shift) noexcept nogil:
    cdef u32 i, classes = 0
    for i in range(count):
        classes += golomb_class(numbers[i], shift)
    return 2 * classes + count * (1 + shift)


cdef inline u32 best_shift(const u64 *numbers, u32 count, u32 shifts, u32 *bits) noexcept nogil:
    """Return the shift, below `shifts`, after which the run's `bits` stop falling."""
    cdef u32 shift = 0, fewer
    bits[0] = golomb_bits(numbers, count, 0)
    while shift + 1 < shifts:
        fewer = golomb_bits(numbers, count, shift + 1)
        if fewer >= bits[0]:
            break
        shift, bits[0] = shift + 1, fewer
    return shift


cdef inline u8 *write_golomb(const u64 *numbers, u32 count, u32 shift, u8 *out) noexcept nogil:
    """Write a run and return its end. Up to 8 bytes past the end are overwritten."""
    cdef u64 number, pending = 0
    cdef u32 i, kind, filled = 0
    for i in range(2 * count):
        number = numbers[i if i < count else i - count]
        kind = golomb_class(number, shift)
        if i < count:
            pending |= <u64>1 << kind << filled
            filled += kind + 1
        else:
            pending |= (number - (low_bits(kind) << shift)) << filled
            filled += kind + shift
        memcpy(out, &pending, 8)
        out += filled >> 3
        pending >>= filled & 56
        filled &= 7
    return out + (filled > 0)


cdef inline u32 bytes_at_most(u64 values, u64 limit) noexcept nogil:
    """Count the bytes of `values` that are at most `limit`. Every byte is below 128."""
    cdef u64 tops = 0x8080808080808080ULL
    return popcount(((limit * 0x0101010101010101ULL | tops) - values) & tops)


cdef inline u32 select_one(u64 bits, u32 rank) noexcept nogil:
    """Find the set bit that has `rank` set bits below it, by running sums of bytes, then bits."""
    cdef u64 each = 0x0101010101010101ULL, sums = bits - (bits >> 1 & 0x5555555555555555ULL)
    sums = (sums & 0x3333333333333333ULL) + (sums >> 2 & 0x3333333333333333ULL)
    sums = ((sums + (sums >> 4)) & 0x0F0F0F0F0F0F0F0FULL) * each
    cdef u32 place = 8 * bytes_at_most(sums, rank)
    rank -= sums << 8 >> place & 255
    sums = ((bits >> place & 255) * each & 0x8040201008040201ULL) + 0x7F7F7F7F7F7F7F7FULL
    return place + bytes_at_most((sums >> 7 & each) * each, rank)


cdef inline u32 class_bits(const u8 *classes, u32 count) noexcept nogil:
    """Return the length in bits of the first `count` classes."""
    cdef u32 bit = 0
    if count == 0:
        return 0
    cdef u64 bits = load64(classes)
    while <u32>popcount(bits) < count:
        count -= popcount(bits)
        bit += 64
        bits = load64(classes + (bit >> 3))
    return bit + select_one(bits, count - 1) + 1


cdef inline Run open_golomb(const u8 *at, u32 count, u32 shift) noexcept nogil:
    cdef Run run
    run.classes = run.mantissas = at
    run.index, run.bit, run.extra = 0, class_bits(at, count), shift
    return run


cdef inline void seek_golomb(Run *run, u32 index) noexcept nogil:
    """Move a newly opened run to its number `index`."""
    run.index = class_bits(run.classes, index)
    run.bit += run.index - index + index * run.extra


cdef inline u64 read_golomb(Run *run) noexcept nogil:
    cdef u32 kind = trailing_zeros(load64(run.classes + (run.index >> 3)) >> (run.index & 7))
    cdef u64 bits = load64(run.mantissas + (run.bit >> 3)) >> (run.bit & 7)
    cdef u64 mask = low_bits(kind + run.extra)
    run.index += kind + 1
    run.bit += kind + run.extra
    return mask - low_bits(run.extra) + (bits & mask)


cdef inline u64 sum_golomb(Run *run, u32 count, u64 skipped) noexcept nogil:
    """Add up the first `count` numbers of a new run, each plus 1 if it is `skipped` or more."""
    cdef u64 number, mask, total = 0, ones = load64(run.classes), least = low_bits(run.extra)
    cdef u32 width, stop, loaded = 0, start = 0, bit = run.bit
    for _ in range(count):  # the classes stay in a register, so that no load waits for another
        while ones == 0:
            loaded += 64
            ones = load64(run.classes + (loaded >> 3))
        stop = loaded + trailing_zeros(ones)
        ones &= ones - 1
        width = stop - start + run.extra
        mask = low_bits(width)
        number = mask - least + (load64(run.mantissas + (bit >> 3)) >> (bit & 7) & mask)
        total += number + (number >= skipped)
        start, bit = stop + 1, bit + width
    run.index, run.bit = start, bit
    return total
