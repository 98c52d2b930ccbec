"""The three ways to turn a trie's numbers into scores. All have the shape

    score(w | h) = term(h, w) + backoff(h) * score(w | h')

where h' is h less its oldest word. Only Kneser-Ney keeps the second part when it has the first.
"""

from libc.math cimport exp
from libcpp.vector cimport vector

from ngram._types cimport MAX_ORDER, u32, u64
from ngram.store._level cimport (
    ABSENT, Range, CountTotals, backoff_of, count_of, find_key, followers_of, rank_of,
    total_followers,
)
from ngram.store._trie cimport Node, Trie, find_ngram

cdef enum Smoothing:
    STUPID_BACKOFF
    KNESER_NEY
    ARPA

cdef enum:
    # An imported probability is stored as CERTAIN + log10 * LOG_STEPS, and 0 stands for none.
    # Its backoff is log10 * LOG_STEPS with the sign in the lowest bit.
    LOG_STEPS = 10000000
    CERTAIN = 2000000000
    CEILING_SHIFT = 3

cdef enum:  # stupid backoff's factor, 0.4, as a fraction
    BACKOFF_NUMERATOR = 2
    BACKOFF_DENOMINATOR = 5

cdef struct Context:
    Range followers  # none if the context was never seen
    double total
    double backoff

# A history's contexts point to each other, so it must not be copied once it is opened.
cdef struct History:
    int length
    Context contexts[MAX_ORDER]  # by their number of words; the first is the root


cdef class Scorer:
    cdef readonly Trie trie
    cdef Smoothing smoothing
    cdef Context root
    cdef double uniform  # what Kneser-Ney gives every word
    cdef double root_mass
    cdef u64[::1] unigrams
    cdef u64[::1] ceilings  # the largest unigram count from each eighth id on
    cdef double[::1] wide_mass  # added_mass of wide contexts, or 0 until needed; used atomically
    cdef vector[vector[u32]] probabilities, backoffs  # by order and code, if quantised
    cdef double discounts[MAX_ORDER][4]  # by context length and min(count, 3)

    cdef void open_history(
        self, const u32 *words, Py_ssize_t count, History *history
    ) noexcept nogil
    cdef double added_mass(
        self, const Context *context, const Context *shorter, int length
    ) noexcept nogil
    cdef double mass(self, const History *history) noexcept nogil


cdef inline double backed_off(double score) noexcept nogil:
    return <double>BACKOFF_NUMERATOR / <double>BACKOFF_DENOMINATOR * score


cdef inline bint has_suffixes(Scorer scorer) noexcept nogil:
    """Tell whether an n-gram is sure to be absent if its suffix is, and so needs no lookup."""
    return scorer.smoothing == KNESER_NEY


cdef inline double from_log_steps(double steps) noexcept nogil:
    return exp(steps * (2.302585092994046 / <double>LOG_STEPS))


cdef inline u64 decoded(const vector[vector[u32]] &codebooks, int order, u64 code) noexcept nogil:
    if codebooks.empty():
        return code
    return codebooks[order - 1][min(code, <u64>codebooks[order - 1].size() - 1)]


cdef inline double term(
    Scorer scorer, const Context *context, int length, u64 count
) noexcept nogil:
    if count == 0:
        return 0
    if scorer.smoothing == ARPA:
        count = decoded(scorer.probabilities, length + 1, count)
        return from_log_steps(<double>count - <double>CERTAIN)
    return (count - scorer.discounts[length][min(count, <u64>3)]) / context.total


cdef inline double extend(
    Scorer scorer, const Context *context, double own, double shorter
) noexcept nogil:
    """Combine a word's term with its score after the shorter context."""
    return own if scorer.smoothing != KNESER_NEY and own > 0 else own + context.backoff * shorter


cdef inline double root_score(Scorer scorer, u32 word) noexcept nogil:
    return term(scorer, &scorer.root, 0, scorer.unigrams[word]) + scorer.uniform


cdef inline void discount(
    Scorer scorer, Context *context, int length, CountTotals totals, u64 width, u64 lost
) noexcept nogil:
    """Set Kneser-Ney's backoff: the discounts and the pruned counts, over the unpruned total."""
    cdef const double *taken = scorer.discounts[length]
    context.total = totals.total + lost
    context.backoff = 1 if context.total == 0 else (
        taken[1] * totals.ones + taken[2] * totals.twos
        + taken[3] * (width - totals.ones - totals.twos) + lost
    ) / context.total


cdef inline void weigh_context(
    Scorer scorer, Context *context, Node node, int length
) noexcept nogil:
    """Fill in the rest of a context whose followers are set."""
    cdef u64 steps, width = context.followers.stop - context.followers.start
    context.total = context.backoff = 1
    if scorer.smoothing == STUPID_BACKOFF:
        context.backoff = backed_off(1)
        if width:
            context.total = count_of(node.level, node.index)
    elif scorer.smoothing == KNESER_NEY:
        if width:
            discount(
                scorer, context, length, total_followers(context.followers), width,
                backoff_of(node.level, node.index),
            )
    elif node.index != ABSENT:
        steps = decoded(scorer.backoffs, length, backoff_of(node.level, node.index))
        context.backoff = from_log_steps(-<double>(steps >> 1) if steps & 1 else steps >> 1)


cdef inline void open_node(Scorer scorer, Context *context, Node node, int length) noexcept nogil:
    context.followers.start = context.followers.stop = 0
    if node.index != ABSENT:
        context.followers = followers_of(node.level, node.index)
    weigh_context(scorer, context, node, length)


cdef inline void open_context(
    Scorer scorer, Context *context, const u32 *words, int length
) noexcept nogil:
    open_node(scorer, context, find_ngram(scorer.trie, words, length), length)


cdef inline double score_word(Scorer scorer, const History *history, u32 word) noexcept nogil:
    """Return a word's score, which divided by `scorer.mass(history)` is its probability."""
    cdef double score = root_score(scorer, word)
    cdef const Context *context
    cdef int length
    cdef u32 node, key = word
    cdef u64 count
    for length in range(1, history.length + 1):
        context = &history.contexts[length]
        node = find_key(context.followers, key)
        count = 0 if node == ABSENT else count_of(context.followers.level, node)
        score = extend(scorer, context, term(scorer, context, length, count), score)
        if scorer.trie.ranked:
            key = rank_of(context.followers, node)
    return score
