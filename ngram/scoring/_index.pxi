"""Hash tables of a trie's terms and backoffs, so that an n-gram costs one visit to memory."""

cimport cython
from libc.string cimport memcpy
from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport BOS, MAX_ORDER, u32, u64
from ngram.scoring._scorer cimport (
    KNESER_NEY, STUPID_BACKOFF, Context, Scorer, backed_off, has_suffixes, open_node, root_score,
    term, weigh_context,
)
from ngram.store._bits cimport prefetch, trailing_zeros
from ngram.store._level cimport Finder, Level, find_next
from ngram.store._trie cimport Node, find_unigram
from ngram.store._walk cimport Reader, open_reader, read_node

import numpy as np

from ngram.system.machine import usable_cores

cdef enum:
    WAYS = 5  # entries in a bucket
    FILL_BITS = 3
    TAG_BITS = 5  # the bits of a key that are stored besides its 32-bit check
    PENDING = 16  # entries whose buckets are on their way from memory

cdef double LOAD = 0.77

cdef struct Entry:
    u32 term  # packed
    u32 context  # 0 if the n-gram affects no later token; else its packed backoff or added mass

cdef struct Bucket:  # one cache line
    u32 checks[WAYS]
    u32 head  # how many are filled, or WAYS + 1 if the next bucket took some; above that, the tags
    Entry entries[WAYS]

cdef struct Table:
    Bucket *buckets
    u64 size

cdef struct Insertion:
    const Table *table  # NULL for none
    u64 key
    Entry entry

# The state of a depth-first walk through one segment.
cdef struct Filling:
    Reader readers[MAX_ORDER]
    u32 next_child[MAX_ORDER]
    Insertion pending[PENDING]
    u64 count


cdef inline u32 packed(double value) noexcept nogil:
    """Pack a number into 22 significant bits. A float's exponent is too short for an ARPA -99."""
    cdef u64 bits
    memcpy(&bits, &value, 8)
    return (bits + (1 << 30)) >> 31


cdef inline double unpacked(u32 number) noexcept nogil:
    cdef u64 bits = <u64>number << 31
    cdef double value
    memcpy(&value, &bits, 8)
    return value


cdef inline u32 packed_mass(float mass) noexcept nogil:
    """Pack an added mass, which has a sign. The lowest bit is set, so the result is never 0."""
    cdef u32 bits
    memcpy(&bits, &mass, 4)
    return bits | 1


cdef inline double unpacked_mass(u32 bits) noexcept nogil:
    cdef float mass
    memcpy(&mass, &bits, 4)
    return mass


cdef inline u64 longer_key(u64 key, u32 word) noexcept nogil:
    """Return an n-gram's key, given its context's key. The empty context's key is 0."""
    key = (key + word + 1) * 0x9E3779B97F4A7C15ULL
    key = (key ^ key >> 32) * 0xD6E8FEB86659FD93ULL
    return key ^ key >> 32


cdef inline u32 tag_of(u64 key) noexcept nogil:
    return key >> 32 & ((1 << TAG_BITS) - 1)


cdef inline Bucket *home(const Table *table, u64 key) noexcept nogil:
    return table.buckets + ((key >> 32) * table.size >> 32)


cdef inline Bucket *next_bucket(const Table *table, Bucket *bucket) noexcept nogil:
    return table.buckets if bucket + 1 == table.buckets + table.size else bucket + 1


cdef inline void prefetch_home(const Table *table, u64 key) noexcept nogil:
    prefetch(home(table, key))
    prefetch(home(table, key) + 1)


cdef inline Entry find_entry(const Table *table, u64 key) noexcept nogil:
    """Return the entry of a key, or zeros if it is absent."""
    cdef Bucket *bucket = home(table, key)
    cdef u32 way, equal, check = <u32>key
    while True:
        equal = (
            (bucket.checks[0] == check) | (bucket.checks[1] == check) << 1
            | (bucket.checks[2] == check) << 2 | (bucket.checks[3] == check) << 3
            | (bucket.checks[4] == check) << 4
        )
        while equal:
            way = trailing_zeros(equal)
            if bucket.head >> (FILL_BITS + TAG_BITS * way) & ((1 << TAG_BITS) - 1) == tag_of(key):
                return bucket.entries[way]
            equal &= equal - 1
        if bucket.head & ((1 << FILL_BITS) - 1) <= WAYS:
            return Entry(0, 0)
        bucket = next_bucket(table, bucket)


cdef void insert(const Insertion *new) noexcept nogil:
    """Put an entry in its table. Several threads may do so at once."""
    cdef Bucket *bucket = home(new.table, new.key)
    cdef atomic[u32] *head
    cdef u32 seen, way, tag
    while True:
        head = <atomic[u32] *>&bucket.head
        seen = head.load(memory_order.memory_order_relaxed)
        way = seen & ((1 << FILL_BITS) - 1)
        if way > WAYS:
            bucket = next_bucket(new.table, bucket)
            continue
        tag = tag_of(new.key) << (FILL_BITS + TAG_BITS * way) if way < WAYS else 0
        if head.compare_exchange_strong(seen, seen + 1 + tag) and way < WAYS:
            bucket.checks[way], bucket.entries[way] = <u32>new.key, new.entry
            return


cdef inline void postpone(Filling *filling, Insertion new) noexcept nogil:
    cdef Insertion *oldest = &filling.pending[filling.count % PENDING]
    if oldest.table:
        insert(oldest)
    if new.table:
        prefetch_home(new.table, new.key)
    oldest[0] = new
    filling.count += 1


@cython.final
cdef class IndexLookup(Lookup):
    cdef Table tables[MAX_ORDER + 1]  # by length, from 2
    cdef Entry *unigrams
    cdef list arrays  # own the memory of the tables

    def __cinit__(self, Scorer scorer not None):
        from ngram.system.parallel import thread_map

        self.arrays = []
        self.unigrams = <Entry *>self.zeros(scorer.trie.stop_word * sizeof(Entry))
        sizes = scorer.trie.sizes
        for length, ngrams in enumerate(sizes.sum(axis=0).tolist()[1:], 2):
            self.tables[length].size = int(ngrams / (WAYS * LOAD)) + 1
            self.tables[length].buckets = <Bucket *>self.zeros(
                self.tables[length].size * sizeof(Bucket)
            )
        list(thread_map(self.add_segment, range(len(sizes)), usable_cores()))

    cdef void *zeros(self, size_t size) except NULL:
        """Allocate zeros aligned to a bucket. numpy asks for huge pages, which save TLB misses."""
        array = np.empty(size + sizeof(Bucket), np.uint8)
        array.fill(0)
        self.arrays.append(array)
        cdef size_t address = array.ctypes.data
        return <void *>(address + -address % sizeof(Bucket))

    def add_segment(self, size_t segment):
        cdef Filling filling
        cdef int i
        cdef Context root = self.scorer.root
        root.followers.level = &self.scorer.trie.levels[segment * self.order]
        root.followers.start, root.followers.stop = 0, root.followers.level.nodes
        filling.count = 0
        for i in range(self.order):
            open_reader(&filling.readers[i], root.followers.level + i)
            filling.next_child[i] = 0
        for i in range(PENDING):
            filling.pending[i].table = NULL
        with nogil:
            self.add_followers(&filling, &root, NULL, 0, 0)
            for i in range(PENDING):
                postpone(&filling, Insertion(NULL, 0, Entry(0, 0)))

    cdef void add_followers(
        self, Filling *filling, const Context *context, const Context *shorter, int length, u64 key
    ) noexcept nogil:
        """Add every n-gram that continues a context. Only stupid backoff needs `shorter`."""
        cdef Reader *reader = &filling.readers[length]
        cdef const Level *level = context.followers.level
        cdef Context child, suffix
        cdef Entry entry
        cdef Finder finder
        cdef u64 child_key
        cdef u32 node
        finder.limit = 0
        for node in range(context.followers.start, context.followers.stop):
            read_node(
                self.scorer.trie, filling.readers, length,
                length > 0 and node == context.followers.start,
            )
            child_key = longer_key(key, reader.word)
            entry = Entry(packed(
                term(self.scorer, context, length, reader.count) if length
                else root_score(self.scorer, reader.word)
            ), 0)
            if reader.count and not entry.term:  # wholly discounted, but still a match
                entry.term = 1
            if length + 1 < self.order:
                child.followers.level, child.followers.start = level + 1, filling.next_child[length]
                filling.next_child[length] += reader.width
                child.followers.stop = filling.next_child[length]
                weigh_context(self.scorer, &child, Node(level, node), length + 1)
                if self.scorer.smoothing == STUPID_BACKOFF and reader.width:
                    self.open_suffix(&suffix, shorter, &finder, length, reader.key)
                    entry.context = packed_mass(self.scorer.added_mass(&child, &suffix, length + 1))
                elif bears_on_next(self.scorer, &child):
                    entry.context = max(packed(child.backoff), <u32>1)
                if reader.width:
                    self.add_followers(filling, &child, &suffix, length + 1, child_key)
            if length:
                postpone(filling, Insertion(&self.tables[length + 1], child_key, entry))
            else:
                self.unigrams[reader.word] = entry

    cdef void open_suffix(
        self, Context *suffix, const Context *shorter, Finder *finder, int length, u32 key
    ) noexcept nogil:
        """Open the context of `length` words that is `shorter` followed by the word of `key`."""
        cdef Node node
        if length == 0:
            suffix[0] = self.scorer.root
            return
        if length == 1:
            node = find_unigram(self.scorer.trie, key)
        elif self.scorer.trie.ranked:
            node = Node(shorter.followers.level, shorter.followers.start + key)
        else:
            node = Node(shorter.followers.level, find_next(finder, shorter.followers, key))
        open_node(self.scorer, suffix, node, length)

    cdef inline void apply(
        self, u32 context, Entry entry, int length, TokenScore *score
    ) noexcept nogil:
        """Apply a context to a token's score, given the entry of the two together."""
        cdef double shorter
        if self.scorer.smoothing == STUPID_BACKOFF:
            shorter = backed_off(score.probability)
            score.mass = backed_off(score.mass) + unpacked_mass(context)
        else:
            shorter = unpacked(context) * score.probability
        score.probability = unpacked(entry.term) + shorter * (
            (self.scorer.smoothing == KNESER_NEY) | (entry.term == 0)
        )
        score.matched = length if entry.term else score.matched

    cdef inline void prefetch_ahead(self, int length, u64 context, u32 word) noexcept nogil:
        """Ask for an n-gram before its context is known to exist, so that their waits overlap."""
        if length <= self.order:
            prefetch(home(&self.tables[length], longer_key(context, word)))

    cdef void score(self, const u32 *tokens, int count, TokenScore *out) noexcept nogil:
        cdef u64 keys[WINDOW]  # of the n-gram of the current length that starts at each token
        cdef u32 contexts[WINDOW]  # and what the entry of its context holds
        cdef int starts[WINDOW]  # the n-grams whose context bears on their last token
        cdef int i, start, at, length, still_live, live = 0
        cdef Entry entry
        for i in range(count - 1):
            prefetch(self.unigrams + tokens[i])
            keys[i] = longer_key(longer_key(0, tokens[i]), tokens[i + 1])
            prefetch_home(&self.tables[2], keys[i])
        for i in range(count - 2):
            self.prefetch_ahead(3, keys[i], tokens[i + 2])
        for i in range(count):
            entry = self.unigrams[tokens[i]]
            out[i] = TokenScore(unpacked(entry.term), self.scorer.root_mass, 1)
            starts[live], contexts[i] = i, entry.context
            live += entry.context != 0 and i + 1 < count and tokens[i + 1] != BOS
        for length in range(2, self.order + 1):
            still_live = 0
            for i in range(live):
                start, at = starts[i], starts[i] + length - 1
                entry = find_entry(&self.tables[length], keys[start])
                self.apply(contexts[start], entry, length, &out[at])
                if entry.context and at + 1 < count and tokens[at + 1] != BOS:
                    starts[still_live], contexts[start] = start, entry.context
                    still_live += 1
            live = 0
            for i in range(still_live):
                start, at = starts[i], starts[i] + length
                if has_suffixes(self.scorer) and out[at].matched < length:
                    self.apply(contexts[start], Entry(0, 0), length + 1, &out[at])
                    continue
                starts[live], keys[start] = start, longer_key(keys[start], tokens[at])
                prefetch_home(&self.tables[length + 1], keys[start])
                live += 1
            for i in range(live):
                at = min(starts[i] + length + 1, count - 1)
                self.prefetch_ahead(length + 2, keys[starts[i]], tokens[at])

    cdef void prefetch(self, const Suffix *before, int count, u32 word) noexcept nogil:
        cdef int i
        prefetch(self.unigrams + word)
        for i in range(count):
            prefetch_home(&self.tables[i + 2], longer_key(before[i].index.key, word))

    cdef int step(
        self, const Suffix *before, int count, u32 word, Suffix *after, TokenScore *score
    ) noexcept nogil:
        cdef int i, kept
        for i in range(count):
            after[i + 1].index = IndexSuffix(longer_key(before[i].index.key, word), 0)
            prefetch_home(&self.tables[i + 2], after[i + 1].index.key)
        cdef Entry entry = self.unigrams[word]
        score[0] = TokenScore(unpacked(entry.term), self.scorer.root_mass, 1)
        after[0].index, kept = IndexSuffix(longer_key(0, word), entry.context), entry.context != 0
        for i in range(count):
            if before[i].index.context:
                entry = Entry(0, 0)
                if score.matched > i or not has_suffixes(self.scorer):
                    entry = find_entry(&self.tables[i + 2], after[i + 1].index.key)
                self.apply(before[i].index.context, entry, i + 2, score)
                after[i + 1].index.context = entry.context
                kept = i + 2 if entry.context else kept
        return kept
