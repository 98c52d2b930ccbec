"""Copy a segment of a trie, with ranks in place of the words from trigrams up."""

cimport cython

from ngram.store._level cimport ABSENT, Finder, Range, find_next, followers_of
from ngram.store._trie cimport Node, Trie, find_unigram
from ngram.store._walk cimport Reader, open_reader, read_node


@cython.final
cdef class Ranker:
    cdef Trie trie
    cdef SegmentWriter writer
    cdef Reader readers[MAX_ORDER]

    cdef int copy(self, int depth, u32 width, Range shorter) except -1 nogil:
        """Copy a context's followers. Return whether they all follow its suffix, as `shorter`."""
        cdef Reader *reader = &self.readers[depth]
        cdef Range below = shorter
        cdef Node suffix
        cdef Finder finder
        cdef u32 sibling, key
        cdef bint to_rank = not self.trie.ranked
        finder.limit = 0
        for sibling in range(width):
            read_node(self.trie, self.readers, depth, sibling == 0)
            key = reader.key
            if depth >= FIRST_RANKED and to_rank:
                suffix = Node(shorter.level, find_next(&finder, shorter, reader.word))
                if suffix.index == ABSENT:
                    return False
                key = suffix.index - shorter.start
            elif depth and reader.width and to_rank:
                suffix = find_unigram(self.trie, reader.word)
            if reader.width:
                if depth and to_rank:
                    below = followers_of(suffix.level, suffix.index)
                if not self.copy(depth + 1, reader.width, below):
                    return False
            add_keyed_node(self.writer, depth, reader.word, key, reader.count, reader.backoff)
        return True


def ranked_segment(Trie trie not None, size_t segment):
    """Return the parts of a ranked copy of a segment, or None if an n-gram's suffix is missing."""
    if segment >= trie.first_words.size():
        raise ValueError("that is no segment of the trie")
    cdef Ranker ranker = Ranker()
    cdef bint whole
    for depth in range(trie.order):
        open_reader(&ranker.readers[depth], &trie.levels[segment * trie.order + depth])
    backoffs = ranker.readers[0].level.header == BACKOFF_HEADER
    ranker.trie = trie
    ranker.writer = SegmentWriter(trie.order, trie.first_words[segment], backoffs, True)
    with nogil:
        whole = ranker.copy(0, ranker.readers[0].level.nodes, Range(NULL, 0, 0, NULL))
    return ranker.writer.finish() if whole else None
