"""Weighted sums of forecasts, with exact top-k."""

from weakref import WeakKeyDictionary

import numpy as np

cimport cython
from libcpp.algorithm cimport stable_sort
from libcpp.unordered_set cimport unordered_set
from libcpp.vector cimport vector

from ngram._types cimport BOS, MASKED, UNKNOWN, u32
from ngram.scoring._forecast cimport (
    Forecast, ScoredWord, Selection, WordSet, empty_word_set, weight_of,
)
from ngram.store._vocabulary cimport Vocabulary

include "_translation.pxi"

cdef enum:
    SPARE = 3  # words beyond k, so that the first round of a search is mostly the last

cdef double ROUNDING = 1 - 1e-9  # a bound and a score are summed in different orders

cdef object revealed_by = WeakKeyDictionary()  # by the whole's vocabulary, then by a term's


cdef bint scores_higher(const ScoredWord &one, const ScoredWord &other) noexcept nogil:
    return one.score > other.score


cdef tuple revealed_words(Vocabulary whole, Vocabulary part):
    """Return the ids of the words that `whole` offers and `part` hides."""
    try:
        return revealed_by[whole][part]
    except KeyError:
        words = tuple(np.flatnonzero(part.hidden > whole.hidden[:part.size]).tolist())
        revealed_by.setdefault(whole, WeakKeyDictionary())[part] = words
        return words


cdef class Interpolation(Forecast):
    """P(w) is the sum of share * P_term(w), over (share, forecast) terms whose shares sum to 1.

    Each term's words are the first of `vocabulary`, with the same ids. The first term gives the
    place in the sentence, the scale of the scores and the order of equal ones.
    """

    cdef list terms
    cdef vector[double] factors
    cdef double scale

    def __cinit__(self, Vocabulary vocabulary not None, terms):
        if not terms:
            raise ValueError("there must be a term")
        _, first = terms[0]
        cdef Forecast term = <Forecast?>first
        self.vocabulary, self.previous, self.first = vocabulary, term.previous, term.first
        self.scale, self.terms = term.mass(), []
        for share, term in terms:
            if term is None or term.vocabulary is None:
                raise TypeError("a term needs a forecast with a vocabulary")
            if term.vocabulary.size > vocabulary.size or not term.mass() > 0:
                raise ValueError("a term is empty, or has words outside the vocabulary")
            if not 0 <= share <= 1:
                raise ValueError("a share is outside 0 to 1")
            if self.previous <= UNKNOWN < term.previous:
                self.previous = term.previous
            self.terms.append(term)
            self.factors.push_back(<double>share * self.scale / term.mass())

    cdef double score(self, u32 word) noexcept:
        cdef double score = 0
        cdef size_t i
        for i in range(self.factors.size()):
            if word < (<Forecast>self.terms[i]).vocabulary.size:
                score += self.factors[i] * (<Forecast>self.terms[i]).score(word)
        return score

    cdef int order(self, u32 word) noexcept:
        cdef int order = 1
        cdef Forecast term
        for term in self.terms:
            if word < term.vocabulary.size:
                order = max(order, term.order(word))
        return order

    cpdef double mass(self) noexcept:
        return self.scale

    cdef int add_scores(self, double weight, double *out) except -1:
        cdef size_t i
        for i in range(self.factors.size()):
            (<Forecast>self.terms[i]).add_scores(weight * self.factors[i], out)
        return 0

    cdef double gather(
        self, size_t depth, const Selection *selection, vector[ScoredWord] *out
    ) except -2:
        """Score each term's `depth` best. Return the most that another word can score, or -1."""
        cdef vector[ScoredWord] found
        cdef vector[u32] known
        cdef unordered_set[u32] seen
        cdef Selection own
        cdef Forecast term
        cdef ScoredWord each
        cdef double rest, bound = -1
        cdef size_t i, place
        cdef u32 word
        out.clear()
        for i in range(self.factors.size()):
            term = self.terms[i]
            if selection:
                own = selection[0]
                if term.vocabulary.size < own.stop_word:
                    known.clear()
                    for place in range(own.count):
                        if own.words[place] < term.vocabulary.size:
                            known.push_back(own.words[place])
                    own.words, own.count = known.data(), known.size()
                    own.stop_word = term.vocabulary.size
            if isinstance(term, Translation):
                rest = (<Translation>term).propose(depth, &own if selection else NULL, &found)
            else:
                term.best(depth, &own if selection else NULL, &found)
                rest = found.back().score if found.size() == depth else -1
            if rest >= 0:
                bound = max(bound, 0) + self.factors[i] * rest
            if not selection and term.vocabulary is not self.vocabulary:
                for word in revealed_words(self.vocabulary, term.vocabulary):  # the term hides them
                    found.push_back(ScoredWord(word, 0, 0))
            for each in found:
                if not self.vocabulary.is_hidden[each.word] and seen.insert(each.word).second:
                    each.score = self.score(each.word)
                    each.score *= weight_of(selection, each.word) if selection else 1
                    out.push_back(each)
        return bound

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        """Fagin's threshold algorithm: read each term's list until no unseen word can win."""
        cdef size_t i, depth = min(k, <size_t>self.vocabulary.size) + SPARE
        cdef double bound
        out.clear()
        while k:
            bound = self.gather(depth, selection, out)
            stable_sort(out.begin(), out.end(), scores_higher)
            if bound < 0 or (out.size() >= k and out[0][k - 1].score >= bound * ROUNDING):
                break
            depth *= 3
        out.resize(min(k, out.size()))
        for i in range(out.size()):
            out[0][i].order = self.order(out[0][i].word)
        return 0

    def draw(self, random):
        cdef double left = <double>random() * self.scale
        cdef size_t i
        for i in range(self.factors.size()):
            left -= self.factors[i] * (<Forecast>self.terms[i]).mass()
            if left < 0:
                return self.terms[i].draw(random)
        return None

    def spell(self, u32 word):
        """Spell a word.

        A first term with its own `spell` decides, unless the vocabulary respells the word.
        """
        cdef Forecast term = self.terms[0]
        spelling = Forecast.spell(self, word)
        if type(term).spell is not Forecast.spell and word < term.vocabulary.size:
            if spelling == Forecast.spell(term, word):
                return term.spell(word)
        return spelling

    def spellings(self, size_t k):
        if type(self.terms[0]).spell is Forecast.spell:
            return Forecast.spellings(self, k)
        return [self.spell(word) for word, _, _ in self.top(k)]
