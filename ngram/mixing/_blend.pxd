"""A blend is a weighted sum of parts. Each has a slot, by which the gate scales its weight."""

cimport cython
from libcpp.vector cimport vector

from ngram._types cimport BOS, MAX_BLEND_ORDER, u32, u64
from ngram.mixing._classes cimport Classes, ClassNetwork
from ngram.mixing._network cimport MOST_OUTPUTS, Active, Network
from ngram.mixing._recurrent cimport WINDOW, Recall, Recurrent
from ngram.scoring._scorer cimport Context, History, Scorer, root_score, term
from ngram.store._level cimport follower_count
from ngram.store._trie cimport Node

cdef enum:
    EVIDENCE = 32  # tokens of the line from which its source is inferred
    BLENDED_SOURCES = 4  # only this many likeliest sources take part, which bounds a blend's size
    CLASS_MODELS = 3  # the most tries over word classes that a blend can have
    # One for each order of each trie: the main one's MAX_BLEND_ORDER, as many for each blended
    # source, and one for each class slot, which is 6 + 4 * 6 + 13.
    MOST_PARTS = 43

# A trie has a slot for each length of context.
cdef enum:
    MAIN_SLOT = 0
    SOURCE_SLOT = 6
    CLASS_SLOT = 12
    RECURRENT_SLOT = 25
    NETWORK_SLOT = 26
    CACHE_SLOT = 27
    CACHES = 5
    SLOTS = 32

# What one trie knows of a token that was looked up beforehand. The arrays are by context length.
# A token's sightings are in a row: the main trie's, the sources', and the class tries'.
cdef struct Sighting:
    void *scorer
    u32 symbol
    u64 counts[MAX_BLEND_ORDER]  # the symbol's count after each context
    Node nodes[MAX_BLEND_ORDER + 1]  # the node of each context
    History history

# What one context adds to an interpolated Kneser-Ney probability.
cdef struct Part:
    void *scorer
    void *classes  # NULL if the trie is one of words
    Context context
    int length
    int slot
    double weight
    const Sighting *sighting  # or NULL

# The parts that predict one word, and their weights.
cdef struct Weighing:
    int part_count
    Part parts[MOST_PARTS]
    double masses[SLOTS]  # each slot's sum over the vocabulary, before the gate
    double scales[SLOTS]  # the gate's factors, divided so that the blend sums to 1
    Active features  # CLASS_INPUT (116) at most, and 4 for classes: within MOST_INPUTS
    float predicted[MOST_OUTPUTS]  # the class network's probabilities
    # The recurrent network's probabilities, in memory that the weighing's owner provides.
    float *shortlisted
    u32 shortlist  # 0 without that network
    double per_rare_count  # a word beyond the shortlist has this times its count
    int cached_count
    u32 cached[WINDOW]  # a word for each of the line's last tokens, at most
    float cache_shares[WINDOW][CACHES]


@cython.final
cdef class Blend:
    cdef Scorer main
    cdef list owned
    cdef vector[void *] sources, class_scorers, classes
    cdef vector[Context] after_common  # for each of the commonest words, in each source
    cdef ClassNetwork network
    cdef Recurrent recurrent
    cdef Network gate
    cdef const double[::1] counts
    cdef double tokens
    cdef bint masked  # whether MASKED is in the vocabulary

    cdef void observe(
        self, const u32 *line, size_t at, const Sighting *sightings, double *evidence
    ) noexcept nogil
    cdef void infer(self, const double *evidence, size_t count, double *shares) noexcept nogil
    cdef void open(
        self, const u32 *line, size_t count, const Sighting *sightings, const double *shares,
        bint named, Recall recall, Weighing *weighing,
    ) noexcept nogil
    cdef void weigh(self, Weighing *weighing) noexcept nogil
    cdef int split(self, const Weighing *weighing, u32 word, double *by_slot) noexcept nogil
    cdef double probability(self, const Weighing *weighing, u32 word) noexcept nogil


cdef inline size_t context_length(const u32 *line, size_t count) noexcept nogil:
    """Return how many of the last tokens are the next token's context."""
    cdef size_t length = 1
    while length < min(count, <size_t>MAX_BLEND_ORDER - 1) and line[count - length] != BOS:
        length += 1
    return length


cdef inline double part_score(const Part *part, u32 symbol) noexcept nogil:
    if part.length == 0:
        return part.weight * root_score(<Scorer>part.scorer, symbol)
    cdef u64 count
    if part.sighting and part.sighting.symbol == symbol:
        count = part.sighting.counts[part.length]
    else:
        count = follower_count(part.context.followers, symbol)
    return part.weight * term(<Scorer>part.scorer, &part.context, part.length, count)


cdef inline double recurrent_score(const Weighing *weighing, u32 word, double count) noexcept nogil:
    if word < weighing.shortlist:
        return weighing.shortlisted[word]
    return weighing.per_rare_count * count


cdef inline double within_class(Classes classes, u32 word, double count) noexcept nogil:
    return count * classes.per_count[classes.of_word[word]]
