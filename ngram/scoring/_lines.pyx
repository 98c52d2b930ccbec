"""Score a line, a few lines or one word on one trie, in a single native call."""

from cpython.unicode cimport PyUnicode_DATA
from libc.math cimport NAN, log10, pow

from ngram._types cimport BOS, EOS, MASKED, MAX_ORDER, UNKNOWN, i64
from ngram.text._strings cimport Strings, key_of, strings_find

import numpy as np

from ngram.text._units import UnitReader

include "_lookup.pxi"
include "_index.pxi"


cdef extern from "ngram/_always_inline.h":
    pass

cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    REMEMBERED_SPELLINGS = 1 << 18  # the most that a scratch keeps between calls
    REUSED_BYTES = 1 << 19  # a scratch that held a longer text is freed

# An imported model's -99s can multiply to less than a float holds.
cdef double LEAST = 1e-300
LEAST_PROBABILITY = LEAST


cdef class Scratch:
    """One call's working memory."""

    def __cinit__(self, Scanner scanner not None):
        self.reader = (UnitReader if scanner.settings.units else LineReader)(scanner)


cdef bytes encoded(str text):
    try:
        return text.encode()
    except UnicodeEncodeError:
        from ngram.inputs.decoding import read_lines

        return b"".join(read_lines([text]))


cdef int add_text(Scratch scratch, str text) except -1:
    if text is None:
        raise TypeError("the text must be a str, not None")
    if PyUnicode_IS_ASCII(text):
        scratch.text.append(<const char *>PyUnicode_DATA(text), <size_t>len(text))
    else:
        scratch.text.append(<string>encoded(text))
    scratch.text_ends.push_back(scratch.text.size())
    return 0


cdef Scratch take_scratch(LineScorer lines):
    cdef Scratch scratch = <Scratch>lines.scratches.take()
    scratch.text.clear()
    scratch.text_ends.clear()
    return scratch


cdef int give_back(LineScorer lines, Scratch scratch) except -1:
    if scratch.ids.size() < REMEMBERED_SPELLINGS and scratch.text.size() < REUSED_BYTES:
        lines.scratches.give_back(scratch)
    return 0


cdef inline u32 word_id(LineScorer lines, const u8 *word, size_t length) except? 0 nogil:
    if not lines.indexed:
        return lines.vocabulary.find(word, length)
    cdef i64 id_ = strings_find(&lines.words.table, word, length)
    return UNKNOWN if id_ < 0 or id_ == MASKED and not lines.vocabulary.masked else id_


cdef int read_texts(LineScorer lines, Scratch scratch) except -1 nogil:
    """Turn the scratch's texts into the vocabulary's ids."""
    cdef size_t i, start = 0, length = 0
    cdef const u8 *word
    cdef const Strings *words
    scratch.tokens.clear()
    scratch.token_ends.clear()
    for i in range(scratch.text_ends.size()):
        scratch.reader.read(
            <const u8 *>scratch.text.data() + start, scratch.text_ends[i] - start, &scratch.tokens
        )
        scratch.token_ends.push_back(scratch.tokens.size())
        start = scratch.text_ends[i]
    if lines.indexed:
        words = &lines.words.table
        # New spellings are rare words, so each would wait for memory in turn.
        for i in range(scratch.ids.size(), scratch.reader.spelling_count()):
            word = scratch.reader.word(i, &length)
            prefetch(words.slots + (key_of(word, length).hashed & words.mask))
    for i in range(scratch.ids.size(), scratch.reader.spelling_count()):
        word = scratch.reader.word(i, &length)
        scratch.ids.push_back(word_id(lines, word, length))
    for i in range(scratch.tokens.size()):
        scratch.tokens[i] = scratch.ids[scratch.tokens[i]]
    return 0


cdef void score_window(
    LineScorer lines, const u32 *tokens, int first, int count, TokenScore *out
) noexcept nogil:
    """Call `Lookup.score`, then normalise, and score masked text as an unknown word."""
    cdef u32 ngram[MAX_ORDER]
    cdef TokenScore unknown[MAX_ORDER]
    cdef int at, length
    lines.lookup.score(tokens, count, out)
    for at in range(first, count):
        if tokens[at] == MASKED and lines.masks_as_unknown:
            length = min(at, lines.order - 1)
            memcpy(ngram, tokens + at - length, length * sizeof(u32))
            ngram[length] = UNKNOWN
            lines.lookup.score(ngram, length + 1, unknown)
            out[at] = unknown[length]
        out[at].probability = max(out[at].probability / out[at].mass, LEAST)


cdef void score_tokens(
    LineScorer lines, const u32 *tokens, size_t start, size_t stop, TokenScore *out
) noexcept nogil:
    """Score tokens[start:stop] into out[: stop - start]."""
    cdef TokenScore window[WINDOW]
    cdef size_t first, count
    while start < stop:
        first = min(start, <size_t>lines.order - 1)
        count = min(stop - start, WINDOW - first)
        score_window(lines, tokens + start - first, first, first + count, window)
        memcpy(out, window + first, count * sizeof(TokenScore))
        start += count
        out += count


cdef int score_scratch(LineScorer lines, Scratch scratch) except -1 nogil:
    cdef size_t at
    cdef TokenScore *score
    scratch.scores.resize(scratch.tokens.size())
    score_tokens(lines, scratch.tokens.data(), 0, scratch.tokens.size(), scratch.scores.data())
    for at in range(scratch.tokens.size()):
        if scratch.tokens[at] == UNKNOWN or scratch.tokens[at] == MASKED:
            score = &scratch.scores[at]
            score.probability = max(score.probability * lines.unknown_share, LEAST)
    return 0


cdef int score_text(LineScorer lines, Scratch scratch, bint bos, bint eos) except -1 nogil:
    read_texts(lines, scratch)
    if scratch.tokens.empty():
        scratch.tokens.push_back(BOS)
        scratch.tokens.push_back(EOS)
    if not eos:
        scratch.tokens.pop_back()
    if not bos:
        scratch.tokens.erase(scratch.tokens.begin())
    return score_scratch(lines, scratch)


cdef Scratch scored_text(LineScorer lines, str text, bint bos, bint eos):
    cdef Scratch scratch = take_scratch(lines)
    add_text(scratch, text[1:] if text and text[0] == "\ufeff" else text)
    if scratch.text.size() < 1000:  # the call ends before another thread could wake
        score_text(lines, scratch, bos, eos)
    else:
        with nogil:
            score_text(lines, scratch, bos, eos)
    return scratch


cdef double summed_log10(Scratch scratch, size_t start, size_t stop) noexcept nogil:
    """Return the summed log10 probability of the tokens from `start` to `stop`.

    A logarithm costs as much as a lookup, so one is taken only before a product underflows.
    """
    cdef double total = 0, product = 1, longer
    cdef size_t at
    for at in range(start, stop):
        if scratch.tokens[at] != BOS:
            longer = product * scratch.scores[at].probability
            if not LEAST < longer < 1 / LEAST:
                total, longer = total + log10(product), scratch.scores[at].probability
            product = longer
    return total + log10(product)


cdef void sum_lines(LineScorer lines, Scratch scratch, double *reals, i64 *counts) noexcept nogil:
    """Fill in rows of log10 and perplexity, and rows of all, unknown and masked tokens."""
    cdef size_t line, at, start = 0, size = scratch.token_ends.size()
    cdef i64 tokens, unknown, masked
    for line in range(size):
        tokens = unknown = masked = 0
        for at in range(start, scratch.token_ends[line]):
            tokens += scratch.tokens[at] != BOS
            unknown += scratch.tokens[at] == UNKNOWN
            masked += scratch.tokens[at] == MASKED and lines.masks_as_unknown
        reals[line] = summed_log10(scratch, start, scratch.token_ends[line]) if tokens else NAN
        reals[size + line] = pow(10, -reals[line] / tokens)
        counts[line], counts[size + line] = tokens, unknown + masked
        counts[2 * size + line] = masked
        start = scratch.token_ends[line]


cdef class LineScorer:
    """Scores text on one trie. Threads may share it once `build_index` has returned."""

    def __cinit__(
        self, Scanner scanner not None, Vocabulary vocabulary not None, Scorer scorer not None
    ):
        self.scanner, self.vocabulary, self.order = scanner, vocabulary, scorer.trie.order
        self.lookup, self.scratches = TrieLookup(scorer), Pool(Scratch, scanner)
        self.masks_as_unknown, self.unknown_share = not scanner.tokenized, 1

    def build_index(self):
        self.words = StringTable(self.vocabulary.words())
        self.lookup, self.indexed = IndexLookup(self.lookup.scorer), True

    cdef u32 token_id(self, str token) except? 0:
        if token is not None and PyUnicode_IS_ASCII(token):
            return word_id(self, <const u8 *>PyUnicode_DATA(token), len(token))
        return self.vocabulary.id(token)

    cdef Step step(
        self, const Suffix *before, int count, u32 word, Suffix *after, int *after_count
    ) noexcept nogil:
        cdef Suffix unused[MAX_ORDER]
        cdef TokenScore score
        after_count[0] = self.lookup.step(before, count, word, after, &score)
        if word == MASKED and self.masks_as_unknown:
            self.lookup.step(before, count, UNKNOWN, unused, &score)
        return Step(log10(max(score.probability / score.mass, LEAST)), score.matched)

    cpdef double score(self, str text, bint bos=True, bint eos=True) except? 1:
        cdef Scratch scratch = scored_text(self, text, bos, eos)
        cdef double total = summed_log10(scratch, 0, scratch.tokens.size())
        give_back(self, scratch)
        return total

    def full_scores(self, str text, bint bos=True, bint eos=True):
        cdef Scratch scratch = scored_text(self, text, bos, eos)
        cdef list found = []
        cdef size_t at
        cdef u32 token
        for at in range(scratch.tokens.size()):
            token = scratch.tokens[at]
            if token != BOS:
                found.append((
                    log10(scratch.scores[at].probability),
                    scratch.scores[at].matched,
                    <bint>(token == UNKNOWN or token == MASKED and self.masks_as_unknown),
                ))
        give_back(self, scratch)
        return found

    def score_lines(self, lines, Py_ssize_t most_characters):
        """Return the columns of a LineScores, or None unless given a short list of plain lines."""
        if not isinstance(lines, (list, tuple)) or not lines:
            return None
        cdef Scratch scratch = take_scratch(self)
        for line in lines:
            most_characters -= len(line) + 1 if type(line) is str else most_characters + 1
            if most_characters < 0 or self.scanner.paragraphs and ("\n" in line or "\r" in line):
                give_back(self, scratch)
                return None
            add_text(scratch, line)
        size = scratch.text_ends.size()
        reals, counts = np.empty((2, size)), np.empty((3, size), np.int64)
        cdef double[:, ::1] real_view = reals
        cdef i64[:, ::1] count_view = counts
        with nogil:
            read_texts(self, scratch)
            score_scratch(self, scratch)
            sum_lines(self, scratch, &real_view[0, 0], &count_view[0, 0])
        give_back(self, scratch)
        return reals[0], counts[0], counts[1], reals[1], counts[2]

    def probabilities(self, const u32[::1] tokens):
        """Return the probability of each token after those before it. Each `<s>` gets 1."""
        cdef size_t at, start = 0, stop, count = tokens.shape[0]
        if count and np.max(tokens) >= self.lookup.scorer.trie.stop_word:
            raise ValueError("the tokens are not of this vocabulary")
        found = np.empty(count)
        cdef double[::1] out = found
        cdef TokenScore scores[WINDOW]
        with nogil:
            while start < count:
                stop = min(count, start + WINDOW - (self.order - 1))
                score_tokens(self, &tokens[0], start, stop, scores)
                for at in range(start, stop):
                    out[at] = 1 if tokens[at] == BOS else scores[at - start].probability
                start = stop
        return found
