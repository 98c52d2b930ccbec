"""The probability of every token of many sentences.

Positions are sorted by the words that start there, so each distinct n-gram is looked up once
and each level of the trie is read from front to back.
"""

import numpy as np

from ngram.store._records import gather, sort_records

from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MASKED, UNKNOWN, u32, u64
from ngram.scoring._scorer cimport (
    STUPID_BACKOFF, Context, History, Scorer, backed_off, extend, open_context, root_score,
    score_word, term, weigh_context,
)
from ngram.store._bits cimport prefetch
from ngram.store._level cimport (
    ABSENT, Finder, Range, count_of, find_next, followers_of, prefetch_block, prefetch_offset,
    rank_of,
)
from ngram.store._trie cimport Node, find_unigram

cdef enum:
    AHEAD = 8  # groups to prefetch

# The sorted positions [start, stop) all begin with the n-gram at `node`.
cdef struct Group:
    Node node
    Range followers
    u32 start
    u32 stop


cdef class Batch:
    cdef Scorer scorer
    cdef const u32[::1] tokens
    cdef const u64[::1] positions
    cdef double[::1] scores, masses
    cdef u32[::1] keys  # in a ranked trie: each token's key after the current contexts
    cdef vector[Group] groups, longer

    cdef int group_unigrams(self) except -1 nogil:
        cdef u32 count = self.positions.shape[0], word
        cdef double score
        cdef Group group
        group.stop = 0
        while group.stop < count:
            group.start, word = group.stop, self.tokens[self.positions[group.stop]]
            score = root_score(self.scorer, word)
            while group.stop < count and self.tokens[self.positions[group.stop]] == word:
                self.scores[self.positions[group.stop]] = score
                group.stop += 1
            if word != EOS:
                group.node = find_unigram(self.scorer.trie, word)
                self.groups.push_back(group)
        return 0

    cdef void find_followers(self) noexcept nogil:
        cdef size_t i, count = self.groups.size()
        cdef Group *group
        for i in range(count):
            if i + AHEAD < count:
                prefetch_block(self.groups[i + AHEAD].node.level, self.groups[i + AHEAD].node.index)
            group = &self.groups[i]
            group.followers = followers_of(group.node.level, group.node.index)
            prefetch_offset(group.followers.level, group.followers.start)

    cdef void add_mass(self, const Group *group, const Context *context, int length) noexcept nogil:
        cdef Context shorter = self.scorer.root
        cdef u64 i, at = self.positions[group.start]
        if length > 1:
            open_context(self.scorer, &shorter, &self.tokens[at + 1], length - 1)
        cdef double added = self.scorer.added_mass(context, &shorter, length)
        for i in range(group.start, group.stop):
            at = self.positions[i] + length
            self.masses[at] = backed_off(self.masses[at]) + added

    cdef int score_group(self, const Group *group, int length) except -1 nogil:
        """Apply a context of `length` words to the token after each of its positions."""
        cdef const u32 *words = &self.tokens[0] + length
        cdef double *scores = &self.scores[0] + length
        cdef const u64 *positions = &self.positions[0]
        cdef Context context
        cdef Group child
        cdef double own
        cdef u32 word
        cdef u32 *keys = &self.keys[0] + length if self.scorer.trie.ranked else NULL
        cdef Finder finder
        finder.limit = 0
        context.followers = group.followers
        weigh_context(self.scorer, &context, group.node, length)
        if self.scorer.smoothing == STUPID_BACKOFF:
            self.add_mass(group, &context, length)
        child.node.level, child.stop = context.followers.level, group.start
        while child.stop < group.stop:
            child.start, word, own = child.stop, words[positions[child.stop]], 0
            child.node.index = find_next(
                &finder, context.followers, keys[positions[child.start]] if keys else word
            )
            if child.node.index != ABSENT:
                own = term(
                    self.scorer, &context, length, count_of(child.node.level, child.node.index)
                )
            while child.stop < group.stop and words[positions[child.stop]] == word:
                scores[positions[child.stop]] = extend(
                    self.scorer, &context, own, scores[positions[child.stop]]
                )
                if keys:
                    keys[positions[child.stop]] = rank_of(context.followers, child.node.index)
                child.stop += 1
            if child.node.index != ABSENT and word != EOS and length + 1 < self.scorer.trie.order:
                self.longer.push_back(child)
        return 0

    cdef int run(self) except -1 nogil:
        cdef const Group *ahead
        cdef size_t i
        cdef int length
        self.group_unigrams()
        for length in range(1, self.scorer.trie.order):
            self.find_followers()
            for i in range(self.groups.size()):
                if i + AHEAD < self.groups.size():
                    ahead = &self.groups[i + AHEAD]
                    prefetch(&self.tokens[self.positions[ahead.start] + length])
                    prefetch(&self.scores[self.positions[ahead.start] + length])
                    if ahead.followers.start < ahead.followers.stop:
                        prefetch_block(ahead.followers.level, ahead.followers.start)
                self.score_group(&self.groups[i], length)
            self.groups.swap(self.longer)
            self.longer.clear()
        return 0

    cdef void score_masks_as_unknown(self) noexcept nogil:
        cdef History history
        cdef Py_ssize_t at, start = 0
        for at in range(self.tokens.shape[0]):
            if self.tokens[at] == BOS:
                start = at
            elif self.tokens[at] == MASKED:
                self.scorer.open_history(&self.tokens[start], at - start, &history)
                self.scores[at] = score_word(self.scorer, &history, UNKNOWN)
                self.scores[at] /= self.scorer.mass(&history)


def probabilities(Scorer scorer not None, tokens, bint masks_as_unknown=False):
    """Return each token's probability. `tokens` are whole sentences, and each `<s>` gets 1."""
    cdef Py_ssize_t count = len(tokens)
    scores = np.ones(count)
    if count == 0:
        return scores
    cdef u32 words = scorer.trie.stop_word
    if tokens[count - 1] != EOS or tokens.max() >= words:
        raise ValueError("the tokens are not whole sentences of this vocabulary")
    records = np.empty((count, scorer.trie.order), np.uint32)
    gather(tokens, np.arange(count, dtype=np.uint32), scorer.trie.order, records)
    cdef Batch batch = Batch()
    batch.positions = sort_records(records, scorer.trie.order, 0, words, words)
    del records
    batch.scorer, batch.tokens, batch.scores = scorer, tokens, scores
    if scorer.trie.ranked:
        batch.keys = tokens.copy()
    if scorer.smoothing == STUPID_BACKOFF:
        batch.masses = np.full(count, scorer.root_mass)
    with nogil:
        batch.run()
    if scorer.smoothing == STUPID_BACKOFF:
        scores /= batch.masses
    if masks_as_unknown:
        with nogil:
            batch.score_masks_as_unknown()
    scores[tokens == BOS] = 1
    return scores
