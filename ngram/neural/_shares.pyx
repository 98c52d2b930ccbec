"""Share out each subword's probability among the words that start with that subword."""

cimport cython

import numpy as np

from libcpp.vector cimport vector

from ngram._types cimport u32
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection, weight_of
from ngram.scoring._top cimport keep_best, sort_best

cdef float CAPITAL_ODDS = 2  # the odds at which the network overrules the model's lower case

cdef struct Claims:
    u32 subwords[2]
    float weights[2]


@cython.final
cdef class FirstSubwords:
    """The first subword of each of a word's two spellings, out of `size` subwords.

    A word's claim on such a subword is the word's prior probability times the spelling's weight.
    """

    cdef vector[Claims] words
    cdef readonly size_t size
    cdef tuple known  # the last table, and its claims

    def __cinit__(
        self, const u32[:, ::1] subwords not None, const float[:, ::1] weights not None, size_t size
    ):
        cdef Py_ssize_t word, spelling
        self.size = size
        if (subwords.shape[0], subwords.shape[1], weights.shape[1]) != (weights.shape[0], 2, 2):
            raise ValueError("each word needs two subwords and two weights")
        self.words.resize(subwords.shape[0])
        for word in range(subwords.shape[0]):
            for spelling in range(2):
                if subwords[word, spelling] >= size:
                    raise ValueError("a subword is outside the network's")
                self.words[word].subwords[spelling] = subwords[word, spelling]
                self.words[word].weights[spelling] = weights[word, spelling]

    def claimed(self, double weight, table, const u32[::1] words, const double[::1] extras):
        """Sum the claims on each subword, for a prior in the form of `Forecast.sparse`."""
        if words.shape[0] != extras.shape[0]:
            raise ValueError("each word needs a probability")
        known = self.known
        if known is None or known[0] is not table:
            known = self.known = table, self.table_claims(table)
        sums = known[1] * np.float32(weight)
        cdef float[::1] out = sums
        cdef const Claims *claims
        cdef Py_ssize_t i
        for i in range(words.shape[0]):
            if words[i] < self.words.size():
                claims = &self.words[words[i]]
                out[claims.subwords[0]] += <float>extras[i] * claims.weights[0]
                out[claims.subwords[1]] += <float>extras[i] * claims.weights[1]
        return sums

    cdef object table_claims(self, const double[::1] prior):
        if <size_t>prior.shape[0] < self.words.size():
            raise ValueError("each word needs a probability")
        sums = np.zeros(self.size, np.float32)
        cdef float[::1] out = sums
        cdef const Claims *claims = self.words.data()
        cdef size_t word
        with nogil:
            for word in range(self.words.size()):
                out[claims[word].subwords[0]] += <float>prior[word] * claims[word].weights[0]
                out[claims[word].subwords[1]] += <float>prior[word] * claims[word].weights[1]
        return sums


cdef inline float earned(const Claims *claims, int spelling, const float *rates) noexcept nogil:
    return claims.weights[spelling] * rates[claims.subwords[spelling]]


@cython.final
cdef class SubwordForecast(Forecast):
    """A word scores `prior_weight` times its prior, plus each claim times its subword's rate.

    Words beyond those of `subwords` score their prior. The forecast never changes, so calls may
    share it.
    """

    cdef Forecast base
    cdef FirstSubwords subwords
    cdef const float[::1] rates
    cdef float[::1] scores
    cdef float prior_weight
    cdef double total

    def __cinit__(
        self, Forecast base not None, const double[::1] prior not None,
        FirstSubwords subwords not None,
        const float[::1] rates not None, float prior_weight,
    ):
        cdef size_t word, size = prior.shape[0], covered = subwords.words.size()
        if base.vocabulary is None or size != base.vocabulary.size or not 0 < covered <= size:
            raise ValueError("each word needs a probability")
        if <size_t>rates.shape[0] != subwords.size:
            raise ValueError("each subword needs a rate")
        self.vocabulary, self.previous, self.first = base.vocabulary, base.previous, base.first
        self.base, self.subwords, self.rates = base, subwords, rates
        self.prior_weight = prior_weight
        self.scores = np.empty(size, np.float32)
        cdef float *scores = &self.scores[0]
        cdef const Claims *claims = subwords.words.data()
        cdef double total = 0
        with nogil:
            for word in range(covered):
                scores[word] = <float>prior[word] * (
                    prior_weight + earned(claims + word, 0, &rates[0])
                    + earned(claims + word, 1, &rates[0])
                )
                total += scores[word]
            for word in range(covered, size):
                scores[word] = prior[word]
                total += scores[word]
        self.total = total

    cdef double score(self, u32 word) noexcept:
        return self.scores[word]

    cdef int order(self, u32 word) noexcept:
        return self.base.order(word)

    cpdef double mass(self) noexcept:
        return self.total

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        cdef size_t i, count = selection.count if selection else self.vocabulary.size
        cdef double score, weight, bar = -1
        cdef u32 word
        out.clear()
        for i in range(count if k else 0):
            word = selection.words[i] if selection else i
            weight = weight_of(selection, word) if selection else 1
            score = self.scores[word] * weight
            if score >= bar and weight and (selection or not self.vocabulary.is_hidden[word]):
                keep_best(out, k, ScoredWord(word, 0, score))
                if out.size() == k:
                    bar = out.front().score
        sort_best(out)
        for i in range(out.size()):
            out[0][i].order = self.order(out[0][i].word)
        return 0

    def spell(self, u32 word):
        """Spell a word, with a capital where the network expects one, as in "the White House"."""
        spelling = self.base.spell(word)
        if word >= self.subwords.words.size() or self.vocabulary.is_hidden[word]:
            return spelling
        cdef const Claims *claims = &self.subwords.words[word]
        cdef float lower = self.prior_weight + earned(claims, 0, &self.rates[0])
        if earned(claims, 1, &self.rates[0]) > CAPITAL_ODDS * lower and self.vocabulary.cased:
            if spelling.islower():
                return self.vocabulary.alphabet.with_capital(spelling)
        return spelling

    def spellings(self, size_t k):
        return [self.spell(word) for word, _, _ in self.top(k)]
