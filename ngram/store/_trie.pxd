from libcpp.vector cimport vector

from ngram._types cimport MAX_ORDER, u32, u64
from ngram.store._level cimport ABSENT, Level, Range, find_key, followers_of, rank_of

cdef struct Node:
    const Level *level
    u32 index  # ABSENT if there is no such n-gram


cdef class Trie:
    cdef readonly int order
    cdef readonly bint ranked  # whether the levels from trigrams up store ranks in place of words
    cdef readonly bint is_tight  # whether those levels have tight blocks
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


cdef inline void find_suffixes(Trie trie, const u32 *words, int length, Node *nodes) noexcept nogil:
    """Set nodes[n] to the node of the last n words, for n from 1 to `length`, in a ranked trie."""
    cdef Node context, found
    cdef Range followers
    cdef u32 key
    cdef int known, n
    for known in range(length):
        found, key = find_unigram(trie, words[known]), words[known]
        for n in range(1, known + 1):
            context = nodes[n]
            nodes[n] = found
            if context.index == ABSENT or found.index == ABSENT:
                found.index = ABSENT
            else:
                followers = followers_of(context.level, context.index)
                found = Node(followers.level, find_key(followers, key))
                key = rank_of(followers, found.index)
        nodes[known + 1] = found


cdef inline Node find_ngram(Trie trie, const u32 *words, int length) noexcept nogil:
    """Return the node of an n-gram. `length` is from 1 to the trie's order."""
    cdef Node suffixes[MAX_ORDER + 1]
    if trie.ranked and length > 2:
        find_suffixes(trie, words, length, suffixes)
        return suffixes[length]
    cdef Node node = find_unigram(trie, words[0])
    cdef int depth
    for depth in range(1, length):
        if node.index == ABSENT:
            break
        node.index = find_key(followers_of(node.level, node.index), words[depth])
        node.level += 1
    return node
