# cython: nonecheck=True
"""All that a typist's words and contexts say of the next word, as one forecast."""

cimport cython
from libc.math cimport INFINITY, rint
from libc.string cimport memcpy
from libcpp.algorithm cimport sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from ngram._types cimport u8, u32
from ngram.scoring._forecast cimport Forecast, ScoredWord, Selection, outranks, weight_of
from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._vocabulary cimport Vocabulary

cdef struct Counted:
    u32 id
    u32 token
    bint offered
    bint taken

ctypedef pair[double, u32] Ranked  # a negated weight, so that the heaviest sorts first; a token


cdef inline size_t scattered(u32 key) noexcept:
    return key * 0x9E3779B1ULL >> 16


@cython.final
cdef class Tokens:
    """Maps the ids of a personal file's counted words to tokens. Entries are never removed."""

    cdef vector[Counted] by_id  # a hash table, under half full
    cdef size_t count
    cdef vector[u32] slots  # by token: its place in any `Weights`, or 0
    cdef u32 last_slot

    def __cinit__(self):
        self.by_id.resize(2)

    def put(self, u32 id_, u32 token, bint offered):
        cdef vector[Counted] old
        self.count += not self.find(id_).taken
        if 2 * self.count >= self.by_id.size():
            old.swap(self.by_id)
            self.by_id.resize(2 * old.size())
            for each in old:
                if each.taken:
                    self.find(each.id)[0] = each
        self.find(id_)[0] = Counted(id_, token, offered, True)
        if token >= self.slots.size():
            self.slots.resize(<size_t>token + 1)
        if not self.slots[token]:
            self.last_slot += 1
            self.slots[token] = self.last_slot

    cdef inline u32 slot(self, u32 token) noexcept:
        return self.slots[token] if token < self.slots.size() else 0

    cdef inline Counted *find(self, u32 id_) noexcept:
        """Return the entry of an id, or the free entry that it would take."""
        cdef size_t mask = self.by_id.size() - 1, at = scattered(id_) & mask
        while self.by_id[at].taken and self.by_id[at].id != id_:
            at = (at + 1) & mask
        return &self.by_id[at]


@cython.final
cdef class Weights:
    """A weight for each token, whatever the context. The weights never change once made."""

    cdef Tokens tokens
    cdef vector[double] by_slot
    cdef vector[Ranked] ranked  # those above 0
    cdef readonly double total

    def __cinit__(self, Tokens tokens not None):
        self.tokens = tokens

    cdef inline double of(self, u32 token) noexcept:
        cdef u32 slot = self.tokens.slot(token)
        return self.by_slot[slot] if slot < self.by_slot.size() else 0

    def updated(self, dict changes not None):
        """Return a copy with the weights in `changes`, by token. Only the changes are sorted."""
        cdef Weights new = Weights(self.tokens)
        cdef vector[Ranked] moved
        cdef Ranked entry
        cdef size_t place = 0
        cdef double weight
        cdef u32 token
        new.by_slot = self.by_slot
        new.by_slot.resize(self.tokens.last_slot + 1)
        for token, weight in changes.items():
            if not (self.tokens.slot(token) and 0 <= weight < INFINITY):
                raise OverflowError("a token is not counted, or its weight is impossible")
            if weight and weight != self.of(token):
                moved.push_back(Ranked(-weight, token))
            new.by_slot[self.tokens.slot(token)] = weight
        sort(moved.begin(), moved.end())
        new.ranked.reserve(self.ranked.size() + moved.size())
        for entry in self.ranked:
            while place < moved.size() and moved[place] < entry:
                new.ranked.push_back(moved[place])
                place += 1
            if new.of(entry.second) == -entry.first:
                new.ranked.push_back(entry)
        new.ranked.insert(new.ranked.end(), moved.begin() + place, moved.end())
        for entry in new.ranked:
            new.total -= entry.first
        return new


@cython.final
cdef class Trust:
    """A habit takes `most` * uses / (uses + `doubt` * followers + `wait`) of what is left."""

    cdef int order
    cdef double most, doubt, wait

    def __cinit__(self, int order, double most, double doubt, double wait):
        self.order, self.most, self.doubt, self.wait = order, most, doubt, wait

    cpdef double share(self, double uses, size_t followers=0) noexcept:
        return self.most * uses / (uses + self.doubt * followers + self.wait)


cdef inline u32 little_endian(const u8 *at) noexcept:
    return at[0] | at[1] << 8 | at[2] << 16 | <u32>at[3] << 24


cdef inline pair[u32, float] follower(const u8 *data, size_t size, size_t place) noexcept:
    """Read a follower's id and share, from a blob of `size` ids and then as many shares."""
    cdef u32 bits = little_endian(data + 4 * (size + place))
    cdef float share = 0
    memcpy(&share, &bits, 4)
    return pair[u32, float](little_endian(data + 4 * place), share)


def follower_counts(double uses, bytes followers not None):
    """Estimate each follower's count by its id, from the shares, which favour recent uses."""
    cdef size_t i, size = len(followers) // 8
    counts = {}
    for i in range(size):
        each = follower(followers, size, i)
        if 0 < each.second <= 1:
            counts[each.first] = int(max(min(rint(each.second * uses), uses - size + 1), 1))
    return counts


@cython.final
cdef class Habits(Forecast):
    """Forecasts the next word from a typist's habits.

    Each habit takes a share of the probability that those before it leave. `finish` adds the last
    habit.
    """

    cdef Weights weights
    cdef double factor  # multiplies the weights
    cdef double whole
    cdef readonly double left
    cdef vector[ScoredWord] words  # the other habits' words, which `finish` merges and scores
    cdef vector[u32] cells  # a hash table of places in `words`, plus 1

    def __cinit__(self, Vocabulary vocabulary not None, Weights weights not None, double whole):
        if weights.tokens.slots.size() > vocabulary.size:
            raise ValueError("a token is outside the vocabulary")
        self.vocabulary, self.weights, self.whole, self.left = vocabulary, weights, whole, whole
        self.cells.resize(1)
        self.words.reserve(512)

    cdef void share_out(self, size_t start, double total, double share) noexcept:
        """Divide a share among the words from `start` on, whose scores sum to `total`."""
        cdef size_t i
        for i in range(start, self.words.size()):
            self.words[i].score *= self.left * share / total
        self.left *= 1 - share

    def add_context(self, Trust trust not None, double uses, bytes followers not None):
        """Add the followers in a row of the table `contexts`, except words that do not count."""
        cdef size_t i, size = len(followers) // 8, start = self.words.size()
        cdef const Counted *word
        cdef double total = 0
        cdef float share
        for i in range(size):
            each = follower(followers, size, i)
            word, share = self.weights.tokens.find(each.first), each.second
            if word.taken and word.token < self.vocabulary.size and 0 < share < INFINITY:
                self.words.push_back(ScoredWord(word.token, trust.order, share))
                total += share
        if total:
            uses *= total if self.words.size() - start < size else 1
            self.share_out(start, total, trust.share(max(uses, 1), self.words.size() - start))

    def add_echoes(self, Trust trust not None, list typed not None, dict ids not None, str after):
        """Add the offered words among those typed. With `after`, add only those that follow it."""
        cdef size_t start = self.words.size()
        cdef const Counted *word
        cdef str each, before = None
        for each in typed:
            if (after is None or before == after) and (id_ := ids.get(each)) is not None:
                word = self.weights.tokens.find(id_)
                if word.offered and word.token < self.vocabulary.size:
                    self.words.push_back(ScoredWord(word.token, trust.order, 1))
            before = each
        cdef size_t uses = self.words.size() - start
        self.share_out(start, uses, trust.share(uses))

    def finish(self, double share):
        """Give this share of what is left to the weights, and merge the habits' words."""
        cdef size_t i, size = 1, distinct = 0
        cdef ScoredWord each
        cdef u32 *cell
        if self.weights.total:
            self.factor = self.left * share / self.weights.total
            self.left *= 1 - share
        while size <= 2 * self.words.size():
            size *= 2
        self.cells.assign(size, 0)
        for i in range(self.words.size()):
            each = self.words[i]
            cell = self.cell(each.word)
            if cell[0]:
                self.words[cell[0] - 1].score += each.score
                self.words[cell[0] - 1].order = max(self.words[cell[0] - 1].order, each.order)
            else:
                each.score += self.factor * self.weights.of(each.word)
                self.words[distinct] = each
                distinct += 1
                cell[0] = distinct
        self.words.resize(distinct)

    cdef inline u32 *cell(self, u32 word) noexcept:
        cdef size_t mask = self.cells.size() - 1, at = scattered(word) & mask
        while self.cells[at] and self.words[self.cells[at] - 1].word != word:
            at = (at + 1) & mask
        return &self.cells[at]

    cdef double score(self, u32 word) noexcept:
        cdef u32 place = self.cell(word)[0]
        return self.words[place - 1].score if place else self.factor * self.weights.of(word)

    cdef int order(self, u32 word) noexcept:
        cdef u32 place = self.cell(word)[0]
        return self.words[place - 1].order if place else 1

    cpdef double mass(self) noexcept:
        return self.whole - self.left

    cdef int add_scores(self, double weight, double *out) except -1:
        for each in self.words:
            out[each.word] += weight * each.score
        for entry in self.weights.ranked:
            if not self.cell(entry.second)[0]:
                out[entry.second] -= weight * self.factor * entry.first
        return 0

    def draw(self, random):
        cdef double left = <double>random() * self.mass()
        for each in self.words:
            left -= each.score
            if left < 0:
                return each.word
        for entry in self.weights.ranked:
            if not self.cell(entry.second)[0]:
                left += self.factor * entry.first
                if left < 0:
                    return entry.second
        return None

    cdef inline int offer(
        self, ScoredWord each, size_t k, const Selection *selection, vector[ScoredWord] *out
    ) except -1:
        if out.size() < k or each.score >= out.front().score:
            if selection:
                each.score *= weight_of(selection, each.word)
            if each.score and (selection or not self.vocabulary.is_hidden[each.word]):
                keep_best(out, k, each)
        return 0

    cdef int best(self, size_t k, const Selection *selection, vector[ScoredWord] *out) except -1:
        """Find the k best among the words that have a score above 0."""
        cdef ScoredWord each
        out.clear()
        if k == 0:
            return 0
        for each in self.words:
            self.offer(each, k, selection, out)
        for entry in self.weights.ranked:
            each = ScoredWord(entry.second, 1, -entry.first * self.factor)
            if out.size() == k and outranks(out.front(), each):
                break
            if selection and not weight_of(selection, each.word):
                continue
            if not self.cell(each.word)[0]:
                self.offer(each, k, selection, out)
        sort_best(out)
        return 0
