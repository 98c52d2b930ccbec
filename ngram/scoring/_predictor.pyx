"""Forecasts from a single trie."""

from libcpp.vector cimport vector

from ngram._types cimport BOS, MAX_ORDER, u32
from ngram.scoring._forecast cimport Forecast, Ranked, Selection
from ngram.scoring._scorer cimport History, Scorer, score_word
from ngram.scoring._search cimport Search
from ngram.store._vocabulary cimport Vocabulary
from ngram.text._scanner cimport Scanner


cdef class TrieForecast(Forecast):
    cdef Search search
    cdef History history
    cdef double known_mass

    cdef double score(self, u32 word) noexcept:
        return score_word(self.search.scorer, &self.history, word)

    cpdef double mass(self) noexcept:
        if self.known_mass == 0:
            self.known_mass = self.search.scorer.mass(&self.history)
        return self.known_mass

    cdef int best(self, size_t k, const Selection *selection, vector[Ranked] *out) except -1:
        cdef size_t i
        if selection:
            self.search.among(&self.history, k, selection)
        else:
            self.search.run(&self.history, k)
        out.resize(self.search.best.size())
        for i in range(out.size()):
            out[0][i] = Ranked(
                self.search.best[i].word, self.search.best[i].order, self.search.best[i].scores[0]
            )
        return 0


cdef class Predictor:
    cdef Scanner scanner
    cdef Vocabulary vocabulary
    cdef Search search

    def __cinit__(
        self, Scanner scanner not None, Vocabulary vocabulary not None, Scorer scorer not None
    ):
        self.scanner, self.vocabulary = scanner, vocabulary
        self.search = Search(scorer, vocabulary.hidden)

    def forecast(self, str text not None, source=None):
        """One trie is one source, so `source` changes nothing."""
        cdef TrieForecast forecast = TrieForecast.__new__(TrieForecast)
        cdef u32 words[MAX_ORDER]
        cdef list tokens
        tokens, forecast.first = self.scanner.context(text, self.search.scorer.trie.order - 1)
        cdef Py_ssize_t i, count = len(tokens)
        for i in range(count):
            words[i] = self.vocabulary.id(tokens[i])
        forecast.vocabulary, forecast.search = self.vocabulary, self.search
        forecast.previous = words[count - 1] if count else BOS
        self.search.scorer.open_history(words, count, &forecast.history)
        return forecast
