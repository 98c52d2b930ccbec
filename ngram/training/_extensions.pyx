"""Sum the counts of the longest n-grams that begin with a shorter one."""

from ngram._types cimport u32, u64
from ngram.store._level cimport ABSENT, Range, block_stop, followers_of, total_followers
from ngram.store._trie cimport Node, Trie, find_ngram


def extensions(Trie trie not None, const u32[::1] ngram not None):
    """Sum the counts of the top-order n-grams that begin with `ngram`.

    Also return whether any continuation of `ngram` ends before the top order.
    """
    if not 1 <= ngram.shape[0] <= trie.order:
        raise IndexError(f"the trie has no order {ngram.shape[0]}")
    cdef Node found = find_ngram(trie, &ngram[0], ngram.shape[0])
    cdef Range nodes, followers
    cdef bint stops_short = False
    cdef u32 node, stop
    cdef u64 total = 0
    if found.index == ABSENT:
        return 0, False
    nodes = Range(found.level, found.index, found.index + 1, NULL)
    for _ in range(ngram.shape[0], trie.order):
        for node in range(nodes.start, nodes.stop):
            if stops_short:
                break
            followers = followers_of(nodes.level, node)
            stops_short = followers.start == followers.stop
        stop = followers_of(nodes.level, nodes.stop - 1).stop
        nodes = followers_of(nodes.level, nodes.start)
        nodes.stop = stop
        if nodes.start == stop:
            return 0, True
    stop = nodes.stop
    while nodes.start < stop:  # a block at a time, since they are not one context's followers
        nodes.stop = block_stop(nodes.start, stop)
        total += total_followers(nodes).total
        nodes.start = nodes.stop
    return total, stops_short
