# A forecast under the ids of a larger vocabulary, so that it can be a term of an interpolation.


@cython.final
cdef class Renumbering:
    """Maps a model's own words to their ids in a larger vocabulary, the whole.

    `ids` has each own word's id in the whole, which several words may share. `first` has the first
    own word for each id of the whole, and `next` the next own word with the same id. In both, BOS
    stands for none: it never follows, so it has no probability.
    """

    cdef Vocabulary own, whole
    cdef readonly object first, next
    cdef const u32[::1] ids, first_of, next_of
    cdef u32 most  # the most own words that share one offered word

    def __cinit__(self, Vocabulary own not None, Vocabulary whole not None, ids):
        self.own, self.whole, self.ids = own, whole, ids
        if len(ids) != own.size or ids.max() >= whole.size:
            raise ValueError("each word needs an id in the whole vocabulary")
        if (own.hidden > whole.hidden[ids]).any():
            raise ValueError("the whole vocabulary offers a word that is hidden")
        self.first, self.next = np.zeros(whole.size, np.uint32), np.zeros(own.size, np.uint32)
        cdef u32[::1] first = self.first, following = self.next
        cdef u32 word
        for word in range(own.size - 1, BOS, -1):
            if word != MASKED or own.masked:
                following[word], first[self.ids[word]] = first[self.ids[word]], word
        self.first_of, self.next_of = first, following
        self.most = np.bincount(ids[whole.hidden[ids] == 0]).max(initial=1)


@cython.final
cdef class Translation(Forecast):
    """A word's score is the summed probability of the own words that stand for it, if any."""

    cdef Forecast own
    cdef Renumbering table
    cdef double factor

    def __cinit__(self, Forecast forecast not None, Renumbering renumbering not None):
        if forecast.vocabulary is not renumbering.own or forecast.previous >= renumbering.own.size:
            raise ValueError("the forecast is over another vocabulary")
        self.own, self.table, self.factor = forecast, renumbering, 1 / forecast.mass()
        self.vocabulary, self.first = renumbering.whole, forecast.first
        self.previous = renumbering.ids[forecast.previous]

    cdef double score(self, u32 word) noexcept:
        cdef double score = 0
        word = self.table.first_of[word]
        while word != BOS:
            score += self.own.score(word)
            word = self.table.next_of[word]
        return score * self.factor

    cdef int order(self, u32 word) noexcept:
        cdef int order = 1
        word = self.table.first_of[word]
        while word != BOS:
            order = max(order, self.own.order(word))
            word = self.table.next_of[word]
        return order

    cdef int add_scores(self, double weight, double *out) except -1:
        cdef const double[::1] probabilities = self.own.distribution()
        cdef Py_ssize_t word
        for word in range(probabilities.shape[0]):
            out[self.table.ids[word]] += weight * probabilities[word]
        return 0

    def draw(self, random):
        word = self.own.draw(random)
        return None if word is None else self.table.ids[<u32>word]

    cdef double propose(
        self, size_t depth, const Selection *selection, vector[ScoredWord] *out
    ) except -2:
        """Put the ids of the `depth` best own words in `out`.

        Return the most that another word can score, or -1 if there is no other.
        """
        cdef size_t i
        cdef u32 word
        cdef float weight
        cdef WordSet words
        if selection:
            words = empty_word_set(self.own.vocabulary)
            for i in range(selection.count):
                word = self.table.first_of[selection.words[i]]
                weight = weight_of(selection, selection.words[i])
                while weight and word != BOS:
                    words.add(word, weight)
                    word = self.table.next_of[word]
            out.clear()
            for word, score, _ in self.own.best_of(depth, words):
                out.push_back(ScoredWord(word, 0, score))
        else:
            self.own.best(depth, NULL, out)
        for i in range(out.size()):
            out[0][i].word = self.table.ids[out[0][i].word]
        return self.table.most * self.factor * out.back().score if out.size() == depth else -1
