"""Count the n-grams of every order from token ids, with one truncated suffix sort.

Sorted records (see store/_records.pyx) visit the n-grams of all orders in the trie's own order.
"""

import numpy as np

from ngram._types cimport BOS, EOS, MAX_ORDER, i64, u8, u32, u64
from ngram.store._bits cimport load64, prefetch
from ngram.store._writer cimport SegmentWriter, add_node

cdef enum:
    AHEAD = 16  # records to prefetch


def group(const u32[:] words, const i64[:, ::1] spans, const u32[::1] segment_of, int segments):
    """Group the positions within `spans` by segment, and return where each group starts."""
    if words.shape[0] >> 32:
        raise ValueError("a block holds fewer than 2^32 records")
    sizes = np.zeros(segments + 1, np.int64)
    cdef i64[::1] cursors = sizes
    cdef i64 span, position, known = segment_of.shape[0]
    cdef u32 segment
    with nogil:
        for span in range(spans.shape[0]):
            for position in range(spans[span, 0], spans[span, 1]):
                if words[position] >= known:
                    raise ValueError("a word is outside the vocabulary")
                cursors[segment_of[words[position]] + 1] += 1
    starts = np.cumsum(sizes)
    positions = np.empty(starts[segments], np.uint32)
    cdef u32[::1] out = positions
    cursors = starts.copy()
    with nogil:
        for span in range(spans.shape[0]):
            for position in range(spans[span, 0], spans[span, 1]):
                segment = segment_of[words[position]]
                out[cursors[segment]] = position
                cursors[segment] += 1
    return positions, starts


cdef struct OpenNode:
    u32 word
    u64 raw
    u64 left_words  # distinct words seen before the n-gram
    u64 opened  # the clock at its first record
    u64 lost  # the counts of its pruned followers
    u64 threshold


cdef class Counter:
    """Counts the segment [first_word, stop_word) from sorted records, in any number of batches.

    With `continuation`, lower orders hold Kneser-Ney's adjusted counts. An n-gram whose raw count
    is at or below its order's threshold is dropped, as are unigrams from `stop_word` on.
    If a weighted record's previous word is `words`, the weight only adds to its n-gram's adjusted
    count: it stands for occurrences after words that are not known, taken to be all different.
    """

    cdef int order, depth
    cdef bint continuation, weighted
    cdef u32 next_word, stop_word, unstated
    cdef u64 clock
    cdef u64[::1] last_seen  # the clock when each word last came before a record
    cdef OpenNode path[MAX_ORDER + 1]  # the root, then the n-grams of the last record
    cdef u64 spectrum[MAX_ORDER][6]
    cdef readonly SegmentWriter writer

    def __cinit__(
        self, u32 first_word, u32 stop_word, u32 words, thresholds, bint continuation, bint weighted
    ):
        self.order = len(thresholds)
        self.writer = SegmentWriter(self.order, first_word, continuation and any(thresholds))
        for depth in range(self.order):
            self.path[depth + 1].threshold = thresholds[depth]
        self.next_word, self.stop_word, self.unstated = first_word, stop_word, words
        self.continuation, self.weighted = continuation, weighted
        self.last_seen = np.zeros(<u64>words + 1 if continuation else 0, np.uint64)

    cdef int add_unseen_words(self, u32 stop) except -1 nogil:
        while self.next_word < min(stop, self.stop_word):
            add_node(self.writer, 0, self.next_word, 0, 0)
            self.next_word += 1
        return 0

    cdef inline int close_down_to(self, int kept_depth) except -1 nogil:
        cdef bint adjusted = self.continuation and self.path[1].word != BOS
        cdef OpenNode *node
        cdef OpenNode *parent
        cdef u64 count
        cdef int length
        for length in range(self.depth, kept_depth, -1):
            node, parent = &self.path[length], &self.path[length - 1]
            count = node.left_words if adjusted and length < self.order else node.raw
            parent.raw += node.raw
            if length > 1:
                self.spectrum[length - 1][min(count, <u64>5)] += 1
                if node.raw > node.threshold:
                    add_node(self.writer, length - 1, node.word, count, node.lost)
                else:
                    parent.lost += count
                continue
            self.spectrum[0][min(count, <u64>5)] += node.word != BOS
            if node.word < self.stop_word:
                add_node(self.writer, 0, node.word, count, node.lost)
                self.next_word += 1
            else:
                parent.lost += count
        self.depth = kept_depth
        return 0

    def add(self, const u32[:, ::1] records, const u64[::1] sorted_rows):
        """Count records that sort at or after those already added."""
        cdef int order = self.order, shared, depth, weight_at = order + self.continuation
        if records.shape[1] != weight_at + 2 * self.weighted:
            raise ValueError("the records have the wrong width")
        cdef Py_ssize_t i, count = sorted_rows.shape[0]
        cdef const u32 *record
        cdef OpenNode *path = &self.path[1]
        cdef u64 last_seen, weight
        with nogil:
            for i in range(count):
                if i + AHEAD < count:
                    record = &records[sorted_rows[i + AHEAD], 0]
                    prefetch(record)
                    prefetch(record + weight_at)
                    if self.continuation:
                        prefetch(&self.last_seen[records[sorted_rows[i + AHEAD // 2], order]])
                record = &records[sorted_rows[i], 0]
                self.clock += 1
                shared = 0
                while shared < self.depth and record[shared] == path[shared].word:
                    shared += 1
                self.close_down_to(shared)
                if shared == 0:
                    self.add_unseen_words(record[0])
                depth = shared
                while depth < order and (record[depth] != BOS or depth == 0):
                    path[depth].word, path[depth].opened = record[depth], self.clock
                    path[depth].raw = path[depth].left_words = path[depth].lost = 0
                    depth += 1
                self.depth = depth
                weight = load64(<const u8 *>(record + weight_at)) if self.weighted else 1
                if self.continuation and record[order] == self.unstated:
                    path[depth - 1].left_words += weight
                    continue
                path[depth - 1].raw += weight
                if self.continuation and record[order] != EOS:
                    last_seen = self.last_seen[record[order]]
                    self.last_seen[record[order]] = self.clock
                    for depth in range(order - 1):
                        path[depth].left_words += last_seen < path[depth].opened

    def finish(self):
        """Add the last nodes to the writer, and return two statistics.

        They are how many n-grams of each order had the counts 1 to 4 before pruning, and the
        total count of the dropped unigrams.
        """
        self.close_down_to(0)
        self.add_unseen_words(self.stop_word)
        return np.array(self.spectrum, np.int64)[: self.order, 1:5], self.path[0].lost
