"""Find exactly the k best words of a blend's forecast.

A few likely words set a score to beat. Each wide context is then read only until what is left of
it can add little, and only the words whose bound still reaches that score are looked up. The
bounds rest on this: no context has seen a word more often than the whole text has, and ids fall
with that count.
"""

# A word context whose followers are read by falling count for as long as its summary lasts.
cdef struct Wide:
    const Part *part
    double unit  # what a count of 1 is worth, before its discount
    Cursor cursor

cdef struct Root:
    void *scorer
    double weight

cdef enum:
    GLANCE = 8  # followers of a wide context that may seed the search
    VERY_WIDE = 1024  # from this many followers, looking selected words up may beat decoding
    FEW = 12  # up to this many selected words are all scored
    LONG_RANGE = 1024  # from this many words, a range is quicker to search by id than by its list
    SPARE_SEEDS = 1

cdef double ROUNDING = 1 + 1e-6  # bounds are summed in another order than scores, and in floats
cdef double UNREAD_SHARE = 0.6  # the share of the score to beat that unread followers may add
cdef double SHORTLIST_SHARE = 0.1  # the same for what is unread of the recurrent network's words
cdef float LIKELY = 0.004  # the recurrent network's words above this probability seed the search
cdef double GUESS = 0.25  # a word's probability over its frequency, where no context has seen it
cdef float ALL_UNADDED = 2  # above any probability
cdef double SCORED = -1e300  # in `sums`, puts a word out of reach


@cython.final
cdef class Ranker:
    """Working memory for one search at a time."""

    cdef Blend blend
    cdef const float[::1] visible, counts
    cdef const Selection *selection
    cdef const Weighing *weighing
    cdef size_t wanted
    cdef vector[double] sums  # by word: what the caches and the followers read so far give it
    cdef vector[u32] touched
    cdef vector[ScoredWord] best, waiting
    cdef vector[float] keys  # for each selected word, its weight times its count
    cdef vector[ScoredWord] strong  # the words that a wide context may lift, scored by their keys
    cdef Wide wide[MOST_PARTS]
    cdef size_t wide_count
    cdef double unread, unread_slope  # what unread followers can add: in all, and per key
    # What every word gets: from a class per count of the word, and from the weighted roots.
    cdef double per_count[CLASS_MODELS + 1][MOST_OUTPUTS]  # the class tries, and the network
    cdef vector[void *] classes
    cdef vector[Root] roots
    cdef float unadded  # the recurrent network's probabilities above this are in `sums`
    cdef double slope, floor  # together these give a word at most slope * count + floor

    def __cinit__(self, Blend blend not None, const u8[::1] hidden not None):
        self.blend = blend
        self.visible = np.equal(hidden, 0).astype(np.float32)
        self.counts = np.asarray(blend.counts, np.float32)
        self.sums.resize(hidden.shape[0])
        self.keys.resize(hidden.shape[0])
        # So that a search allocates nothing and cannot fail. Unused pages cost no memory.
        self.touched.reserve(hidden.shape[0])
        self.best.reserve(hidden.shape[0])
        self.waiting.reserve(hidden.shape[0])
        self.strong.reserve(hidden.shape[0])
        self.classes.reserve(MOST_PARTS)
        self.roots.reserve(MOST_PARTS)

    cdef inline float weight(self, u32 word) noexcept:
        return weight_of(self.selection, word) if self.selection else self.visible[word]

    cdef inline void add(self, u32 word, double amount) noexcept:
        if self.weight(word) and amount > 0:
            if self.sums[word] == 0:
                self.touched.push_back(word)
            self.sums[word] += amount

    cdef inline double worth(self, const Part *part, double unit, u64 count) noexcept:
        return unit * (count - (<Scorer>part.scorer).discounts[part.length][min(count, <u64>3)])

    cdef inline double unit(self, const Part *part) noexcept:
        return self.weighing.scales[part.slot] * part.weight / part.context.total

    cdef void read(
        self, const Part *part, double *by_class, const Cursor *cursor, double least
    ) noexcept:
        """Add a part's followers in order of id.

        With a cursor, add only those that it has not passed and whose count is over `least`.
        """
        cdef double unit = self.unit(part)
        cdef Range block = part.context.followers
        cdef u32 words[BLOCK]
        cdef u64 counts[BLOCK]
        cdef u32 i, last
        while block.start < part.context.followers.stop:
            block.stop = block_stop(block.start, part.context.followers.stop)
            read_words(block, words)
            read_counts(block, counts)
            for i in range(block.stop - block.start):
                if by_class:
                    by_class[words[i]] += self.worth(part, unit, counts[i])
                elif not cursor or (
                    counts[i] > least and self.weight(words[i])
                    and not has_passed(cursor, words[i], counts[i])
                ):
                    self.add(words[i], self.worth(part, unit, counts[i]))
            last, block.start = words[block.stop - block.start - 1], block.stop
            if cursor and last >= MARKER_COUNT and self.counts[last] <= least:
                break

    cdef void skim(self, Wide *wide, u32 most, double least) noexcept:
        """Add up to `most` followers from the summary, while their counts are over `least`."""
        cdef Cursor *cursor = &wide.cursor
        most = min(most, cursor.ready - 1)
        while cursor.passed < most and cursor.count > least:
            self.add(cursor.word, self.worth(wide.part, wide.unit, cursor.count))
            advance(cursor, NULL)

    cdef bint look_up(self, const Wide *wide, double least_key) noexcept:
        """Add the selected words whose key is over `least_key`, unless decoding is quicker."""
        cdef size_t i, needed = 0
        cdef u32 word
        cdef u64 count
        if wide.cursor.width < VERY_WIDE:
            return False
        for i in range(self.strong.size()):
            needed += self.strong[i].score > least_key
            if needed * DECODES_PER_LOOKUP > wide.cursor.width:
                return False
        for i in range(self.strong.size()):
            if self.strong[i].score > least_key:
                word = self.strong[i].word
                count = follower_count(wide.cursor.followers, word)
                if count and not has_passed(&wide.cursor, word, count):
                    self.add(word, self.worth(wide.part, wide.unit, count))
        return True

    cdef void read_wide(self, const Selection *selection, double heaviest) noexcept:
        """Read the wide contexts until what is left of them can add little to any word."""
        cdef double allowed = UNREAD_SHARE * self.to_beat(), share, least, largest = 1e-300
        cdef Wide *wide
        cdef size_t i
        self.unread = self.unread_slope = 0
        self.strong.clear()
        for i in range(self.wide_count):
            if self.wide[i].cursor.width >= VERY_WIDE:
                largest = max(largest, self.wide[i].unit * self.wide_count)
        least = allowed / (largest * ROUNDING)
        for i in range(selection.count if selection and self.wide_count else 0):
            if self.keys[i] > least:
                self.strong.push_back(ScoredWord(selection.words[i], 0, self.keys[i]))
        for i in range(self.wide_count):
            wide, share = &self.wide[i], allowed / self.wide_count
            least = share / (heaviest * wide.unit)
            if wide.cursor.count > least and not (
                selection and self.look_up(wide, share / wide.unit)
            ):
                self.skim(wide, wide.cursor.ready, least)
                if wide.cursor.count > least:
                    self.read(wide.part, NULL, &wide.cursor, least)
            self.unread += min(share, heaviest * wide.unit * wide.cursor.count)
            self.unread_slope += wide.unit

    cdef void add_shortlisted(self, const Selection *selection, float least) noexcept:
        """Add the recurrent network's probabilities that are over `least`, and not yet added."""
        cdef const float *found = self.weighing.shortlisted
        cdef double weight = self.weighing.scales[RECURRENT_SLOT]
        cdef float most = self.unadded
        cdef u32 i, word, shortlist = self.weighing.shortlist
        cdef bint by_list = selection and selection.count < shortlist
        for i in range(selection.count if by_list else shortlist):
            word = selection.words[i] if by_list else i
            if word < shortlist and least < found[word] <= most:
                self.add(word, weight * found[word])
        self.unadded = min(least, most)

    cdef double *open_classes(self, Classes classes) noexcept:
        cdef double *table = self.per_count[self.classes.size()]
        cdef u32 i
        self.classes.push_back(<void *>classes)
        for i in range(classes.size):
            table[i] = 0
        return table

    cdef void spread(self) noexcept:
        """Sum up the parts that give something to every word."""
        cdef const Part *part
        cdef double *table = NULL
        cdef double weight, most
        cdef size_t i, model
        self.classes.clear()
        self.roots.clear()
        self.slope = self.weighing.scales[RECURRENT_SLOT] * self.weighing.per_rare_count
        self.floor = self.weighing.scales[RECURRENT_SLOT] * self.unadded
        for model in range(<size_t>self.weighing.part_count):
            part = &self.weighing.parts[model]
            weight = self.weighing.scales[part.slot] * part.weight
            if part.classes:
                if self.classes.empty() or self.classes.back() != part.classes:
                    table = self.open_classes(<Classes>part.classes)
                if part.length:
                    self.read(part, table, NULL, 0)
                else:
                    for i in range((<Classes>part.classes).size):
                        table[i] += weight * root_score(<Scorer>part.scorer, i)
            elif part.length == 0:
                self.roots.push_back(Root(part.scorer, weight))
                self.slope += weight / max(part.context.total, 1)
                self.floor += weight * (<Scorer>part.scorer).uniform
        if self.blend.network is not None:
            table = self.open_classes(self.blend.network.targets)
            for i in range(self.blend.network.targets.size):
                table[i] = self.weighing.scales[NETWORK_SLOT] * self.weighing.predicted[i]
        for model in range(self.classes.size()):
            table, most = self.per_count[model], 0
            for i in range(MARKER_COUNT, (<Classes>self.classes[model]).size):
                table[i] *= (<Classes>self.classes[model]).per_count[i]
                most = max(most, table[i])
            self.slope += most

    cdef inline double general(self, u32 word) noexcept:
        cdef double total = 0
        cdef size_t i
        for i in range(self.classes.size()):
            total += self.per_count[i][(<Classes>self.classes[i]).of_word[word]]
        total *= self.counts[word]
        cdef double recurrent = recurrent_score(self.weighing, word, self.counts[word])
        if word >= self.weighing.shortlist or recurrent <= self.unadded:
            total += self.weighing.scales[RECURRENT_SLOT] * recurrent
        for i in range(self.roots.size()):
            total += self.roots[i].weight * root_score(<Scorer>self.roots[i].scorer, word)
        return total

    cdef inline double to_beat(self) noexcept:
        return self.best.front().score / ROUNDING if self.best.size() == self.wanted else 0

    cdef void score(self, u32 word) noexcept:
        cdef double score = self.blend.probability(self.weighing, word) * self.weight(word)
        keep_best(&self.best, self.wanted, ScoredWord(word, 0, score))
        if self.sums[word] == 0:
            self.touched.push_back(word)
        self.sums[word] = SCORED

    cdef inline void seed(self, u32 word) noexcept:
        cdef double guess = self.sums[word] + self.counts[word] * (GUESS / self.blend.tokens)
        guess *= self.weight(word)
        keep_best(&self.waiting, self.wanted + SPARE_SEEDS, ScoredWord(word, 0, guess))

    cdef double score_seeds(self, const Selection *selection) noexcept:
        """Score some likely words. Return the largest weight."""
        cdef size_t i, untouched = 0
        cdef float heaviest = 0 if selection else 1
        cdef double least_key = 0
        cdef u32 word = MARKER_COUNT
        self.waiting.clear()
        for i in range(self.touched.size()):
            self.seed(self.touched[i])
        while not selection and word < self.sums.size() and untouched < self.wanted:
            if self.weight(word) and self.sums[word] == 0:
                self.seed(word)
                untouched += 1
            word += 1
        for i in range(selection.count if selection else 0):
            word = selection.words[i]
            heaviest = max(heaviest, self.weight(word))
            self.keys[i] = self.weight(word) * self.counts[word]
            if self.keys[i] > least_key and self.sums[word] == 0:
                self.seed(word)
                if self.waiting.size() == self.wanted + SPARE_SEEDS:
                    least_key = self.waiting.front().score * self.blend.tokens / GUESS
        for i in range(self.waiting.size()):
            self.score(self.waiting[i].word)
        self.waiting.clear()
        return heaviest

    cdef inline void consider(self, u32 word, double least) noexcept:
        cdef double weight = self.weight(word), key = weight * self.counts[word]
        cdef double bound = weight * self.sums[word] + min(self.unread, self.unread_slope * key)
        if weight and bound + self.slope * key + weight * self.floor >= least:
            bound += weight * self.general(word)
            if bound >= least:
                self.waiting.push_back(ScoredWord(word, 0, bound))

    cdef void add_caches(self) noexcept:
        cdef const double *scales = &self.weighing.scales[CACHE_SLOT]
        cdef double amount
        cdef int i, cache
        for i in range(self.weighing.cached_count):
            amount = 0
            for cache in range(CACHES):
                amount += scales[cache] * self.weighing.cache_shares[i][cache]
            self.add(self.weighing.cached[i], amount)

    cdef void glance(self) noexcept:
        """Add the caches, the narrow contexts and the best of the wide ones."""
        cdef const Part *part
        cdef Wide *wide
        cdef int i
        self.add_caches()
        self.wide_count = 0
        for i in range(self.weighing.part_count):
            part = &self.weighing.parts[i]
            if part.length == 0 or part.classes:
                continue
            if part.context.followers.stop - part.context.followers.start <= NARROW:
                self.read(part, NULL, NULL, 0)
                continue
            wide = &self.wide[self.wide_count]
            self.wide_count += 1
            wide.part, wide.unit = part, self.unit(part)
            open_cursor(&wide.cursor, part.context.followers)
            self.skim(wide, GLANCE, 0)

    cdef void search(self, const Selection *selection) noexcept:
        """Find the best of the selected words. Without a selection, go through all words by id."""
        cdef size_t i
        cdef u32 word
        self.glance()
        self.unadded = ALL_UNADDED if self.weighing.shortlist else 0
        self.add_shortlisted(selection, LIKELY)
        cdef double heaviest = self.score_seeds(selection), least = self.to_beat()
        if self.weighing.shortlist and heaviest:
            self.add_shortlisted(
                selection, SHORTLIST_SHARE * least / heaviest / self.weighing.scales[RECURRENT_SLOT]
            )
        self.read_wide(selection, heaviest)
        self.spread()
        for i in range(self.touched.size()):
            self.consider(self.touched[i], least)
        # Any other word needs at least this key.
        cdef double rest = least - heaviest * self.floor
        cdef double least_key = max(
            rest / (self.slope + self.unread_slope), (rest - self.unread) / self.slope
        )
        for i in range(selection.count if selection else 0):
            if self.keys[i] >= least_key and self.sums[selection.words[i]] == 0:
                self.consider(selection.words[i], least)
        for word in range(MARKER_COUNT, 0 if selection else self.sums.size()):
            if self.counts[word] < least_key:
                break
            if self.weight(word) and self.sums[word] == 0:
                self.consider(word, least)
        sort(self.waiting.begin(), self.waiting.end())
        for i in range(self.waiting.size()):
            if self.waiting[i].score < self.to_beat():
                break
            self.score(self.waiting[i].word)

    cdef void add_all(self, const Weighing *weighing, double weight, double *out) noexcept:
        """Add weight times its probability to out[word], for every word."""
        cdef u32 word
        cdef int i
        self.weighing = weighing
        self.selection = NULL
        self.unadded = ALL_UNADDED
        self.add_caches()
        for i in range(weighing.part_count):
            if weighing.parts[i].length and not weighing.parts[i].classes:
                self.read(&weighing.parts[i], NULL, NULL, 0)
        self.spread()
        for word in range(self.sums.size()):
            if self.weight(word):
                out[word] += weight * (self.sums[word] + self.general(word))
            else:
                out[word] += weight * self.blend.probability(weighing, word)
            self.sums[word] = 0
        self.touched.clear()

    cdef void run(
        self, const Weighing *weighing, size_t wanted, const Selection *selection
    ) noexcept:
        """Leave the `wanted` best words in `best`, best first."""
        cdef size_t i
        self.weighing, self.wanted = weighing, min(wanted, self.sums.size())
        self.selection = selection
        self.best.clear()
        if wanted == 0:
            return
        if selection and selection.count <= FEW:
            for i in range(selection.count):
                if self.weight(selection.words[i]):
                    self.score(selection.words[i])
        elif selection and not selection.by_word and selection.count >= LONG_RANGE:
            self.search(NULL)
        else:
            self.search(selection)
        for i in range(self.touched.size()):
            self.sums[self.touched[i]] = 0
        self.touched.clear()
        sort_best(&self.best)
