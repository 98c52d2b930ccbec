"""Rank a trie's n-grams by what they contribute, and copy it without the least useful."""

from libc.math cimport log, log2, sqrt

from ngram._types cimport MAX_ORDER, u8, u16, u32, u64
from ngram.scoring._scorer cimport KNESER_NEY, Context, History, Scorer, score_word, term
from ngram.store._level cimport ABSENT, find_follower
from ngram.store._trie cimport Node, Trie, find_ngram
from ngram.store._walk cimport Reader, open_reader, read_node
from ngram.store._writer cimport SegmentWriter, add_node

cdef extern from "ngram/_portable.h":
    void raise_to "ngram_raise_to"(u16 *place, u16 value) noexcept nogil

PRIORITIES = 1 << 16

cdef double STUPID_DISCOUNT = 0.75  # raw counts overrate rare n-grams
cdef double HIDDEN_WEIGHT = 0.25  # a word that is never suggested matters only to perplexity
cdef double ONCE_WEIGHT = 0.15  # what was seen once comes again less often than its score says
cdef double ENTROPY_WEIGHT = 0.2  # what relative entropy counts for, beside right suggestions
cdef double THIRD_BEST = 0.05  # the usual probability of the last of three suggestions


cdef inline double chance_of_showing(double probability) noexcept nogil:
    return probability * probability / (probability * probability + THIRD_BEST * THIRD_BEST)


cdef double contribution(
    Scorer scorer, const Context *context, int length, u64 count, double shorter
) noexcept nogil:
    """Estimate the right suggestions, and some relative entropy, that this n-gram adds.

    `shorter` is its score after the context less its oldest word.
    """
    cdef double own = term(scorer, context, length, count), backoff = context.backoff
    if scorer.smoothing != KNESER_NEY:
        own -= STUPID_DISCOUNT / context.total
    cdef double kept = min(own + backoff * shorter, 1 - 1e-9)
    cdef double dropped = min(min(own + backoff, 1) * shorter, 1 - 1e-9)
    cdef double hits = kept * (chance_of_showing(kept) - chance_of_showing(dropped))
    cdef double entropy = kept * log(kept / dropped) + (1 - kept) * log((1 - kept) / (1 - dropped))
    return context.total * (ONCE_WEIGHT if count == 1 else 1) * (
        hits + ENTROPY_WEIGHT * sqrt(kept) * entropy
    )


cdef inline u16 priority_of(double gain) noexcept nogil:
    """Convert a gain to a priority, with 1,024 steps for each doubling."""
    return <u16>min(max(1024 * (log2(gain) + 30), 0), 65535) if gain > 0 else 0


def rank_ngrams(
    Scorer scorer not None, const u8[::1] hidden, u16[::1] priorities,
    const u32[:, ::1] ngrams, const u64[::1] counts,
):
    """Set the priorities of these n-grams, and lift their prefixes and suffixes to the same.

    Longer n-grams must be ranked first. Batches of one order may run in parallel.
    """
    cdef int i, length = ngrams.shape[1] - 1
    if length < 1 or <u64>priorities.shape[0] != scorer.trie.node_count:
        raise ValueError("only n-grams with a context are ranked, and each needs a priority")
    cdef Py_ssize_t row
    cdef const u32 *ngram
    cdef const Context *context
    cdef History history
    cdef Node prefix
    cdef u64 node = 0
    cdef u32 word, suffix
    cdef u16 priority
    cdef bint new_context
    with nogil:
        for row in range(ngrams.shape[0]):
            ngram, word, new_context = &ngrams[row, 0], ngrams[row, length], row == 0
            for i in range(0 if new_context else length):
                new_context |= ngram[i] != ngrams[row - 1, i]
            context = &history.contexts[length]
            if new_context:
                scorer.open_history(ngram, length, &history)
                history.length -= 1
                prefix = find_ngram(scorer.trie, ngram, length)
                node = context.followers.level.nodes_before + find_follower(context.followers, word)
            priority = max(priorities[node], priority_of(
                (HIDDEN_WEIGHT if hidden[word] else 1) * contribution(
                    scorer, context, length, counts[row], score_word(scorer, &history, word)
                )
            ))
            priorities[node] = priority
            node += 1
            raise_to(&priorities[prefix.level.nodes_before + prefix.index], priority)
            if length > 1:
                context = &history.contexts[length - 1]
                suffix = find_follower(context.followers, word)
                if suffix != ABSENT:
                    raise_to(&priorities[context.followers.level.nodes_before + suffix], priority)


cdef class Copier:
    cdef Trie trie
    cdef SegmentWriter writer
    cdef Reader readers[MAX_ORDER]
    cdef const u16[::1] priorities
    cdef u32 least

    cdef int copy(self, int depth, u32 width, u64 *lost) except -1 nogil:
        cdef Reader *reader = &self.readers[depth]
        cdef u32 sibling
        for sibling in range(width):
            read_node(self.trie, self.readers, depth, sibling == 0)
            if reader.width:
                self.copy(depth + 1, reader.width, &reader.backoff)
            if depth == 0 or self.priorities[reader.level.nodes_before + reader.node] >= self.least:
                add_node(self.writer, depth, reader.word, reader.count, reader.backoff)
            else:
                lost[0] += reader.count
        return 0


def pruned_segment(
    Trie trie not None, const u16[::1] priorities, u32 least, bint keeps_lost, size_t segment
):
    """Copy a segment without the n-grams below priority `least`, and count its nodes by order."""
    if segment >= trie.first_words.size() or <u64>priorities.shape[0] != trie.node_count:
        raise ValueError("the segment or the priorities do not belong to this trie")
    cdef Copier copier = Copier()
    cdef u64 lost = 0
    copier.writer = SegmentWriter(trie.order, trie.first_words[segment], keeps_lost)
    copier.trie, copier.priorities, copier.least = trie, priorities, least
    for depth in range(trie.order):
        open_reader(&copier.readers[depth], &trie.levels[segment * trie.order + depth])
    with nogil:
        copier.copy(0, copier.readers[0].level.nodes, &lost)
    return b"".join(copier.writer.finish()), copier.writer.nodes
