"""Byte strings interned to dense ids. The lookups are inline so that other modules' loops get them."""

from libc.string cimport memcmp, memcpy

from ngram._types cimport i64, u8, u32, u64


cdef extern from *:
    """
    #if defined(__GNUC__)
    #define ngram_prefetch_slot(address) __builtin_prefetch(address)
    #else
    #define ngram_prefetch_slot(address) ((void)0)
    #endif
    """
    void prefetch_slot "ngram_prefetch_slot"(const void* address) noexcept nogil


# A string of up to 8 bytes is compared inside its slot, without a visit to the arena.
cdef struct Slot:
    u64 head  # the first 8 bytes, padded with zeros
    u32 check  # 24 bits of the hash, then the length capped at 255
    u32 entry  # id + 1, or 0 if the slot is free


cdef struct Strings:
    Slot* slots  # linear probing, at most half full
    u64 mask  # slots - 1
    u8* arena  # the strings back to back, then at least 8 spare bytes
    u64 arena_capacity
    u64* starts  # string i is arena[starts[i]:starts[i + 1]]
    u64 size


cdef i64 strings_append(
    Strings* table, const u8* text, size_t length, u64 head, u64 hashed
) except -1 nogil


cdef inline u64 head_of(const u8* text, size_t length) noexcept nogil:
    cdef u64 head = 0
    cdef size_t i
    if length >= 8:
        memcpy(&head, text, 8)
    else:
        for i in range(length):
            head |= <u64>text[i] << (8 * i)
    return head


cdef inline u64 hash_of(const u8* text, size_t length, u64 head) noexcept nogil:
    cdef u64 hashed = head + length
    cdef u64 chunk = 0
    cdef size_t at = 8
    while at < length:
        memcpy(&chunk, text + min(at, length - 8), 8)
        hashed *= 0x9E3779B97F4A7C15ULL
        hashed = (hashed ^ (hashed >> 32)) + chunk
        at += 8
    hashed = (hashed ^ (hashed >> 32)) * 0xD6E8FEB86659FD93ULL
    return hashed ^ (hashed >> 32)


cdef inline u32 check_of(size_t length, u64 hashed) noexcept nogil:
    return <u32>(hashed >> 40) << 8 | <u32>min(length, <size_t>255)


cdef inline const u8* strings_get(const Strings* table, u64 id_, size_t* length) noexcept nogil:
    """The bytes of a string. They move when the table grows."""
    length[0] = table.starts[id_ + 1] - table.starts[id_]
    return table.arena + table.starts[id_]


cdef inline i64 strings_probe(
    const Strings* table, const u8* text, size_t length, u64 head, u64 hashed
) noexcept nogil:
    cdef u32 check = check_of(length, hashed)
    cdef u64 at = hashed & table.mask
    cdef const Slot* slot
    cdef const u8* known
    cdef size_t known_length = 0
    while True:
        slot = table.slots + at
        if slot.entry == 0:
            return -1
        if slot.head == head and slot.check == check:
            if length <= 8:
                return slot.entry - 1
            known = strings_get(table, slot.entry - 1, &known_length)
            if known_length == length and memcmp(known + 8, text + 8, length - 8) == 0:
                return slot.entry - 1
        at = (at + 1) & table.mask


cdef inline i64 strings_find(const Strings* table, const u8* text, size_t length) noexcept nogil:
    """The id of a string, or -1."""
    cdef u64 head = head_of(text, length)
    return strings_probe(table, text, length, head, hash_of(text, length, head))


cdef inline i64 strings_add(Strings* table, const u8* text, size_t length) except -1 nogil:
    """The id of a string, which is added if new. A new one must not lie in this table's arena."""
    cdef u64 head = head_of(text, length)
    cdef u64 hashed = hash_of(text, length, head)
    cdef i64 id_ = strings_probe(table, text, length, head, hashed)
    return id_ if id_ >= 0 else strings_append(table, text, length, head, hashed)


cdef class StringTable:
    cdef Strings table

    cdef str string(self, u64 id_)
    cdef int reserve(self, u64 size) except -1 nogil
