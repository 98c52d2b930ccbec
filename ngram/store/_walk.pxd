from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport BLOCK, BLOCK_SHIFT, Run, open_run, read_column, read_number
from ngram.store._level cimport (
    BACKOFF_HEADER, BACKOFFS_AT, CHILDREN_AT, COUNTS_AT, INNER_HEADER, WORD_EXTRA, Level, block_of,
    column_of,
)

# Reads every node of a level in turn. The last five fields describe the node just read.
cdef struct Reader:
    const Level *level
    u32 next_node
    Run gaps
    u64 counts[BLOCK]
    u64 widths[BLOCK]
    u64 backoffs[BLOCK]
    u32 node
    u32 word
    u64 count
    u64 backoff
    u32 width


cdef inline void open_reader(Reader *reader, const Level *level) noexcept nogil:
    cdef u32 i
    reader.level, reader.next_node = level, 0
    for i in range(BLOCK):
        reader.widths[i] = reader.backoffs[i] = 0


cdef inline void read_node(Reader *reader, bint first_sibling) noexcept nogil:
    cdef const Level *level = reader.level
    cdef u32 node = reader.next_node, place = node & (BLOCK - 1), filled
    cdef const u8 *block
    if place:
        reader.word = <u32>read_number(&reader.gaps) + (0 if first_sibling else reader.word + 1)
    else:
        block, filled = block_of(level, node), min(level.nodes - node, <u32>BLOCK)
        reader.word = level.index[node >> BLOCK_SHIFT].key
        reader.gaps = open_run(block, block + level.header, block[WORD_EXTRA])
        reader.gaps.index = 1
        read_column(column_of(block, COUNTS_AT), 0, filled, reader.counts)
        if level.header >= INNER_HEADER:
            read_column(column_of(block, CHILDREN_AT), 0, filled, reader.widths)
        if level.header >= BACKOFF_HEADER:
            read_column(column_of(block, BACKOFFS_AT), 0, filled, reader.backoffs)
    reader.node, reader.next_node = node, node + 1
    reader.count, reader.backoff = reader.counts[place], reader.backoffs[place]
    reader.width = reader.widths[place]
