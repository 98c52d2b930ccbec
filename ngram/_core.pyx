"""Count the n-grams of every order from token ids, with one truncated suffix sort.

Sorted records (see store/_records.pyx) visit the n-grams of all orders in the trie's own order.
"""

import numpy as np

cimport cython
from libc.string cimport memcpy
from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MAX_ORDER, i64, u8, u16, u32, u64
from ngram.store._bits cimport load64, prefetch
from ngram.store._writer cimport SegmentWriter, append_node, end_siblings

cdef enum:
    CHUNK = 128  # records that are counted together, within the processor's nearest cache

cdef u32 NO_WORD = 0xFFFFFFFFU
cdef u64 NEVER_NEW = 0xFFFFFFFFFFFFFFFFULL  # a clock later than any


def group(const u32[:] words, const i64[:, ::1] spans, const u32[::1] segment_of, int segments):
    """Group the positions within `spans` by segment, and return where each group starts."""
    if words.shape[0] >> 32:
        raise ValueError("a block holds fewer than 2^32 records")
    if segments >> 16:
        raise ValueError("a trie has fewer than 2^16 segments")
    sizes = np.zeros(segments + 1, np.int64)
    cdef i64[::1] cursors = sizes
    cdef i64 span, position, place
    cdef u32 word, known = segment_of.shape[0]
    # With the segments looked up first, no count has to wait for a cache miss.
    cdef u16[::1] segment_at = np.empty(words.shape[0], np.uint16)
    with nogil:
        for span in range(spans.shape[0]):
            for position in range(spans[span, 0], spans[span, 1]):
                word = words[position]
                if word >= known:
                    raise ValueError("a word is outside the vocabulary")
                segment_at[position] = segment_of[word]
            for position in range(spans[span, 0], spans[span, 1]):
                cursors[segment_at[position] + 1] += 1
    starts = np.cumsum(sizes)
    positions = np.empty(starts[segments], np.uint32)
    cdef u32[::1] out = positions
    cursors = starts.copy()
    with nogil:
        for span in range(spans.shape[0]):
            for position in range(spans[span, 0], spans[span, 1]):
                place = cursors[segment_at[position]]
                cursors[segment_at[position]] = place + 1
                out[place] = position
    return positions, starts


cdef struct Ending:  # an n-gram whose last record is known
    u32 stop  # the place in the chunk after that record
    u32 word
    u64 count  # at first, the level's running sum of adjusted counts up to there
    u64 lost  # the counts of its pruned followers
    u32 children
    bint is_kept


cdef struct Level:
    u64 threshold
    u64 opened  # the clock at the open n-gram's first record
    u64 adjusted  # the running sum of the adjusted counts
    u64 raw_before, adjusted_before  # the running sums before the open n-gram
    u64 lost  # the counts of the open n-gram's pruned siblings
    u64 spectrum[6]
    size_t ended
    Ending endings[CHUNK + 1]


@cython.final
cdef class Counter:
    """Counts the segment [first_word, stop_word) from sorted records, in any number of batches.

    With `continuation`, lower orders hold Kneser-Ney's adjusted counts. An n-gram whose raw count
    is at or below its order's threshold is dropped, as is any from `stop_word` on.
    If a weighted record's previous word is `words`, the weight only adds to its n-gram's adjusted
    count: it stands for occurrences after words that are not known, taken to be all different.

    The processor cannot predict where an n-gram ends. So a chunk of records is counted one level
    at a time, by loops that note an ending at every record, and keep it only if there is one.
    A count is how much a running sum grows from one ending to the next.
    """

    cdef int order
    cdef bint continuation, weighted
    cdef u32 next_word, stop_word, unstated
    cdef u64 clock  # the number of the chunk's first record, counted from 1
    cdef u64[::1] last_seen  # the clock when each word last came before a record
    cdef vector[Level] levels  # the root, and then one for each order
    cdef u32 last_record[MAX_ORDER]
    cdef const u32 *records[1 + CHUNK]  # the last record before the chunk, and then the chunk
    cdef u64 raw[1 + CHUNK]  # the running sum of the weights up to each of those
    cdef u64 seen[CHUNK]  # `last_seen` of each record's previous word
    cdef u32 opens[MAX_ORDER + 1][CHUNK]  # by length: 1 if a record starts a new n-gram
    cdef readonly SegmentWriter writer

    def __cinit__(
        self, u32 first_word, u32 stop_word, u32 words, thresholds, bint continuation, bint weighted
    ):
        self.order = len(thresholds)
        self.writer = SegmentWriter(self.order, first_word, continuation and any(thresholds))
        self.levels.resize(self.order + 1)
        for depth in range(self.order):
            self.levels[depth + 1].threshold = thresholds[depth]
        self.next_word, self.stop_word, self.unstated = first_word, stop_word, words
        self.continuation, self.weighted, self.clock = continuation, weighted, 1
        self.last_seen = np.zeros(<u64>words + 1 if continuation else 0, np.uint64)
        self.records[0], self.last_record[0] = self.last_record, NO_WORD

    cdef void fetch(
        self, const u32 *table, size_t width, const u64 *rows, size_t size, size_t later
    ) noexcept nogil:
        """Start a chunk with these rows, and prefetch for some of the `later` ones after them."""
        cdef const u64 *next_rows = rows + min(later, <size_t>CHUNK)
        cdef const u64 *further_rows = rows + min(later, <size_t>2 * CHUNK)
        cdef const u64 *last_seen = &self.last_seen[0] if self.continuation else NULL
        cdef size_t i, order = self.order
        cdef u64 raw = self.raw[0]
        for i in range(size):
            self.records[1 + i], self.raw[1 + i] = table + rows[i] * width, raw + 1 + i
            prefetch(table + further_rows[i] * width)
            prefetch(table + further_rows[i] * width + width - 1)
            if last_seen:
                prefetch(last_seen + table[next_rows[i] * width + order])

    cdef void stamp(self, size_t size) noexcept nogil:
        """Note when each record's previous word was last seen. EOS stands for no word."""
        cdef u64 *last_seen = &self.last_seen[0]
        cdef u64 clock = self.clock
        cdef size_t i, order = self.order
        cdef u32 previous
        for i in range(size):
            last_seen[EOS] = NEVER_NEW
            previous = self.records[1 + i][order]
            self.seen[i] = last_seen[previous]
            last_seen[previous] = clock + i

    cdef void weigh(self, size_t size) noexcept nogil:
        """Sum the records' own weights, in place of 1 for each."""
        cdef size_t i
        cdef const u32 *rest
        for i in range(size):
            rest = self.records[1 + i] + self.order
            if self.continuation and rest[0] == self.unstated:
                self.raw[1 + i], self.seen[i] = self.raw[i], NEVER_NEW
            else:
                self.raw[1 + i] = self.raw[i] + load64(<const u8 *>(rest + self.continuation))

    cdef void find_endings(self, size_t size, size_t length) noexcept nogil:
        """Find where n-grams of this length end. Those of the shorter ones must be known."""
        cdef Level *level = &self.levels[length]
        cdef Ending *ending = level.endings
        cdef const u32 *shorter = self.opens[length - 1]
        cdef u32 *opens = self.opens[length]
        cdef u32 word, last = self.records[0][length - 1]
        cdef size_t i
        for i in range(size):
            word = self.records[1 + i][length - 1]
            opens[i] = shorter[i] | (word != last)
            ending.stop = i
            ending += opens[i]
            last = word
        level.ended = ending - level.endings

    cdef void adjust(self, size_t size, size_t length) noexcept nogil:
        """Count the words that come before each n-gram of this length for the first time."""
        cdef Level *level = &self.levels[length]
        cdef Ending *ending = level.endings
        cdef const u32 *opens = self.opens[length]
        cdef u64 adjusted = level.adjusted, opened = level.opened, clock = self.clock
        cdef size_t i
        for i in range(size):
            ending.count = adjusted
            ending += opens[i]
            opened = max(opened, (clock + i) * opens[i])
            adjusted += self.seen[i] < opened
        level.adjusted, level.opened = adjusted, opened

    cdef void add_unstated(self, size_t size, size_t length) noexcept nogil:
        """Add the weights of the n-grams of this length whose previous words are not known."""
        cdef Level *level = &self.levels[length]
        cdef Ending *ending = level.endings
        cdef const u32 *record
        cdef u64 added = 0
        cdef size_t i
        for i in range(size):
            if self.opens[length][i]:
                ending.count += added
                ending += 1
            record = self.records[1 + i]
            if record[self.order] == self.unstated and record[length] == BOS:
                added += load64(<const u8 *>(record + self.order + 1))
        level.adjusted += added

    cdef void settle(self, size_t length) noexcept nogil:
        """Find the word and the count of each n-gram of this length that has ended."""
        cdef Level *level = &self.levels[length]
        cdef Ending *ending
        cdef const u32 *record
        cdef bint is_adjusted = self.continuation and length < <size_t>self.order
        cdef u64 count, raw_before = level.raw_before, adjusted_before = level.adjusted_before
        cdef u64 threshold = level.threshold, stop_word = self.stop_word
        cdef size_t i
        for i in range(level.ended):
            ending = &level.endings[i]
            record, count = self.records[ending.stop], self.raw[ending.stop] - raw_before
            raw_before += count
            ending.word = record[length - 1]
            ending.is_kept = count > threshold and record[0] < stop_word
            if is_adjusted:
                if record[0] != BOS:  # which no word can come before
                    count = ending.count - adjusted_before
                adjusted_before = ending.count
            if ending.word != BOS:
                level.spectrum[min(count, <u64>5)] += 1
            elif length > 1:  # the padding of a shorter record
                count = ending.is_kept = 0
            ending.count = count
        level.raw_before, level.adjusted_before = raw_before, adjusted_before

    cdef int write_followers(self, SegmentWriter writer, size_t length) except -1 nogil:
        """Write the n-grams of this length that have ended, and tell their contexts of them."""
        cdef Level *level = &self.levels[length]
        cdef Ending *context = self.levels[length - 1].endings
        cdef const Ending *ending = level.endings
        cdef const Ending *stop = ending + level.ended
        cdef const u32 *opens_context = self.opens[length - 1]
        while ending < stop:
            if ending.is_kept:
                append_node(
                    writer, length - 1, ending.word, ending.word, ending.count, ending.lost,
                    ending.children,
                )
            else:
                level.lost += ending.count
            if opens_context[ending.stop]:
                context.children, context.lost = end_siblings(writer, length - 1), level.lost
                context += 1
                level.lost = 0
            ending += 1
        return 0

    cdef int write_unigrams(self) except -1 nogil:
        cdef Level *level = &self.levels[1]
        cdef const Ending *ending
        cdef size_t i
        for i in range(level.ended):
            ending = &level.endings[i]
            if ending.word < self.stop_word:
                self.add_unseen_words(ending.word)
                append_node(
                    self.writer, 0, ending.word, ending.word, ending.count, ending.lost,
                    ending.children,
                )
                self.next_word += 1
            else:
                level.lost += ending.count
        return 0

    cdef int add_unseen_words(self, u32 stop) except -1 nogil:
        while self.next_word < stop:
            append_node(self.writer, 0, self.next_word, self.next_word, 0, 0, 0)
            self.next_word += 1
        return 0

    cdef int count_chunk(self, size_t size) except -1 nogil:
        cdef int length
        for length in range(1, self.order + 1):
            self.find_endings(size, length)
            if self.continuation and length < self.order:
                self.adjust(size, length)
                if self.weighted:
                    self.add_unstated(size, length)
            self.settle(length)
        for length in range(self.order, 1, -1):
            self.write_followers(self.writer, length)
        self.write_unigrams()
        memcpy(self.last_record, self.records[size], 4 * self.order)
        self.raw[0] = self.raw[size]
        self.clock += size
        return 0

    def add(self, const u32[:, ::1] records, const u64[::1] sorted_rows):
        """Count records that sort at or after those already added."""
        cdef size_t width = self.order + self.continuation + 2 * self.weighted
        if <size_t>records.shape[1] != width:
            raise ValueError("the records have the wrong width")
        cdef size_t size, left = sorted_rows.shape[0]
        cdef const u64 *rows = &sorted_rows[0] if left else NULL
        with nogil:
            while left:
                size = min(left, <size_t>CHUNK)
                left -= size
                self.fetch(&records[0, 0], width, rows, size, left)
                if self.continuation:
                    self.stamp(size)
                if self.weighted:
                    self.weigh(size)
                self.count_chunk(size)
                rows += size

    def finish(self):
        """Add the last nodes to the writer, and return two statistics.

        They are how many n-grams of each order had the counts 1 to 4 before pruning, and the
        total count of the dropped unigrams.
        """
        cdef vector[u32] beyond = vector[u32](MAX_ORDER + 1, NO_WORD)  # sorts after any record
        self.records[1] = beyond.data()
        self.count_chunk(1)
        self.add_unseen_words(self.stop_word)
        spectra = [self.levels[depth + 1].spectrum for depth in range(self.order)]
        return np.array(spectra, np.int64)[:, 1:5], self.levels[1].lost
