"""The probability of every token of many sentences.

Tokens are sorted by word once, and then dealt out to their contexts of each length in turn. So each
distinct n-gram is looked up once, and each level of the trie is read from front to back.
"""

import numpy as np

from libc.string cimport memset

from ngram._types cimport BOS, EOS, MASKED, UNKNOWN, u32, u64
from ngram.scoring._scorer cimport (
    STUPID_BACKOFF, Context, History, Scorer, backed_off, extend, open_context, root_score,
    score_word, term, weigh_context,
)
from ngram.store._bits cimport prefetch, prefetch_lines
from ngram.store._level cimport (
    ABSENT, Finder, Range, block_for, block_of, count_of, find_next, followers_of, prefetch_offset,
    rank_of,
)
from ngram.store._trie cimport Node, find_unigram

cdef enum:
    AHEAD = 8  # groups to prefetch
    ITEMS_AHEAD = 24
    BLOCK_LINES = 4  # the lines of the processor's cache that are fetched for a block

cdef struct Item:  # sorts by word, as one little-endian number
    u32 at
    u32 word

# The tokens whose context is the n-gram at `node`.
cdef struct Group:
    Node node
    u32 first_follower
    u32 stop_follower
    u32 start  # of their items
    u32 stop


cdef inline Range followers_in(const Group *group) noexcept nogil:
    return Range(group.node.level + 1, group.first_follower, group.stop_follower, NULL)


cdef class Batch:
    cdef Scorer scorer
    cdef const u32[::1] tokens
    cdef double[::1] scores, masses
    cdef u32[::1] keys  # in a ranked trie: each token's key after the current contexts
    cdef const Item *by_word
    cdef Item *items  # by group and then by word
    cdef Group *groups  # the first is empty, and stands for no context
    cdef Group *longer
    cdef u32 group_count, longer_count
    cdef u32 *group_of  # each token's place in `longer`
    cdef u32 *places  # where the next item of each group goes
    cdef list arrays  # own the memory

    def __cinit__(self, Scorer scorer, tokens, scores):
        self.scorer, self.tokens, self.scores, self.arrays = scorer, tokens, scores, []
        cdef u64 i, count = len(tokens)
        cdef Item *by_word = <Item *>self.allocate(count * sizeof(Item))
        for i in range(count):
            by_word[i] = Item(i, self.tokens[i])
        self.arrays[0].view(np.uint64).sort()
        self.by_word = by_word
        self.items = <Item *>self.allocate((count + ITEMS_AHEAD) * sizeof(Item))
        self.groups = <Group *>self.allocate(count * sizeof(Group))
        self.longer = <Group *>self.allocate(count * sizeof(Group))
        self.group_of = <u32 *>self.allocate((count + 1) * sizeof(u32))
        self.places = <u32 *>self.allocate(count * sizeof(u32))
        memset(self.items, 0, (count + ITEMS_AHEAD) * sizeof(Item))
        self.groups[0].stop = self.longer[0].stop = self.group_of[0] = 0
        self.longer_count = 1

    cdef void *allocate(self, u64 size) except NULL:
        """Allocate through numpy, whose huge pages are quicker to fill and to visit at random."""
        array = np.empty(size, np.uint8)
        self.arrays.append(array)
        return <void *><size_t>array.ctypes.data

    cdef inline u32 add_group(self, Node node, u32 size) noexcept nogil:
        cdef Range followers = followers_of(node.level, node.index)
        cdef u32 number = self.longer_count, start = self.longer[number - 1].stop
        self.longer[number] = Group(node, followers.start, followers.stop, start, start + size)
        self.longer_count += 1
        return number

    cdef void score_unigrams(self) noexcept nogil:
        cdef u32 i, word, number, start = 0, stop = 0, count = self.tokens.shape[0]
        cdef double score
        while start < count:
            word, number = self.by_word[start].word, 0
            while stop < count and self.by_word[stop].word == word:
                stop += 1
            if word != EOS and self.scorer.trie.order > 1:
                number = self.add_group(find_unigram(self.scorer.trie, word), stop - start)
            score = root_score(self.scorer, word)
            for i in range(start, stop):
                self.scores[self.by_word[i].at] = score
                self.group_of[self.by_word[i].at + 1] = number
            start = stop

    cdef void deal(self) noexcept nogil:
        """Make the longer groups the current ones, and put their items in order."""
        cdef size_t i, count = self.tokens.shape[0]
        self.groups, self.longer = self.longer, self.groups
        self.group_count, self.longer_count = self.longer_count, 1
        cdef const Item *by_word = self.by_word
        cdef Item *items = self.items
        cdef u32 *places = self.places
        cdef u32 *group_of = self.group_of
        places[0] = count  # a spare place, so that the loop needs no branch
        for i in range(1, self.group_count):
            places[i] = self.groups[i].start
        cdef u32 number, place
        for i in range(count):
            number = group_of[by_word[i].at]
            place = places[number]
            items[place], places[number] = by_word[i], place + (number != 0)
        memset(group_of, 0, count * sizeof(u32))

    cdef inline u32 key_of(self, Item item) noexcept nogil:
        return self.keys[item.at] if self.scorer.trie.ranked else item.word

    cdef void add_mass(self, const Group *group, const Context *context, int length) noexcept nogil:
        cdef Context shorter = self.scorer.root
        cdef u32 i, at = self.items[group.start].at
        if length > 1:
            open_context(self.scorer, &shorter, &self.tokens[at - length + 1], length - 1)
        cdef double added = self.scorer.added_mass(context, &shorter, length)
        for i in range(group.start, group.stop):
            at = self.items[i].at
            self.masses[at] = backed_off(self.masses[at]) + added

    cdef void score_group(self, const Group *group, int length) noexcept nogil:
        """Apply a context of `length` words to each token that follows it."""
        cdef const Item *items = self.items
        cdef double *scores = &self.scores[0]
        cdef u32 *group_of = self.group_of
        cdef u32 i, at, word, number, start = group.start, stop
        cdef Context context
        cdef Node node
        cdef double own, score
        cdef Finder finder
        finder.limit = 0
        context.followers = followers_in(group)
        weigh_context(self.scorer, &context, group.node, length)
        if self.scorer.smoothing == STUPID_BACKOFF:
            self.add_mass(group, &context, length)
        node.level = context.followers.level
        while start < group.stop:
            word, stop, own, number = items[start].word, start + 1, 0, 0
            while stop < group.stop and items[stop].word == word:
                stop += 1
            node.index = find_next(&finder, context.followers, self.key_of(items[start]))
            if node.index != ABSENT:
                own = term(self.scorer, &context, length, count_of(node.level, node.index))
                if word != EOS and length + 1 < self.scorer.trie.order:
                    number = self.add_group(node, stop - start)
            # The tokens share their shorter contexts too, and so their scores.
            score = extend(self.scorer, &context, own, scores[items[start].at])
            for i in range(start, stop):
                prefetch(scores + items[i + ITEMS_AHEAD].at)
                prefetch(group_of + items[i + ITEMS_AHEAD].at)
                at = items[i].at
                scores[at], group_of[at + 1] = score, number
                if self.scorer.trie.ranked:
                    self.keys[at] = rank_of(context.followers, node.index)
            start = stop

    cdef inline void prefetch_group(self, const Group *group) noexcept nogil:
        cdef Range block = followers_in(group)
        if block.start < block.stop:
            if not block.level.ranked:
                block = block_for(block, self.items[group.start].word, False)
            prefetch_lines(block_of(block.level, block.start), BLOCK_LINES)

    cdef void run(self) noexcept nogil:
        cdef const Group *ahead
        cdef size_t i
        cdef int length = 0
        self.score_unigrams()
        while self.longer_count > 1:
            self.deal()
            length += 1
            for i in range(1, self.group_count):
                if i + 2 * AHEAD < self.group_count:
                    ahead = &self.groups[i + 2 * AHEAD]
                    prefetch_offset(ahead.node.level + 1, ahead.first_follower)
                    self.prefetch_group(&self.groups[i + AHEAD])
                self.score_group(&self.groups[i], length)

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
    scores = np.empty(count)
    if count == 0:
        return scores
    cdef u32 words = scorer.trie.stop_word
    if tokens[count - 1] != EOS or tokens.max() >= words:
        raise ValueError("the tokens are not whole sentences of this vocabulary")
    if <u64>count >> 32:
        raise ValueError("there are too many tokens")
    cdef Batch batch = Batch(scorer, tokens, scores)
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
