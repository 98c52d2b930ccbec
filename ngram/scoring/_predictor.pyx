"""The predictor for a single trie."""

import numpy as np

from ngram.scoring.predictor import source_number

from libcpp.vector cimport vector

from ngram._types cimport BOS, EOS, MASKED, MAX_ORDER, UNKNOWN, u32
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection
from ngram.scoring._lines cimport LineScorer
from ngram.scoring._pool cimport Pool
from ngram.scoring._sampling cimport RunningSums, Urn, draw_from, open_urn, place_of
from ngram.scoring._scorer cimport KNESER_NEY, History, Scorer, score_word
from ngram.scoring._selection cimport score_selection
from ngram.store._level cimport follower_count
from ngram.store._vocabulary cimport Vocabulary
from ngram.text._scanner cimport Scanner

include "_search.pxi"
include "_sparse.pxi"
include "_gaps.pxi"

cdef enum:
    SHORT_RANGE = 24  # up to this many words, scoring them all is quicker than a search
    PROPOSALS = 200  # how many words a draw may refuse before it scores every word


cdef class TriePredictor:
    cdef readonly Scanner scanner
    cdef readonly Vocabulary vocabulary
    cdef readonly Scorer scorer
    cdef readonly LineScorer lines
    cdef Pool searches
    cdef RunningSums running_sums
    cdef double[::1] roots  # each word's score with no context, once `root_table` is made
    cdef object root_table
    cdef Predecessors predecessors  # made for the first gap

    reads_lines = False

    def __cinit__(
        self, Scanner scanner not None, Vocabulary vocabulary not None, Scorer scorer not None
    ):
        self.scanner, self.vocabulary, self.scorer = scanner, vocabulary, scorer
        self.lines = LineScorer(scanner, vocabulary, scorer)
        self.searches = Pool(Search, scorer, vocabulary.hidden)
        self.searches.give_back(self.searches.take())  # Search checks that the sizes agree

    def forecast(self, str history not None, source=None):
        cdef TrieForecast forecast = TrieForecast.__new__(TrieForecast)
        cdef u32 words[MAX_ORDER]  # a context has fewer tokens than the trie has orders
        cdef list tokens
        if source is not None:
            source_number((), source)
        tokens, forecast.first = self.scanner.context(history, self.scorer.trie.order - 1)
        cdef Py_ssize_t i, count = len(tokens)
        for i in range(count):
            words[i] = self.vocabulary.id(tokens[i])
        forecast.vocabulary, forecast.predictor = self.vocabulary, self
        forecast.previous = words[count - 1] if count else BOS
        self.scorer.open_history(words, count, &forecast.history)
        return forecast

    def forecast_after(self, context=()):
        """Forecast from these ids alone. Unknown words before them would match `<unk>` n-grams."""
        cdef TrieForecast forecast = TrieForecast.__new__(TrieForecast)
        cdef vector[u32] words = [BOS if each == EOS else each for each in context]
        if max(context, default=0) >= self.vocabulary.size:
            raise IndexError("the word is outside the vocabulary")
        forecast.vocabulary, forecast.predictor = self.vocabulary, self
        forecast.previous = words.back() if words.size() else UNKNOWN
        forecast.first = forecast.previous == BOS
        self.scorer.open_history(words.data(), words.size(), &forecast.history)
        return forecast

    cdef const double *root_scores(self) except NULL:
        cdef double[::1] roots
        cdef u32 word
        if self.root_table is None:
            roots = table = np.empty(self.vocabulary.size)
            for word in range(self.vocabulary.size):
                roots[word] = root_score(self.scorer, word)
            if self.root_table is None:  # numpy may have let another thread run
                self.roots, self.root_table = roots, table
        return &self.roots[0]

    def probabilities(self, tokens, lines=None):
        if self.lines.indexed:
            return self.lines.probabilities(tokens)
        from ngram.scoring._batch import probabilities

        return probabilities(self.scorer, tokens, not self.scanner.tokenized)


cdef class TrieForecast(Forecast):
    cdef TriePredictor predictor
    cdef History history
    cdef double known_mass

    cdef double score(self, u32 word) noexcept:
        return score_word(self.predictor.scorer, &self.history, word)

    cdef int order(self, u32 word) noexcept:
        cdef int length
        for length in range(self.history.length, 0, -1):
            if follower_count(self.history.contexts[length].followers, word):
                return length + 1
        return 1

    cpdef double mass(self) noexcept:
        if self.known_mass == 0:
            self.known_mass = self.predictor.scorer.mass(&self.history)
        return self.known_mass

    def draw(self, random):
        """Draw a word by picking a context and then one of its followers.

        Where scores back off rather than add up, a word that a longer context has is refused, since
        that context alone gives its score.
        """
        cdef Scorer scorer = self.predictor.scorer
        cdef Urn urns[MAX_ORDER]
        cdef double sums[MAX_ORDER]
        cdef double total = 0, weight = 1
        cdef int i, length, longest = self.history.length
        cdef u32 word
        for i in range(longest + 1):
            length = longest - i
            open_urn(
                &urns[i], scorer, &self.history.contexts[length], length,
                &self.predictor.running_sums,
            )
            total += weight * urns[i].mass
            sums[i] = total
            weight *= self.history.contexts[length].backoff
        for _ in range(PROPOSALS):
            i = place_of(sums, longest + 1, <double>random() * total)
            word = draw_from(&urns[i], random()) if urns[i].mass > 0 else BOS
            if word == BOS or (word == MASKED and not self.vocabulary.masked):
                continue
            if scorer.smoothing == KNESER_NEY or self.order(word) == urns[i].length + 1:
                return word
        return Forecast.draw(self, random)

    def sparse(self):
        cdef const double *roots = self.predictor.root_scores()
        cdef size_t room = most_extras(&self.history, self.vocabulary.size) + 1
        words, extras = np.empty(room, np.uint32), np.empty(room)
        cdef u32[::1] ids = words
        cdef double[::1] amounts = extras
        count = list_extras(
            self.predictor.scorer, &self.history, roots, self.vocabulary.size, &ids[0], &amounts[0]
        )
        return root_weight(&self.history), self.predictor.root_table, words[:count], extras[:count]

    cdef int add_scores(self, double weight, double *out) except -1:
        cdef Search search = <Search>self.predictor.searches.take()
        cdef u32 word, size = self.vocabulary.size
        search.scores.resize(size)
        cdef double *scores = search.scores.data()
        score_selection(self.predictor.scorer, &self.history, NULL, scores)
        for word in range(size):
            out[word] += weight * scores[word]
        self.predictor.searches.give_back(search)
        return 0

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        cdef Search search = <Search>self.predictor.searches.take()
        cdef size_t i
        if selection and (selection.by_word or selection.count <= max(k, <size_t>SHORT_RANGE)):
            search.among(&self.history, k, selection)
        else:
            search.run(&self.history, k, selection)
        out.resize(search.best.size())
        for i in range(out.size()):
            out[0][i] = ScoredWord(search.best[i].word, search.best[i].order, search.best[i].score)
        self.predictor.searches.give_back(search)
        return 0
