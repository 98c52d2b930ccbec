# Find the words that fit between a trie's history and the tokens that follow.
#
# Candidates come from both sides: the likeliest next words, and the common words that are both
# likely here and often followed by the next token. Only those few are scored in full.

from libc.string cimport memcpy
from libcpp cimport algorithm

from ngram.scoring._scorer cimport open_context

cdef enum:
    COMMON = 8192  # words below this id are indexed by what follows them
    WORD_BITS = 0xFFFF

cdef double LEAST_SCORE = 1e-12  # some models give an unknown word none


cdef bint scores_higher(const ScoredWord &one, const ScoredWord &other) noexcept nogil:
    return one.score > other.score


@cython.final
cdef class Predecessors:
    """Lists, for each token, the common words that it has followed.

    An entry has the bits of the float score(token | word), with the word in the lowest of them.
    """

    cdef u32 stop_word
    cdef double root_total  # of the common words that are not hidden
    cdef vector[size_t] starts
    cdef vector[u32] entries

    def __cinit__(self, Scorer scorer not None, Vocabulary vocabulary not None):
        cdef u32 word
        self.stop_word = min(<u32>COMMON, vocabulary.size)
        # Each start is counted two places on, and moves into its own as the entries are filled.
        self.starts.resize(vocabulary.size + 2)
        for word in range(self.stop_word):
            if not vocabulary.is_hidden[word]:
                self.root_total += root_score(scorer, word)
                self.add(scorer, word, False)
        for word in range(vocabulary.size + 1):
            self.starts[word + 1] += self.starts[word]
        self.entries.resize(self.starts.back())
        for word in range(self.stop_word):
            if not vocabulary.is_hidden[word]:
                self.add(scorer, word, True)

    cdef void add(self, Scorer scorer, u32 word, bint fills) noexcept:
        """Count the word under each of its followers or, once there is room, list it there."""
        cdef u32 tokens[BLOCK]
        cdef u64 counts[BLOCK]
        cdef Context context
        cdef u32 i, bits = 0
        cdef float score
        if scorer.trie.order == 1:
            return
        open_context(scorer, &context, &word, 1)
        cdef Range part = context.followers
        while part.start < context.followers.stop:
            part.stop = block_stop(part.start, context.followers.stop)
            read_words(part, tokens)
            read_counts(part, counts)
            for i in range(part.stop - part.start):
                if tokens[i] >= scorer.trie.stop_word:
                    break
                if fills:
                    score = extend(
                        scorer, &context, term(scorer, &context, 1, counts[i]),
                        root_score(scorer, tokens[i]),
                    )
                    memcpy(&bits, &score, sizeof(bits))
                    self.entries[self.starts[tokens[i] + 1]] = bits & ~<u32>WORD_BITS | word
                self.starts[tokens[i] + 2 - fills] += 1
            part.start = part.stop

    cdef int propose(
        self, u32 token, const double *scores, size_t k, vector[ScoredWord] *best
    ) except -1:
        """Keep the k words with the highest scores[word] * score(token | word)."""
        cdef double product, least = 0
        cdef float score = 0
        cdef size_t i
        cdef u32 word
        for i in range(self.starts[token], self.starts[token + 1]):
            memcpy(&score, &self.entries[i], sizeof(score))
            word = self.entries[i] & WORD_BITS
            product = scores[word] * score
            if product > least:
                keep_best(best, k, ScoredWord(word, 0, product))
                least = best.front().score if best.size() == k else 0
        return 0


cdef double add_candidates(
    TrieForecast forecast, u32 token, size_t count, vector[ScoredWord] *candidates
) except? -1:
    """Add so many common words that lead to the token. Return the total score of the words seen."""
    cdef TriePredictor predictor = forecast.predictor
    if predictor.predecessors is None:
        predictor.predecessors = Predecessors(predictor.scorer, predictor.vocabulary)
    cdef Predecessors index = predictor.predecessors
    cdef const double *roots = predictor.root_scores()
    cdef size_t i, room = most_extras(&forecast.history, index.stop_word)
    cdef vector[u32] words = vector[u32](room)
    cdef vector[double] scores, extras = vector[double](room)
    cdef vector[ScoredWord] proposed
    cdef double weight = root_weight(&forecast.history), total = weight * index.root_total
    scores.assign(roots, roots + index.stop_word)
    for i in range(index.stop_word):
        scores[i] *= weight
    room = list_extras(
        predictor.scorer, &forecast.history, roots, index.stop_word, words.data(), extras.data()
    )
    for i in range(room):
        scores[words[i]] += extras[i]
        total += 0 if predictor.vocabulary.is_hidden[words[i]] else extras[i]
    for each in candidates[0]:
        if each.word < index.stop_word:
            scores[each.word] = 0  # so that it is not proposed again
        else:
            total += each.score
    if count:
        index.propose(token, scores.data(), count, &proposed)
    sort_best(&proposed)
    for each in proposed:
        candidates.push_back(ScoredWord(each.word, 0, scores[each.word]))
    return total


cdef double fit_of(Scorer scorer, const vector[u32] &tokens, size_t start) noexcept:
    """Multiply the scores of the tokens from `start` on, each after those before it.

    Stupid backoff's scores are not divided by their mass: that is slow, and fills no more gaps.
    """
    cdef History history
    cdef double fit = 1
    cdef size_t at
    for at in range(start, tokens.size()):
        scorer.open_history(tokens.const_data(), at, &history)
        fit *= max(score_word(scorer, &history, tokens[at]), LEAST_SCORE)
    return fit


def fits_after(TriePredictor predictor not None, list histories not None, list after not None):
    """Score the ids `after` as the tokens that follow each list of ids."""
    cdef vector[u32] tokens
    cdef list history, fits = []
    cdef u32 token
    for history in histories:
        tokens.clear()
        for token in history + after:
            if token >= predictor.vocabulary.size:
                raise IndexError("the word is outside the vocabulary")
            tokens.push_back(token)
        fits.append(fit_of(predictor.scorer, tokens, len(history)))
    return fits


def best_between(
    TriePredictor predictor not None, list before not None, list after not None, size_t likeliest,
    size_t fitting, double wider_gap, size_t k,
):
    """Return (word id, score, order) for the k best words between two lists of ids.

    The candidates are the `likeliest` next words, and `fitting` more that lead to after[0]. Bayes'
    rule shares out their scores anew, except for the part `wider_gap` of each.
    """
    cdef TrieForecast forecast = predictor.forecast_after(before)
    cdef vector[u32] tokens = [*before, UNKNOWN, *after]
    cdef vector[ScoredWord] found
    cdef vector[double] fits
    cdef size_t i, gap = len(before)
    if not after or max(after) >= predictor.vocabulary.size:
        raise IndexError("the word is outside the vocabulary")
    forecast.best(max(k, likeliest), NULL, &found)
    cdef double joint = 0, total = add_candidates(forecast, tokens[gap + 1], fitting, &found)
    for each in found:
        tokens[gap] = each.word
        fits.push_back(fit_of(predictor.scorer, tokens, gap + 1))
        joint += each.score * fits.back()
    for i in range(found.size() if joint > 0 else 0):
        found[i].score *= wider_gap + (1 - wider_gap) * fits[i] * total / joint
    algorithm.stable_sort(found.begin(), found.end(), scores_higher)
    found.resize(min(k, found.size()))
    return [(each.word, each.score, each.order or forecast.order(each.word)) for each in found]
