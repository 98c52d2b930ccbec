"""Read a trie's n-grams back out, in batches."""

import numpy as np


cdef class Walk:
    """Iterates over (words, counts, backoffs) for one order of one segment, in order of ids."""

    cdef Trie trie
    cdef int length, depth
    cdef Py_ssize_t batch
    cdef Reader readers[MAX_ORDER]
    cdef u32 unread[MAX_ORDER]  # siblings left at each depth
    cdef bint first_sibling

    def __cinit__(self, Trie trie not None, size_t segment, int length, Py_ssize_t batch):
        if segment >= trie.first_words.size() or not 1 <= length <= trie.order or batch < 1:
            raise IndexError(f"the trie has no order {length} in segment {segment}")
        self.trie, self.length, self.batch = trie, length, batch
        for depth in range(length):
            open_reader(&self.readers[depth], &trie.levels[segment * trie.order + depth])
        self.unread[0] = self.readers[0].level.nodes

    def __iter__(self):
        return self

    def __next__(self):
        cdef Reader *last = &self.readers[self.length - 1]
        cdef Py_ssize_t row = 0, rows = min(self.batch, last.level.nodes - last.next_node)
        if rows == 0:
            raise StopIteration
        batch = (
            np.empty((rows, self.length), np.uint32),
            np.empty(rows, np.uint64),
            np.empty(rows, np.uint64),
        )
        cdef u32[:, ::1] words = batch[0]
        cdef u64[::1] counts = batch[1], backoffs = batch[2]
        cdef int depth
        with nogil:
            while row < rows:
                while self.unread[self.depth] == 0:
                    self.depth -= 1
                    self.first_sibling = False
                read_node(self.trie, self.readers, self.depth, self.first_sibling)
                self.unread[self.depth] -= 1
                self.first_sibling = self.depth + 1 < self.length
                if self.first_sibling:
                    self.unread[self.depth + 1] = self.readers[self.depth].width
                    self.depth += 1
                    continue
                for depth in range(self.length):
                    words[row, depth] = self.readers[depth].word
                counts[row], backoffs[row] = last.count, last.backoff
                row += 1
        return batch


def walk(Trie trie not None, int length, Py_ssize_t batch=1 << 17):
    """Yield the batches of one order over all segments."""
    for segment in range(len(trie.segments)):
        yield from Walk(trie, segment, length, batch)
