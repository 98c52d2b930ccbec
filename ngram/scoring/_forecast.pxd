cimport cython
from libcpp.vector cimport vector

from ngram._types cimport u8, u32
from ngram.store._vocabulary cimport Vocabulary

cdef struct ScoredWord:
    u32 word
    int order  # the length of the longest n-gram that matched
    double score

# A selection lists distinct words, each with a weight of at most 1 on its score: see `weight_of`. A
# range of a prefix index is selected without visiting its words, which weigh 1, or 0 if hidden.
cdef struct Selection:
    const u32 *words
    size_t count
    u32 stop_word  # no word is this large
    const float *by_word  # the weights, or NULL for a range
    const u32 *places  # in a range: each word's place in the index
    u32 first_place
    u32 width
    const u8 *hidden  # in a range: a flag for each word, or NULL


cdef inline bint outranks "operator<"(
    const ScoredWord &one, const ScoredWord &other
) noexcept nogil:
    """Order words by falling score, and those with equal scores by id."""
    return one.score > other.score or (one.score == other.score and one.word < other.word)


cdef inline float weight_of(const Selection *selection, u32 word) noexcept nogil:
    """Return the word's weight, which is 0 if the word is listed but not selected."""
    if selection.by_word:
        return selection.by_word[word]
    return (
        word < selection.stop_word
        and <u32>(selection.places[word] - selection.first_place) < selection.width
        and not (selection.hidden and selection.hidden[word])
    )


@cython.final
cdef class WordSet:
    cdef vector[u32] words
    cdef vector[float] weights

    cdef inline void add(self, u32 word, float weight) noexcept:
        """Add a word, or raise its weight.

        `words` has room for every id, so nothing is allocated.
        """
        if self.weights[word] == 0:
            self.words.push_back(word)
        self.weights[word] = max(self.weights[word], weight)


cdef class Forecast:
    cdef readonly Vocabulary vocabulary
    cdef readonly u32 previous  # the word before, or BOS
    cdef readonly bint first  # whether a sentence starts here

    # Score any word but BOS. The score divided by `mass` is a probability.
    cdef double score(self, u32 word) noexcept
    cdef int order(self, u32 word) noexcept
    cpdef double mass(self) noexcept
    # Add weight * score(word) to out[word], for every word. What BOS gets means nothing.
    cdef int add_scores(self, double weight, double *out) except -1
    # Put the k best words in `out`, best first. They are chosen from the selection by weighted
    # score or, if the selection is NULL, from all words that are not hidden.
    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1
    cdef list best_of(self, size_t k, WordSet words)


cdef WordSet empty_word_set(Vocabulary vocabulary)
cdef list as_tuples(const vector[ScoredWord] &words)
