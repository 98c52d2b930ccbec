"""Rank the words that some typed letters could be the start of."""

from libcpp.vector cimport vector

from ngram._types cimport u8, u32
from ngram.keyboard._alphabet cimport Alphabet, Match, Prefix
from ngram.scoring._forecast cimport Forecast, Ranked, Selection
from ngram.store._vocabulary cimport Vocabulary


def suggestible_words(Vocabulary vocabulary):
    cdef const u8[::1] hidden = vocabulary.hidden
    cdef u32 id_
    for word, key in vocabulary.keys.iteritems():
        id_ = vocabulary.id_of_key[<u32>key]
        if not hidden[id_]:
            yield word, id_


cdef class Chooser:
    cdef Vocabulary vocabulary
    cdef Alphabet alphabet
    cdef vector[float] weights  # all 0 between calls
    cdef vector[u32] words

    def __cinit__(self, Vocabulary vocabulary not None):
        self.vocabulary, self.alphabet = vocabulary, Alphabet(suggestible_words(vocabulary))
        self.weights.resize(vocabulary.size)
        self.words.reserve(vocabulary.size)

    cdef void select(self, u32 start, u32 stop, float weight) noexcept:
        cdef u32 place, word
        for place in range(start, stop):
            word = self.alphabet.ids[place]
            if self.weights[word] == 0:
                self.words.push_back(word)
            self.weights[word] = max(self.weights[word], weight)

    cdef list best(self, Forecast forecast, size_t k):
        """Of the selected words. No Python code may run from their selection until here."""
        cdef Selection selection = Selection(
            self.words.data(), self.words.size(), self.weights.data()
        )
        cdef vector[Ranked] best
        cdef size_t i
        try:
            if forecast.vocabulary is not self.vocabulary:
                raise ValueError("the forecast is another model's")
            if selection.count:
                forecast.best(k, &selection, &best)
        finally:
            for i in range(selection.count):
                self.weights[self.words[i]] = 0
            self.words.clear()
        return [(each.word, each.score, each.order) for each in best]

    def completions(self, Forecast forecast not None, str typed not None, size_t k):
        """(word id, score, order) of the k best words that start with `typed`."""
        cdef Prefix exact = self.alphabet.starting_with(typed)
        self.select(exact.start, exact.stop, 1)
        return self.best(forecast, k)

    def corrections(self, Forecast forecast not None, str typed not None, size_t k, int slips):
        """The same for the other words, whose scores are multiplied by the slips' likelihood."""
        cdef Prefix exact = self.alphabet.starting_with(typed)
        cdef vector[Match] matches
        self.alphabet.near(typed, slips, &matches)
        for match in matches:
            self.select(match.start, min(match.stop, exact.start), match.weight)
            self.select(max(match.start, exact.stop), match.stop, match.weight)
        return self.best(forecast, k)
