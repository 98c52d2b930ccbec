# Draw a word from a blend: first a part, a network or the caches, then a word of that.

from ngram._types cimport BOS, MASKED
from ngram.scoring._sampling cimport RunningSums, Urn, draw_from, open_urn, place_of


@cython.final
cdef class Members:
    """The words of each class, with running sums of their counts."""

    cdef u32[::1] words, starts
    cdef double[::1] sums

    def __cinit__(self, Classes classes not None, counts):
        words = np.argsort(classes.of_word, kind="stable")
        self.words, self.sums = words.astype(np.uint32), np.cumsum(np.take(counts, words))
        self.starts = np.cumsum([0, *np.bincount(classes.of_word)], dtype=np.uint32)

    cdef u32 draw(self, u32 class_, double uniform) noexcept:
        cdef u32 start = self.starts[class_], stop = self.starts[class_ + 1]
        cdef double before = self.sums[start - 1] if start else 0
        cdef double point = before + uniform * (self.sums[stop - 1] - before)
        return self.words[start + place_of(&self.sums[start], stop - start, point)]


@cython.final
cdef class Drawer:
    cdef Blend blend
    cdef RunningSums running_sums
    cdef dict members
    cdef double[::1] rare_sums  # running sums of the counts beyond the shortlist

    def __cinit__(self, Blend blend not None):
        self.blend, self.members = blend, {}
        if blend.recurrent is not None:
            self.rare_sums = np.cumsum(np.append(0, blend.counts[blend.recurrent.shortlist :]))

    cdef u32 of_class(self, Classes classes, u32 class_, double uniform) except? 0:
        if classes not in self.members:
            self.members[classes] = Members(classes, self.blend.counts)
        return (<Members>self.members[classes]).draw(class_, uniform)

    cdef u32 of_recurrent(self, const Weighing *weighing, double uniform) noexcept:
        cdef u32 word, rare = self.rare_sums.shape[0] - 1
        for word in range(weighing.shortlist):
            uniform -= weighing.shortlisted[word]
            if uniform < 0:
                return word
        if rare == 0:  # rounding left something over, so draw again
            return BOS
        uniform /= weighing.per_rare_count
        return weighing.shortlist + place_of(&self.rare_sums[1], rare, uniform)

    cdef u32 draw(self, const Weighing *weighing, random) except? 0:
        cdef Urn urns[MOST_PARTS]
        cdef vector[double] sums  # over the parts, the line's words, the classes and the LSTM
        cdef double total = 0
        cdef const Part *part
        cdef u32 word = BOS
        cdef int i, cache, parts = weighing.part_count, cached = weighing.cached_count
        sums.reserve(parts + cached + MOST_OUTPUTS)
        for i in range(parts):
            part = &weighing.parts[i]
            open_urn(&urns[i], <Scorer>part.scorer, &part.context, part.length, &self.running_sums)
            total += weighing.scales[part.slot] * part.weight * urns[i].mass
            sums.push_back(total)
        for i in range(cached):
            for cache in range(CACHES):
                total += weighing.scales[CACHE_SLOT + cache] * weighing.cache_shares[i][cache]
            sums.push_back(total)
        for i in range(0 if self.blend.network is None else <int>self.blend.network.targets.size):
            total += weighing.scales[NETWORK_SLOT] * weighing.predicted[i]
            sums.push_back(total)
        if weighing.shortlist:
            total += weighing.scales[RECURRENT_SLOT]
            sums.push_back(total)
        while word == BOS or (word == MASKED and not self.blend.masked):
            i = place_of(sums.data(), sums.size(), <double>random() * total)
            if weighing.shortlist and i == <int>sums.size() - 1:
                word = self.of_recurrent(weighing, random())
            elif i >= parts + cached:
                word = self.of_class(self.blend.network.targets, i - parts - cached, random())
            elif i >= parts:
                word = weighing.cached[i - parts]
            else:
                word = draw_from(&urns[i], random())
                if weighing.parts[i].classes:
                    word = self.of_class(<Classes>weighing.parts[i].classes, word, random())
        return word
