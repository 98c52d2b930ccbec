"""Score a window of tokens from the trie, overlapping the lookups of all its positions."""

cimport cython
from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport BOS, MAX_ORDER, u32, u64
from ngram.scoring._scorer cimport (
    STUPID_BACKOFF, Context, Scorer, backed_off, extend, has_suffixes, root_score, term,
    weigh_context,
)
from ngram.store._bits cimport BLOCK, prefetch
from ngram.store._level cimport (
    ABSENT, NARROW, Level, Range, block_for, count_of, find_in_block, followers_of, prefetch_blocks,
    prefetch_offset, rank_of, wide_number,
)
from ngram.store._trie cimport Node, find_unigram

import numpy as np

cdef enum:
    WINDOW = 64
    PROBES = 8  # places of a binary search that are fetched beforehand
    COMMON_WORDS = 1 << 15  # rarer ones seldom come again, and have few followers

# A context that is slow to open, remembered once it has been. Threads that race to fill it
# write the same values, `stop` last.
cdef struct Remembered:
    u32 start
    u32 stop  # 0 until it is known; used atomically
    double total
    double backoff

# An n-gram of the window, which is a context of the token `at`.
cdef struct Path:
    int at
    Node node
    Context context
    Remembered *remembered  # or NULL
    bint weighed
    Range candidates  # those of the followers that share a block with the next token
    Node found  # the n-gram with the next token
    double own  # and its term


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


cdef inline void prefetch_index(const Path *path) noexcept nogil:
    """Ask for what `choose_block` will read."""
    cdef Range followers = path.context.followers
    cdef u32 part, width = followers.stop - followers.start
    prefetch_offset(followers.level, followers.start)
    prefetch_offset(followers.level, followers.stop)
    if width > PROBES * BLOCK:
        for part in range(1, PROBES):
            prefetch_offset(followers.level, followers.start + width // PROBES * part)
    if width > NARROW and not path.weighed:
        for part in range(2 * PROBES):
            prefetch(followers.level.wide + followers.level.wide_count * part // (2 * PROBES))


cdef inline void open_followers(Path *path) noexcept nogil:
    path.context.followers = followers_of(path.node.level, path.node.index)
    prefetch_index(path)


cdef class Lookup:
    def __cinit__(self, Scorer scorer not None):
        self.scorer, self.order = scorer, scorer.trie.order

    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil:
        """Score a window of tokens. Each subclass defines this."""

    cdef void prefetch(self, const Suffix *before, int count, u32 word) noexcept nogil:
        prefetch(&self.scorer.unigrams[word])

    cdef int step(
        self, const Suffix *before, int count, u32 word, Suffix *after, TokenScore *score
    ) noexcept nogil:
        """Score one word. Each subclass defines this."""


@cython.final
cdef class TrieLookup(Lookup):
    cdef Remembered *by_word
    cdef Remembered *by_wide_number
    cdef object array  # owns the memory of both tables

    def __cinit__(self, Scorer scorer not None):
        # Pages that no context reaches are never touched.
        self.array = np.zeros(
            (COMMON_WORDS + scorer.trie.wide_count) * sizeof(Remembered), np.uint8
        )
        self.by_word = <Remembered *><size_t>self.array.ctypes.data
        self.by_wide_number = self.by_word + <size_t>COMMON_WORDS

    cdef inline Remembered *of_word(self, u32 word) noexcept nogil:
        if word >= COMMON_WORDS:
            return NULL
        prefetch(self.by_word + word)
        return self.by_word + word

    cdef inline void open_word(self, Path *path, u32 word) noexcept nogil:
        path.remembered = self.of_word(word)
        prefetch(&self.scorer.unigrams[word])
        path.node = find_unigram(self.scorer.trie, word)
        prefetch_offset(path.node.level, path.node.index)

    cdef inline void choose_block(self, Path *path, u32 key) noexcept nogil:
        """Narrow the candidates to one block, and ask for what `find` and `weigh` will read.

        A key of ABSENT will match nothing.
        """
        cdef Range followers = path.context.followers
        cdef const Level *level = followers.level
        cdef u32 number, width = followers.stop - followers.start
        path.candidates = followers
        if width and key != ABSENT:
            path.candidates = block_for(followers, key, level.ranked)
        if 0 < width <= NARROW:  # it is weighed from its counts
            prefetch_blocks(level, followers.start, followers.stop - 1)
        elif width and key != ABSENT:
            prefetch_blocks(level, path.candidates.start, path.candidates.start)
        if width > NARROW and not path.weighed:
            number = wide_number(followers)
            prefetch(level.summaries + level.wide[number].offset)
            if not path.remembered:
                path.remembered = self.by_wide_number + level.wide_before + number
                prefetch(path.remembered)

    cdef inline void find(self, Path *path, u32 *key) noexcept nogil:
        """Find the next token among a path's followers, and set its key for a longer context."""
        path.found = Node(path.candidates.level, find_in_block(&path.candidates, key[0]))
        if self.scorer.trie.ranked:
            key[0] = rank_of(path.context.followers, path.found.index)
        elif has_suffixes(self.scorer):
            key[0] |= ABSENT * (path.found.index == ABSENT)
        path.own = 0

    cdef inline void weigh(self, Path *path, int length) noexcept nogil:
        if path.weighed or path.remembered and recall(path):
            return
        weigh_context(self.scorer, &path.context, path.node, length)
        if path.remembered:
            remember(path.remembered, &path.context)

    cdef inline void read_found(self, Path *path, int length, TokenScore *score) noexcept nogil:
        cdef u64 seen = count_of(path.found.level, path.found.index)
        path.own = term(self.scorer, &path.context, length, seen)
        if seen:
            score.matched = length + 1

    cdef inline void apply(
        self, const Path *path, int length, const Context *shorter, TokenScore *score
    ) noexcept nogil:
        """Apply a path's context to the next token's score."""
        if not bears_on_next(self.scorer, &path.context):
            return
        score.probability = extend(self.scorer, &path.context, path.own, score.probability)
        if self.scorer.smoothing == STUPID_BACKOFF:
            score.mass = backed_off(score.mass) + self.scorer.added_mass(
                &path.context, shorter, length
            )

    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil:
        # Each loop asks for memory that a later one reads, and other work fills the wait.
        cdef Path turns[2][WINDOW]
        cdef Context longest[WINDOW]  # each token's longest context so far
        cdef int lengths[WINDOW]  # and its length
        cdef u32 keys[WINDOW]  # each token's key after a context of the current length
        cdef Path *paths = turns[0]
        cdef Path *longer = turns[1]
        cdef Path *finders[WINDOW]  # the paths whose next token is found
        cdef Path *path
        cdef int i, at, length, found, still_live, live = 0
        for i in range(count - 1):
            paths[live].at = i + 1
            self.open_word(&paths[live], tokens[i])
            live += tokens[i + 1] != BOS and self.order > 1
        for i in range(live):
            paths[i].weighed = paths[i].remembered and recall(&paths[i])
            if paths[i].weighed:
                prefetch_index(&paths[i])
            else:
                prefetch_blocks(paths[i].node.level, paths[i].node.index, paths[i].node.index)
        for i in range(count):
            out[i] = TokenScore(root_score(self.scorer, tokens[i]), self.scorer.root_mass, 1)
            keys[i], longest[i], lengths[i] = tokens[i], self.scorer.root, 0
        for i in range(live):
            if not paths[i].weighed:
                open_followers(&paths[i])
        for i in range(live):
            self.choose_block(&paths[i], keys[paths[i].at])
        for length in range(1, self.order):
            found = still_live = 0
            for i in range(live):
                self.find(&paths[i], &keys[paths[i].at])
                finders[found] = &paths[i]
                found += paths[i].found.index != ABSENT
            for i in range(found if length + 1 < self.order else 0):
                path, at = &longer[still_live], finders[i].at + 1
                path.at, path.node, path.weighed = at, finders[i].found, False
                path.remembered = NULL
                still_live += (at < count) & (tokens[min(at, count - 1)] != BOS)
            for i in range(still_live):
                open_followers(&longer[i])
            for i in range(live):
                self.weigh(&paths[i], length)
            for i in range(still_live):
                self.choose_block(&longer[i], keys[longer[i].at])
            for i in range(found):
                self.read_found(finders[i], length, &out[finders[i].at])
            for i in range(live):
                path, at = &paths[i], paths[i].at
                if lengths[at] < length - 1:  # a context that is not found has no followers
                    longest[at] = self.scorer.root
                self.apply(path, length, &longest[at], &out[at])
                longest[at], lengths[at] = path.context, length
            paths, longer, live = longer, paths, still_live

    cdef int step(
        self, const Suffix *before, int count, u32 word, Suffix *after, TokenScore *score
    ) noexcept nogil:
        cdef Path paths[MAX_ORDER]  # by the length of the context
        cdef const Level *levels = self.scorer.trie.levels.data()
        cdef const Context *shorter = &self.scorer.root
        cdef bint ranked = self.scorer.trie.ranked
        cdef TrieSuffix suffix
        cdef Path *path
        cdef u32 key = word
        cdef int length, kept = 0
        self.open_word(paths, word)
        for length in range(1, count + 1):
            path, suffix = &paths[length], before[length - 1].trie
            path.node = Node(levels + suffix.level, suffix.node)
            path.context.followers = Range(path.node.level + 1, suffix.start, suffix.stop, NULL)
            path.remembered = NULL
            if length == 1 and suffix.node != ABSENT:
                path.remembered = self.of_word(
                    self.scorer.trie.first_words[suffix.level // self.order] + suffix.node
                )
            path.weighed = path.remembered and recall(path)
        for length in range(1, 1 if ranked else count + 1):
            self.choose_block(&paths[length], word)
        paths[0].weighed = paths[0].remembered and recall(paths)
        if not paths[0].weighed:
            prefetch_blocks(paths[0].node.level, paths[0].node.index, paths[0].node.index)
        score[0] = TokenScore(root_score(self.scorer, word), self.scorer.root_mass, 1)
        for length in range(1, count + 1):
            path = &paths[length]
            if ranked:  # each key is known only once the shorter context has been searched
                self.choose_block(path, key)
            self.find(path, &key)
            self.weigh(path, length)
            if path.found.index != ABSENT:
                self.read_found(path, length, score)
            self.apply(path, length, shorter, score)
            shorter = &path.context
        for length in range(1, min(count + 2, self.order)):
            path, after[length - 1].trie = &paths[length - 1], TrieSuffix(0, ABSENT, 0, 0)
            if length > 1:
                path.node, path.weighed = path.found, False
                path.remembered = NULL
            if path.node.index == ABSENT:
                continue
            if not path.weighed:
                path.context.followers = followers_of(path.node.level, path.node.index)
            prefetch_index(path)  # for the next word
            if path.remembered or path.context.followers.start == path.context.followers.stop:
                self.weigh(path, length)
            if bears_on_next(self.scorer, &path.context):
                kept, after[length - 1].trie = length, TrieSuffix(
                    path.node.level - levels, path.node.index,
                    path.context.followers.start, path.context.followers.stop,
                )
        return kept
