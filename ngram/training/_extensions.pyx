"""Sum the counts of the longest n-grams that begin with a shorter one."""

from ngram._types cimport u32, u64
from ngram.store._bits cimport BLOCK
from ngram.store._level cimport (
    ABSENT, Range, block_stop, followers_of, read_values, total_followers,
)
from ngram.store._tight_block cimport WIDTHS
from ngram.store._trie cimport Node, Trie, find_ngram


cdef bint any_lacks_followers(Range nodes) noexcept nogil:
    cdef u64 widths[BLOCK]
    cdef u32 i, count
    while nodes.start < nodes.stop:
        count = block_stop(nodes.start, nodes.stop) - nodes.start
        read_values(nodes.level, nodes.start, count, WIDTHS, widths)
        for i in range(count):
            if widths[i] == 0:
                return True
        nodes.start += count
    return False


def extensions(Trie trie not None, const u32[::1] ngram not None):
    """Sum the counts of the top-order n-grams that begin with `ngram`.

    Also return whether any continuation of `ngram` ends before the top order.
    """
    if not 1 <= ngram.shape[0] <= trie.order:
        raise IndexError(f"the trie has no order {ngram.shape[0]}")
    cdef Node found = find_ngram(trie, &ngram[0], ngram.shape[0])
    cdef Range nodes
    cdef bint stops_short = False
    cdef u32 stop
    cdef u64 total = 0
    if found.index == ABSENT:
        return 0, False
    nodes = Range(found.level, found.index, found.index + 1, NULL)
    for _ in range(ngram.shape[0], trie.order):
        stops_short = stops_short or any_lacks_followers(nodes)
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
