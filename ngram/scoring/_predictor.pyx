"""From text to the next words in one native call."""

from libcpp.vector cimport vector

from ngram._types cimport BOS, MAX_ORDER, u32
from ngram.scoring._scorer cimport Scorer
from ngram.scoring._search cimport Candidate, Search
from ngram.store._vocabulary cimport Vocabulary
from ngram.text._scanner cimport Scanner


cdef class Predictor:
    cdef Scanner scanner
    cdef Vocabulary vocabulary
    cdef Search search

    def __cinit__(
        self, Scanner scanner not None, Vocabulary vocabulary not None, Scorer scorer not None
    ):
        self.scanner, self.vocabulary = scanner, vocabulary
        self.search = Search(scorer, vocabulary.hidden)

    def best(self, str text not None, size_t k, bint scored):
        """The k best spellings; if `scored`, as (spelling, score, order)."""
        cdef u32 words[MAX_ORDER]
        cdef list tokens
        cdef bint first
        tokens, first = self.scanner.context(text, self.search.scorer.trie.order - 1)
        cdef Py_ssize_t i, count = len(tokens)
        for i in range(count):
            words[i] = self.vocabulary.id(tokens[i])
        # No Python code runs between these two lines, so the GIL keeps other threads out.
        self.search.run(words, count, k)
        cdef vector[Candidate] best = self.search.best
        cdef u32 previous = words[count - 1] if count else BOS
        cdef list found = []
        for i in range(<Py_ssize_t>best.size()):
            spelling = self.vocabulary.spell(best[i].word, previous, first)
            found.append((spelling, best[i].scores[0], best[i].order) if scored else spelling)
        return found
