"""A trie of counts, read in place from its segments."""

import numpy as np

from ngram._types cimport MAX_BLEND_ORDER, MAX_ORDER, u8
from ngram.store._bits cimport BLOCK
from ngram.store._checks cimport blocks_fit, counts_fit, summaries_fit, tight_blocks_fit
from ngram.store._level cimport (
    ANCHOR_BITS_SHIFT, BACKOFF_HEADER, BLOCK_BYTES_FIELD, CHILD_BITS_SHIFT, FIRST_RANKED,
    FIRST_WORD_FIELD, HEADER_FIELD, INDEX_FIELD, INNER_HEADER, LEAF_HEADER, LEVEL_FIELDS,
    NODES_FIELD, ORDER_FIELD, RANKED_FLAG, RANKED_START, SEGMENT_FIELDS, WIDE_FIELD, Mark,
    backoff_of, count_of, read_counts, total_followers, value_columns,
)
from ngram.store._tight_block cimport GROUP, MOST_ANCHOR_BITS, MOST_CHILD_BITS, Tight

HIGHEST_ORDER, HIGHEST_BLEND_ORDER = MAX_ORDER, MAX_BLEND_ORDER


cdef const u8 *levels_end(const u8[::1] segment) noexcept:
    """Return where the levels must end. 8 bytes follow, for readers that load beyond a run."""
    return &segment[segment.shape[0] - 8]


cdef int set_coding(Level *level, u32 field) except -1:
    """Read a level's HEADER_FIELD."""
    cdef u32 anchor_bits = field >> ANCHOR_BITS_SHIFT & 255, child_bits = field >> CHILD_BITS_SHIFT
    cdef Tight *tight = &level.tight
    level.header = field & 0xFFFF & ~<u32>RANKED_FLAG
    level.ranked, level.is_tight = field & RANKED_FLAG != 0, anchor_bits != 0
    level.stride = 1 if level.ranked else 2
    cdef bint inner = level.header != LEAF_HEADER
    if anchor_bits > <u32>MOST_ANCHOR_BITS * level.ranked or (
        child_bits > <u32>MOST_CHILD_BITS * level.is_tight * inner
    ):
        raise ValueError("a level has an impossible index")
    tight.values, tight.group_head = value_columns(level.header), 8 if inner else 4
    tight.anchor_bits, tight.entry_bits = anchor_bits, anchor_bits + child_bits
    tight.group_bytes = tight.group_head + GROUP * tight.entry_bits // 8
    return 0


cdef u64 index_bytes(const Level *level) noexcept:
    cdef u64 blocks = (<u64>level.nodes + BLOCK - 1) // BLOCK
    cdef u64 groups = (blocks + GROUP - 1) // GROUP
    if level.is_tight:
        return groups * level.tight.group_head + (blocks * level.tight.entry_bits + 31) // 32 * 4
    return sizeof(u32) * level.stride * blocks


cdef int add_segment(Trie trie, const u8[::1] segment) except -1:
    """Add a segment. Raise ValueError unless its levels lie in it, one after the other."""
    if segment.shape[0] < 8 or segment.shape[0] % 8:
        raise ValueError("a segment has an impossible size")
    cdef const u32 *fields = <const u32 *>&segment[0]
    cdef u32 depth, order = fields[ORDER_FIELD], first_word = fields[FIRST_WORD_FIELD]
    cdef u64 start, size = levels_end(segment) - &segment[0]
    cdef u64 taken = 4 * (SEGMENT_FIELDS + LEVEL_FIELDS * <u64>order)
    cdef Level level
    if not 1 <= order <= MAX_ORDER or taken > size or trie.order not in (0, <int>order):
        raise ValueError("a segment has an impossible order")
    fields += SEGMENT_FIELDS
    if trie.order and first_word != trie.stop_word or not (
        0 < fields[NODES_FIELD] < ABSENT - first_word
    ):
        raise ValueError("a segment has impossible first words")
    trie.order, trie.stop_word = order, first_word + fields[NODES_FIELD]
    trie.first_words.push_back(first_word)
    for depth in range(order):
        level.nodes = fields[NODES_FIELD]
        set_coding(&level, fields[HEADER_FIELD])
        if trie.levels.size() == FIRST_RANKED:
            trie.ranked, trie.is_tight = level.ranked, level.is_tight
        if level.ranked != (trie.ranked and depth >= FIRST_RANKED) or (
            level.is_tight != (trie.is_tight and level.ranked)
        ):
            raise ValueError("a level has an impossible coding")
        level.wide_count = fields[WIDE_FIELD]
        start = 8 * <u64>fields[INDEX_FIELD]
        if start < taken or not (
            level.header == LEAF_HEADER if depth + 1 == order
            else level.header in (INNER_HEADER, BACKOFF_HEADER)
        ):
            raise ValueError("a level has an impossible offset or block header")
        taken = start + index_bytes(&level) + sizeof(Mark) * level.wide_count
        taken += fields[BLOCK_BYTES_FIELD]
        if taken > size:
            raise ValueError("a level ends beyond its segment")
        level.index = <const Mark *>&segment[start]
        level.offsets = <const u32 *>level.index + level.stride - 1
        level.wide = <const Mark *>(&segment[start] + index_bytes(&level))
        level.blocks = <const u8 *>(level.wide + level.wide_count)
        level.origin = level.blocks - (RANKED_START if level.ranked else 0)
        level.tight.index, level.tight.blocks = &segment[start], level.blocks
        level.summaries = level.blocks + fields[BLOCK_BYTES_FIELD]
        level.nodes_before, level.wide_before = trie.node_count, trie.wide_count
        trie.node_count += level.nodes
        trie.wide_count += level.wide_count
        trie.levels.push_back(level)
        fields += LEVEL_FIELDS
    return 0


cdef class Trie:
    """A trie made of one or more segments from SegmentWriter, over consecutive first words."""

    def __cinit__(self, segments):
        self.segments = [memoryview(buffer) for buffer in segments]
        if not self.segments:
            raise ValueError("a trie has at least one segment")
        for segment in self.segments:
            add_segment(self, segment)

    def check_directories(self, size_t segment, u32 words):
        """Raise ValueError unless a segment's blocks and summaries can be where they are listed."""
        cdef u32 first_word = self.first_words.at(segment)
        cdef const Level *level = &self.levels[segment * self.order]
        cdef const u8 *stop = levels_end(self.segments[segment])
        cdef u64 block
        cdef int depth
        for block in range((<u64>level.nodes + BLOCK - 1) // BLOCK):
            if level.index[block].key != first_word + block * BLOCK:
                raise ValueError("a block of unigrams starts with the wrong word")
        for depth in reversed(range(self.order)):
            if not (
                tight_blocks_fit(level + depth) if level[depth].is_tight
                else blocks_fit(level + depth, words)
            ):
                raise ValueError("a level's blocks do not fit their index")
            if not summaries_fit(level + depth, stop):
                raise ValueError("a level's wide contexts do not fit their directory")
            stop = <const u8 *>level[depth].index
        if not counts_fit(level):  # loading goes on to read them all
            raise ValueError("the unigrams' counts do not fit their level")

    @property
    def bounds(self):
        """Segment i holds the n-grams whose first word is from bounds[i] up to bounds[i + 1]."""
        return np.array(list(self.first_words) + [self.stop_word], np.int64)

    @property
    def sizes(self):
        """The number of nodes for each segment and order."""
        nodes = [self.levels[i].nodes for i in range(self.levels.size())]
        return np.array(nodes, np.int64).reshape(-1, self.order)

    def unigram_counts(self):
        counts = np.zeros(self.stop_word, np.uint64)
        cdef u64[::1] out = counts
        cdef Range unigrams
        cdef size_t segment
        for segment in range(self.first_words.size()):
            unigrams.level = &self.levels[segment * self.order]
            unigrams.start, unigrams.stop = 0, unigrams.level.nodes
            read_counts(unigrams, &out[self.first_words[segment]])
        return counts

    def counts(self, const u32[:, ::1] ngrams, bint followers=False):
        """Return each row's count or, with `followers`, the unpruned sum over what followed it."""
        cdef int length = ngrams.shape[1]
        counts = np.zeros(ngrams.shape[0], np.uint64)
        if not 1 <= length <= self.order - followers:
            return counts
        cdef u64[::1] out = counts
        cdef Py_ssize_t i
        cdef Node node
        with nogil:
            for i in range(ngrams.shape[0]):
                node = find_ngram(self, &ngrams[i, 0], length)
                if node.index == ABSENT:
                    continue
                if followers:
                    out[i] = total_followers(followers_of(node.level, node.index)).total
                    out[i] += backoff_of(node.level, node.index)
                else:
                    out[i] = count_of(node.level, node.index)
        return counts
