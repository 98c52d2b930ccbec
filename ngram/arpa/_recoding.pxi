# Copy a segment with other numbers in its nodes.

from ngram.store._trie cimport Trie
from ngram.store._walk cimport Reader, open_reader, read_node


cdef int recode(
    Trie trie, SegmentWriter writer, Reader *readers, const u32 **numbers, int depth, u32 width
) except -1 nogil:
    cdef Reader *reader = &readers[depth]
    cdef u32 sibling
    for sibling in range(width):
        read_node(trie, readers, depth, sibling == 0)
        if reader.width:
            recode(trie, writer, readers, numbers, depth + 1, reader.width)
        add_node(writer, depth, reader.word, numbers[depth][0], numbers[depth][1])
        numbers[depth] += 2
    return 0


def recoded_segment(Trie trie not None, list levels):
    """Copy a one-segment trie with the new value and backoff that `levels` gives each node."""
    cdef Reader readers[MAX_ORDER]
    cdef const u32 *numbers[MAX_ORDER]
    cdef const u32[:, ::1] level
    cdef SegmentWriter writer = SegmentWriter(trie.order, trie.first_words[0], True)
    for depth in range(trie.order):
        level = levels[depth]
        if level.shape[0] != trie.levels[depth].nodes or level.shape[1] != 2:
            raise ValueError("each node needs a value and a backoff")
        numbers[depth] = &level[0, 0] if level.shape[0] else NULL
        open_reader(&readers[depth], &trie.levels[depth])
    with nogil:
        recode(trie, writer, readers, numbers, 0, readers[0].level.nodes)
    return b"".join(writer.finish())
