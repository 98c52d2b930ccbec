"""The parts that predict the word after a line's tokens, and their weights. See docs/accurate.md.

    P(w) = sum of scale[slot] * part(w) / sum of scale[slot] * mass[slot]

Without a gate every scale is 1, which interpolates whole Kneser-Ney models in fixed shares.
"""

cimport cython
from libc.math cimport INFINITY, log, logf

import numpy as np

from ngram._types cimport BOS, MARKER_COUNT, MASKED, MAX_BLEND_ORDER, UNKNOWN
from ngram.mixing._classes cimport SOURCE_INPUTS
from ngram.mixing._following cimport Response, infer_shares
from ngram.mixing._network cimport MOST_INPUTS, activate, activate_all
from ngram.mixing._simd cimport dot_then_add, scale
from ngram.scoring._scorer cimport KNESER_NEY, open_context
from ngram.store._level cimport Range

# Shares before the gate, where the main trie has 1.
cdef double INFERRED_SHARE = 1, NAMED_SHARE = 6, CLASS_SHARE = 0.1, CACHE_SHARE = 0.03
cdef double NETWORK_SHARE = 0.2

cdef double TEMPER = 0.5  # a line's words are not independent evidence
# The main unigram's share, so that one rare word cannot decide the source.
cdef double SHARED_FLOOR = 0.1
cdef double LEAST_SHARE = 0.02  # a source takes part from this fraction of the largest share
cdef float RECENCY = 0.95

cdef enum:
    COMMON_WORDS = 160  # by id
    OPENED_CONTEXTS = 16384  # contexts are opened in advance, since inferring the source needs many

cdef enum:
    COMMON_CACHE
    RARE_CACHE
    RECENT_CACHE
    BIGRAM_CACHE
    TRIGRAM_CACHE

# The gate's inputs: three for each slot, these, and then the classes of the last two words.
cdef enum:
    PER_SLOT = 3
    BIAS_INPUT = PER_SLOT * SLOTS
    LINE_INPUT = BIAS_INPUT + 1
    NAMED_INPUT = BIAS_INPUT + 2
    CERTAINTY_INPUT = BIAS_INPUT + 3
    SOURCE_INPUT = BIAS_INPUT + 4
    CLASS_INPUT = SOURCE_INPUT + SOURCE_INPUTS

GATE_OUTPUTS, RECURRENT_OUTPUT = SLOTS, RECURRENT_SLOT

assert MOST_PARTS == (1 + BLENDED_SOURCES) * MAX_BLEND_ORDER + RECURRENT_SLOT - CLASS_SLOT
assert CLASS_INPUT + 4 <= MOST_INPUTS


def gate_inputs(class_sizes):
    return CLASS_INPUT + 2 * sum(class_sizes[:2])


cdef Context after_word(Scorer scorer, u32 word) noexcept nogil:
    cdef Context context = Context(Range(NULL, 0, 0, NULL), 1, 1)
    if scorer.trie.order > 1:
        open_context(scorer, &context, &word, 1)
    return context


cdef void add_trie(
    Weighing *weighing, float *features, Scorer scorer, void *classes, const u32 *symbols,
    size_t count, const Sighting *sighting, int slot, double weight, float influence,
) noexcept nogil:
    """Add a part for each context that was seen. Its features are multiplied by `influence`."""
    cdef History opened
    cdef const History *history = &sighting.history if sighting else &opened
    cdef const Context *context
    cdef float *own
    cdef int length
    if not sighting:
        scorer.open_history(symbols, count, &opened)
    for length in range(history.length, -1, -1):
        context = &history.contexts[length]
        if length and context.followers.start == context.followers.stop:
            continue
        weighing.parts[weighing.part_count] = Part(
            <void *>scorer, classes, context[0], length, slot + length, weight, sighting
        )
        if length:  # `opened` does not outlive this call, and the next part is the suffix's
            weighing.parts[weighing.part_count].context.followers.shorter = (
                &weighing.parts[weighing.part_count + 1].context.followers
            )
        weighing.part_count += 1
        weighing.masses[slot + length] += weight * (1 - context.backoff if length else 1)
        if length:
            own = features + PER_SLOT * (slot + length)
            own[0] += influence * 0.5
            own[1] += influence * 0.2 * logf(context.total)
            own[2] += influence * 0.4 * logf(context.backoff)
        weight *= context.backoff


cdef void add_sources(
    Blend blend, Weighing *weighing, float *features, const u32 *words, size_t count,
    const Sighting *sightings, const double *shares, bint named,
) noexcept nogil:
    """Add the tries of the likeliest few sources, so that a blend's size is bounded."""
    cdef size_t chosen[BLENDED_SOURCES + 1]
    cdef size_t source, place, taken = 0
    cdef double share
    for source in range(blend.sources.size()):
        features[SOURCE_INPUT + source % SOURCE_INPUTS] += shares[source]
        place = taken
        while place and shares[chosen[place - 1]] < shares[source]:
            chosen[place] = chosen[place - 1]
            place -= 1
        chosen[place], taken = source, min(taken + 1, <size_t>BLENDED_SOURCES)
    features[NAMED_INPUT], features[CERTAINTY_INPUT] = named, shares[chosen[0]]
    for place in range(taken):
        share = shares[chosen[place]]
        if share >= LEAST_SHARE * shares[chosen[0]]:
            add_trie(
                weighing, features, <Scorer>blend.sources[chosen[place]], NULL, words, count,
                sightings + 1 + chosen[place] if sightings else NULL,
                SOURCE_SLOT, share * (NAMED_SHARE if named else INFERRED_SHARE), share,
            )


cdef void add_network(
    Blend blend, Weighing *weighing, float *features, const u32 *words, size_t count
) noexcept nogil:
    cdef Active inputs, hidden
    cdef u32 i
    cdef float squares = 0
    blend.network.read(words, count, &inputs)
    for i in range(SOURCE_INPUTS):
        activate(&inputs, i, features[SOURCE_INPUT + i] if blend.sources.size() else i == 0)
    scale(
        weighing.predicted, blend.network.network.outputs,
        NETWORK_SHARE / blend.network.network.run(&inputs, &hidden, weighing.predicted),
    )
    weighing.predicted[BOS] = 0  # each marker is a class of its own
    if not blend.masked:
        weighing.predicted[MASKED] = 0
    for i in range(blend.network.targets.size):
        weighing.masses[NETWORK_SLOT] += weighing.predicted[i]
        squares += weighing.predicted[i] * weighing.predicted[i]
    features[PER_SLOT * NETWORK_SLOT] = 0.5 * logf(squares) + 3


cdef void add_recurrent(
    Recall recall, Weighing *weighing, float *features, const u32 *line, size_t count
) noexcept nogil:
    cdef float *found = weighing.shortlisted
    cdef float *own = features + PER_SLOT * RECURRENT_SLOT
    weighing.shortlist, weighing.masses[RECURRENT_SLOT] = recall.network.shortlist, 1
    weighing.per_rare_count = recall.predict(line, count, found)
    # The gate sees how sure the network is, and how much it expects a word that it lacks.
    own[0] = 0.5 * logf(dot_then_add(found, recall.network.words.outputs, found, 0) + 1e-6) + 1.5
    own[1] = 0.4 * logf(weighing.per_rare_count * recall.network.group_count + 1e-4) + 1.5


cdef void add_caches(
    Blend blend, Weighing *weighing, float *features, const u32 *line, size_t count
) noexcept nogil:
    """Add the line's words to the caches, each weighted by how well a network finds it fits."""
    cdef double totals[CACHES]
    cdef float fit = 1, recency = 1
    cdef float *shares
    cdef size_t at, start = count - min(count, <size_t>WINDOW)
    cdef u32 word, target
    cdef int i, cache
    cdef bint bigram, trigram
    for cache in range(CACHES):
        totals[cache] = 0
    for at in range(count - 1, start, -1):
        word = line[at]
        if word < MARKER_COUNT:
            continue
        if blend.network is not None:
            target = blend.network.targets.of_word[word]
            fit = weighing.predicted[target] * blend.network.targets.per_count[target]
            fit *= blend.tokens / NETWORK_SHARE
        elif weighing.shortlist:
            fit = recurrent_score(weighing, word, blend.counts[word]) / blend.counts[word]
            fit *= blend.tokens
        bigram = line[at - 1] == line[count - 1]
        trigram = bigram and at - 1 > start and line[at - 2] == line[count - 2]
        weighing.cached[weighing.cached_count] = word
        shares = weighing.cache_shares[weighing.cached_count]
        weighing.cached_count += 1
        shares[COMMON_CACHE] = fit * (word < COMMON_WORDS)
        shares[RARE_CACHE] = fit * (word >= COMMON_WORDS)
        shares[RECENT_CACHE] = fit * recency
        shares[BIGRAM_CACHE], shares[TRIGRAM_CACHE] = bigram, trigram
        recency *= RECENCY
        for cache in range(CACHES):
            totals[cache] += shares[cache]
    for cache in range(CACHES):
        if totals[cache] == 0:
            continue
        features[PER_SLOT * (CACHE_SLOT + cache)] = 0.5
        features[PER_SLOT * (CACHE_SLOT + cache) + 1] = 0.4 * logf(1 + totals[cache])
        fit = CACHE_SHARE / (totals[cache] + (1 if cache >= BIGRAM_CACHE else 10))
        for i in range(weighing.cached_count):
            weighing.cache_shares[i][cache] *= fit
            weighing.masses[CACHE_SLOT + cache] += weighing.cache_shares[i][cache]


@cython.final
cdef class Blend:
    """The tries, networks and caches whose weighted sum predicts a word.

    `counts` has each word's count, or 1 if that is more. `classes` has (Classes, Scorer) pairs. A
    `line` holds the tokens so far, from a BOS on or at least WINDOW of them. Its last token is not
    EOS.
    """

    def __cinit__(
        self, Scorer main not None, sources, const double[::1] counts not None, bint masked,
        classes=(), ClassNetwork network=None, Network gate=None, Recurrent recurrent=None,
    ):
        cdef Scorer scorer
        cdef Classes each
        cdef u32 word
        self.main, self.counts, self.network, self.gate = main, counts, network, gate
        self.recurrent = recurrent
        if recurrent is not None and recurrent.counts.shape[0] != counts.shape[0]:
            raise ValueError("the recurrent network does not fit the blend")
        self.masked, self.tokens, self.owned = masked, np.sum(counts), [*sources, *classes]
        for scorer in [main, *sources]:
            if scorer.smoothing != KNESER_NEY or scorer.trie.stop_word != counts.shape[0]:
                raise ValueError("a trie does not fit the blend")
        for scorer in sources:
            self.sources.push_back(<void *>scorer)
        for word in range(min(counts.shape[0], OPENED_CONTEXTS // max(len(sources), 1))):
            for scorer in sources:
                self.after_common.push_back(after_word(scorer, word))
        for each, scorer in classes:
            if scorer.trie.stop_word != each.size or each.of_word.shape[0] != counts.shape[0]:
                raise ValueError("a trie does not fit its classes")
            self.classes.push_back(<void *>each)
            self.class_scorers.push_back(<void *>scorer)
        orders = [pair[1].trie.order for pair in classes]
        if len(classes) > CLASS_MODELS or sum(orders) > RECURRENT_SLOT - CLASS_SLOT:
            raise ValueError("the class tries need too many slots")
        if max(orders + [scorer.trie.order for scorer in [main, *sources]]) > MAX_BLEND_ORDER:
            raise ValueError("a trie has more orders than slots")
        inputs = gate_inputs([pair[0].size for pair in classes])
        if gate is not None and (gate.inputs != inputs or gate.outputs != SLOTS):
            raise ValueError("the gate does not fit the blend")

    cdef void observe(
        self, const u32 *line, size_t at, const Sighting *sightings, double *evidence
    ) noexcept nogil:
        """Note how well each source foresaw line[at]. `evidence` is a ring of EVIDENCE rows."""
        cdef size_t source, sources = self.sources.size()
        cdef double *row = evidence + at % EVIDENCE * sources
        cdef u32 word = line[at]
        cdef Context context
        cdef u64 count
        cdef void *scorer
        for source in range(sources):
            row[source], scorer = 0, self.sources[source]
            if at == 0 or word == BOS or word == UNKNOWN:
                continue
            if sightings and sightings[1 + source].history.length:
                context = sightings[1 + source].history.contexts[1]
                count = sightings[1 + source].counts[1]
            else:
                if line[at - 1] * sources < self.after_common.size():
                    context = self.after_common[line[at - 1] * sources + source]
                else:
                    context = after_word(<Scorer>scorer, line[at - 1])
                count = follower_count(context.followers, word)
            row[source] = log(
                term(<Scorer>scorer, &context, 1, count)
                + context.backoff * root_score(<Scorer>scorer, word)
                + SHARED_FLOOR * root_score(self.main, word)
            )

    cdef void infer(self, const double *evidence, size_t count, double *shares) noexcept nogil:
        """Set each source's probability from the last EVIDENCE of `count` observed tokens."""
        infer_shares(
            evidence, EVIDENCE, count, self.sources.size(), NULL, Response(TEMPER, 1, INFINITY),
            shares,
        )

    cdef void open(
        self, const u32 *line, size_t count, const Sighting *sightings, const double *shares,
        bint named, Recall recall, Weighing *weighing,
    ) noexcept nogil:
        """Fill in the weighing, except its scales. `sightings` are the next token's, or NULL.

        With no `recall`, the recurrent network is left out.
        """
        cdef float features[CLASS_INPUT]
        cdef u32 symbols[MAX_BLEND_ORDER]
        cdef size_t i, model, length = context_length(line, count)
        cdef u32 row = CLASS_INPUT, slot = CLASS_SLOT
        cdef void *classes
        cdef const u32 *words = line + count - length
        weighing.part_count = weighing.cached_count = weighing.features.count = 0
        weighing.shortlist, weighing.per_rare_count = 0, 0
        for i in range(SLOTS):
            weighing.masses[i] = 0
        for i in range(CLASS_INPUT):
            features[i] = 0
        add_trie(weighing, features, self.main, NULL, words, length, sightings, MAIN_SLOT, 1, 1)
        if self.sources.size():
            add_sources(self, weighing, features, words, length, sightings, shares, named)
        if self.gate is None:
            return
        for model in range(self.classes.size()):
            classes = self.classes[model]
            for i in range(length):
                symbols[i] = (<Classes>classes).of_word[words[i]]
            add_trie(
                weighing, features, <Scorer>self.class_scorers[model], classes, symbols, length,
                sightings + 1 + self.sources.size() + model if sightings else NULL,
                slot, CLASS_SHARE, 1,
            )
            slot += (<Scorer>self.class_scorers[model]).trie.order
            for i in range(2 if model < 2 else 0):
                if i < length:
                    activate(&weighing.features, row + symbols[length - 1 - i], 1)
                row += (<Classes>classes).size
        if self.network is not None:
            add_network(self, weighing, features, words, length)
        if recall is not None:
            add_recurrent(recall, weighing, features, line, count)
        add_caches(self, weighing, features, line, count)
        features[BIAS_INPUT], features[LINE_INPUT] = 1, 0.3 * logf(min(count, <size_t>WINDOW))
        activate_all(&weighing.features, features, CLASS_INPUT)

    cdef void weigh(self, Weighing *weighing) noexcept nogil:
        cdef float factors[SLOTS]
        cdef Active hidden
        cdef double total = 0
        cdef int slot
        if self.gate is not None:
            self.gate.run(&weighing.features, &hidden, factors)
        for slot in range(SLOTS):
            weighing.scales[slot] = 1 if self.gate is None else factors[slot]
            total += weighing.scales[slot] * weighing.masses[slot]
        for slot in range(SLOTS):
            weighing.scales[slot] /= total

    cdef int split(self, const Weighing *weighing, u32 word, double *by_slot) noexcept nogil:
        """Set what each slot gives a word before the gate. Return the longest order matched."""
        cdef const Part *part
        cdef double score
        cdef int i, cache, order = 1
        for i in range(SLOTS):
            by_slot[i] = 0
        for i in range(weighing.part_count):
            part = &weighing.parts[i]
            if part.classes:
                score = part_score(part, (<Classes>part.classes).of_word[word])
                score *= within_class(<Classes>part.classes, word, self.counts[word])
            else:
                score = part_score(part, word)
                if score > 0:
                    order = max(order, part.length + 1)
            by_slot[part.slot] += score
        if self.network is not None:
            by_slot[NETWORK_SLOT] = weighing.predicted[self.network.targets.of_word[word]]
            by_slot[NETWORK_SLOT] *= within_class(self.network.targets, word, self.counts[word])
        by_slot[RECURRENT_SLOT] = recurrent_score(weighing, word, self.counts[word])
        for i in range(weighing.cached_count):
            if weighing.cached[i] == word:
                for cache in range(CACHES):
                    by_slot[CACHE_SLOT + cache] += weighing.cache_shares[i][cache]
        return order

    cdef double probability(self, const Weighing *weighing, u32 word) noexcept nogil:
        cdef double by_slot[SLOTS]
        cdef double total = 0
        cdef int slot
        self.split(weighing, word, by_slot)
        for slot in range(SLOTS):
            total += weighing.scales[slot] * by_slot[slot]
        return total
