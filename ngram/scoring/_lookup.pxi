"""Score a window of tokens from the trie, overlapping the lookups of all its positions."""

cimport cython
from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport BOS, MAX_ORDER, u32, u64
from ngram.scoring._scorer cimport (
    KNESER_NEY, STUPID_BACKOFF, Context, Scorer, backed_off, extend, root_score, term,
    weigh_context,
)
from ngram.store._bits cimport Run, prefetch, prefetch_lines, read_number
from ngram.store._level cimport (
    ABSENT, NARROW, Level, Range, block_for, block_of, count_of, find_key, followers_of,
    open_words, prefetch_offset, rank_of, wide_number,
)
from ngram.store._trie cimport Node, find_unigram

import numpy as np

cdef enum:
    WINDOW = 64
    BLOCK_LINES = 5  # the lines of the processor's cache that are fetched for a block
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


cdef inline bint bears_on_next(Scorer scorer, const Context *context) noexcept nogil:
    """Tell whether a context changes the probabilities of the next token.

    Stupid backoff's factor alone does not, since it cancels against the mass.
    """
    return context.followers.start < context.followers.stop or (
        context.backoff != 1 and scorer.smoothing != STUPID_BACKOFF
    )


cdef inline bint has_suffixes(Scorer scorer) noexcept nogil:
    """Tell whether an n-gram is sure to be absent if its suffix is, and so needs no lookup."""
    return scorer.smoothing == KNESER_NEY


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
    if block.start == block.stop or key == ABSENT:
        return ABSENT
    if block.level.ranked:
        return find_key(block[0], key)
    found = open_words(block.level, node, &gaps)
    while found < key and node < last:
        found += <u32>read_number(&gaps) + 1
        node += 1
    return node if found == key else ABSENT


cdef inline void choose_block(Path *path, u32 key) noexcept nogil:
    """Narrow the candidates to one block, and ask for it. A key of ABSENT will match nothing."""
    path.candidates = path.context.followers
    cdef u32 width = path.candidates.stop - path.candidates.start
    if width and key != ABSENT:
        path.candidates = block_for(path.candidates, key, path.candidates.level.ranked)
    if width and (key != ABSENT or width <= NARROW):  # a narrow context is weighed from its counts
        prefetch_lines(block_of(path.candidates.level, path.candidates.start), BLOCK_LINES)


cdef class Lookup:
    def __cinit__(self, Scorer scorer not None):
        self.scorer, self.order = scorer, scorer.trie.order

    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil:
        """Score a window of tokens. Each subclass defines this."""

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

    cdef inline void find_followers(self, Path *path) noexcept nogil:
        path.weighed = path.remembered and recall(path)
        if not path.weighed:
            path.context.followers = followers_of(path.node.level, path.node.index)

    cdef inline void prefetch_context(self, Path *path) noexcept nogil:
        """Ask for what `choose_block` and `weigh` will read."""
        cdef Range followers = path.context.followers
        cdef const Level *level = followers.level
        cdef u32 number, part, width = followers.stop - followers.start
        prefetch_offset(level, followers.start)
        if width <= NARROW:
            return
        for part in range(1, PROBES + 1):
            prefetch_offset(level, followers.start + width // PROBES * part)
        if not path.weighed:
            number = wide_number(followers)
            prefetch(level.summaries + level.wide[number].offset)
            if not path.remembered:
                path.remembered = self.by_wide_number + level.wide_before + number
                prefetch(path.remembered)

    cdef inline void weigh(self, Path *path, int length) noexcept nogil:
        if path.weighed or path.remembered and recall(path):
            return
        weigh_context(self.scorer, &path.context, path.node, length)
        if path.remembered:
            remember(path.remembered, &path.context)

    cdef inline void follow(
        self, Path *path, int length, const Context *shorter, u32 *key, TokenScore *score
    ) noexcept nogil:
        """Apply a path's context to the next token's score, and move its node to that token."""
        cdef u64 seen = 0
        self.weigh(path, length)
        path.node = Node(path.candidates.level, find_in_block(&path.candidates, key[0]))
        path.remembered = NULL
        if self.scorer.trie.ranked:
            key[0] = rank_of(path.context.followers, path.node.index)
        elif path.node.index == ABSENT and has_suffixes(self.scorer):
            key[0] = ABSENT
        if not bears_on_next(self.scorer, &path.context):
            return
        if path.node.index != ABSENT:
            seen = count_of(path.node.level, path.node.index)
        if seen:
            score.matched = length + 1
        score.probability = extend(
            self.scorer, &path.context, term(self.scorer, &path.context, length, seen),
            score.probability,
        )
        if self.scorer.smoothing == STUPID_BACKOFF:
            score.mass = backed_off(score.mass) + self.scorer.added_mass(
                &path.context, shorter, length
            )

    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil:
        # Each loop asks for the memory that the next one reads.
        cdef Path paths[WINDOW]
        cdef Context longest[WINDOW]  # each token's longest context so far
        cdef int lengths[WINDOW]  # and its length
        cdef u32 keys[WINDOW]  # each token's key after a context of the current length
        cdef Path *path
        cdef int i, at, length, still_live, live = 0
        for i in range(count - 1):
            paths[live].at = i + 1
            self.open_word(&paths[live], tokens[i])
            live += tokens[i + 1] != BOS
        for i in range(count):
            out[i] = TokenScore(root_score(self.scorer, tokens[i]), self.scorer.root_mass, 1)
            keys[i], longest[i], lengths[i] = tokens[i], self.scorer.root, 0
        for length in range(1, self.order):
            for i in range(live):
                self.find_followers(&paths[i])
                self.prefetch_context(&paths[i])
            for i in range(live):
                choose_block(&paths[i], keys[paths[i].at])
            still_live = 0
            for i in range(live):
                path, at = &paths[i], paths[i].at
                if lengths[at] < length - 1:  # a context that is not found has no followers
                    longest[at] = self.scorer.root
                self.follow(path, length, &longest[at], &keys[at], &out[at])
                longest[at], lengths[at] = path.context, length
                if path.node.index != ABSENT and at + 1 < count and tokens[at + 1] != BOS:
                    paths[still_live].at, paths[still_live].node = at + 1, path.node
                    paths[still_live].remembered = NULL
                    still_live += 1
            live = still_live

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
            self.prefetch_context(path)
        for length in range(1, 1 if ranked else count + 1):
            choose_block(&paths[length], word)
        score[0] = TokenScore(root_score(self.scorer, word), self.scorer.root_mass, 1)
        for length in range(1, count + 1):
            if ranked:  # each key is known only once the shorter context has been searched
                choose_block(&paths[length], key)
            self.follow(&paths[length], length, shorter, &key, score)
            shorter = &paths[length].context
        for length in range(1, min(count + 2, self.order)):
            path, after[length - 1].trie = &paths[length - 1], TrieSuffix(0, ABSENT, 0, 0)
            if path.node.index == ABSENT:
                continue
            self.find_followers(path)
            if path.remembered or path.context.followers.start == path.context.followers.stop:
                self.weigh(path, length)
            if bears_on_next(self.scorer, &path.context):
                prefetch_offset(path.node.level + 1, path.context.followers.start)  # for next time
                kept, after[length - 1].trie = length, TrieSuffix(
                    path.node.level - levels, path.node.index,
                    path.context.followers.start, path.context.followers.stop,
                )
        return kept
