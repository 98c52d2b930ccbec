# Find the exact top k of one trie, by Fagin's threshold algorithm.
#
# Each context offers its followers by falling count, and the root offers every word by id. The
# search ends when no word that is yet to be offered can reach the k-th best score. A search within
# a range of a prefix index passes over the words outside that range.

cimport cython
from libcpp.vector cimport vector

from ngram._types cimport MAX_ORDER, u8, u32, u64
from ngram.scoring._followers cimport (
    Cursor, advance, has_passed, narrow_count, open_cursor, resume,
)
from ngram.scoring._forecast cimport Selection, weight_of
from ngram.scoring._scorer cimport (
    BACKOFF_DENOMINATOR, BACKOFF_NUMERATOR, CEILING_SHIFT, KNESER_NEY, STUPID_BACKOFF, Context,
    History, Scorer, extend, root_score, term,
)
from ngram.scoring._selection cimport DECODES_PER_LOOKUP, score_selection
from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._bits cimport BLOCK, trailing_zeros
from ngram.store._level cimport (
    ABSENT, NARROW, Finder, Follower, Range, block_stop, count_of, find_next, follower_count,
    read_words,
)

cdef enum:
    STRIDE = 32  # followers outside a range that are passed over between two tests of the bound
    # A merge takes about as long as decoding so many followers for each word, and for its start.
    DECODES_PER_MERGE = 4
    MERGE_START = 1024

cdef double ROUNDING = 1 + 1e-12  # a bound and a score are summed in different orders

cdef struct Candidate:
    double score
    # Its scores after ever shorter contexts are tiebreaks[start:stop], so that it is quick to move.
    const vector[double] *tiebreaks
    size_t start
    size_t stop
    u32 word
    int order  # the length of the longest n-gram that matched


cdef inline bint outranks "operator<"(const Candidate &one, const Candidate &other) noexcept nogil:
    """Order words by score, then by their scores after ever shorter contexts, then by id."""
    if one.score != other.score:
        return one.score > other.score
    cdef const double *scores = one.tiebreaks.const_data()
    cdef size_t i
    for i in range(one.stop - one.start):
        if scores[one.start + i] != scores[other.start + i]:
            return scores[one.start + i] > scores[other.start + i]
    return one.word < other.word


@cython.final
cdef class Search:
    """Working memory for one search at a time. Words flagged in `hidden` are passed over."""

    cdef Scorer scorer
    cdef const u8[::1] hidden
    cdef const History *history
    cdef Cursor cursors[MAX_ORDER]
    cdef vector[vector[Follower]] decoded
    cdef double weights[MAX_ORDER]  # the product of the longer contexts' backoffs
    cdef double bounds[MAX_ORDER]  # the most that a context can give a word it has yet to offer
    cdef const Selection *within  # a range, or NULL
    cdef u32 next_unigram
    cdef vector[u64] marks  # a bit for each of the range's words, once they are needed in order
    cdef bint is_marked
    cdef size_t steps_left  # how many words outside the range may be passed before that
    cdef size_t wanted
    cdef vector[Candidate] best
    cdef vector[double] tiebreaks
    cdef vector[double] scores  # by word id, for a selection

    def __cinit__(self, Scorer scorer not None, const u8[::1] hidden not None):
        if hidden.shape[0] != scorer.trie.stop_word:
            raise ValueError("`hidden` needs a flag for each word")
        self.scorer, self.hidden = scorer, hidden
        self.decoded.resize(MAX_ORDER)

    cdef inline void set_bound(self, int length) noexcept nogil:
        cdef const Context *context = &self.history.contexts[length]
        cdef u64 lower, count = self.cursors[length].count
        if length == 0:
            count = 0
            if self.next_unigram < self.scorer.trie.stop_word:
                count = self.scorer.ceilings[self.next_unigram >> CEILING_SHIFT]
        cdef double bound = term(self.scorer, context, length, count)
        if self.scorer.smoothing == KNESER_NEY and count < 5:
            # On small corpora a count less its discount need not rise with the count.
            for lower in range(1, count):
                bound = max(bound, term(self.scorer, context, length, lower))
        self.bounds[length] = self.weights[length] * (
            bound + self.scorer.uniform if length == 0 else bound
        )

    cdef inline bint out_of_reach(self, double root_bound) noexcept nogil:
        cdef double bound = root_bound
        cdef int length
        if self.best.size() < self.wanted:
            return False
        for length in range(1, self.history.length + 1):
            if self.scorer.smoothing == KNESER_NEY:
                bound += self.bounds[length]
            else:
                bound = max(bound, self.bounds[length])
        return bound * ROUNDING < self.best[0].score

    cdef inline int next_context(self) noexcept nogil:
        """Return the length of the context whose next follower is likeliest to lower the bound."""
        cdef int length, chosen = 0
        cdef double gain, best_gain = self.bounds[0]
        cdef const Cursor *cursor
        for length in range(1, self.history.length + 1):
            cursor, gain = &self.cursors[length], self.bounds[length]
            if cursor.count == 1 and self.scorer.smoothing == KNESER_NEY and (
                self.best.size() == self.wanted
            ):
                gain /= cursor.stop - cursor.passed  # this bound falls only after the last one
            if gain > best_gain:
                chosen, best_gain = length, gain
        return chosen

    cdef int offer(self, u32 word, const u64 *counts, double weight) except -1 nogil:
        """Keep a word if it is among the best. `counts` has its count after each context."""
        cdef int length, longest = self.history.length
        cdef const Context *context = &self.history.contexts[0]
        cdef int order = 1
        cdef double shorter[MAX_ORDER]
        cdef double score = root_score(self.scorer, word)
        cdef double above = self.scorer.unigrams[word], below = context.total
        for length in range(1, longest + 1):
            shorter[longest - length] = score
            context = &self.history.contexts[length]
            if counts[length]:
                order = length + 1
            if self.scorer.smoothing == STUPID_BACKOFF:
                # One division of whole numbers, so that equal scores compare equal.
                above = counts[length] if counts[length] else BACKOFF_NUMERATOR * above
                below = context.total if counts[length] else BACKOFF_DENOMINATOR * below
                score = above / below
            else:
                score = extend(
                    self.scorer, context, term(self.scorer, context, length, counts[length]), score
                )
        score *= weight
        if self.best.size() == self.wanted and score < self.best[0].score:
            return 0
        cdef size_t start = self.tiebreaks.size()
        for length in range(longest):
            self.tiebreaks.push_back(shorter[length])
        cdef Candidate kept = Candidate(score, &self.tiebreaks, start, start + longest, word, order)
        keep_best(&self.best, self.wanted, kept)
        return 0

    cdef int consider(self, u32 word, int offered_by) except -1 nogil:
        cdef u64 counts[MAX_ORDER]
        cdef const Cursor *cursor
        cdef int length
        cdef size_t i
        if weight_of(self.within, word) == 0 if self.within else self.hidden[word] != 0:
            return 0
        if offered_by and word < self.next_unigram:
            return 0
        for i in range(min(self.best.size(), <size_t>8)):  # saves looking up most repeats
            if self.best[i].word == word:
                return 0
        for length in range(1, self.history.length + 1):
            cursor = &self.cursors[length]
            if length == offered_by:
                counts[length] = cursor.count
            elif cursor.width > NARROW:
                counts[length] = follower_count(cursor.followers, word)
            else:
                counts[length] = narrow_count(cursor, word)
            if has_passed(cursor, word, counts[length]):
                return 0
        return self.offer(word, counts, 1)

    cdef int mark_range(self) except -1 nogil:
        cdef size_t i
        cdef u32 word
        if self.is_marked:
            return 0
        self.marks.assign(self.scorer.trie.stop_word // 64 + 1, 0)
        for i in range(self.within.count):
            word = self.within.words[i]
            if not (self.within.hidden and self.within.hidden[word]):
                self.marks[word >> 6] |= <u64>1 << (word & 63)
        self.is_marked = True
        return 0

    cdef inline u32 next_marked(self, u32 word) noexcept nogil:
        """Return the first marked word from this one on, or else the end of the vocabulary."""
        cdef size_t group = word >> 6, groups = self.marks.size()
        if group >= groups:
            return self.scorer.trie.stop_word
        cdef u64 bits = self.marks[group] >> (word & 63) << (word & 63)
        while bits == 0:
            group += 1
            if group == groups:
                return self.scorer.trie.stop_word
            bits = self.marks[group]
        return 64 * group + trailing_zeros(bits)

    cdef int seek_unigram(self) except -1 nogil:
        """Move `next_unigram` on to the first word of the range that is not before it."""
        cdef const Selection *within = self.within
        cdef size_t word = self.next_unigram
        cdef size_t stop = min(word + self.steps_left, <size_t>within.stop_word)
        if not self.is_marked:
            while word < stop and not weight_of(within, word):
                word += 1
            self.steps_left -= word - self.next_unigram
            if word < stop:
                self.next_unigram = word
                return 0
            self.mark_range()
        self.next_unigram = self.next_marked(word)
        return 0

    cdef int advance_within(self, int length) except -1 nogil:
        """Move to the range's next follower, or some way towards it: it may not be needed."""
        cdef Cursor *cursor = &self.cursors[length]
        cdef vector[Follower] *decoded = &self.decoded[length]
        cdef int step
        for step in range(STRIDE):
            if cursor.sorted == NULL and cursor.passed + 1 == cursor.ready:  # the summary's last
                if step == 0:
                    self.list_followers(cursor.followers, decoded)
                    resume(cursor, decoded)
                break
            advance(cursor, decoded)
            if cursor.count == 0 or weight_of(self.within, cursor.word):
                break
        return 0

    cdef int list_followers(self, Range followers, vector[Follower] *found) except -1 nogil:
        """List the followers that are in the range."""
        cdef const Selection *within = self.within
        cdef size_t i, width = followers.stop - followers.start
        cdef Range part = followers
        cdef u32 words[BLOCK]
        cdef u64 count
        found.clear()
        if not followers.level.ranked and DECODES_PER_MERGE * within.count + MERGE_START < width:
            return self.merge_followers(followers, found)
        if within.count * DECODES_PER_LOOKUP < width:
            for i in range(within.count):
                count = follower_count(followers, within.words[i])
                if count and weight_of(within, within.words[i]):
                    found.push_back(Follower(~count, within.words[i]))
            return 0
        while part.start < followers.stop:
            part.stop = block_stop(part.start, followers.stop)
            read_words(part, words)
            for i in range(part.stop - part.start):
                if weight_of(within, words[i]):
                    found.push_back(Follower(~count_of(part.level, part.start + i), words[i]))
            part.start = part.stop
        return 0

    cdef int merge_followers(self, Range followers, vector[Follower] *found) except -1 nogil:
        """Add the followers in the range, by taking its words in order of id.

        Words that are equally common are numbered alphabetically, so a range's rare words lie in
        runs, and most blocks are never decoded.
        """
        cdef Finder finder
        cdef u32 node, word, later
        self.mark_range()
        finder.limit, word = 0, self.next_marked(self.next_unigram)
        while word < self.scorer.trie.stop_word:
            node = find_next(&finder, followers, word)
            if node != ABSENT:
                found.push_back(Follower(~count_of(followers.level, node), word))
            # A key below the word is the last of its block.
            later = finder.limit if finder.key < word else finder.key
            word = self.next_marked(max(word + 1, later))
        return 0

    cdef int run(
        self, const History *history, size_t wanted, const Selection *within
    ) except -1 nogil:
        """Leave the `wanted` best words in `best`, best first."""
        cdef double weight = 1
        cdef int length
        self.best.clear()
        self.tiebreaks.clear()
        if wanted == 0:
            return 0
        self.wanted, self.next_unigram = wanted, 0
        self.history, self.within = history, within
        if within:
            self.steps_left, self.is_marked = within.count, False
            self.seek_unigram()
        for length in range(self.history.length, -1, -1):
            if length:
                open_cursor(&self.cursors[length], self.history.contexts[length].followers)
            self.weights[length] = weight
            weight *= self.history.contexts[length].backoff
            self.set_bound(length)
        while (
            self.next_unigram < self.scorer.trie.stop_word and not self.out_of_reach(self.bounds[0])
        ):
            length = self.next_context()
            if length:
                self.consider(self.cursors[length].word, length)
                if within:
                    self.advance_within(length)
                else:
                    advance(&self.cursors[length], &self.decoded[length])
            else:
                if not self.out_of_reach(
                    self.weights[0] * root_score(self.scorer, self.next_unigram)
                ):
                    self.consider(self.next_unigram, 0)
                self.next_unigram += 1
                if within:
                    self.seek_unigram()
            self.set_bound(length)
        sort_best(&self.best)
        return 0

    cdef int among(
        self, const History *history, size_t wanted, const Selection *selection
    ) except -1 nogil:
        """Leave the `wanted` best words in `best`, by scoring every word of a selection."""
        cdef u64 counts[MAX_ORDER]
        cdef double weight
        cdef u32 word
        cdef size_t i
        cdef int length
        self.best.clear()
        self.tiebreaks.clear()
        self.history, self.wanted = history, wanted
        if wanted == 0:
            return 0
        self.scores.resize(self.scorer.trie.stop_word)
        cdef double *scores = self.scores.data()
        score_selection(self.scorer, history, selection, scores)
        for i in range(selection.count):
            word = selection.words[i]
            weight = weight_of(selection, word)
            if weight == 0 or self.best.size() == wanted and (
                scores[word] * weight * ROUNDING < self.best[0].score
            ):
                continue
            for length in range(1, history.length + 1):
                counts[length] = follower_count(history.contexts[length].followers, word)
            self.offer(word, counts, weight)
        sort_best(&self.best)
        return 0
