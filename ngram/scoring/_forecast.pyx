# cython: nonecheck=True
"""The distribution of the next word, whatever kind of predictor gives it."""

cimport cython

import numpy as np

from ngram._types cimport BOS, MASKED
from ngram.scoring._pool cimport Pool
from ngram.scoring._top cimport keep_best, sort_best


@cython.final
cdef class WordSet:
    """A set of weighted words, which one call holds from `empty_word_set` until `best_of`."""


cdef Pool word_sets = Pool(WordSet)


cdef WordSet empty_word_set(Vocabulary vocabulary):
    cdef WordSet words = <WordSet>word_sets.take()
    if words.weights.size() < vocabulary.size:
        words.weights.resize(vocabulary.size)
        words.words.reserve(vocabulary.size)
    return words


cdef list as_tuples(const vector[ScoredWord] &words):
    return [(words[i].word, words[i].score, words[i].order) for i in range(words.size())]


cdef class Forecast:
    """The scores of all words at one place in a text.

    A subclass defines `score`, and may define a `best` that need not score every word.
    """

    cdef double score(self, u32 word) noexcept:
        return 0

    cdef int order(self, u32 word) noexcept:
        return 1

    cpdef double mass(self) noexcept:
        return 1

    cdef int add_scores(self, double weight, double *out) except -1:
        cdef u32 word
        for word in range(BOS + 1, self.vocabulary.size):
            out[word] += weight * self.score(word)
        return 0

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        cdef size_t i, count = selection.count if selection else self.vocabulary.size
        cdef const u8 *hidden = &self.vocabulary.is_hidden[0]
        cdef u32 word
        cdef double score, weight
        out.clear()
        for i in range(count if k else 0):
            word = selection.words[i] if selection else i
            weight = weight_of(selection, word) if selection else not hidden[word]
            if weight:
                score = self.score(word) * weight
                if out.size() < k or score >= out.front().score:
                    keep_best(out, k, ScoredWord(word, self.order(word), score))
        sort_best(out)
        return 0

    cdef list best_of(self, size_t k, WordSet words):
        cdef Selection selection = Selection(
            words.words.data(), words.words.size(), self.vocabulary.size, words.weights.data(),
            NULL, 0, 0, NULL,
        )
        cdef vector[ScoredWord] best
        cdef size_t i
        if selection.count:
            self.best(k, &selection, &best)
        for i in range(selection.count):
            words.weights[selection.words[i]] = 0
        words.words.clear()
        word_sets.give_back(words)
        return as_tuples(best)

    def probabilities(self, const u32[::1] words not None):
        found = np.zeros(words.shape[0])
        cdef double[::1] out = found
        cdef double mass = self.mass()
        cdef Py_ssize_t i
        for i in range(words.shape[0]):
            if words[i] >= self.vocabulary.size:
                raise IndexError("the word is outside the vocabulary")
            if words[i] != BOS:
                out[i] = self.score(words[i]) / mass
        return found

    def distribution(self):
        """Return the probability of every word id, far quicker than asking for each."""
        found = np.zeros(self.vocabulary.size)
        cdef double[::1] out = found
        self.add_scores(1 / self.mass(), &out[0])
        out[BOS] = 0
        if not self.vocabulary.masked:
            out[MASKED] = 0
        return found

    def sparse(self):
        """Return (weight, table, words, extras), or None if the scores have no such form.

        A word scores weight * table[word], plus extras[i] wherever words[i] is that word. All
        forecasts of a predictor share the table.
        """
        return None

    def scored(self, u32 word):
        """Return a word's (score, order), even if it is hidden."""
        if not BOS < word < self.vocabulary.size:
            raise IndexError("the word is outside the vocabulary")
        return self.score(word), self.order(word)

    def probability(self, u32 word):
        if word >= self.vocabulary.size:
            raise IndexError("the word is outside the vocabulary")
        return 0.0 if word == BOS else self.score(word) / self.mass()

    def top(self, size_t k, among=None):
        """Return (word id, score, order) for the k best words that are not hidden.

        With `among`, only those word ids are considered.
        """
        cdef vector[ScoredWord] best
        cdef WordSet words
        cdef u32 word
        if among is None:
            self.best(k, NULL, &best)
            return as_tuples(best)
        words = empty_word_set(self.vocabulary)
        for word in among:
            if word >= self.vocabulary.size:
                raise IndexError("the word is outside the vocabulary")
            if not self.vocabulary.is_hidden[word]:
                words.add(word, 1)
        return self.best_of(k, words)

    def spellings(self, size_t k):
        cdef vector[ScoredWord] best
        self.best(k, NULL, &best)
        return [self.vocabulary.spell(each.word, self.previous, self.first) for each in best]

    def spell(self, u32 word):
        return self.vocabulary.spell(word, self.previous, self.first)

    def draw(self, random):
        """Draw a word by its probability. `random()` must give numbers in [0, 1).

        If the probabilities sum to less than 1, the rest is the chance of None. A subclass may
        define a `draw` that need not score every word.
        """
        cdef double left = <double>random() * self.mass()
        cdef u32 word
        for word in range(BOS + 1, self.vocabulary.size):
            if word != MASKED or self.vocabulary.masked:
                left -= self.score(word)
            if left < 0:
                return word
        return None


cdef class DenseForecast(Forecast):
    """A forecast made from a probability for each word id, as a predictor in Python gives it."""

    cdef const double[::1] table

    def __cinit__(
        self, Vocabulary vocabulary not None, probabilities, bint first, u32 previous=BOS
    ):
        self.vocabulary, self.first, self.previous = vocabulary, first, previous
        self.table = np.ascontiguousarray(probabilities, np.float64)
        if self.table.shape[0] != vocabulary.size:
            raise ValueError("there must be a probability for each word")

    cdef double score(self, u32 word) noexcept:
        return self.table[word]
