"""Score a window of tokens from the trie, overlapping the lookups of all its positions."""

cimport cython
from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport BOS, u32, u64
from ngram.scoring._scorer cimport (
    STUPID_BACKOFF, Context, Scorer, backed_off, extend, root_score, term, weigh_context,
)
from ngram.store._bits cimport BLOCK_SHIFT, Run, prefetch, prefetch_lines, read_number
from ngram.store._level cimport (
    ABSENT, NARROW, Range, block_for, block_of, count_of, find_key, followers_of,
    open_words, prefetch_offset, rank_of,
)
from ngram.store._trie cimport Node, find_unigram

import numpy as np

cdef enum:
    WINDOW = 64
    BLOCK_LINES = 5  # the lines of the processor's cache that are fetched for a block

# A context that is slow to open, remembered once it has been. Threads that race to fill it
# write the same values, `stop` last.
cdef struct Remembered:
    u32 start
    u32 stop  # 0 until it is known; used atomically
    double total
    double backoff

# An n-gram of the window, which ends at the token `at`.
cdef struct Path:
    int at
    Node node
    Context context
    Remembered *remembered  # or NULL
    bint weighed
    Range candidates  # those of the followers that share a block with the next token


cdef inline bint bears_on_next(Scorer scorer, const Context *context) noexcept nogil:
    """Tell whether a context changes the probabilities of the next token.

    Stupid backoff's factor alone does not, since it cancels against the mass.
    """
    return context.followers.start < context.followers.stop or (
        context.backoff != 1 and scorer.smoothing != STUPID_BACKOFF
    )


cdef inline bint recall(Path *path) noexcept nogil:
    cdef Remembered *known = path.remembered
    cdef u32 stop = (<atomic[u32] *>&known.stop).load(memory_order.memory_order_acquire)
    if stop:
        path.context = Context(
            Range(path.node.level + 1, known.start, stop, NULL), known.total, known.backoff
        )
    return stop != 0


cdef inline void remember(Remembered *known, const Context *context) noexcept nogil:
    known.start, known.total = context.followers.start, context.total
    known.backoff = context.backoff
    (<atomic[u32] *>&known.stop).store(context.followers.stop, memory_order.memory_order_release)


cdef inline u32 find_in_block(const Range *block, u32 key) noexcept nogil:
    """Return the node of `key`, or ABSENT, within a range that `block_for` gave."""
    cdef u32 node = block.start, last = block.stop - 1, found
    cdef Run gaps
    if block.start == block.stop:
        return ABSENT
    if block.level.ranked:
        return find_key(block[0], key)
    found = open_words(block.level, node, &gaps)
    while found < key and node < last:
        found += <u32>read_number(&gaps) + 1
        node += 1
    return node if found == key else ABSENT


cdef class Lookup:
    def __cinit__(self, Scorer scorer not None):
        self.scorer, self.order = scorer, scorer.trie.order

    cdef void score(
        self, const u32 *tokens, int first, int count, TokenScore *out
    ) noexcept nogil:
        """Score a window of tokens. Each subclass defines this."""


@cython.final
cdef class TrieLookup(Lookup):
    cdef Remembered *by_word
    cdef Remembered *by_block  # for wide contexts, no two of which start in one block
    cdef object array  # owns the memory of both tables

    def __cinit__(self, Scorer scorer not None):
        # Pages that no context reaches are never touched.
        size = scorer.trie.stop_word + (scorer.trie.node_count >> BLOCK_SHIFT) + 1
        self.array = np.zeros(size * sizeof(Remembered), np.uint8)
        self.by_word = <Remembered *><size_t>self.array.ctypes.data
        self.by_block = self.by_word + scorer.trie.stop_word

    cdef inline void find_followers(self, Path *path) noexcept nogil:
        cdef Range *followers = &path.context.followers
        path.weighed = path.remembered and recall(path)
        if not path.weighed:
            followers[0] = followers_of(path.node.level, path.node.index)
        if not path.remembered and followers.stop - followers.start > NARROW:
            path.remembered = self.by_block + (
                (followers.level.nodes_before + followers.start) >> BLOCK_SHIFT
            )
            prefetch(path.remembered)
        prefetch_offset(followers.level, followers.start)
        prefetch_offset(followers.level, (followers.start + followers.stop) >> 1)

    cdef inline void weigh(self, Path *path, int length) noexcept nogil:
        if path.weighed or path.remembered and recall(path):
            return
        weigh_context(self.scorer, &path.context, path.node, length)
        if path.remembered:
            remember(path.remembered, &path.context)

    cdef void score(
        self, const u32 *tokens, int first, int count, TokenScore *out
    ) noexcept nogil:
        # Each loop asks for the memory that the next one reads.
        cdef Path paths[WINDOW]
        cdef Context contexts[2][WINDOW]  # by the parity of their length, and their last token
        cdef u32 keys[WINDOW]  # each token's key after a context of the current length
        cdef Path *path
        cdef Context *shorter
        cdef TokenScore *score
        cdef int i, length, still_live, live = count
        cdef double own
        cdef u64 seen
        for i in range(count):
            paths[i].at, paths[i].remembered = i, self.by_word + tokens[i]
            prefetch(paths[i].remembered)
            prefetch(&self.scorer.unigrams[tokens[i]])
        for i in range(count):
            paths[i].node, keys[i] = find_unigram(self.scorer.trie, tokens[i]), tokens[i]
        for i in range(count):
            out[i] = TokenScore(root_score(self.scorer, tokens[i]), self.scorer.root_mass, 1, 0)
        for length in range(1, self.order):
            if self.scorer.smoothing == STUPID_BACKOFF:
                for i in range(count):  # a context that is not found has no followers
                    contexts[length & 1][i] = self.scorer.root
            for i in range(live):
                self.find_followers(&paths[i])
            for i in range(live):
                path = &paths[i]
                path.candidates = path.context.followers
                if path.candidates.start < path.candidates.stop and path.at + 1 < count and (
                    keys[path.at + 1] != ABSENT
                ):
                    path.candidates = block_for(
                        path.candidates, keys[path.at + 1], path.candidates.level.ranked
                    )
                    prefetch_lines(
                        block_of(path.candidates.level, path.candidates.start), BLOCK_LINES
                    )
            still_live = 0
            for i in range(live):
                path = &paths[i]
                if first <= path.at + 1 < count or path.candidates.start == path.candidates.stop:
                    self.weigh(path, length)
                contexts[length & 1][path.at] = path.context
                if not bears_on_next(self.scorer, &path.context):
                    continue
                out[path.at].state_length = length
                path.at += 1
                if path.at == count or tokens[path.at] == BOS:
                    continue
                score, seen = &out[path.at], 0
                path.node.level = path.candidates.level
                path.node.index = find_in_block(&path.candidates, keys[path.at])
                if self.scorer.trie.ranked:
                    keys[path.at] = rank_of(path.context.followers, path.node.index)
                if path.at >= first:
                    if path.node.index != ABSENT:
                        seen = count_of(path.node.level, path.node.index)
                    if seen:
                        score.matched = length + 1
                    own = term(self.scorer, &path.context, length, seen)
                    score.probability = extend(self.scorer, &path.context, own, score.probability)
                    if self.scorer.smoothing == STUPID_BACKOFF:
                        shorter = (
                            &contexts[~length & 1][path.at - 1] if length > 1 else &self.scorer.root
                        )
                        score.mass = backed_off(score.mass) + self.scorer.added_mass(
                            &path.context, shorter, length
                        )
                if path.node.index != ABSENT:
                    paths[still_live].at, paths[still_live].node = path.at, path.node
                    paths[still_live].remembered = NULL
                    still_live += 1
            live = still_live
