"""Read the lines of an ARPA section as records: the words, then the line, value and backoff."""

import numpy as np

from libc.math cimport INFINITY, llround, pow
from libc.string cimport memchr, memcmp

from ngram._types cimport BOS, EOS, MASKED, MAX_ORDER, i64, u8, u32, u64
from ngram.scoring._scorer cimport CERTAIN, LOG_STEPS
from ngram.text._strings cimport StringTable, strings_add, strings_find

PAYLOAD_FIELDS = 4  # the line number's low and high halves, the value, the backoff

cdef double LOG_LIMIT = 199  # keeps a value above 0 and within 32 bits
cdef double ROUNDING = 0.01  # a log10 probability up to this is a toolkit's inexact 0

cdef enum Fault:
    NONE
    FIELDS
    PROBABILITY
    POSITIVE
    BACKOFF
    TOP_BACKOFF
    WORD

cdef struct Field:
    const u8 *start
    const u8 *stop


class MalformedLineError(Exception):
    """A line of an ARPA file is wrong. The arguments are its number and the cause."""


cpdef u32 stored_probability(double log10) noexcept nogil:
    return CERTAIN + llround(min(max(log10, -LOG_LIMIT), 0) * LOG_STEPS)


cdef u32 stored_backoff(double log10) noexcept nogil:
    return llround(min(abs(log10), LOG_LIMIT) * LOG_STEPS) << 1 | (log10 < 0)


cdef inline bint is_space(u8 byte) noexcept nogil:
    return byte == c" " or c"\t" <= byte <= c"\r"


cdef int split(const u8 *at, const u8 *end, Field *fields) noexcept nogil:
    """Split a line into fields, stopping at one more than any line may have."""
    cdef int count = 0
    while count < MAX_ORDER + 3:
        while at < end and is_space(at[0]):
            at += 1
        if at == end:
            break
        fields[count].start = at
        while at < end and not is_space(at[0]):
            at += 1
        fields[count].stop = at
        count += 1
    return count


cdef bint spells(Field field, const char *text, i64 length) noexcept nogil:
    return field.stop - field.start == length and memcmp(field.start, text, length) == 0


cdef double read_sign(Field *field) noexcept nogil:
    cdef u8 sign = field.start[0] if field.start < field.stop else 0
    field.start += sign == c"-" or sign == c"+"
    return -1 if sign == c"-" else 1


cdef i64 read_digits(Field *field, double *value) noexcept nogil:
    cdef const u8 *start = field.start
    while field.start < field.stop and c"0" <= field.start[0] <= c"9":
        value[0] = 10 * value[0] + (field.start[0] - c"0")
        field.start += 1
    return field.start - start


cdef bint read_decimal(Field field, double *value) noexcept nogil:
    """Parse a number without strtod, which depends on the process's locale."""
    cdef double sign = read_sign(&field), exponent = 0, exponent_sign = 1
    if spells(field, "inf", 3) or spells(field, "Inf", 3) or spells(field, "Infinity", 8):
        value[0] = sign * INFINITY
        return True
    value[0] = 0
    cdef i64 decimals = 0, digits = read_digits(&field, value)
    if field.start < field.stop and field.start[0] == c".":
        field.start += 1
        decimals = read_digits(&field, value)
    if field.start < field.stop and field.start[0] | 32 == c"e":
        field.start += 1
        exponent_sign = read_sign(&field)
        if read_digits(&field, &exponent) == 0:
            return False
    if value[0] == INFINITY:
        return False
    value[0] *= sign * pow(10, exponent_sign * exponent - decimals)
    return digits + decimals > 0 and field.start == field.stop and value[0] == value[0]


cdef Fault read_entry(
    const Field *fields, int count, int length, int order, StringTable words, bint masked,
    u32 *record, int *culprit,
) except? WORD nogil:
    cdef double probability, backoff = 0
    cdef i64 word
    cdef int i
    if not read_decimal(fields[0], &probability):
        return PROBABILITY
    if not length < count <= length + 2:
        return FIELDS
    if probability > ROUNDING:
        return POSITIVE
    if count == length + 2:
        culprit[0] = length + 1
        if not read_decimal(fields[length + 1], &backoff) or backoff > LOG_LIMIT / order:
            return BACKOFF
        if backoff and length == order:
            return TOP_BACKOFF
    for i in range(1, length + 1):
        if length == 1:
            word = strings_add(&words.table, fields[i].start, fields[i].stop - fields[i].start)
        else:
            word = strings_find(&words.table, fields[i].start, fields[i].stop - fields[i].start)
        if word < 0 or (word == MASKED and length > 1 and not masked):
            culprit[0] = i
            return WORD
        record[i - 1] = word
    record[order + 2] = stored_probability(probability)
    record[order + 3] = stored_backoff(backoff)
    return NONE


cdef bint is_reachable(const u32 *record, int length) noexcept nogil:
    """Say whether a sentence could hold the n-gram, with `<s>` only first and `</s>` only last."""
    cdef int i
    for i in range(1, length):
        if record[i] == BOS or record[i - 1] == EOS:
            return False
    return True


def read_entries(
    bytes text not None, u64 line, int length, int order, StringTable words not None, bint masked
):
    """Parse `text`, whose first line is `line`, into records, and count its entries.

    Unigrams are added to `words`. Longer n-grams only read it, so they may run in parallel.
    `words` always has the markers, so `masked` says whether `_UNK_` was among the unigrams.
    """
    if not 1 <= length <= order <= MAX_ORDER:
        raise ValueError("no such section")
    found = np.zeros((text.count(b"\n") + 1, order + PAYLOAD_FIELDS), np.uint32)
    cdef u32[:, ::1] records = found
    cdef const u8 *at = text
    cdef const u8 *end = at + len(text)
    cdef const u8 *line_end
    cdef Field fields[MAX_ORDER + 3]
    cdef Py_ssize_t kept = 0, entries = 0
    cdef int count = 0, culprit = 0
    cdef Fault fault = NONE
    with nogil:
        while at < end:
            line_end = <const u8 *>memchr(at, c"\n", end - at)
            if line_end == NULL:
                line_end = end
            count, culprit = split(at, line_end, fields), 0
            if count:
                fault = read_entry(
                    fields, count, length, order, words, masked, &records[kept, 0], &culprit
                )
                if fault != NONE:
                    break
                records[kept, order], records[kept, order + 1] = <u32>line, line >> 32
                kept += is_reachable(&records[kept, 0], length)
                entries += 1
            at, line = line_end + 1, line + 1
    if fault == NONE:
        return found[:kept], entries
    shown = fields[culprit].start[: fields[culprit].stop - fields[culprit].start]
    shown = repr(shown.decode(errors="replace")[:40])
    raise MalformedLineError(line, {
        FIELDS: f"a {length}-gram needs a probability, {length} word(s) and at most a backoff",
        PROBABILITY: f"{shown} is not a log10 probability",
        POSITIVE: f"the log10 probability {shown} is above 0",
        BACKOFF: f"{shown} is not a log10 backoff weight",
        TOP_BACKOFF: f"the highest order has no backoff weights, but this line has {shown}",
        WORD: f"the word {shown} is not among the 1-grams",
    }[fault])
