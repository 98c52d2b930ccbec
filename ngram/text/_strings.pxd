"""Byte strings interned to dense ids. Lookups are inline, for other modules' loops."""

from libc.string cimport memcpy

from ngram._types cimport i64, u8, u32, u64


cdef extern from "ngram/_portable.h":
    void prefetch_slot "ngram_prefetch"(const void* address) noexcept nogil


cdef extern from *:
    """
    static const unsigned long long NGRAM_BYTE_MASKS[2][12] = {
        {0, 0xFF, 0xFFFF, 0xFFFFFF, 0xFFFFFFFF, 0xFFFFFFFFFF, 0xFFFFFFFFFFFF, 0xFFFFFFFFFFFFFF,
         ~0ULL, ~0ULL, ~0ULL, ~0ULL},
        {0, 0, 0, 0, 0, 0, 0, 0, 0, 0xFF, 0xFFFF, 0xFFFFFF}};
    """
    # By a string's length, the bytes that it fills of a key's head and tail. Shifts are slower.
    const u64 BYTE_MASKS "NGRAM_BYTE_MASKS"[2][12]


cdef enum:
    INLINE_BYTES = 11  # a string up to this long is compared without a visit to the arena


cdef struct Key:
    u64 head  # the first 8 bytes, padded with zeros
    u32 tail  # the next 3, and above them the length capped at 255
    u64 hashed


cdef struct Slot:
    u64 head
    u32 tail
    u32 entry  # id + 1, or 0 if the slot is free


cdef struct Strings:
    Slot* slots  # linear probing, at most half full
    u64 mask  # slots - 1
    u8* arena  # the strings back to back, then at least 16 spare bytes
    u64 arena_capacity
    u64* starts  # string i is arena[starts[i]:starts[i + 1]]
    u64 size


cdef i64 strings_append(Strings* table, const u8* text, size_t length, Key key) except -1 nogil
cdef bint strings_equal(const Strings* table, u64 id_, const u8* text, size_t length) noexcept nogil
cdef u64 hash_rest(u64 hashed, const u8* text, size_t length) noexcept nogil


cdef inline u64 eight_bytes(const u8* at, const u8* end) noexcept nogil:
    """Load the next eight bytes, the first one lowest, with zeros past the end."""
    cdef u64 chunk = 0
    cdef Py_ssize_t i
    if end - at >= 8:
        memcpy(&chunk, at, 8)
    else:
        for i in range(end - at):
            chunk |= <u64>at[i] << (8 * i)
    return chunk


cdef inline Key key_from(const u8* text, size_t length, u64 first, u64 second) noexcept nogil:
    """Make a string's key from the 16 bytes at its start, ignoring those past its end."""
    cdef Key key
    cdef size_t kept = min(length, <size_t>INLINE_BYTES)
    key.head = first & BYTE_MASKS[0][kept]
    key.tail = second & BYTE_MASKS[1][kept] | min(length, <size_t>255) << 24
    key.hashed = key.head + key.tail * 0x9E3779B97F4A7C15ULL
    if length > INLINE_BYTES:
        key.hashed = hash_rest(key.hashed, text, length)
    key.hashed = (key.hashed ^ (key.hashed >> 32)) * 0xD6E8FEB86659FD93ULL
    key.hashed ^= key.hashed >> 32
    return key


cdef inline Key key_of(const u8* text, size_t length) noexcept nogil:
    cdef u64 second = eight_bytes(text + 8, text + length) if length > 8 else 0
    return key_from(text, length, eight_bytes(text, text + length), second)


cdef inline const u8* strings_get(const Strings* table, u64 id_, size_t* length) noexcept nogil:
    """Return the bytes of a string. They move when the table grows."""
    length[0] = table.starts[id_ + 1] - table.starts[id_]
    return table.arena + table.starts[id_]


cdef inline i64 strings_probe(
    const Strings* table, const u8* text, size_t length, Key key
) noexcept nogil:
    cdef u64 at = key.hashed & table.mask
    cdef const Slot* slot
    while True:
        slot = table.slots + at
        if slot.head == key.head and slot.tail == key.tail:
            if length <= INLINE_BYTES or strings_equal(table, slot.entry - 1, text, length):
                return <i64>slot.entry - 1
        if slot.entry == 0:
            return -1
        at = (at + 1) & table.mask


cdef inline i64 strings_find(const Strings* table, const u8* text, size_t length) noexcept nogil:
    """Return the id of a string, or -1."""
    return strings_probe(table, text, length, key_of(text, length))


cdef inline i64 strings_add(Strings* table, const u8* text, size_t length) except -1 nogil:
    """Return a string's id, adding it if new. A new one must not lie in this table's arena."""
    cdef Key key = key_of(text, length)
    cdef i64 id_ = strings_probe(table, text, length, key)
    return id_ if id_ >= 0 else strings_append(table, text, length, key)


cdef class StringTable:
    cdef Strings table

    cdef str string(self, u64 id_)
    cdef int reserve(self, u64 size) except -1 nogil
