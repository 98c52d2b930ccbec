from libcpp.vector cimport vector

from ngram._types cimport MAX_ORDER, i64, u8, u32, u64
from ngram.store._bits cimport BLOCK
from ngram.store._level cimport NARROW, Follower, Mark
from ngram.store._tight_block cimport Entry

cdef struct Draft:
    # The block being filled.
    u64 gaps[BLOCK]
    u64 counts[BLOCK]
    u64 children[BLOCK]
    u64 backoffs[BLOCK]
    u32 filled
    u32 first_key
    u64 first_child
    u64 nodes_written
    u64 bytes_set_aside
    # The followers so far of the open node one level up. Earlier ones are in `siblings`.
    u32 width
    u32 next_key
    u32 recent_words[NARROW]
    u64 recent_counts[NARROW]
    u32 header
    bint compact
    bint ranked
    u64 bits_written  # in a ranked level, whose blocks are never set aside before the end


cdef class SegmentWriter:
    cdef readonly int order
    cdef u32 first_word
    cdef list parts_set_aside
    cdef Draft drafts[MAX_ORDER + 1]
    cdef vector[vector[Follower]] siblings
    cdef vector[vector[Mark]] index, wide
    cdef vector[vector[Entry]] entries  # in place of `index`, in a ranked level
    cdef vector[vector[u8]] blocks, summaries

    cdef int write_block(self, int depth) except -1 nogil
    cdef int keep_siblings(self, int depth, u32 count) except -1 nogil
    cdef int write_summary(self, int depth) except -1 nogil


cdef inline i64 end_siblings(SegmentWriter writer, int depth) except -1 nogil:
    """End one parent's children at this depth, and return how many it has."""
    cdef Draft *draft = &writer.drafts[depth]
    cdef u32 width = draft.width
    if width > NARROW:
        writer.write_summary(depth)
    draft.width = draft.next_key = 0
    return width


cdef inline int append_node(
    SegmentWriter writer, int depth, u32 word, u32 key, u64 count, u64 backoff, u32 children
) except -1 nogil:
    """Add the next node of a level. Unigrams have depth 0."""
    cdef Draft *draft = &writer.drafts[depth]
    if draft.width >= NARROW and draft.width % NARROW == 0 and depth:
        writer.keep_siblings(depth, NARROW)
    draft.recent_words[draft.width % NARROW] = word
    draft.recent_counts[draft.width % NARROW] = count
    draft.width += 1
    if draft.filled == 0:
        draft.first_key = key
    draft.gaps[draft.filled] = key - draft.next_key
    draft.counts[draft.filled] = count
    draft.children[draft.filled] = children
    draft.backoffs[draft.filled] = backoff
    draft.filled += 1
    draft.next_key = key + 1
    if draft.filled == BLOCK:
        writer.write_block(depth)
    return 0


cdef inline int add_keyed_node(
    SegmentWriter writer, int depth, u32 word, u32 key, u64 count, u64 backoff
) except -1 nogil:
    """Add a node after its children, and after its siblings of lower id."""
    return append_node(writer, depth, word, key, count, backoff, end_siblings(writer, depth + 1))


cdef inline int add_node(
    SegmentWriter writer, int depth, u32 word, u64 count, u64 backoff
) except -1 nogil:
    """Add a node whose key is its word, as in a trie that is not ranked."""
    return add_keyed_node(writer, depth, word, word, count, backoff)
