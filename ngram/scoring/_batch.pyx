"""The probability of every token of many sentences.

For each length of context in turn, the tokens are sorted by context and then by word. So each
distinct n-gram is looked up once, and each level of the trie is read from front to back.
"""

import numpy as np

from ngram.errors import LimitError

cimport cython
from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MASKED, UNKNOWN, u16, u32, u64
from ngram.scoring._scorer cimport (
    STUPID_BACKOFF, Context, History, Scorer, backed_off, extend, has_suffixes, open_context,
    root_score, score_word, term, weigh_context,
)
from ngram.store._bits cimport bit_length, low_bits, prefetch, prefetch_lines
from ngram.store._level cimport (
    ABSENT, NARROW, Finder, Range, block_for, block_of, count_of, find_next, followers_of,
    prefetch_offset, rank_of,
)
from ngram.store._trie cimport Node, find_unigram

cdef enum:
    CHUNK = 512  # items whose working memory stays in the processor's cache
    AHEAD = 8  # contexts to prefetch
    BLOCK_LINES = 4  # the lines of the processor's cache that are fetched for a block
    MOST_PLACE_BITS = 20
    MOST_WORD_BITS = 29  # which leaves a window room for the longest context

# All that is read or written at a token's place, together so that it costs one visit to memory.
cdef struct Place:
    double score
    u32 key  # the token's key after contexts of the current length, or ABSENT if none has it
    u32 next_word

# The tokens whose context is the n-gram at `node`.
cdef struct Group:
    Node node
    u32 first_follower
    u32 stop_follower

# The tokens with one context and one word. They share their shorter contexts, and so their scores.
cdef struct Run:
    u64 item  # the first
    double score
    double mass
    u32 key
    u32 node
    u32 context  # its number in the chunk
    u32 next_group  # of the tokens after these, or 0 for none

cdef struct ChunkContext:
    Context context
    Node node
    double added_mass

# Some sorted items. The lists hold numbers of runs.
cdef struct Chunk:
    Run runs[CHUNK]
    ChunkContext contexts[CHUNK]
    u16 run_of[CHUNK]  # by item
    u16 first_runs[CHUNK]  # by context
    u16 chosen[CHUNK]  # those that the next step deals with
    u32 run_count
    u32 context_count
    u32 chosen_count


cdef inline Group group_after(Node node) noexcept nogil:
    cdef Range followers = followers_of(node.level, node.index)
    return Group(node, followers.start, followers.stop)


@cython.final
cdef class Batch:
    """Scores a window of tokens at a time.

    An item is a token that has a context of the current length. It is one number, with its group,
    its word and its place from the highest bits down. A one-word context's group is that word.
    Each step lists the runs that need the next, since the processor could not predict a branch.
    """

    cdef Scorer scorer
    cdef u32 word_shift, group_shift
    cdef u64 place_mask, run_mask  # the bits below the word, and below the group
    cdef size_t window  # the most tokens in one
    cdef const u32 *tokens
    cdef u32 count
    cdef Place *places
    cdef double *masses  # for stupid backoff, else NULL
    cdef u64 *items
    cdef u32 fetched, item_count  # the places of the items before `fetched` are on their way
    cdef vector[Group] groups, longer  # by number, from 1
    cdef Chunk *chunk
    cdef list arrays  # own the memory

    def __cinit__(self, Scorer scorer, size_t count, u32 word_bits):
        self.scorer, self.arrays = scorer, []
        self.word_shift = min(<u32>MOST_PLACE_BITS, 64 - 2 * word_bits)
        self.group_shift = self.word_shift + word_bits
        self.place_mask, self.run_mask = low_bits(self.word_shift), low_bits(self.group_shift)
        self.window = min(count, <size_t>self.place_mask)
        self.places = <Place *>self.allocate(self.window * sizeof(Place))
        self.chunk = <Chunk *>self.allocate(sizeof(Chunk))
        if scorer.smoothing == STUPID_BACKOFF:
            self.masses = <double *>self.allocate(self.window * sizeof(double))

    cdef void *allocate(self, u64 size) except NULL:
        """Allocate through numpy, whose huge pages are quicker to fill and to visit at random."""
        array = np.empty(size, np.uint8)
        self.arrays.append(array)
        return <void *><size_t>array.ctypes.data

    cdef inline u64 item(self, u64 group, u64 word, u64 at) noexcept nogil:
        return group << self.group_shift | word << self.word_shift | at

    cdef inline u32 word_of(self, u64 item) noexcept nogil:
        return (item & self.run_mask) >> self.word_shift

    cdef inline void prefetch_place(self, u32 stop) noexcept nogil:
        """Ask for one more place, if its item is before `stop`."""
        prefetch(self.places + (self.items[min(self.fetched, stop - 1)] & self.place_mask))
        self.fetched += self.fetched < stop

    cdef void score_unigrams(self) noexcept nogil:
        cdef u32 at, word, previous = EOS, items = 0, last = self.count - 1
        for at in range(self.count):
            word = self.tokens[at]
            self.places[at].score = root_score(self.scorer, word)
            self.places[at].key, self.places[at].next_word = word, self.tokens[min(at + 1, last)]
            if self.masses:
                self.masses[at] = self.scorer.root_mass
            self.items[items] = self.item(previous, word, at)
            items += previous != EOS
            previous = word
        self.item_count = items

    cdef void find_runs(self, const u64 *items, u32 count) noexcept nogil:
        cdef Chunk *chunk = self.chunk
        cdef u64 changed, previous = ~items[0], in_run = self.place_mask, in_group = self.run_mask
        cdef u32 i, runs = 0, contexts = 0
        for i in range(count):
            changed, previous = items[i] ^ previous, items[i]
            chunk.first_runs[contexts] = runs
            contexts += changed > in_group
            chunk.runs[runs].item, chunk.runs[runs].context = previous, contexts - 1
            runs += changed > in_run
            chunk.run_of[i] = runs - 1
        chunk.run_count, chunk.context_count = runs, contexts

    cdef inline u64 first_item(self, u32 context) noexcept nogil:
        return self.chunk.runs[self.chunk.first_runs[context]].item

    cdef void open_contexts(self, int length) noexcept nogil:
        cdef ChunkContext *opened
        cdef Group group
        cdef u32 i, number
        for i in range(self.chunk.context_count):
            number, opened = self.first_item(i) >> self.group_shift, &self.chunk.contexts[i]
            group = self.groups[number] if length > 1 else group_after(
                find_unigram(self.scorer.trie, number)
            )
            opened.node, opened.context.followers = group.node, Range(
                group.node.level + 1, group.first_follower, group.stop_follower, NULL
            )
            prefetch_offset(group.node.level + 1, group.first_follower)

    cdef void weigh_contexts(self, int length, u32 stop) noexcept nogil:
        cdef ChunkContext *opened
        cdef Context shorter = self.scorer.root
        cdef Range block
        cdef u32 i, at, count = self.chunk.context_count
        for i in range(count + AHEAD):
            block = self.chunk.contexts[min(i, count - 1)].context.followers
            if i < count and block.start < block.stop:
                if block.stop - block.start > NARROW and not block.level.ranked:
                    block = block_for(block, self.word_of(self.first_item(i)), False)
                prefetch_lines(block_of(block.level, block.start), BLOCK_LINES)
            if i < AHEAD:
                continue
            self.prefetch_place(stop)
            opened = &self.chunk.contexts[i - AHEAD]
            weigh_context(self.scorer, &opened.context, opened.node, length)
            if self.masses:
                at = self.first_item(i - AHEAD) & self.place_mask
                if length > 1:
                    open_context(self.scorer, &shorter, &self.tokens[at - length + 1], length - 1)
                opened.added_mass = self.scorer.added_mass(&opened.context, &shorter, length)

    cdef void back_off(self) noexcept nogil:
        """Score each run as if its context lacked the word, and choose those where it may not."""
        cdef Chunk *chunk = self.chunk
        cdef bint is_final = self.scorer.trie.ranked or has_suffixes(self.scorer)
        cdef const ChunkContext *opened
        cdef const Place *place
        cdef Run *run
        cdef u32 i, chosen = 0
        for i in range(chunk.run_count):
            run = &chunk.runs[i]
            place, opened = &self.places[run.item & self.place_mask], &chunk.contexts[run.context]
            run.score = extend(self.scorer, &opened.context, 0, place.score)
            run.key, run.next_group = ABSENT if is_final else place.key, 0
            if self.masses:
                run.mass = backed_off(self.masses[place - self.places]) + opened.added_mass
            chunk.chosen[chosen] = i
            chosen += place.key != ABSENT
        chunk.chosen_count = chosen

    cdef void find_words(self, u32 stop) noexcept nogil:
        """Look the chosen runs up, and choose those that are found."""
        cdef Chunk *chunk = self.chunk
        cdef Run *run
        cdef Finder finder
        cdef u32 i, found = 0, context = ABSENT
        finder.limit = 0
        for i in range(chunk.chosen_count):
            self.prefetch_place(stop)
            run = &chunk.runs[chunk.chosen[i]]
            finder.limit, context = finder.limit * (run.context == context), run.context
            run.node = find_next(
                &finder, chunk.contexts[context].context.followers,
                self.places[run.item & self.place_mask].key,
            )
            chunk.chosen[found] = chunk.chosen[i]
            found += run.node != ABSENT
        chunk.chosen_count = found

    cdef int score_found(self, int length, u32 stop) except -1 nogil:
        cdef const Context *context
        cdef const Place *place
        cdef Run *run
        cdef u32 i
        cdef u64 seen
        for i in range(self.chunk.chosen_count):
            self.prefetch_place(stop)
            run = &self.chunk.runs[self.chunk.chosen[i]]
            context = &self.chunk.contexts[run.context].context
            place = &self.places[run.item & self.place_mask]
            seen = count_of(context.followers.level, run.node)
            run.score = extend(
                self.scorer, context, term(self.scorer, context, length, seen), place.score
            )
            run.key = rank_of(context.followers, run.node) if self.scorer.trie.ranked else place.key
            if length + 1 < self.scorer.trie.order and self.word_of(run.item) != EOS:
                run.next_group = self.longer.size()
                self.longer.push_back(group_after(Node(context.followers.level, run.node)))
        return 0

    cdef u32 deal(self, const u64 *items, u32 count, u64 *longer) noexcept nogil:
        """Give each token its run's score. Write the next length's items, and count them."""
        cdef const Run *run
        cdef Place *place
        cdef u32 i, at, last = self.count - 1, written = 0
        for i in range(count):
            at, run = items[i] & self.place_mask, &self.chunk.runs[self.chunk.run_of[i]]
            place = &self.places[at]
            place.score, place.key = run.score, run.key
            if self.masses:
                self.masses[at] = run.mass
            longer[written] = self.item(run.next_group, place.next_word, at + 1)
            written += (run.next_group != 0) & (at < last)
        return written

    cdef int apply_contexts(self, int length) except -1 nogil:
        """Apply the contexts of one length, and leave the items for the next."""
        cdef u32 size, stop, start = 0, written = 0
        self.groups.swap(self.longer)
        self.longer.reserve(self.item_count // 3)  # usually enough
        self.longer.resize(1)
        self.fetched = 0
        while start < self.item_count:
            size = min(self.item_count - start, <u32>CHUNK)
            stop = min(self.item_count, start + 2 * CHUNK)
            while self.fetched < start + size:
                self.prefetch_place(stop)
            self.find_runs(self.items + start, size)
            self.open_contexts(length)
            self.weigh_contexts(length, stop)
            self.back_off()
            self.find_words(stop)
            self.score_found(length, stop)
            written += self.deal(self.items + start, size, self.items + written)
            start += size
        self.item_count = written
        return 0

    cdef int score(self, const u32[::1] tokens, found) except -1:
        """Write the tokens' probabilities to `found`, which until then holds the items."""
        cdef double[::1] scores = found
        cdef int length
        cdef u32 at
        self.tokens, self.count, self.items = &tokens[0], tokens.shape[0], <u64 *>&scores[0]
        with nogil:
            self.score_unigrams()
        for length in range(1, self.scorer.trie.order):
            found.view(np.uint64)[: self.item_count].sort()
            with nogil:
                self.apply_contexts(length)
        with nogil:
            for at in range(self.count):
                scores[at] = self.places[at].score
            for at in range(self.count if self.masses else 0):
                scores[at] /= self.masses[at]
        return 0


cdef void score_markers(
    Scorer scorer, const u32[::1] tokens, double[::1] scores, bint masks_as_unknown
) noexcept nogil:
    cdef History history
    cdef Py_ssize_t at, start = 0
    for at in range(tokens.shape[0]):
        if tokens[at] == BOS:
            start, scores[at] = at, 1
        elif tokens[at] == MASKED and masks_as_unknown:
            scorer.open_history(&tokens[start], at - start, &history)
            scores[at] = score_word(scorer, &history, UNKNOWN) / scorer.mass(&history)


def probabilities(Scorer scorer not None, tokens, bint masks_as_unknown=False):
    """Return each token's probability. `tokens` are whole sentences, and each `<s>` gets 1."""
    cdef size_t start, stop = len(tokens)
    found = np.empty(stop)
    if stop == 0:
        return found
    cdef const u32[::1] words = tokens
    cdef double[::1] scores = found
    cdef u32 largest = tokens.max()
    if words[stop - 1] != EOS or largest >= scorer.trie.stop_word:
        raise ValueError("the tokens are not whole sentences of this vocabulary")
    if largest >> MOST_WORD_BITS:
        raise LimitError(f"only the commonest {1 << MOST_WORD_BITS:,} words can be scored")
    cdef Batch batch = Batch(scorer, stop, bit_length(largest))
    while stop:  # from the last window, since the one before it scores its first tokens better
        start = stop - min(stop, batch.window)
        batch.score(words[start:stop], found[start:stop])
        stop = start + scorer.trie.order - 1 if start else 0
    with nogil:
        score_markers(scorer, words, scores, masks_as_unknown)
    return found
