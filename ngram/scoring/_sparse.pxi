# Write a trie's forecast as a multiple of the root's scores, plus an extra for each follower.

from ngram.store._bits cimport BLOCK
from ngram.store._level cimport Range, block_stop, read_counts, read_words

cdef enum:
    SMALL_COUNTS = 32  # most counts are below this, and their terms are worked out only once


cdef size_t most_extras(const History *history, u32 stop_word) noexcept:
    cdef const Range *followers
    cdef size_t total = 0
    cdef int length
    for length in range(1, history.length + 1):
        followers = &history.contexts[length].followers
        total += min(followers.stop - followers.start, stop_word)
    return total


cdef double root_weight(const History *history) noexcept:
    cdef double weight = 1
    cdef int length
    for length in range(1, history.length + 1):
        weight *= history.contexts[length].backoff
    return weight


cdef inline size_t keep_unlisted(
    u32 *words, double *extras, size_t size, u64 *listed, bint lists
) noexcept:
    """Keep the words that no longer context has given their whole score, and count them."""
    cdef size_t i, kept = 0
    cdef u64 is_new
    cdef u32 word
    for i in range(size):
        word = words[i]
        is_new = ~listed[word >> 6] >> (word & 63) & (extras[i] > 0)
        if lists:
            listed[word >> 6] |= is_new << (word & 63)
        words[kept], extras[kept] = word, extras[i]
        kept += is_new
    return kept


cdef Py_ssize_t list_extras(
    Scorer scorer, const History *history, const double *roots, u32 stop_word, u32 *words,
    double *extras,
) except -1:
    """List up to `most_extras` followers below `stop_word` with their extras, and count them.

    A word's score is root_weight * roots[word] plus all of its extras.
    """
    cdef bint backs_off = scorer.smoothing != KNESER_NEY
    cdef vector[u64] listed = vector[u64](stop_word // 64 + 1 if backs_off else 0)  # a bit each
    cdef double weight = 1, replaced = root_weight(history)
    cdef size_t i, size, count = 0, room = most_extras(history, stop_word)
    cdef u32 block[BLOCK]
    cdef u64 counts[BLOCK]
    cdef double terms[SMALL_COUNTS]
    cdef const Context *context
    cdef Range part
    cdef u32 word
    cdef int length
    for length in range(history.length, 0, -1):
        context = &history.contexts[length]
        part, word = context.followers, 0
        for i in range(SMALL_COUNTS if part.start < part.stop else 0):
            terms[i] = weight * term(scorer, context, length, i)
        while part.start < context.followers.stop and word < stop_word:
            part.stop = block_stop(part.start, context.followers.stop)
            read_words(part, block)
            size = min(<size_t>(part.stop - part.start), room - count)
            word = block[part.stop - part.start - 1]
            while size and block[size - 1] >= stop_word:
                size -= 1
            read_counts(part, counts)
            for i in range(size):
                words[count + i] = block[i]
                if counts[i] < SMALL_COUNTS:
                    extras[count + i] = terms[counts[i]]
                else:
                    extras[count + i] = weight * term(scorer, context, length, counts[i])
            if backs_off:
                size = keep_unlisted(words + count, extras + count, size, listed.data(), length > 1)
                for i in range(size):
                    extras[count + i] -= replaced * roots[words[count + i]]
            count += size
            part.start = part.stop
        weight *= context.backoff
    return count
