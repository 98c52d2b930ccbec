"""List the keys of a marisa-trie from its own arrays, far quicker than its iterator does.

The layout is that of `LoudsTrie::map_` in the library's source, for `strings.compress`'s options.
Nodes are numbered level by level, siblings by label. A label of several bytes is a link to a node
of a second trie, and is read from there up to the root. That trie's own links lead into a tail.
"""

from libc.string cimport memchr, memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport i64, u8, u32, u64
from ngram.store._bits cimport load32, load64, low_bits, popcount, trailing_zeros

cdef enum:
    MARISA_HEADER = 16
    BYTES = 256
    TEXT_STEP = 1 << 16
    CHUNK = 16  # bytes that are copied at once, so a buffer needs as many to spare

cdef struct Bytes:
    const u8 *at
    u64 size

cdef struct Bits:
    const u8 *at
    u64 size

cdef struct Louds:
    Bits shape  # 10, then for each node a 1 for each child, and a 0
    Bits keys  # marks the nodes where a key ends; a key's id is its node's rank
    Bits links
    Bytes labels  # by node: its label, or its link's low byte
    Bytes high_links  # packed, by rank among the links
    u32 high_width
    Bytes tail
    Bits tail_ends  # empty if a zero byte ends each string

# Siblings that are yet to be visited, and the bytes that lead to them.
cdef struct Siblings:
    u32 start
    u32 stop
    u64 depth


cdef inline int require(bint holds) except -1:
    if not holds:
        raise ValueError("words is no whole marisa-trie")
    return 0


cdef inline const u8 *take(Bytes *rest, u64 size) except NULL:
    require(size <= rest.size)
    rest.at += size
    rest.size -= size
    return rest.at - size


cdef inline int take_array(Bytes *rest, Bytes *array) except -1:
    array.size = load64(take(rest, 8))
    array.at = take(rest, array.size)
    take(rest, -array.size & 7)
    return 0


cdef inline int take_bits(Bytes *rest, Bits *bits) except -1:
    cdef Bytes array
    take_array(rest, &array)
    bits.at, bits.size = array.at, load32(take(rest, 8))
    require(bits.size <= 8 * array.size)
    for _ in range(3):  # the indexes for rank and select
        take_array(rest, &array)
    return 0


cdef inline int take_trie(Bytes *rest, Louds *trie) except -1:
    take_bits(rest, &trie.shape)
    take_bits(rest, &trie.keys)
    take_bits(rest, &trie.links)
    take_array(rest, &trie.labels)
    take_array(rest, &trie.high_links)
    trie.high_width = load32(take(rest, 16))
    take_array(rest, &trie.tail)
    take_bits(rest, &trie.tail_ends)
    return require(0 < trie.labels.size <= trie.links.size and trie.high_width <= 24)


cdef inline bint bit_at(Bits bits, u64 place) noexcept nogil:
    return bits.at[place >> 3] >> (place & 7) & 1


cdef inline i64 count_ones(Bits bits, vector[u32] *before) except -1:
    """Count the set bits, and note in `before` how many precede each group of 64 bits."""
    cdef u64 i
    before.resize(bits.size // 64 + 1)
    for i in range(bits.size // 64):
        before[0][i + 1] = before[0][i] + popcount(load64(bits.at + 8 * i))
    return rank(bits, before.data(), bits.size)


cdef inline u32 rank(Bits bits, const u32 *before, u32 place) noexcept nogil:
    return before[place >> 6] + popcount(load64(bits.at + 8 * (place >> 6)) & low_bits(place & 63))


cdef inline u32 high_link(const Louds *trie, u64 number) noexcept nogil:
    cdef u64 bit = number * trie.high_width
    return (load64(trie.high_links.at + (bit >> 3)) >> (bit & 7) & low_bits(trie.high_width)) << 8


cdef inline int find_children(const Louds *trie, vector[u32] *first) except -1:
    """Fill `first` so that the children of node n are those from first[n] up to first[n + 1]."""
    cdef u64 i, zeros, node = 0, nodes = trie.labels.size
    first.resize(nodes + 1)
    cdef u32 *out = first.data()
    for i in range((trie.shape.size + 63) // 64):
        zeros = ~load64(trie.shape.at + 8 * i)
        while zeros and node <= nodes:
            out[node] = 64 * i + trailing_zeros(zeros) - node
            zeros &= zeros - 1
            node += 1
    return require(node > nodes and out[0] == 1 and out[nodes] == nodes)


cdef inline int make_room(vector[u8] *buffer, u64 size) except -1:
    if size + CHUNK > buffer.size():
        buffer.resize(2 * size + CHUNK)
    return 0


cdef inline void copy_bytes(u8 *to, const u8 *source, u64 size) noexcept:
    """Copy bytes in chunks. The source must end before `to`, or lie in another buffer."""
    cdef u8 chunk[CHUNK]
    if size <= CHUNK:
        memcpy(chunk, source, CHUNK)
        memcpy(to, chunk, CHUNK)
    else:
        memcpy(to, source, size)


cdef inline u64 tail_length(const Louds *trie, u64 start) except? 0:
    cdef u64 stop = start
    require(start < trie.tail.size)
    if trie.tail_ends.size == 0:
        end = <const u8 *>memchr(trie.tail.at + start, 0, trie.tail.size - start)
        require(end != NULL)
        return end - trie.tail.at - start
    while stop < trie.tail_ends.size and not bit_at(trie.tail_ends, stop):
        stop += 1
    require(stop < trie.tail.size)
    return stop + 1 - start


cdef inline int spell_bytes(vector[u8] *text, vector[u64] *starts) except -1:
    cdef u32 byte
    make_room(text, BYTES)
    for byte in range(BYTES):
        text[0][byte] = byte
        starts.push_back(byte)
    starts.push_back(BYTES)
    return 0


cdef inline int spell_links(const Louds *trie, vector[u8] *text, vector[u64] *starts) except -1:
    """After the single bytes, add those from each node of the second trie up to its root."""
    cdef vector[u32] first
    cdef u64 length, above, size = BYTES, links = 0
    cdef u32 parent, node, link
    cdef const u8 *label
    find_children(trie, &first)
    starts.resize(BYTES + trie.labels.size + 1, BYTES)
    cdef u64 *start_of = starts.data() + BYTES
    for parent in range(trie.labels.size):
        require(parent < first[parent])
        above = start_of[parent + 1] - start_of[parent]
        for node in range(first[parent], first[parent + 1]):
            label, length = trie.labels.at + node, 1
            if bit_at(trie.links, node):
                require(links * trie.high_width <= 8 * trie.high_links.size)
                link = high_link(trie, links) + trie.labels.at[node]
                length = tail_length(trie, link)
                label = trie.tail.at + link
                links += 1
            make_room(text, size + length + above)
            copy_bytes(text.data() + size, label, length)
            copy_bytes(text.data() + size + length, text.data() + start_of[parent], above)
            size += length + above
            start_of[node + 1] = size
    return 0


cdef inline int list_keys(
    Bytes rest, const u32 *id_of_key, const u8 *hidden, u32 key_count,
    string *text, vector[u64] *starts, vector[u32] *ids,
) except -1:
    """List the keys whose ids are not hidden, in order of their bytes, and where each starts.

    The processor cannot predict whether a node has a key, a link or children. So the work for each
    is always done, and counts only if the node has one.
    """
    cdef Louds trie, second
    cdef vector[u8] labels, path
    cdef vector[u64] label_starts
    cdef vector[u32] first, keys_before, links_before
    cdef vector[Siblings] waiting = vector[Siblings](1)
    cdef Siblings *siblings
    cdef u32 node = 0, links, label
    cdef u64 length, is_so, depth = 0, size = 0, count = 0, levels = 0
    take(&rest, MARISA_HEADER)
    take_trie(&rest, &trie)
    require(trie.tail.size == 0 and trie.labels.size <= trie.keys.size)
    find_children(&trie, &first)
    require(0 < key_count == count_ones(trie.keys, &keys_before))
    spell_bytes(&labels, &label_starts)
    links = count_ones(trie.links, &links_before)
    if links:
        require(<u64>links * trie.high_width <= 8 * trie.high_links.size)
        take_trie(&rest, &second)
        spell_links(&second, &labels, &label_starts)
    make_room(&path, 0)
    starts.resize(<u64>key_count + 2)
    ids.resize(<u64>key_count + 1)
    while True:
        if size + depth + CHUNK > text.size():
            text.resize(size + depth + TEXT_STEP)
        copy_bytes(<u8 *>text.data() + size, path.data(), depth)
        ids[0][count] = id_of_key[min(rank(trie.keys, keys_before.data(), node), key_count - 1)]
        is_so = bit_at(trie.keys, node) & (hidden[ids[0][count]] == 0)
        size += is_so * depth
        count += is_so
        starts[0][count] = size

        if levels == waiting.size():
            waiting.resize(2 * levels)
        waiting[levels] = Siblings(first[node], first[node + 1], depth)
        levels += first[node] < first[node + 1]
        if levels == 0:
            break
        siblings = &waiting[levels - 1]
        node, depth = siblings.start, siblings.depth
        siblings.start += 1
        levels -= siblings.start == siblings.stop

        is_so = bit_at(trie.links, node)
        label = high_link(&trie, rank(trie.links, links_before.data(), node)) + BYTES
        label = label * is_so + trie.labels.at[node]
        require(<u64>label + 1 < label_starts.size())
        length = label_starts[label + 1] - label_starts[label]
        make_room(&path, depth + length)
        copy_bytes(path.data() + depth, labels.data() + label_starts[label], length)
        depth += length
    text.resize(size)
    starts.resize(count + 1)
    ids.resize(count)
    return 0
