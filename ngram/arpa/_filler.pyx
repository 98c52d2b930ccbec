"""Write sorted ARPA records into a segment. A context without an entry gets an empty node."""

from ngram.arpa._parser import PAYLOAD_FIELDS, MalformedLineError

from libc.math cimport log10, pow
from libcpp.algorithm cimport sort
from libcpp.vector cimport vector

from ngram._types cimport BOS, MAX_ORDER, UNKNOWN, i64, u8, u32, u64
from ngram.arpa._parser cimport stored_backoff, stored_probability
from ngram.scoring._scorer cimport CERTAIN, LOG_STEPS
from ngram.store._bits cimport load64
from ngram.store._writer cimport SegmentWriter, add_node

include "_recoding.pxi"

SPELLING_FIELDS = 2  # a hash of how the context is spelled, and one of the whole n-gram

cdef struct Entry:
    u64 line
    u32 value
    u32 backoff
    u32 context
    u32 spelling
    double share  # of its node's probability

cdef struct Node:
    u32 word
    u32 value
    u32 backoff


cdef bint by_spelling(const Entry &one, const Entry &other) noexcept nogil:
    if one.spelling == other.spelling:
        return one.line < other.line
    return one.spelling < other.spelling


cdef double share_of(const vector[Entry] &entries, u32 spelling) noexcept nogil:
    """Look up a spelling's share among sorted `entries`. A missing one gets an even share."""
    cdef size_t start = 0, stop = entries.size(), middle
    while start < stop:
        middle = (start + stop) // 2
        if entries[middle].spelling == spelling:
            return entries[middle].share
        start, stop = (middle + 1, stop) if entries[middle].spelling < spelling else (start, middle)
    return 1.0 / (entries.size() + 1)


cdef class Filler:
    """Writes one segment's nodes. Every word of the segment must have a unigram record.

    With `spelled`, the records end in SPELLING_FIELDS, and an n-gram's spellings are summed.
    """

    cdef readonly SegmentWriter writer
    cdef Node path[MAX_ORDER]
    cdef vector[vector[Entry]] entries  # of each node on the path
    cdef int depth
    cdef bint spelled, settled

    def __cinit__(self, int order, u32 first_word, bint spelled):
        self.writer, self.spelled = SegmentWriter(order, first_word, True), spelled
        self.entries.resize(MAX_ORDER)
        self.settled = True

    cdef int settle(self) except -1 nogil:
        """Give the last node its values, once all its entries have come, in whatever order."""
        if self.settled:
            return 0
        self.settled = True
        cdef vector[Entry] *entries = &self.entries[self.depth - 1]
        cdef Node *node = &self.path[self.depth - 1]
        if entries.size() > 1:
            self.drop_repeats(entries[0])
        node.value, node.backoff = entries.front().value, entries.front().backoff
        if self.spelled:
            self.sum_spellings(entries[0], node)
        return 0

    cdef int drop_repeats(self, vector[Entry] &entries) except -1 nogil:
        """Keep the first of repeated entries, as KenLM does. `<unk>` and `<UNK>` may differ."""
        cdef size_t i, kept = 1
        cdef bint may_differ = False
        cdef Entry first
        for i in range(<size_t>self.depth):
            may_differ |= self.path[i].word == UNKNOWN
        sort(entries.begin(), entries.end(), by_spelling)
        for i in range(1, entries.size()):
            first = entries[kept - 1]
            if entries[i].spelling != first.spelling:
                entries[kept] = entries[i]
                kept += 1
            elif not may_differ and (
                entries[i].value != first.value or entries[i].backoff != first.backoff
            ):
                with gil:
                    raise MalformedLineError(
                        entries[i].line,
                        f"it repeats the n-gram of line {first.line} with other numbers",
                    )
        entries.resize(kept)
        return 0

    cdef void sum_spellings(self, vector[Entry] &entries, Node *node) noexcept nogil:
        """P(w|h) is the sum of P(h'|h) P(w'|h') over the spellings h' of h and w' of w."""
        cdef double total = 0, backoff = 0, steps
        cdef size_t i
        for i in range(entries.size()):
            entries[i].share = pow(10, <double>(<i64>entries[i].value - CERTAIN) / LOG_STEPS)
            if self.depth > 1:
                entries[i].share *= share_of(self.entries[self.depth - 2], entries[i].context)
            entries[i].share = max(entries[i].share, 1e-300)
            total += entries[i].share
        for i in range(entries.size()):
            entries[i].share /= total
            steps = (entries[i].backoff >> 1) * (-1.0 if entries[i].backoff & 1 else 1.0)
            backoff += entries[i].share * pow(10, steps / LOG_STEPS)
        node.value, node.backoff = stored_probability(log10(total)), stored_backoff(log10(backoff))

    cdef int close_down_to(self, int kept_depth) except -1 nogil:
        cdef const Node *node
        self.settle()
        while self.depth > kept_depth:
            self.depth -= 1
            node = &self.path[self.depth]
            add_node(self.writer, self.depth, node.word, node.value, node.backoff)
            self.entries[self.depth].clear()
        return 0

    def add(self, const u32[:, ::1] records, const u64[::1] sorted_rows):
        cdef int order = self.writer.order, shared, length
        if records.shape[1] != order + PAYLOAD_FIELDS + self.spelled * SPELLING_FIELDS:
            raise ValueError("the records have the wrong width")
        cdef Py_ssize_t i
        cdef const u32 *record
        cdef Entry entry = Entry(0, 0, 0, 0, 0, 0)
        with nogil:
            for i in range(sorted_rows.shape[0]):
                record, shared, length = &records[sorted_rows[i], 0], 0, 1
                while length < order and record[length] != BOS:
                    length += 1
                while shared < min(self.depth, length) and record[shared] == self.path[shared].word:
                    shared += 1
                if not shared == length == self.depth:
                    self.close_down_to(shared)
                while self.depth < length:
                    self.path[self.depth] = Node(record[self.depth], 0, 0)
                    self.depth += 1
                entry.line = load64(<const u8 *>(record + order))
                entry.value, entry.backoff = record[order + 2], record[order + 3]
                if self.spelled:
                    entry.context, entry.spelling = record[order + 4], record[order + 5]
                self.entries[length - 1].push_back(entry)
                self.settled = False

    def finish(self):
        self.close_down_to(0)
