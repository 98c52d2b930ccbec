from ngram._types cimport MAX_ORDER, u32, u64
from ngram.store._bits cimport BLOCK, unlikely
from ngram.store._column cimport Column
from ngram.store._level cimport (
    BACKOFF_HEADER, INNER_HEADER, Level, Range, followers_of, open_keys, ranks_to_keys, read_gap,
    read_values,
)
from ngram.store._tight cimport Stretch, open_tight_ranks, read_tight_gap
from ngram.store._tight_block cimport BACKOFFS, COUNTS, WIDTHS
from ngram.store._trie cimport Node, Trie, find_unigram

# Reads every node of a level in turn. The last six fields describe the node just read.
cdef struct Reader:
    const Level *level
    u32 next_node
    Column gaps
    Stretch ranks  # in place of `gaps`, in a tight level
    u64 counts[BLOCK]
    u64 widths[BLOCK]
    u64 backoffs[BLOCK]
    u32 node
    u32 key
    u32 word
    u64 count
    u64 backoff
    u32 width
    Range suffixes[MAX_ORDER]  # in a ranked trie: the followers of the context's last n words


cdef inline void open_reader(Reader *reader, const Level *level) noexcept nogil:
    cdef u32 i
    reader.level, reader.next_node = level, 0
    for i in range(BLOCK):
        reader.widths[i] = reader.backoffs[i] = 0


cdef inline void read_key(Reader *reader, bint first_sibling) noexcept nogil:
    cdef const Level *level = reader.level
    cdef u32 node = reader.next_node, place = node & (BLOCK - 1), filled
    if place:
        reader.key = (
            read_tight_gap(&reader.ranks) if unlikely(level.is_tight)
            else read_gap(&reader.gaps, node, level.ranked)
        ) + (0 if first_sibling else reader.key + 1)
    else:
        filled = min(level.nodes - node, <u32>BLOCK)
        if level.is_tight:
            reader.key = open_tight_ranks(&level.tight, node, node + filled, &reader.ranks)
        else:
            reader.key = open_keys(level, node, &reader.gaps, level.ranked)
        read_values(level, node, filled, COUNTS, reader.counts)
        if level.header >= INNER_HEADER:
            read_values(level, node, filled, WIDTHS, reader.widths)
        if level.header >= BACKOFF_HEADER:
            read_values(level, node, filled, BACKOFFS, reader.backoffs)
    reader.node, reader.next_node = node, node + 1
    reader.count, reader.backoff = reader.counts[place], reader.backoffs[place]
    reader.width = reader.widths[place]


cdef inline void read_node(
    Trie trie, Reader *readers, int depth, bint first_sibling
) noexcept nogil:
    """Read the next node, depth first. `readers` has one reader for each level of a segment."""
    cdef Reader *reader = readers + depth
    cdef const Range *suffix
    cdef Node last
    cdef int length
    read_key(reader, first_sibling)
    reader.word = reader.key
    if not trie.ranked or depth == 0:
        return
    for length in range(depth - 1, 0, -1):
        suffix = &reader.suffixes[length]
        if reader.width:
            reader[1].suffixes[length + 1] = followers_of(suffix.level, suffix.start + reader.word)
        ranks_to_keys(suffix, &reader.word, 1)
    if reader.width:
        last = find_unigram(trie, reader.word)
        reader[1].suffixes[1] = followers_of(last.level, last.index)
