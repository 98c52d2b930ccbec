"""Write sorted ARPA records into a segment. A context without an entry gets an empty node."""

from ngram.arpa._parser import PAYLOAD_FIELDS, MalformedLineError

from ngram._types cimport BOS, MAX_ORDER, u8, u32, u64
from ngram.store._bits cimport load64
from ngram.store._writer cimport SegmentWriter, add_node

cdef struct Entry:
    u32 word
    u32 value
    u32 backoff
    u64 line


cdef class Filler:
    """Every word of the segment must have a unigram record."""

    cdef readonly SegmentWriter writer
    cdef Entry path[MAX_ORDER]
    cdef int depth

    def __cinit__(self, int order, u32 first_word):
        self.writer = SegmentWriter(order, first_word, True)

    cdef int close_down_to(self, int kept_depth) except -1 nogil:
        cdef const Entry *entry
        while self.depth > kept_depth:
            self.depth -= 1
            entry = &self.path[self.depth]
            add_node(self.writer, self.depth, entry.word, entry.value, entry.backoff)
        return 0

    def add(self, const u32[:, ::1] records, const u64[::1] sorted_rows):
        cdef int order = self.writer.order, shared
        if records.shape[1] != order + PAYLOAD_FIELDS:
            raise ValueError("the records have the wrong width")
        cdef Py_ssize_t i
        cdef const u32 *record
        cdef Entry *entry
        cdef u64 line
        with nogil:
            for i in range(sorted_rows.shape[0]):
                record, shared = &records[sorted_rows[i], 0], 0
                while shared < self.depth and record[shared] == self.path[shared].word:
                    shared += 1
                self.close_down_to(shared)
                while self.depth < order and (record[self.depth] != BOS or self.depth == 0):
                    self.path[self.depth] = Entry(record[self.depth], 0, 0, 0)
                    self.depth += 1
                entry, line = &self.path[self.depth - 1], load64(<const u8 *>(record + order))
                if entry.line:
                    with gil:
                        raise MalformedLineError(
                            max(line, entry.line),
                            f"it repeats the n-gram of line {min(line, entry.line)}",
                        )
                entry.line, entry.value, entry.backoff = line, record[order + 2], record[order + 3]

    def finish(self):
        self.close_down_to(0)
