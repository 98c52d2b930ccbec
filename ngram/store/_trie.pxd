from libcpp.vector cimport vector

from ngram._types cimport u32, u64
from ngram.store._level cimport ABSENT, Level, find_follower, followers_of

cdef struct Node:
    const Level *level
    u32 index  # ABSENT if there is no such n-gram


cdef class Trie:
    cdef readonly int order
    cdef readonly u32 stop_word  # one past the last id that has a unigram
    cdef readonly u64 node_count, wide_count
    cdef readonly list segments
    cdef vector[Level] levels  # `order` of them for each segment
    cdef vector[u32] first_words


cdef inline Node find_unigram(Trie trie, u32 word) noexcept nogil:
    cdef const u32 *first_words = trie.first_words.data()
    cdef size_t segment = 0, half, candidates = trie.first_words.size()
    cdef Node node
    while candidates > 1:
        half = candidates >> 1
        segment += half if first_words[segment + half] <= word else 0
        candidates -= half
    node.level = &trie.levels[segment * trie.order]
    node.index = word - first_words[segment] if first_words[0] <= word < trie.stop_word else ABSENT
    return node


cdef inline Node find_ngram(Trie trie, const u32 *words, int length) noexcept nogil:
    """`length` is from 1 to the trie's order."""
    cdef Node node = find_unigram(trie, words[0])
    cdef int depth
    for depth in range(1, length):
        if node.index == ABSENT:
            break
        node.index = find_follower(followers_of(node.level, node.index), words[depth])
        node.level += 1
    return node
