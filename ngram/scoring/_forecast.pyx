"""The scores of the next word after one text, whatever kind of model gives them."""

import numpy as np

from ngram._types cimport BOS, MASKED


cdef class Forecast:
    """Subclasses give `score`, `mass` and `best`."""

    cdef double score(self, u32 word) noexcept:
        return 0

    cpdef double mass(self) noexcept:
        return 1

    cdef int best(self, size_t k, const Selection *selection, vector[Ranked] *out) except -1:
        raise NotImplementedError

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

    def probability(self, u32 word):
        if word >= self.vocabulary.size:
            raise IndexError("the word is outside the vocabulary")
        return 0.0 if word == BOS else self.score(word) / self.mass()

    def top(self, size_t k):
        """(word id, score, order) of the k best words."""
        cdef vector[Ranked] best
        self.best(k, NULL, &best)
        return [(each.word, each.score, each.order) for each in best]

    def spellings(self, size_t k):
        cdef vector[Ranked] best
        self.best(k, NULL, &best)
        return [self.vocabulary.spell(each.word, self.previous, self.first) for each in best]

    def spell(self, u32 word):
        return self.vocabulary.spell(word, self.previous, self.first)

    def draw(self, double uniform):
        """The word at which the probabilities, summed by id, pass `uniform`; or None."""
        cdef double left = uniform * self.mass()
        cdef u32 word
        for word in range(BOS + 1, self.vocabulary.size):
            if word != MASKED or self.vocabulary.masked:
                left -= self.score(word)
            if left < 0:
                return word
        return None
