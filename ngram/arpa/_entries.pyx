"""Write n-grams as the lines of an ARPA section."""

from libc.math cimport llround, log10
from libcpp.string cimport string

from ngram._types cimport BOS, MASKED, u8, u32, u64
from ngram.scoring._scorer cimport (
    LOG_STEPS, STUPID_BACKOFF, Context, History, Scorer, backed_off, open_context, score_word,
)
from ngram.text._strings cimport StringTable, strings_get


cdef int append_log10(string *out, double value) except -1 nogil:
    """Write seven decimals without trailing zeros, or ARPA's -99 for a probability of 0."""
    cdef long long steps = llround(log10(value) * LOG_STEPS) if value > 0 else -99 * LOG_STEPS
    cdef u64 rest = -steps if steps < 0 else steps
    cdef char digits[32]
    cdef int decimals = 7, start = 32
    while decimals and rest % 10 == 0:
        rest //= 10
        decimals -= 1
    while rest or decimals >= 0:
        start -= 1
        digits[start] = c"0" + rest % 10
        rest //= 10
        decimals -= 1
        if decimals == 0:
            start -= 1
            digits[start] = c"."
    if steps < 0:
        out.push_back(c"-")
    out.append(digits + start, 32 - start)
    return 0


cdef double backoff_weight(Scorer scorer, const u32 *words, int length) noexcept nogil:
    cdef History history
    if scorer.smoothing != STUPID_BACKOFF:
        open_context(scorer, &history.contexts[0], words, length)
        return history.contexts[0].backoff
    # Normalised, stupid backoff is an ordinary backoff model with the weight 0.4 Z(h') / Z(h).
    scorer.open_history(words, length, &history)
    cdef const Context *context = &history.contexts[length]
    history.length -= 1
    cdef double shorter = backed_off(scorer.mass(&history))
    return shorter / (shorter + scorer.added_mass(context, context - 1, length))


cdef bint same_words(const u32 *one, const u32 *other, int length) noexcept nogil:
    cdef int i
    for i in range(length):
        if one[i] != other[i]:
            return False
    return True


def entries(
    Scorer scorer not None, StringTable words not None, bint masked, const u32[:, ::1] ngrams
):
    """Write a line for each of these n-grams from the scorer's trie, whose words are `words`."""
    cdef int i, length = ngrams.shape[1]
    cdef Py_ssize_t row
    cdef const u32 *ngram
    cdef const u8 *text
    cdef size_t size
    cdef History history
    cdef double mass = 1, probability
    cdef string out
    with nogil:
        for row in range(ngrams.shape[0]):
            ngram = &ngrams[row, 0]
            if row == 0 or not same_words(ngram, ngram - length, length - 1):
                scorer.open_history(ngram, length - 1, &history)
                mass = scorer.mass(&history)
            if ngram[0] == MASKED and not masked:
                continue
            probability = score_word(scorer, &history, ngram[length - 1]) / mass
            append_log10(&out, 0 if ngram[length - 1] == BOS else min(probability, 1))
            for i in range(length):
                out.push_back(c" " if i else c"\t")
                text = strings_get(&words.table, ngram[i], &size)
                out.append(<const char *>text, size)
            if length < scorer.trie.order:
                out.push_back(c"\t")
                append_log10(&out, backoff_weight(scorer, ngram, length))
            out.push_back(c"\n")
    return out
