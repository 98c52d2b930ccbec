"""A trie of counts, read in place from its segments."""

import numpy as np

from ngram._types cimport MAX_BLEND_ORDER, MAX_ORDER, u8
from ngram.store._bits cimport BLOCK
from ngram.store._checks cimport blocks_fit, counts_fit, summaries_fit
from ngram.store._level cimport (
    BACKOFF_HEADER, BLOCK_BYTES_FIELD, FIRST_RANKED, FIRST_WORD_FIELD, HEADER_FIELD, INDEX_FIELD,
    INNER_HEADER, LEAF_HEADER, LEVEL_FIELDS, NODES_FIELD, ORDER_FIELD, RANKED_FLAG, RANKED_START,
    SEGMENT_FIELDS, WIDE_FIELD, Mark, backoff_of, count_of, read_counts, total_followers,
)

HIGHEST_ORDER, HIGHEST_BLEND_ORDER = MAX_ORDER, MAX_BLEND_ORDER


cdef const u8 *levels_end(const u8[::1] segment) noexcept:
    """Return where the levels must end. 8 bytes follow, for readers that load beyond a run."""
    return &segment[segment.shape[0] - 8]


cdef int add_segment(Trie trie, const u8[::1] segment) except -1:
    """Add a segment. Raise ValueError unless its levels lie in it, one after the other."""
    if segment.shape[0] < 8 or segment.shape[0] % 8:
        raise ValueError("a segment has an impossible size")
    cdef const u32 *fields = <const u32 *>&segment[0]
    cdef u32 depth, order = fields[ORDER_FIELD], first_word = fields[FIRST_WORD_FIELD]
    cdef u64 start, blocks, size = levels_end(segment) - &segment[0]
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
        level.nodes, level.header = fields[NODES_FIELD], fields[HEADER_FIELD] & ~<u32>RANKED_FLAG
        level.ranked = level.header != fields[HEADER_FIELD]
        level.stride = 1 if level.ranked else 2
        if trie.levels.size() == FIRST_RANKED:
            trie.ranked = level.ranked
        if level.ranked != (trie.ranked and depth >= FIRST_RANKED):
            raise ValueError("a level has an impossible coding")
        level.wide_count = fields[WIDE_FIELD]
        start, blocks = 8 * <u64>fields[INDEX_FIELD], (<u64>level.nodes + BLOCK - 1) // BLOCK
        if start < taken or not (
            level.header == LEAF_HEADER if depth + 1 == order
            else level.header in (INNER_HEADER, BACKOFF_HEADER)
        ):
            raise ValueError("a level has an impossible offset or block header")
        taken = start + sizeof(u32) * level.stride * blocks + sizeof(Mark) * level.wide_count
        taken += fields[BLOCK_BYTES_FIELD]
        if taken > size:
            raise ValueError("a level ends beyond its segment")
        level.index = <const Mark *>&segment[start]
        level.offsets = <const u32 *>level.index + level.stride - 1
        level.wide = <const Mark *>(<const u32 *>level.index + level.stride * blocks)
        level.blocks = <const u8 *>(level.wide + level.wide_count)
        level.origin = level.blocks - (RANKED_START if level.ranked else 0)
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
            if not blocks_fit(level + depth, words):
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
