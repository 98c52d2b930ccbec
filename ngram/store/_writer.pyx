"""Compress one segment of a trie as its nodes arrive."""

import numpy as np

from ngram.errors import LimitError

from libc.string cimport memcpy, memset
from libcpp.algorithm cimport partial_sort

from ngram._types cimport u16
from ngram.store._bits cimport NUMBER_BITS, extra_bits, write_run
from ngram.store._column cimport COLUMN_BYTES, write_column
from ngram.store._level cimport (
    ANCHOR_BITS_SHIFT, BACKOFF_HEADER, BACKOFFS_AT, CHILD_BITS_SHIFT, CHILDREN_AT, COUNTS_AT,
    FIRST_CHILD, FIRST_RANKED, INNER_HEADER, LEAF_HEADER, LEVEL_FIELDS, RANKED_FLAG,
    SEGMENT_FIELDS, WORD_EXTRA, listed_followers, value_columns,
)

include "_ranks.pxi"
include "_tightening.pxi"

cdef u64 LEVEL_LIMIT = 0xFFFF0000  # nodes or bytes: a level's offsets have 32 bits


cdef int refuse(str what) except -1:
    raise LimitError(f"{what}, which is beyond the format; use --prune or a lower --order")


cdef u8 *append_column(
    u8 *block, u32 field, const u64 *numbers, const Draft *draft, u8 *end
) noexcept nogil:
    cdef u16 offset = end - block
    memcpy(block + field, &offset, 2)
    return write_column(numbers, draft.filled, end, draft.compact)


cdef bytes copied(const void *data, size_t size):
    return (<const char *>data)[:size] if size else b""


cdef class SegmentWriter:
    """Writes one segment, in which every id from `first_word` on gets a unigram.

    With `backoffs`, each context stores one more number.
    """

    def __cinit__(self, int order, u32 first_word, bint backoffs, bint compact=False):
        if not 1 <= order <= MAX_ORDER:
            raise ValueError(f"order {order} is outside 1 to {MAX_ORDER}")
        self.order, self.first_word = order, first_word
        for depth in range(order - 1):
            self.drafts[depth].header = BACKOFF_HEADER if backoffs else INNER_HEADER
        self.drafts[order - 1].header = LEAF_HEADER
        for depth in range(order):
            self.drafts[depth].compact = compact
            self.drafts[depth].ranked = compact and depth >= FIRST_RANKED
        self.parts_set_aside = [[] for _ in range(order)]
        self.siblings.resize(order)
        self.index.resize(order)
        self.entries.resize(order)
        self.wide.resize(order)
        self.blocks.resize(order)
        self.summaries.resize(order)

    cdef int write_block(self, int depth) except -1 nogil:
        cdef Draft *draft = &self.drafts[depth]
        cdef u8 block[4 * COLUMN_BYTES]
        cdef u32 i, first_child = draft.first_child
        cdef u64 largest = 0, offset = draft.bytes_set_aside + self.blocks[depth].size()
        cdef Mark mark
        for i in range(draft.filled):
            largest |= draft.counts[i] | draft.backoffs[i]
            draft.first_child += draft.children[i]
        if largest >> (NUMBER_BITS - 3):
            with gil:
                refuse("an n-gram occurs over 2^53 times")
        if max(offset, draft.nodes_written) > LEVEL_LIMIT:
            with gil:
                refuse("over 4 GB of n-grams of one order start with the same word")
        if draft.ranked:
            draft.gaps[0] = draft.first_key
            offset = append_tight(&self.blocks[depth], draft, value_columns(draft.header))
            self.entries[depth].push_back(Entry(offset, first_child))
            draft.nodes_written, draft.filled = draft.nodes_written + draft.filled, 0
            return 0
        cdef u8 *end = block + draft.header
        draft.gaps[0] = 0  # the index holds this word
        memset(block, 0, WORD_EXTRA)
        block[WORD_EXTRA] = extra_bits(draft.gaps, draft.filled)
        end = write_run(draft.gaps, draft.filled, block[WORD_EXTRA], block, end)
        end = append_column(block, COUNTS_AT, draft.counts, draft, end)
        if draft.header >= INNER_HEADER:
            memcpy(block + FIRST_CHILD, &first_child, 4)
            end = append_column(block, CHILDREN_AT, draft.children, draft, end)
        if draft.header >= BACKOFF_HEADER:
            end = append_column(block, BACKOFFS_AT, draft.backoffs, draft, end)
        mark.key, mark.offset = draft.first_key, offset
        self.index[depth].push_back(mark)
        self.blocks[depth].insert(self.blocks[depth].end(), &block[0], end)
        draft.nodes_written += draft.filled
        draft.filled = 0
        return 0

    cdef int keep_siblings(self, int depth, u32 count) except -1 nogil:
        cdef Draft *draft = &self.drafts[depth]
        cdef size_t i, kept = self.siblings[depth].size()
        self.siblings[depth].resize(kept + count)
        cdef Follower *siblings = self.siblings[depth].data() + kept
        for i in range(count):
            siblings[i].first, siblings[i].second = ~draft.recent_counts[i], draft.recent_words[i]
        return 0

    cdef int write_summary(self, int depth) except -1 nogil:
        """Store the tally and the best followers of a wide context."""
        cdef Draft *draft = &self.drafts[depth]
        cdef u32 i, width = draft.width, listed = listed_followers(width), next_word = 0
        self.keep_siblings(depth, width - self.siblings[depth].size())
        cdef Follower *siblings = self.siblings[depth].data()
        cdef vector[u64] numbers
        cdef u64 count
        numbers.resize(3 + 2 * listed)
        for i in range(width):
            count = ~siblings[i].first
            numbers[0] += count
            numbers[1] += count == 1
            numbers[2] += count == 2
        if numbers[0] >> NUMBER_BITS:
            with gil:
                refuse("a context occurs over 2^56 times")
        partial_sort(siblings, siblings + listed, siblings + width)
        count = numbers[0]
        for i in range(listed):
            numbers[3 + 2 * i] = count - ~siblings[i].first
            if count != ~siblings[i].first:
                count, next_word = ~siblings[i].first, 0
            numbers[4 + 2 * i] = siblings[i].second - next_word
            next_word = siblings[i].second + 1
        self.siblings[depth].clear()

        cdef Mark mark
        mark.key = draft.nodes_written + draft.filled - width
        mark.offset = self.summaries[depth].size()
        self.wide[depth].push_back(mark)
        self.summaries[depth].resize(mark.offset + 16 + 8 * numbers.size())
        cdef u8 *at = self.summaries[depth].data() + mark.offset
        at[0] = extra_bits(numbers.data(), numbers.size())
        cdef u8 *end = write_run(numbers.data(), numbers.size(), at[0], at + 1, at + 3 + listed)
        self.summaries[depth].resize(mark.offset + (end - at))
        return 0

    def set_aside(self, keep):
        """Hand the finished blocks to `keep`. What it returns stands for them in `finish`."""
        cdef int depth
        for depth in range(self.order):
            blocks = copied(self.blocks[depth].data(), self.blocks[depth].size())
            self.parts_set_aside[depth].append(keep(blocks))
            self.drafts[depth].bytes_set_aside += len(blocks)
            self.blocks[depth].clear()

    def finish(self):
        """Return the parts of the segment. Their bytes come to a multiple of 8."""
        cdef int depth
        cdef u64 size, offset = (SEGMENT_FIELDS + LEVEL_FIELDS * self.order + 1) // 2 * 8
        fields, parts = [self.first_word, self.order], []
        for depth in range(self.order):
            if self.drafts[depth].filled:
                self.write_block(depth)
        self.set_aside(bytes)
        for depth in range(self.order):
            size = self.drafts[depth].bytes_set_aside
            marks = copied(self.index[depth].data(), self.index[depth].size() * sizeof(Mark))
            header = self.drafts[depth].header
            if self.drafts[depth].ranked:
                marks, anchors, children = tight_index(self.entries[depth], header != LEAF_HEADER)
                header += RANKED_FLAG | anchors << ANCHOR_BITS_SHIFT | children << CHILD_BITS_SHIFT
            marks += copied(self.wide[depth].data(), self.wide[depth].size() * sizeof(Mark))
            summaries = copied(self.summaries[depth].data(), self.summaries[depth].size())
            summaries += bytes(-(len(marks) + size + len(summaries)) % 8)
            fields += [
                self.drafts[depth].nodes_written, header, self.wide[depth].size(), offset // 8, size
            ]
            parts += [marks, *self.parts_set_aside[depth], summaries]
            offset += len(marks) + size + len(summaries)
        return [np.array(fields + [0] * (len(fields) % 2), np.uint32).tobytes(), *parts, bytes(8)]

    @property
    def nodes(self):
        """How many n-grams of each order have been added."""
        return [
            self.drafts[depth].nodes_written + self.drafts[depth].filled
            for depth in range(self.order)
        ]
