"""One level of one segment: the n-grams of one order, in blocks of 64. See docs/format.md.

A node's key is its last word or, in a ranked level, that word's rank among the followers of the
context less its oldest word. Either way, siblings' keys ascend with their words.
A ranked level has tight blocks, or blocks of columns if it was written in format 2's coding.
"""

from libcpp.pair cimport pair

from ngram._types cimport i64, u8, u32, u64
from ngram.store._bits cimport (
    BLOCK, BLOCK_SHIFT, PAIRS, Pair, Run, load16, load32, open_run, pair_mantissas, popcount,
    prefetch, prefetch_lines, read_number, seek, unlikely,
)
from ngram.store._column cimport (
    Column, column_number, column_sum, is_plain, open_column, open_plain, read_column, read_other,
    read_place, seek_place,
)
from ngram.store._tight cimport (
    CountTotals, Stretch, add_count, first_tight_rank, open_tight_ranks, read_tight,
    read_tight_ranks, scan_ranks, select_ranks, tight_followers, tight_number, tight_anchor,
    total_tight,
)
from ngram.store._tight_block cimport BACKOFFS, COUNTS, WIDTHS, Tight, group_of_block

cdef extern from *:
    const u32 ABSENT "0xFFFFFFFFu"

# Byte offsets in a block. The header stops after the fields of the columns that it has.
cdef enum:
    WORD_EXTRA = 32
    COUNTS_AT = 33
    LEAF_HEADER = 35
    CHILDREN_AT = 35
    FIRST_CHILD = 37
    INNER_HEADER = 41
    BACKOFFS_AT = 41
    BACKOFF_HEADER = 43
    RANKED_START = 33  # a ranked block leaves out the bytes before this

# A segment starts with 32-bit fields: these, and then LEVEL_FIELDS for each level.
cdef enum:
    FIRST_WORD_FIELD = 0
    ORDER_FIELD = 1
    SEGMENT_FIELDS = 2

cdef enum:
    NODES_FIELD = 0
    HEADER_FIELD = 1
    WIDE_FIELD = 2
    INDEX_FIELD = 3  # where the level's blocks are indexed, in units of 8 bytes
    BLOCK_BYTES_FIELD = 4
    LEVEL_FIELDS = 5
    RANKED_FLAG = 256  # in HEADER_FIELD
    ANCHOR_BITS_SHIFT = 16  # the field's upper bytes size the entries of a tight level's index
    CHILD_BITS_SHIFT = 24
    FIRST_RANKED = 2  # the depth of trigrams

cdef enum:
    NARROW = 64  # a context with more followers is wide, and has a summary
    TIGHT_LINES = 3  # the lines of the processor's cache that hold most pairs of tight blocks

cdef struct Mark:
    u32 key  # a block's first word, or the first follower's index for a summary
    u32 offset

cdef struct Level:
    const Mark *index  # a ranked level has the offsets alone
    const u32 *offsets
    const u8 *origin  # what the offsets count from: `blocks`, less what each block leaves out
    u32 stride  # the distance between entries of `offsets`
    bint ranked
    bint is_tight
    const u8 *blocks
    const Mark *wide
    const u8 *summaries
    u32 nodes
    u32 wide_count
    u32 header
    u64 nodes_before  # the nodes before this level in the whole trie, to number every node
    u64 wide_before
    Tight tight

# The followers of one context. The next level of a segment is always `level + 1`.
cdef struct Range:
    const Level *level
    u32 start
    u32 stop
    const Range *shorter  # all followers of the context's suffix, to read a ranked level's words

# A place among some followers, from which the search for a later key goes on.
cdef struct Finder:
    u32 node
    u32 key
    u32 last  # the last node of this block
    u32 limit  # the next block's first key
    Column gaps  # a plain level has only the run
    Stretch ranks  # in place of `gaps`, in a tight level

# (~count, word): ascending order is by falling count, then by id.
ctypedef pair[u64, u32] Follower


cdef inline u32 value_columns(u32 header) noexcept nogil:
    return 1 + (header >= INNER_HEADER) + (header >= BACKOFF_HEADER)


cdef inline u32 listed_followers(u32 width) noexcept nogil:
    return max(<u32>16, width >> 5)


cdef inline const u8 *block_of(const Level *level, u32 node) noexcept nogil:
    """Return a node's block or, in a tight level, where to start prefetching it."""
    if unlikely(level.is_tight):
        return level.origin + (tight_anchor(&level.tight, node) >> 3)
    return level.origin + level.offsets[(node >> BLOCK_SHIFT) * level.stride]


cdef inline void prefetch_offset(const Level *level, u32 node) noexcept nogil:
    cdef const u8 *group
    if unlikely(level.is_tight):
        group = group_of_block(&level.tight, node >> BLOCK_SHIFT)
        prefetch(group)
        prefetch(group + level.tight.group_bytes - 1)
    else:
        prefetch(level.offsets + (node >> BLOCK_SHIFT) * level.stride)


cdef inline const u8 *column_of(const u8 *block, u32 field) noexcept nogil:
    return block + load16(block + field)


cdef inline void prefetch_blocks(const Level *level, u32 first, u32 last) noexcept nogil:
    """Ask for the blocks of two nodes, which are the same block or neighbours, and no more."""
    if unlikely(level.is_tight):
        prefetch_lines(block_of(level, first), TIGHT_LINES)
        return
    cdef const u8 *at = level.blocks + (block_of(level, first) - level.origin)
    cdef const u8 *stop = level.summaries
    if last | (BLOCK - 1) < level.nodes - 1:
        stop = level.blocks + (block_of(level, last + BLOCK) - level.origin)
    stop -= 1
    prefetch(at)
    prefetch(min(at + 64, stop))
    prefetch(min(at + 128, stop))
    prefetch(min(at + 192, stop))
    prefetch(stop)


cdef inline u64 count_of(const Level *level, u32 node) noexcept nogil:
    if unlikely(level.is_tight):
        return tight_number(&level.tight, node, COUNTS)
    return column_number(column_of(block_of(level, node), COUNTS_AT), node & (BLOCK - 1))


cdef inline u64 backoff_of(const Level *level, u32 node) noexcept nogil:
    if level.header < BACKOFF_HEADER:
        return 0
    if unlikely(level.is_tight):
        return tight_number(&level.tight, node, BACKOFFS)
    return column_number(column_of(block_of(level, node), BACKOFFS_AT), node & (BLOCK - 1))


cdef inline Range followers_of(const Level *level, u32 node) noexcept nogil:
    """Return the range of a node's followers. `level` must not be the last one."""
    cdef Range followers
    followers.level = level + 1
    followers.shorter = NULL
    cdef u32 count
    if unlikely(level.is_tight):
        followers.start = tight_followers(&level.tight, node, &count)
        followers.stop = followers.start + count
        return followers
    cdef const u8 *block = block_of(level, node)
    cdef u64 width, before = column_sum(column_of(block, CHILDREN_AT), node & (BLOCK - 1), &width)
    followers.start = load32(block + FIRST_CHILD) + <u32>before
    followers.stop = followers.start + <u32>width
    return followers


cdef inline u32 read_gap(Column *gaps, u32 node, bint ranked) noexcept nogil:
    if not ranked:
        return <u32>read_number(&gaps.run)
    return <u32>read_place(gaps, node & (BLOCK - 1))


cdef inline u32 open_words(const Level *level, u32 node, Run *gaps) noexcept nogil:
    cdef const u8 *block = level.origin + level.index[node >> BLOCK_SHIFT].offset
    gaps[0] = open_run(block, block + level.header, block[WORD_EXTRA])
    if node & (BLOCK - 1) == 0:
        gaps.index = 1
        return level.index[node >> BLOCK_SHIFT].key
    seek(gaps, node & (BLOCK - 1))
    return <u32>read_number(gaps)


cdef inline u32 open_ranks(const Level *level, u32 node, Column *gaps) noexcept nogil:
    gaps[0] = open_column(block_of(level, node) + level.header)
    seek_place(gaps, node & (BLOCK - 1))
    return read_gap(gaps, node, True)


cdef inline u32 open_keys(const Level *level, u32 node, Column *gaps, bint ranked) noexcept nogil:
    """Return the key of a node that starts a range or a block, and open `gaps` at the next keys."""
    return open_ranks(level, node, gaps) if ranked else open_words(level, node, &gaps.run)


cdef inline u32 first_rank(const Level *level, u32 block) noexcept nogil:
    if level.is_tight:
        return first_tight_rank(&level.tight, block)
    return <u32>column_number(level.origin + level.offsets[block] + level.header, 0)


cdef inline u32 first_key(const Level *level, u32 block, bint ranked) noexcept nogil:
    return first_rank(level, block) if ranked else level.index[block].key


cdef inline u32 block_stop(u32 node, u32 stop) noexcept nogil:
    return min((node | (BLOCK - 1)) + 1, stop)


cdef inline Range block_for(Range followers, u32 key, bint ranked) noexcept nogil:
    """Return the followers in the block that would hold `key`. `followers` is not empty."""
    cdef u32 block = followers.start >> BLOCK_SHIFT, half
    cdef u32 blocks = ((followers.stop - 1) >> BLOCK_SHIFT) - block + 1
    while blocks > 1:
        half = blocks >> 1
        block += half if first_key(followers.level, block + half, ranked) <= key else 0
        blocks -= half
    followers.start = max(followers.start, block << BLOCK_SHIFT)
    followers.stop = block_stop(followers.start, followers.stop)
    return followers


cdef inline void move_finder(Finder *finder, Range followers, u32 key, bint ranked) noexcept nogil:
    cdef Range block = block_for(followers, key, ranked)
    finder.node, finder.last = block.start, block.stop - 1
    if ranked and block.level.is_tight:
        finder.key = open_tight_ranks(&block.level.tight, block.start, block.stop, &finder.ranks)
    else:
        finder.key = open_keys(block.level, block.start, &finder.gaps, ranked)
    finder.limit = ABSENT if block.stop == followers.stop else first_key(
        block.level, block.stop >> BLOCK_SHIFT, ranked
    )


cdef inline u32 find_rank(Finder *finder, Range followers, u32 rank) noexcept nogil:
    if rank >= finder.limit:
        move_finder(finder, followers, rank, True)
    if followers.level.is_tight and finder.key < rank:
        finder.node += scan_ranks(&finder.ranks, finder.last - finder.node, &finder.key, rank)
    while finder.key < rank and finder.node < finder.last:
        finder.node += 1
        finder.key += read_gap(&finder.gaps, finder.node, True) + 1
    return finder.node if finder.key == rank else ABSENT


cdef inline u32 find_next(Finder *finder, Range followers, u32 key) noexcept nogil:
    """Return the node of `key`, or ABSENT. Start with a limit of 0, and ask for ascending keys."""
    if followers.start == followers.stop:
        return ABSENT
    if unlikely(followers.level.ranked):
        return ABSENT if key == ABSENT else find_rank(finder, followers, key)
    if key >= finder.limit:
        move_finder(finder, followers, key, False)
    cdef u32 found = finder.key, node = finder.node, last = finder.last
    cdef Run gaps = finder.gaps.run
    while found < key and node < last:
        found += <u32>read_number(&gaps) + 1
        node += 1
    finder.key, finder.node, finder.gaps.run = found, node, gaps
    return node if found == key else ABSENT


cdef inline u32 find_key(Range followers, u32 key) noexcept nogil:
    if followers.start < followers.stop and not followers.level.ranked:
        followers = block_for(followers, key, False)
    return find_in_block(&followers, key)


cdef inline u32 find_in_block(const Range *block, u32 key) noexcept nogil:
    """Return the node of `key`, or ABSENT, within a range that is ranked or one block."""
    if block.start == block.stop or key == ABSENT:
        return ABSENT
    cdef Finder finder
    if block.level.ranked:
        finder.limit = 0
        return find_rank(&finder, block[0], key)
    cdef const u8 *at = block_of(block.level, block.start)
    cdef u32 place = block.start & (BLOCK - 1), stop = place + block.stop - block.start
    cdef Run gaps = open_run(at, at + block.level.header, at[WORD_EXTRA])
    cdef const Pair *two
    cdef u64 first, second
    seek(&gaps, place)
    # Gaps are read in pairs, each as 1 more than its number. A number before the range counts as 0.
    cdef u32 odd = place & 1, classes = at[place >> 1] & (0xF0 if odd else 0xFF)
    cdef i64 left = <i64>key + 1 + odd - (
        0 if place else block.level.index[block.start >> BLOCK_SHIFT].key
    )
    place -= odd
    while True:
        two = &PAIRS[classes]
        if unlikely(two.wide):
            gaps.index = place + odd
            first = 0 if odd else read_number(&gaps)
            second = read_number(&gaps)
        else:
            first = two.masks[0] + pair_mantissas(&gaps, two, &second)
            second += two.masks[1]
        left -= first + second + 2
        if left <= 0 or place + 2 >= stop:
            break
        place, odd = place + 2, 0
        classes = at[place >> 1]
    place += left == 0
    cdef u32 is_found = ((left == 0) | (left + <i64>second + 1 == 0)) & (place < stop)
    return (block.start & ~<u32>(BLOCK - 1)) + place | ABSENT * (1 - is_found)


cdef inline u32 rank_of(Range followers, u32 node) noexcept nogil:
    return ABSENT if node == ABSENT else node - followers.start


cdef inline u32 rank_among(const Range *followers, u32 word) noexcept nogil:
    if followers.start < followers.stop and followers.level.ranked:
        word = rank_among(followers.shorter, word)
    return rank_of(followers[0], find_key(followers[0], word))


cdef inline u32 find_follower(Range followers, u32 word) noexcept nogil:
    if followers.start < followers.stop and unlikely(followers.level.ranked):
        word = rank_among(followers.shorter, word)
    return find_key(followers, word)


cdef inline u64 follower_count(Range followers, u32 word) noexcept nogil:
    cdef u32 node = find_follower(followers, word)
    return 0 if node == ABSENT else count_of(followers.level, node)


cdef inline void read_keys(Range followers, u32 *out, bint ranked) noexcept nogil:
    cdef u32 node = followers.start, later, stop, key
    cdef Column gaps
    if ranked and followers.level.is_tight:
        read_tight_ranks(&followers.level.tight, followers.start, followers.stop, out)
        return
    while node < followers.stop:
        stop = block_stop(node, followers.stop)
        out[0] = key = open_keys(followers.level, node, &gaps, ranked)
        for later in range(node + 1, stop):
            key += read_gap(&gaps, later, ranked) + 1
            out += 1
            out[0] = key
        out += 1
        node = stop


cdef inline void ranks_to_keys(const Range *followers, u32 *ranks, u32 count) noexcept nogil:
    """Replace ascending ranks among some followers with those followers' keys."""
    cdef u32 i, wanted, node = 0, key = 0
    cdef bint ranked = followers.level.ranked
    cdef Column gaps
    if followers.level.is_tight:
        select_ranks(&followers.level.tight, followers.start, ranks, count)
        return
    for i in range(count):
        wanted = followers.start + ranks[i]
        if i == 0 or (wanted ^ node) >> BLOCK_SHIFT:
            node = max(followers.start, wanted >> BLOCK_SHIFT << BLOCK_SHIFT)
            key = open_keys(followers.level, node, &gaps, ranked)
        while node < wanted:
            node += 1
            key += read_gap(&gaps, node, ranked) + 1
        ranks[i] = key


cdef inline void read_words(Range followers, u32 *out) noexcept nogil:
    """Write the word ids of some followers to `out`. `followers` must not be empty."""
    if not unlikely(followers.level.ranked):
        read_keys(followers, out, False)
        return
    cdef const Range *suffix = followers.shorter
    read_keys(followers, out, True)
    ranks_to_keys(suffix, out, followers.stop - followers.start)
    while suffix.level.ranked:
        suffix = suffix.shorter
        ranks_to_keys(suffix, out, followers.stop - followers.start)


cdef inline void read_values(
    const Level *level, u32 node, u32 count, u32 wanted, u64 *out
) noexcept nogil:
    """Read the COUNTS, WIDTHS or BACKOFFS of `count` nodes of one block, from `node` on."""
    cdef u32 field = COUNTS_AT if wanted == COUNTS else (
        CHILDREN_AT if wanted == WIDTHS else BACKOFFS_AT
    )
    if unlikely(level.is_tight):
        read_tight(&level.tight, node, count, wanted, out)
    else:
        read_column(column_of(block_of(level, node), field), node & (BLOCK - 1), count, out)


cdef inline void read_counts(Range followers, u64 *out) noexcept nogil:
    cdef u32 node = followers.start, stop
    while node < followers.stop:
        stop = block_stop(node, followers.stop)
        read_values(followers.level, node, stop - node, COUNTS, out + (node - followers.start))
        node = stop


cdef inline u32 wide_number(Range followers) noexcept nogil:
    """Return the number of this context among its level's wide contexts."""
    cdef const Mark *wide = followers.level.wide
    cdef u32 number = 0, half, candidates = followers.level.wide_count
    while candidates > 1:
        half = candidates >> 1
        number += half if wide[number + half].key <= followers.start else 0
        candidates -= half
    return number


cdef inline CountTotals open_summary(Range followers, Run *best) noexcept nogil:
    """Total a wide context. `best` then gives a (fall in count, word) pair per listed follower."""
    cdef const Level *level = followers.level
    cdef const u8 *at = level.summaries + level.wide[wide_number(followers)].offset
    cdef CountTotals totals
    best[0] = open_run(
        at + 1, at + 3 + listed_followers(followers.stop - followers.start), at[0]
    )
    totals.total = read_number(best)
    totals.ones = read_number(best)
    totals.twos = read_number(best)
    return totals


cdef inline CountTotals total_counts(const u64 *counts, u64 width) noexcept nogil:
    cdef CountTotals totals
    cdef u64 i
    totals.total = totals.ones = totals.twos = 0
    for i in range(width):
        add_count(&totals, counts[i], 1)
    return totals


cdef inline CountTotals total_followers(Range followers) noexcept nogil:
    cdef Run best
    if followers.stop - followers.start > NARROW:
        return open_summary(followers, &best)
    if followers.start < followers.stop and unlikely(followers.level.is_tight):
        return total_tight(&followers.level.tight, followers.start, followers.stop)
    cdef CountTotals totals = CountTotals(0, 0, 0)
    cdef Column counts
    cdef const u8 *at
    cdef u32 node = followers.start, width, others
    while node < followers.stop:
        width = block_stop(node, followers.stop) - node
        at = column_of(block_of(followers.level, node), COUNTS_AT)
        counts = open_column(at) if unlikely(not is_plain(at)) else open_plain(at)
        others = popcount(counts.others >> (node & (BLOCK - 1)) << (BLOCK - width))
        add_count(&totals, counts.common, width - others)
        if others:
            seek_place(&counts, node & (BLOCK - 1))
        for _ in range(others):
            add_count(&totals, read_other(&counts), 1)
        node += width
    return totals
