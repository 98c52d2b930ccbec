# Where the tokens are known beforehand, every trie is walked along a stretch of them at once.
# The n-gram found for one token is the next one's context, so nothing is looked up twice. And each
# step is taken for all tokens before the next, so that their reads from memory overlap.

cdef enum:
    STRETCH = 32  # tokens
    BLOCK_LINES = 4  # the lines of the processor's cache that hold most blocks
    MEMO_BITS = 15
    WORTH_A_MEMO = 8  # a context with this many followers is remembered

# A context that takes long to decode.
cdef struct Memo:
    Node node
    Context context

# One trie's search for one token after one context.
cdef struct Probe:
    Sighting *sighting
    Memo *memo  # where to remember the context, or NULL if it was remembered already
    Node node
    u32 key
    Range block  # the followers among which the symbol would be


cdef inline void prefetch_totals(Range followers) noexcept nogil:
    cdef const Level *level = followers.level
    if followers.stop - followers.start > NARROW:
        prefetch_lines(level.summaries + level.wide[wide_number(followers)].offset, 2)
    elif (followers.start ^ followers.stop - 1) >> BLOCK_SHIFT:
        prefetch_lines(block_of(level, followers.start), BLOCK_LINES)
        prefetch_lines(block_of(level, followers.stop - 1), BLOCK_LINES)


@cython.final
cdef class Lookahead:
    cdef Blend blend
    cdef size_t tries
    cdef vector[Sighting] sightings  # a row of `tries` for each token, and for the one after them
    cdef vector[Probe] probes
    cdef vector[Memo] memos

    def __cinit__(self, Blend blend not None):
        self.blend, self.tries = blend, 1 + blend.sources.size() + blend.classes.size()
        self.sightings.resize((STRETCH + 1) * self.tries)
        self.probes.resize(STRETCH * self.tries)
        self.memos.resize(1 << MEMO_BITS)

    cdef const Sighting *at(self, const u32 *line, size_t at, size_t count) noexcept nogil:
        """Return each trie's sighting of line[at]. Call this for `at` = 1, 2 and so on, in turn."""
        cdef size_t trie, place = (at - 1) % STRETCH
        cdef int length
        if place == 0:
            for trie in range(self.tries if at > 1 else 0):
                self.sightings[trie] = self.sightings[STRETCH * self.tries + trie]
            count = min(count - at, <size_t>STRETCH)
            for length in range(1, self.begin(line, at, count)):
                self.search(self.gather(count, length), length)
        return &self.sightings[place * self.tries]

    cdef int begin(self, const u32 *line, size_t start, size_t count) noexcept nogil:
        """Note the symbols, and their contexts of one symbol. Return the highest order."""
        cdef size_t trie, place, sources = self.blend.sources.size()
        cdef int lengths[STRETCH]
        cdef int order = 1
        cdef const u32 *of_word
        cdef u32 word, previous
        cdef Sighting *sighting
        cdef void *scorer
        for place in range(count):
            lengths[place] = context_length(line, start + place) * (line[start + place] != BOS)
        for trie in range(self.tries):
            scorer = <void *>self.blend.main
            of_word = NULL
            if trie > sources:
                scorer = self.blend.class_scorers[trie - sources - 1]
                of_word = &(<Classes>self.blend.classes[trie - sources - 1]).of_word[0]
            elif trie:
                scorer = self.blend.sources[trie - 1]
            order = max(order, (<Scorer>scorer).trie.order)
            for place in range(count):
                sighting = &self.sightings[place * self.tries + trie]
                previous, word = line[start + place - 1], line[start + place]
                sighting.scorer, sighting.symbol = scorer, of_word[word] if of_word else word
                sighting.history.length = min(lengths[place], (<Scorer>scorer).trie.order - 1)
                sighting.history.contexts[0] = (<Scorer>scorer).root
                sighting.nodes[1] = find_unigram(
                    (<Scorer>scorer).trie, of_word[previous] if of_word else previous
                )
                prefetch(&(<Scorer>scorer).unigrams[sighting.symbol])
        return order

    cdef size_t gather(self, size_t count, int length) noexcept nogil:
        """Make a probe for each context of this length that was seen. Return their number."""
        cdef size_t i, probes = 0
        cdef Sighting *sighting
        cdef Probe *probe
        cdef u64 key
        for i in range(count * self.tries):
            sighting, probe = &self.sightings[i], &self.probes[probes]
            sighting.history.contexts[length] = Context(Range(NULL, 0, 0, NULL), 1, 1)
            sighting.counts[length] = 0
            sighting[self.tries].nodes[length + 1].index = ABSENT
            probe.sighting, probe.node = sighting, sighting.nodes[length]
            key = (<u64>probe.node.level << 20) + probe.node.index
            probe.memo = &self.memos[key * 0x9E3779B97F4A7C15ULL >> (64 - MEMO_BITS)]
            prefetch(probe.memo)
            probes += (length <= sighting.history.length) & (probe.node.index != ABSENT)
        return probes

    cdef void search(self, size_t count, int length) noexcept nogil:
        cdef Probe *probe
        cdef Context *context
        cdef Node found
        cdef size_t i
        for i in range(count):
            probe = &self.probes[i]
            if probe.memo.node.index == probe.node.index and (
                probe.memo.node.level == probe.node.level
            ):
                probe.sighting.history.contexts[length] = probe.memo.context
                probe.memo = NULL
            else:
                prefetch_lines(block_of(probe.node.level, probe.node.index), BLOCK_LINES)
        for i in range(count):
            probe = &self.probes[i]
            context = &probe.sighting.history.contexts[length]
            if probe.memo:
                context.followers = followers_of(probe.node.level, probe.node.index)
            prefetch_offset(context.followers.level, context.followers.start)
            context.followers.shorter = &(context - 1).followers
            probe.key = probe.sighting.symbol
            if context.followers.level.ranked:
                found = probe.sighting[self.tries].nodes[length]
                probe.key = rank_of((context - 1).followers, found.index)
        for i in range(count):
            probe = &self.probes[i]
            probe.block = probe.sighting.history.contexts[length].followers
            if probe.block.start < probe.block.stop:
                probe.block = block_for(probe.block, probe.key, probe.block.level.ranked)
                prefetch_lines(block_of(probe.block.level, probe.block.start), BLOCK_LINES)
                if probe.memo:
                    prefetch_totals(probe.sighting.history.contexts[length].followers)
        for i in range(count):
            probe = &self.probes[i]
            context = &probe.sighting.history.contexts[length]
            if probe.memo:
                weigh_context(<Scorer>probe.sighting.scorer, context, probe.node, length)
                if context.followers.stop - context.followers.start >= WORTH_A_MEMO:
                    probe.memo[0] = Memo(probe.node, context[0])
            found = Node(probe.block.level, find_key(probe.block, probe.key))
            if found.index != ABSENT:
                probe.sighting.counts[length] = count_of(found.level, found.index)
                probe.sighting[self.tries].nodes[length + 1] = found
