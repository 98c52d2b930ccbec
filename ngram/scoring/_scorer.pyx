"""Probabilities from one trie."""

import numpy as np

from libcpp.atomic cimport atomic, memory_order

from ngram._types cimport BOS, EOS, MASKED, UNKNOWN
from ngram.store._bits cimport BLOCK
from ngram.store._level cimport (
    NARROW, Finder, block_stop, find_next, read_counts, read_keys, total_counts, wide_number,
)
from ngram.store._trie cimport find_suffixes

SMOOTHINGS = {"stupid-backoff": STUPID_BACKOFF, "kneser-ney": KNESER_NEY, "arpa": ARPA}


cdef class Scorer:
    """Turns the counts of one trie into scores.

    `discounts` has D1, D2 and D3 for each order. `lost` sums the pruned unigrams' counts, and
    `masked` says whether MASKED is in the vocabulary. `smoothed` stands in for the trie's unigram
    counts, and is not discounted. A quantised trie needs its `codebooks`.
    """

    def __cinit__(
        self, Trie trie not None, str smoothing, discounts, u64 lost, bint masked, smoothed=None,
        codebooks=None,
    ):
        if codebooks:
            self.probabilities, self.backoffs = codebooks.probabilities, codebooks.backoffs
        self.trie, self.smoothing = trie, SMOOTHINGS[smoothing]
        for length, amounts in enumerate(discounts[: trie.order]):
            for count, amount in enumerate(amounts[:3], 1):
                self.discounts[length][count] = amount
        unigrams = trie.unigram_counts() if smoothed is None else smoothed
        if len(unigrams) != trie.stop_word:
            raise ValueError("`smoothed` needs a count for each word")
        unigrams[BOS] = 0
        self.unigrams = unigrams
        cdef CountTotals totals = total_counts(&self.unigrams[0], trie.stop_word)
        self.root.total, self.root_mass = totals.total + lost, 1
        if self.smoothing == KNESER_NEY and smoothed is not None:
            self.root.total, self.discounts[0] = totals.total, [0, 0, 0, 0]
        elif self.smoothing == KNESER_NEY:
            discount(self, &self.root, 0, totals, np.count_nonzero(unigrams), lost)
            self.uniform = self.root.backoff / (trie.stop_word - 2 + masked)
        elif self.smoothing == STUPID_BACKOFF:
            unigrams[EOS] = max(unigrams[EOS], 1)  # a table of counts may have no sentences
            unigrams[UNKNOWN] = max(unigrams[UNKNOWN], 1)
            unigrams[MASKED] = max(unigrams[MASKED], masked)
            self.root.total = max(self.root.total, 1)
            self.root_mass = unigrams.sum() / self.root.total
            self.wide_mass = np.zeros(trie.wide_count)
        peaks = np.maximum.reduceat(unigrams, np.arange(0, trie.stop_word, 1 << CEILING_SHIFT))
        self.ceilings = np.maximum.accumulate(peaks[::-1])[::-1].copy()

    cdef void open_history(
        self, const u32 *words, Py_ssize_t count, History *history
    ) noexcept nogil:
        cdef int length
        history.length = min(count, <Py_ssize_t>self.trie.order - 1)
        history.contexts[0] = self.root
        if not self.trie.ranked:
            for length in range(1, history.length + 1):
                open_context(self, &history.contexts[length], words + count - length, length)
            return
        cdef Node suffixes[MAX_ORDER + 1]
        find_suffixes(self.trie, words + count - history.length, history.length, suffixes)
        for length in range(1, history.length + 1):
            open_node(self, &history.contexts[length], suffixes[length], length)
            history.contexts[length].followers.shorter = &history.contexts[length - 1].followers

    cdef double added_mass(
        self, const Context *context, const Context *shorter, int length
    ) noexcept nogil:
        """Return what a context h adds to stupid backoff's mass Z, which is Z(h) - 0.4 Z(h').

        That is the sum of S(w|h) - 0.4 S(w|h') over h's followers. Each of them also follows h',
        since pruning keeps suffixes.
        """
        cdef Range part = context.followers
        cdef atomic[double] *known = NULL
        cdef double mass
        if part.stop - part.start > NARROW:
            known = <atomic[double] *>&self.wide_mass[part.level.wide_before + wide_number(part)]
            mass = known.load(memory_order.memory_order_relaxed)
            if mass:
                return mass
        cdef u32 keys[BLOCK]
        cdef u64 counts[BLOCK]
        cdef u64 own = 0, replaced = 0
        cdef u32 i, node
        cdef Finder finder
        finder.limit = 0
        while part.start < context.followers.stop:
            part.stop = block_stop(part.start, context.followers.stop)
            if part.level.ranked:  # a call for each coding, so that its loop has no test
                read_keys(part, keys, True)
            else:
                read_keys(part, keys, False)
            read_counts(part, counts)
            for i in range(part.stop - part.start):
                own += counts[i]
                if length == 1:
                    replaced += self.unigrams[keys[i]]
                elif part.level.ranked:
                    replaced += count_of(shorter.followers.level, shorter.followers.start + keys[i])
                else:
                    node = find_next(&finder, shorter.followers, keys[i])
                    replaced += 0 if node == ABSENT else count_of(shorter.followers.level, node)
            part.start = part.stop
        mass = own / context.total - backed_off(replaced) / shorter.total
        if known:
            known.store(mass, memory_order.memory_order_relaxed)
        return mass

    cdef double mass(self, const History *history) noexcept nogil:
        """Return the sum of `score_word` over the vocabulary."""
        cdef double mass = self.root_mass
        cdef int length
        if self.smoothing == STUPID_BACKOFF:
            for length in range(1, history.length + 1):
                mass = backed_off(mass) + self.added_mass(
                    &history.contexts[length], &history.contexts[length - 1], length
                )
        return mass
