"""Byte strings interned to dense ids, in order of first insertion."""

from cpython.unicode cimport PyUnicode_AsUTF8AndSize, PyUnicode_DecodeUTF8
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp, memcpy
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ngram._types cimport MARKER_COUNT, i64, u8, u32, u64

import numpy as np

from ngram.errors import LimitError


# Slots are visited at random, so with small pages most visits would also miss the TLB.
cdef extern from *:
    """
    #include <stdlib.h>
    #include <string.h>
    #if defined(__linux__)
    #include <sys/mman.h>
    #endif
    static void* ngram_zeroed_slots(size_t size) {
    #if defined(MADV_HUGEPAGE)
        const size_t huge_page = 2 << 20;
        if (size >= huge_page) {
            void* block = aligned_alloc(huge_page, size);
            if (block) {
                madvise(block, size, MADV_HUGEPAGE);
                memset(block, 0, size);
            }
            return block;
        }
    #endif
        return calloc(size, 1);
    }
    """
    void* zeroed_slots "ngram_zeroed_slots"(size_t power_of_two) noexcept nogil


cdef enum:
    BATCH = 32  # lookups whose cache misses overlap

cdef u64 MAX_STRINGS = 0xFFFFFFFEULL


cdef void* resized(void* block, size_t size) except NULL nogil:
    block = realloc(block, size)
    if block == NULL:
        with gil:
            raise MemoryError
    return block


cdef u64 hash_rest(u64 hashed, const u8* text, size_t length) noexcept nogil:
    cdef u64 chunk = 0
    cdef size_t at = INLINE_BYTES
    while at < length:
        memcpy(&chunk, text + min(at, length - 8), 8)
        hashed = (hashed ^ (hashed >> 32)) * 0x9E3779B97F4A7C15ULL + chunk
        at += 8
    return hashed


cdef bint strings_equal(
    const Strings* table, u64 id_, const u8* text, size_t length
) noexcept nogil:
    cdef size_t known_length = 0
    cdef const u8* known = strings_get(table, id_, &known_length)
    return known_length == length and memcmp(known, text, length) == 0


cdef inline void place(Slot* slots, u64 mask, Key key, u64 id_) noexcept nogil:
    cdef u64 at = key.hashed & mask
    while slots[at].entry:
        at = (at + 1) & mask
    slots[at] = Slot(key.head, key.tail, id_ + 1)


cdef inline Key stored_key(const u8* text, size_t length) noexcept nogil:
    """Return `key_of` for a string in an arena, where 16 bytes can always be read."""
    return key_from(text, length, eight_bytes(text, text + 8), eight_bytes(text + 8, text + 16))


cdef int make_room(Strings* table, u64 size) except -1 nogil:
    """Grow the slots and the starts so that they hold `size` strings."""
    cdef u64 capacity = 16
    cdef u64 id_
    cdef size_t length = 0
    cdef const u8* text
    while capacity < 2 * size:
        capacity *= 2
    if capacity <= table.mask + 1:
        return 0
    table.starts = <u64*>resized(table.starts, (capacity // 2 + 1) * sizeof(u64))
    cdef Slot* slots = <Slot*>zeroed_slots(capacity * sizeof(Slot))
    if slots == NULL:
        with gil:
            raise MemoryError
    for id_ in range(table.size):
        text = strings_get(table, id_, &length)
        place(slots, capacity - 1, stored_key(text, length), id_)
    free(table.slots)
    table.slots = slots
    table.mask = capacity - 1
    return 0


cdef i64 strings_append(Strings* table, const u8* text, size_t length, Key key) except -1 nogil:
    """Add a string that is known to be absent."""
    cdef u64 start = table.starts[table.size]
    cdef u64 needed = start + length + 16
    if table.size == MAX_STRINGS:
        with gil:
            raise LimitError(f"The text has over {MAX_STRINGS:,} distinct words; use less text.")
    if 2 * table.size > table.mask:
        make_room(table, table.size + 1)
    if needed > table.arena_capacity:
        table.arena = <u8*>resized(table.arena, 2 * needed)
        table.arena_capacity = 2 * needed
    memcpy(table.arena + start, text, length)
    table.size += 1
    table.starts[table.size] = start + length
    place(table.slots, table.mask, key, table.size - 1)
    return table.size - 1


cdef int add_from(
    Strings* table, const Strings* source, const u32* ids, u64 count, u32* new_ids
) except -1 nogil:
    """Add the strings of `source` that `ids` names, or its first `count` if `ids` is NULL."""
    cdef const u8* texts[BATCH]
    cdef size_t lengths[BATCH]
    cdef Key keys[BATCH]
    cdef u64 first = 0
    cdef u64 i, batch
    cdef i64 id_
    while first < count:
        batch = min(<u64>BATCH, count - first)
        for i in range(batch):
            texts[i] = strings_get(source, ids[first + i] if ids else first + i, &lengths[i])
            keys[i] = stored_key(texts[i], lengths[i])
            prefetch_slot(table.slots + (keys[i].hashed & table.mask))
        for i in range(batch):
            id_ = strings_probe(table, texts[i], lengths[i], keys[i])
            if id_ < 0:
                id_ = strings_append(table, texts[i], lengths[i], keys[i])
            if new_ids:
                new_ids[first + i] = id_
        first += batch
    return 0


cdef struct Entry:
    const u8* text
    size_t length
    u32 id_


cdef bint sorts_before(const Entry& a, const Entry& b) noexcept nogil:
    cdef int order = memcmp(a.text, b.text, min(a.length, b.length))
    return order < 0 if order else a.length < b.length


cdef int sort_strings(const Strings* table, u32* ids, size_t count) except -1 nogil:
    cdef vector[Entry] entries
    cdef size_t i
    entries.resize(count)
    for i in range(count):
        entries[i].text, entries[i].id_ = strings_get(table, ids[i], &entries[i].length), ids[i]
    sort(entries.begin(), entries.end(), sorts_before)
    for i in range(count):
        ids[i] = entries[i].id_
    return 0


cdef class StringTable:
    """Distinct strings with dense ids. Many threads may read it, or one may add to it."""

    def __cinit__(self):
        make_room(&self.table, 0)
        self.table.starts[0] = 0

    def __init__(self, strings=()):
        for text in strings:
            self.add(text)

    def __dealloc__(self):
        free(self.table.slots)
        free(self.table.arena)
        free(self.table.starts)

    def __len__(self):
        return self.table.size

    def __getitem__(self, i64 id_):
        if not 0 <= id_ < <i64>self.table.size:
            raise IndexError(f"no string has the id {id_}")
        return self.string(id_)

    def __reduce__(self):
        arena = (<char*>self.table.arena)[:self.table.starts[self.table.size]]
        starts = (<char*>self.table.starts)[:(self.table.size + 1) * sizeof(u64)]
        return StringTable, (), (arena, starts)

    def __setstate__(self, state):
        cdef bytes arena = state[0]
        bounds = np.frombuffer(state[1], np.uint64)
        if bounds[len(bounds) - 1] != len(arena) or (np.diff(bounds.view(np.int64)) < 0).any():
            raise ValueError("the pickled string table is damaged")
        cdef const u64[::1] starts = bounds
        cdef const u8* text = arena
        cdef Py_ssize_t i
        with nogil:
            self.reserve(starts.shape[0] - 1)
            for i in range(starts.shape[0] - 1):
                strings_add(&self.table, text + starts[i], starts[i + 1] - starts[i])

    cdef str string(self, u64 id_):
        cdef size_t length = 0
        cdef const u8* text = strings_get(&self.table, id_, &length)
        return PyUnicode_DecodeUTF8(<const char*>text, length, "replace")

    cdef int reserve(self, u64 size) except -1 nogil:
        return make_room(&self.table, size)

    @property
    def text_bytes(self):
        """Return the summed lengths of the strings."""
        return self.table.starts[self.table.size]

    def add(self, str text not None):
        """Return the id of `text`, which is added if new."""
        cdef Py_ssize_t length = 0
        cdef const char* encoded = PyUnicode_AsUTF8AndSize(text, &length)
        return strings_add(&self.table, <const u8*>encoded, length)

    def find(self, str text not None):
        """Return the id of `text`, or -1."""
        cdef bytes encoded = text.encode("utf-8", "surrogatepass")
        return strings_find(&self.table, encoded, len(encoded))

    def strings(self, ids=None):
        """Return the strings with these ids, or all of them."""
        cdef const u32[::1] chosen
        cdef Py_ssize_t i
        if ids is None:
            return [self.string(i) for i in range(<Py_ssize_t>self.table.size)]
        chosen = checked_ids(ids, self.table.size)
        return [self.string(chosen[i]) for i in range(chosen.shape[0])]

    def absorb(self, StringTable other not None):
        """Add all of `other`'s strings, and return the id here of each id there."""
        result = np.empty(other.table.size, np.uint32)
        cdef u32[::1] new_ids = result
        if other.table.size:
            with nogil:
                self.reserve(other.table.size)
                add_from(&self.table, &other.table, NULL, other.table.size, &new_ids[0])
        return result

    def take(self, ids):
        """Return a new table of the strings with these ids, in that order."""
        cdef const u32[::1] chosen = checked_ids(ids, self.table.size)
        cdef StringTable taken = StringTable()
        if chosen.shape[0]:
            with nogil:
                taken.reserve(chosen.shape[0])
                add_from(&taken.table, &self.table, &chosen[0], chosen.shape[0], NULL)
        return taken

    def by_bytes(self):
        """Sort all ids by the UTF-8 bytes of their strings."""
        cdef size_t id_, stop, start = 0, length = 0, size = self.table.size
        cdef const u8* text
        first_bytes = np.empty(size, np.uint64)
        cdef u64[::1] heads = first_bytes
        with nogil:
            for id_ in range(size):
                text = strings_get(&self.table, id_, &length)
                heads[id_] = eight_bytes(text, text + 8) & BYTE_MASKS[0][min(length, <size_t>8)]
        result = first_bytes.byteswap(inplace=True).argsort().astype(np.uint32)
        cdef u32[::1] ids = result
        with nogil:
            for stop in range(1, size + 1):
                if stop == size or heads[ids[stop]] != heads[ids[start]]:
                    if stop - start > 1:
                        sort_strings(&self.table, &ids[start], stop - start)
                    start = stop
        return result

    def by_falling_count(self, counts):
        """Sort all ids: the markers first, the rest by falling count and then by UTF-8 bytes."""
        if <u64>len(counts) != self.table.size:
            raise ValueError(f"{len(counts)} counts for {self.table.size} strings")
        ids = self.by_bytes()
        ids = ids[ids >= MARKER_COUNT]
        # Most counts are small, and numpy's stable sort is far quicker for 16-bit numbers.
        small = np.minimum(counts.take(ids), 0xFFFF).astype(np.uint16)
        ids = ids.take(np.argsort(~small, kind="stable"))
        large = ids[:np.count_nonzero(small == 0xFFFF)]
        large[:] = large[np.argsort(~counts[large], kind="stable")]
        return np.concatenate([np.arange(len(counts) - len(ids), dtype=np.uint32), ids])


cdef object checked_ids(object ids, u64 size):
    ids = np.asarray(ids)
    if ids.size and (ids.min() < 0 or ids.max() >= size):
        raise IndexError(f"an id is outside the table of {size} strings")
    return np.ascontiguousarray(ids, np.uint32)
