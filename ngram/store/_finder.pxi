"""Find a word in a marisa-trie's own arrays, which _marisa.pxd describes, without the GIL.

The library compares a node's children one by one, which is slow when they are in order of bytes.
"""

cimport cython
from libc.string cimport memchr
from libcpp.vector cimport vector

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport load64, popcount, prefetch, trailing_zeros
from ngram.store._golomb cimport select_one
from ngram.store._level cimport ABSENT
from ngram.store._marisa cimport (
    MARISA_HEADER, Bits, Bytes, Louds, bit_at, count_ones, high_link, rank, require, take,
    take_trie,
)

cdef enum:
    SAMPLE_SHIFT = 5

# Finds the n-th one, or the n-th zero, of a trie's shape.
cdef struct Selector:
    const u8 *bits
    u64 flip  # all ones to find zeros
    vector[u32] before  # how many precede each group of 64 bits
    vector[u32] samples  # the group that has every 32nd

cdef struct LinkedTrie:
    Louds louds
    vector[u32] links_before
    Selector shape


cdef int open_selector(Selector *selector, Bits bits, u64 flip, u64 least) except -1:
    cdef u32 group, found = 0
    selector.bits, selector.flip = bits.at, flip
    for group in range((bits.size + 63) // 64):
        selector.before.push_back(found)
        found += popcount(load64(bits.at + 8 * group) ^ flip)
        while selector.samples.size() << SAMPLE_SHIFT < found:
            selector.samples.push_back(group)
    selector.before.push_back(found)
    return require(found >= least)


cdef inline u64 select(const Selector *selector, u32 number) noexcept nogil:
    cdef u64 group = selector.samples[number >> SAMPLE_SHIFT]
    while selector.before[group + 1] <= number:
        group += 1
    cdef u64 bits = load64(selector.bits + 8 * group) ^ selector.flip
    return 64 * group + select_one(bits, number - selector.before[group])


cdef inline void prefetch_near(const LinkedTrie *trie, u64 node) noexcept nogil:
    """Ask for what a step to a node will read, from a guess at it, so that the waits overlap."""
    node = min(node, trie.louds.labels.size - 1)
    prefetch(trie.louds.labels.at + node)
    prefetch(trie.louds.links.at + (node >> 3))
    prefetch(trie.links_before.const_data() + (node >> 6))
    prefetch(trie.shape.samples.const_data() + (node >> SAMPLE_SHIFT))


cdef inline u64 select_in(const LinkedTrie *trie, u32 node) noexcept nogil:
    """Return the place in the shape that leads to a node's children, or to its parent."""
    prefetch_near(trie, 64 * <u64>trie.shape.samples[node >> SAMPLE_SHIFT] + 64 - node)
    return select(&trie.shape, node)


cdef inline u32 ones_from(Bits bits, u64 place) noexcept nogil:
    """Count the ones from `place` up to the next zero."""
    cdef u32 more = 56, count = 0
    while more == 56:
        more = trailing_zeros(~(load64(bits.at + (place >> 3)) >> (place & 7)) | <u64>1 << 56)
        place, count = place + more, count + more
    return count


cdef u32 open_trie(LinkedTrie *trie, Bytes *rest, u64 flip) except? 0:
    """Open the next trie of a section, and return its number of links."""
    take_trie(rest, &trie.louds)
    open_selector(&trie.shape, trie.louds.shape, flip, trie.louds.labels.size)
    cdef u32 links = count_ones(trie.louds.links, &trie.links_before)
    require(<u64>links * trie.louds.high_width <= 8 * trie.louds.high_links.size)
    return links


cdef inline u32 link_of(const LinkedTrie *trie, u32 node) noexcept nogil:
    cdef u32 number = rank(trie.louds.links, trie.links_before.const_data(), node)
    return high_link(&trie.louds, number) + trie.louds.labels.at[node]


cdef inline const u8 *past_tail(
    const Louds *trie, u64 place, const u8 *at, const u8 *end
) noexcept nogil:
    """Return where the text goes on after the string at a place in the tail, or else NULL."""
    while at < end and at[0] == trie.tail.at[place]:
        at += 1
        if bit_at(trie.tail_ends, place) if trie.tail_ends.size else not trie.tail.at[place + 1]:
            return at
        place += 1
    return NULL


@cython.final
cdef class KeyFinder:
    cdef LinkedTrie main, second
    cdef vector[u32] keys_before
    cdef const u32[::1] id_of_key

    def __cinit__(self, const u8[::1] section not None, const u32[::1] id_of_key not None):
        """The caller must keep `section` alive."""
        self.id_of_key = id_of_key
        cdef Bytes rest = Bytes(&section[0], section.shape[0])
        take(&rest, MARISA_HEADER)
        if open_trie(&self.main, &rest, ~<u64>0):
            require(self.main.louds.tail.size == 0)
            require(open_trie(&self.second, &rest, 0) == 0 or self.second.louds.tail.size > 0)
        require(self.main.louds.labels.size <= self.main.louds.keys.size)
        require(id_of_key.shape[0] == count_ones(self.main.louds.keys, &self.keys_before))

    cdef inline u8 first_byte(self, u32 node) noexcept nogil:
        if not bit_at(self.main.louds.links, node):
            return self.main.louds.labels.at[node]
        node = link_of(&self.main, node)
        prefetch_near(&self.second, node)
        if not bit_at(self.second.louds.links, node):
            return self.second.louds.labels.at[node]
        return self.second.louds.tail.at[link_of(&self.second, node)]

    cdef inline u32 child(self, u32 node, u8 byte) noexcept nogil:
        """Return the child whose label starts with `byte`, or ABSENT."""
        cdef u64 place = select_in(&self.main, node)
        cdef u32 start = place - node, stop = start + ones_from(self.main.louds.shape, place + 1)
        cdef const u8 *labels = self.main.louds.labels.at
        cdef const u8 *same = <const u8 *>memchr(labels + start, byte, stop - start)
        cdef u8 first
        if same and not bit_at(self.main.louds.links, same - labels):
            return same - labels
        prefetch(self.main.louds.keys.at + (start >> 3))
        prefetch(self.keys_before.data() + (start >> 6))
        while start < stop:
            node = start + (stop - start) // 2
            first = self.first_byte(node)
            if first == byte:
                return node
            start = node + 1 if first < byte else start
            stop = stop if first < byte else node
        return ABSENT

    cdef inline const u8 *past_link(self, u32 node, const u8 *at, const u8 *end) noexcept nogil:
        """Return where the text goes on after a node of the second trie, or else NULL."""
        while node and at:
            if bit_at(self.second.louds.links, node):
                at = past_tail(&self.second.louds, link_of(&self.second, node), at, end)
            elif at < end and at[0] == self.second.louds.labels.at[node]:
                at += 1
            else:
                return NULL
            node = select_in(&self.second, node) - node - 1
        return at

    cdef u32 find(self, const u8 *at, size_t length) noexcept nogil:
        """Return a word's id, or ABSENT."""
        cdef const u8 *end = at + length
        cdef u32 node = 0, key = 0
        while at < end:
            node = self.child(node, at[0])
            if node == ABSENT:
                return ABSENT
            key = rank(self.main.louds.keys, self.keys_before.data(), node)
            prefetch(&self.id_of_key[0] + key)
            if not bit_at(self.main.louds.links, node):
                at += 1
                continue
            at = self.past_link(link_of(&self.main, node), at, end)
            if not at:
                return ABSENT
        return self.id_of_key[key] if bit_at(self.main.louds.keys, node) else ABSENT
