# Find the words that some typed letters could have been meant for, by branch and bound.

from weakref import WeakKeyDictionary

from ngram.keyboard.costs import KINDS

from libc.math cimport INFINITY
from libcpp.unordered_map cimport unordered_map

from ngram.scoring._forecast cimport ScoredWord
from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._vocabulary cimport Vocabulary

include "_word_tree.pxi"

cdef enum:
    LONGEST_CORRECTED = 64
    MOST_SLIPS = 3
    ADDED_RARITY = 9 * STEPS_PER_NAT  # the rarity of a word that a typist adds to a model's

# Costs are minus the logarithms of likelihoods, and so is every limit on them.
cdef struct Policy:
    int slips_from[MOST_SLIPS + 1]
    float dearest[MOST_SLIPS + 1]
    float beam[MOST_SLIPS + 1]
    float lift[MOST_SLIPS + 1]
    float unfinished, unfinished_beam, cheapest, wider, hopeless
    int thorough_from

cdef float FIRST_LETTER = KINDS["first letter"], FURTHER_SLIP = KINDS["further slip"]
cdef float SWAPPED_APART = KINDS["swapped apart"], FAR_KEY = KINDS["far key"]

cdef struct Respelling:
    u32 typed[4]
    u32 meant[4]
    size_t typed_count, meant_count
    float cost


cdef vector[float] cost_table(dict costs, str without=None) except *:
    """Make a table of costs by letter. The first entry serves the letters beyond its end."""
    cdef vector[float] table
    costs = {letter: cost for letter, cost in costs.items() if letter != without}
    table.resize(ord(max(costs)) + 2, costs[""])
    for letter, cost in costs.items():
        if letter:
            table[ord(letter) + 1] = cost
    return table


cdef inline float cost_of(const vector[float] &table, u32 letter) noexcept:
    return table[letter if letter < table.size() else 0]


cdef size_t write_letters(str text, u32 *out, size_t room) except? 0:
    cdef size_t i, count = len(text)
    if count > room:
        raise ValueError("there are too many letters")
    for i in range(count):
        out[i] = <u32><Py_UCS4>text[i] + 1
    return count


@cython.final
cdef class KeyCosts:
    """Holds the costs of a `Key` as tables.

    The key's own letter is left out of them, since the tables for an emoji would take 2 MB.
    """

    cdef vector[float] wrong, extra, swapped
    cdef vector[u8] is_accent
    cdef vector[Respelling] respellings
    cdef float doubled

    def __cinit__(self, str own, key):
        cdef Respelling each
        self.wrong, self.extra = cost_table(key.wrong, own), cost_table(key.extra, own)
        self.swapped, self.doubled = cost_table(key.swapped, own), key.extra[own]
        self.is_accent.resize(self.wrong.size())
        for letter in key.accents:
            self.is_accent[ord(letter) + 1] = True
        for typed, meant, each.cost in key.respelled:
            each.typed_count = write_letters(typed, each.typed, 4)
            each.meant_count = write_letters(meant, each.meant, 4)
            self.respellings.push_back(each)

    cdef inline float extra_beside(self, u32 own, u32 beside) noexcept:
        return self.doubled if beside == own else cost_of(self.extra, beside)


# What the search needs to know of one typed letter.
cdef struct Position:
    const vector[float] *wrong
    const vector[u8] *is_accent
    const vector[Respelling] *respellings
    float extra, swapped


@cython.final
cdef class Corrector:
    """Finds corrections among one model's words, given their frequencies by id.

    Threads may share a corrector.
    """

    cdef object slips, trees
    cdef dict keys
    cdef WordTree model_tree
    cdef vector[float] missing, undoubled
    cdef const double[::1] frequencies
    cdef u8[::1] rarities
    cdef Policy policy

    def __cinit__(self, slips, const double[::1] frequencies not None, dict policy not None):
        cdef Py_ssize_t word
        self.slips, self.frequencies, self.policy = slips, frequencies, policy
        self.keys, self.trees = {}, WeakKeyDictionary()
        missing, undoubled = slips.omissions()
        self.missing, self.undoubled = cost_table(missing), cost_table(undoubled)
        self.rarities = bytearray(frequencies.shape[0])
        for word in range(frequencies.shape[0]):
            self.rarities[word] = <u8>min(nats(frequencies[word]) * STEPS_PER_NAT, RAREST)

    def corrections(
        self, Forecast forecast not None, str typed not None, size_t k, list rivals, double favour
    ):
        """Return a `Choice` for each of the k best words that do not start with `typed`.

        A score includes the likelihood of the slips, and is multiplied by `favour`. Words far
        behind the `rivals` scores are left out.
        """
        cdef SlipSearch search = SlipSearch(self, forecast.vocabulary, k)
        search.forecast = forecast
        return [
            tuple.__new__(
                Choice,
                (each.word, favour * each.score, forecast.order(each.word), "correction", ""),
            )
            for each in search.run(typed, [score / favour for score in rivals])
        ]

    def whole_words(
        self, Vocabulary vocabulary not None, str typed not None, size_t k, list rivals, least
    ):
        """Return (word id, likelihood, likelihood * frequency) for the k best whole words.

        The search does not look for words whose likelihood * frequency is below `least`.
        """
        cdef SlipSearch search = SlipSearch(self, vocabulary, k)
        search.floor = nats(least)
        return [
            (each.word, exp(-search.found[each.word].cost), each.score)
            for each in search.run(typed, rivals)
        ]

    def splits(self, Vocabulary vocabulary not None, str typed not None, str space_keys not None):
        """List the ways to read `typed` as two of the model's words.

        Each is (first id, second id, whether one of the `space_keys` stands between them).
        """
        cdef u32 letters[LONGEST_CORRECTED]
        cdef u32 first = 0, second
        cdef size_t cut, start, count
        cdef list found = []
        if len(typed) > LONGEST_CORRECTED:
            return found
        cdef WordTree tree = self.tree(vocabulary.layers[0], vocabulary, True)
        count = write_letters(typed, letters, LONGEST_CORRECTED)
        for cut in range(1, count):
            first = tree.child(first, letters[cut - 1], RAREST)
            if first == 0:
                break
            if tree.branches[first].own == NO_WORD or vocabulary.is_hidden[tree.word(first)]:
                continue
            for start in range(cut, cut + 1 + (<Py_UCS4>typed[cut] in space_keys)):
                second = tree.descend(0, letters + start, count - start, RAREST)
                if second and tree.branches[second].own != NO_WORD:
                    if not vocabulary.is_hidden[tree.word(second)]:
                        found.append((tree.word(first), tree.word(second), start > cut))
        return found

    def prepare(self, Vocabulary vocabulary not None):
        """Index each layer's words for completion and correction, ahead of the first search."""
        cdef Selection unused
        for number, layer in enumerate(vocabulary.layers):
            self.tree(layer, vocabulary, number == 0).index.select(0, 0, &unused)

    cdef WordTree tree(self, layer, Vocabulary vocabulary, bint is_model):
        cdef PrefixIndex index = index_of(layer)
        cdef WordTree tree = self.model_tree  # which spares most calls the weak dictionary
        if tree is None or tree.index is not index:
            tree = self.trees.get(layer)
        if tree is None:
            rarities = self.rarities if is_model else None
            tree = self.trees[layer] = WordTree(index, rarities, ADDED_RARITY)
            if is_model:
                self.model_tree = tree
        if tree.index.stop_id > vocabulary.size:
            raise IndexError("a word is outside the vocabulary")
        return tree

    cdef KeyCosts key(self, str letter):
        key = self.keys.get(letter)
        if key is None:
            # A search keeps pointers into it, so a rival thread must not replace it.
            key = self.keys.setdefault(letter, KeyCosts(letter, self.slips.key(letter)))
        return key


cdef inline float nats(double probability) noexcept:
    return max(-log(probability), 0) if probability > 0 else INFINITY


cdef struct Found:
    float cost
    double score  # before the cost


@cython.final
cdef class SlipSearch:
    """One search, which follows the typed letters with no slip, then with one, two and three.

    A branch is left once its commonest word, at the cost so far, is too far behind the best words
    found. With a forecast, words are scored in context, and may go on beyond the typed letters.
    """

    cdef Corrector corrector
    cdef Vocabulary vocabulary
    cdef Forecast forecast
    cdef WordTree tree
    cdef const Policy *policy
    cdef size_t k
    cdef int count, slips
    cdef u32 typed[LONGEST_CORRECTED + 1]
    cdef Position positions[LONGEST_CORRECTED]
    cdef u8 wanted[LONGEST_CORRECTED + 1][2]  # the classes of letter that fit without a slip
    cdef u8 endings[LONGEST_CORRECTED + 1]
    cdef u8 infixes[LONGEST_CORRECTED + 1]
    cdef u32 last_letter  # a word typed in ASCII was not meant in another script
    cdef u32 exact  # the branch of the letters as typed
    cdef bint is_model, may_go_on, thorough
    cdef float floor, best, widening, limit, unfinished_limit
    cdef vector[float] leaders  # a heap of the total costs of the k best words
    cdef unordered_map[u32, Found] found

    def __cinit__(self, Corrector corrector, Vocabulary vocabulary, size_t k):
        self.corrector, self.vocabulary, self.k = corrector, vocabulary, k
        self.policy, self.floor, self.best = &corrector.policy, INFINITY, INFINITY
        self.widening = self.policy.wider * log(max(k, 3) / 3.0)

    cdef vector[ScoredWord] run(self, str typed, list rivals) except *:
        cdef vector[ScoredWord] best
        if self.k == 0:
            return best
        for score in rivals:
            self.compete(score)
        self.is_model = True
        for layer in self.vocabulary.layers:
            letters = layer.folded(typed)
            if 0 < len(letters) <= LONGEST_CORRECTED:
                self.tree = self.corrector.tree(layer, self.vocabulary, self.is_model)
                self.read(letters)
                self.search()
            self.is_model = False
        for entry in self.found:
            score = entry.second.score * exp(-entry.second.cost)
            keep_best(&best, self.k, ScoredWord(entry.first, 0, score))
        sort_best(&best)
        return best

    cdef int read(self, str letters) except -1:
        cdef KeyCosts key
        cdef int at
        self.count = write_letters(letters, self.typed, LONGEST_CORRECTED)
        self.typed[self.count] = END
        self.last_letter = LAST_LATIN if letters.isascii() else 0x110000
        for at in range(self.count):
            key = self.corrector.key(letters[at])
            self.positions[at] = Position(
                &key.wrong, &key.is_accent, &key.respellings,
                min(
                    key.extra_beside(self.typed[at], self.typed[at - 1] if at else END),
                    key.extra_beside(self.typed[at], self.typed[at + 1]),
                ),
                cost_of(key.swapped, self.typed[at + 1]),
            )
        self.tree.bound_rests(self.typed, self.count, self.endings, self.infixes)
        self.exact = self.tree.descend(0, self.typed, self.count, RAREST)
        return 0

    cdef int search(self) except -1:
        cdef bint completes = self.forecast is not None
        cdef int slips
        for slips in range(MOST_SLIPS + 1):
            if self.count >= self.policy.slips_from[slips]:
                self.try_with(slips, completes and slips < 2 <= self.count, slips < 2)
        if self.count >= self.policy.thorough_from and self.best > self.policy.hopeless:
            self.try_with(2, completes, True)
        return 0

    cdef int try_with(self, int slips, bint may_go_on, bint thorough) except -1:
        """Search for the words that are this many slips away.

        With two slips or more, an accent or apostrophe counts as one of them. A search that is not
        thorough tries no missing first letter, and a far key only as the last slip. Those are most
        of the work, and seldom come with other slips.
        """
        cdef int at
        self.slips, self.may_go_on, self.thorough = slips, may_go_on, thorough
        for at in range(self.count):
            self.wanted[at][0] = self.wanted[at][1] = class_of(self.typed[at])
            if slips < 2:
                self.wanted[at][1] = ANY_LETTER if is_marked(self.typed[at]) else MARKED
        self.wanted[self.count][0] = self.wanted[self.count][1] = ANY_LETTER
        self.set_limit()
        return self.follow(0, 0, slips, FURTHER_SLIP * max(slips - 1, 0))

    cdef inline void set_limit(self) noexcept:
        cdef float best = self.best + self.widening
        self.limit = min(
            self.floor, self.policy.dearest[self.slips], best + self.policy.beam[self.slips]
        )
        if self.leaders.size() == self.k:
            lift = 0 if self.forecast is None else self.policy.lift[self.slips]
            self.limit = min(self.limit, self.leaders.front() + lift)
        self.unfinished_limit = -INFINITY
        if self.may_go_on:
            self.unfinished_limit = min(self.limit, best + self.policy.unfinished_beam)

    cdef int compete(self, double score) except -1:
        cdef float cost = nats(score)
        self.best = min(self.best, cost)
        keep_best(&self.leaders, self.k, cost)
        self.set_limit()
        return 0

    cdef inline float room(self, int slips, float cost) noexcept:
        """Return the greatest rarity that is still of interest, with so many slips yet to come."""
        return (self.limit - cost - slips * self.policy.cheapest) * STEPS_PER_NAT

    cdef inline bint can_end(self, u32 node, int at, int slips, float cost) noexcept:
        """Tell whether a word below the branch may fit the letters from `at` within the limits."""
        cdef int more = min(self.count - at + 1, LENGTHS - 1)
        return slips or self.endings[at] <= self.room(0, cost) or (
            max(self.tree.branches[node].least[more], self.infixes[at])
            <= (self.unfinished_limit - cost - self.policy.unfinished) * STEPS_PER_NAT
        )

    cdef inline int follow(self, u32 node, int at, int slips, float cost) except -1:
        cdef const Branch *branch = &self.tree.branches[node]
        cdef int more = min(max(self.count - at - slips, 0), LENGTHS - 1)
        cdef u8 rarity = max(branch.least[more], <u8>0 if slips else self.next_rarity(branch, at))
        if rarity <= self.room(slips, cost):
            if at == self.count or self.can_end(node, at, slips, cost):
                self.visit(node, at, slips, cost)
        return 0

    cdef inline u8 next_rarity(self, const Branch *branch, int at) noexcept:
        """Return a lower bound on the rarity of the words that go on with the letter at `at`."""
        return min(branch.next[self.wanted[at][0]], branch.next[self.wanted[at][1]])

    cdef int visit(self, u32 node, int at, int slips, float cost) except -1:
        cdef u32 child
        if node == self.exact and node and self.forecast is not None:
            return 0
        if at == self.count and slips == 0 and node:
            self.arrive(node, cost)
        if at < self.count:
            child = self.tree.child(node, self.typed[at], self.room(slips, cost))
            if child:
                self.follow(child, at + 1, slips, cost)
        if self.slips < 2 and (
            self.tree.branches[node].next[MARKED] <= self.room(slips, cost)
            or is_marked(self.typed[at])
        ):
            self.add_marks(node, at, slips, cost)
        if slips:
            cost += 0 if at else FIRST_LETTER
            slips -= 1
            if at < self.count and self.can_end(node, min(at + 4, self.count), slips, cost):
                self.slip_in_place(node, at, slips, cost)
            if self.can_end(node, min(at + 1, self.count), slips, cost + self.policy.cheapest):
                self.try_other_letters(node, at, slips, cost)
        return 0

    cdef int add_marks(self, u32 node, int at, int slips, float cost) except -1:
        """Try an apostrophe that was left out, or an accent that is missing or wrong."""
        cdef const Position *here = &self.positions[min(at, self.count - 1)]
        cdef u32 child, letter
        self.tree.open(node)
        for child in range(self.tree.branches[node].first, self.tree.branches[node].stop):
            letter = self.tree.letters[child]
            # In a run, only the last ones count as left out. Trying each would take 2^n steps.
            if letter == APOSTROPHE and at and self.typed[at] != APOSTROPHE:
                self.follow(child, at, slips, cost + self.corrector.missing[letter])
            elif letter < here.is_accent.size() and here.is_accent[0][letter] and at < self.count:
                self.follow(child, at + 1, slips, cost + here.wrong[0][letter])
        return 0

    cdef int try_other_letters(self, u32 node, int at, int slips, float cost) except -1:
        """Try each next letter as one that was left out, or for which another was typed."""
        cdef const Position *here = &self.positions[at] if at < self.count else NULL
        cdef u32 child, letter, before = self.tree.branches[node].letter
        cdef const Branch *branch
        cdef int later = min(at + 1, self.count)
        cdef float price, loosest = self.room(slips, cost)
        if self.tree.branches[node].least[1] > self.room(slips + 1, cost):
            return 0
        self.tree.open(node)
        for child in range(self.tree.branches[node].first, self.tree.branches[node].stop):
            branch = &self.tree.branches[child]
            if branch.least[0] > self.room(slips + 1, cost):
                break
            letter = branch.letter
            if letter > self.last_letter or slips == 0 and (
                min(self.next_rarity(branch, at), self.next_rarity(branch, later)) > loosest
            ):
                continue
            price = cost_of(self.corrector.missing, letter)
            if letter == before:
                price = cost_of(self.corrector.undoubled, letter)
            if at or self.thorough:
                self.follow(child, at, slips, cost + price)
            if here and letter != self.typed[at]:
                price = cost_of(here.wrong[0], letter)
                if price < FAR_KEY or self.thorough or slips == 0:
                    self.follow(child, at + 1, slips, cost + price)
        return 0

    cdef int slip_in_place(self, u32 node, int at, int slips, float cost) except -1:
        """Try the typed letter as one too many, as out of order, or as starting a respelling."""
        cdef const Position *here = &self.positions[at]
        cdef const u32 *typed = &self.typed[at]
        cdef const Respelling *each
        cdef u32 meant[3]
        cdef size_t i, same
        self.follow(node, at + 1, slips, cost + here.extra)
        if at + 1 < self.count and typed[0] != typed[1]:
            meant[0], meant[1] = typed[1], typed[0]
            self.replace(node, meant, 2, at + 2, slips, cost + here.swapped)
        if at + 2 < self.count and typed[0] != typed[2]:
            meant[0], meant[1], meant[2] = typed[2], typed[1], typed[0]
            self.replace(node, meant, 3, at + 3, slips, cost + SWAPPED_APART)
        for i in range(here.respellings.size()):
            each, same = here.respellings.const_data() + i, 1
            while same < each.typed_count and typed[same] == each.typed[same]:
                same += 1
            if same == each.typed_count:
                self.replace(node, each.meant, each.meant_count, at + same, slips, cost + each.cost)
        return 0

    cdef inline int replace(
        self, u32 node, const u32 *meant, size_t count, int at, int slips, float cost
    ) except -1:
        if not self.can_end(node, at, slips, cost):
            return 0
        node = self.tree.descend(node, meant, count, self.room(slips, cost))
        return self.follow(node, at, slips, cost) if node else 0

    cdef int arrive(self, u32 node, float cost) except -1:
        if node != self.exact:
            self.offer(node, cost)
        if self.may_go_on:
            self.offer_longer(node, cost + self.policy.unfinished, LONGEST_CORRECTED)
        return 0

    cdef int offer_longer(self, u32 node, float cost, int more) except -1:
        cdef u32 child
        cdef float rarest = (self.unfinished_limit - cost) * STEPS_PER_NAT
        if self.tree.branches[node].least[1] > rarest:
            return 0
        self.tree.open(node)
        for child in range(self.tree.branches[node].first, self.tree.branches[node].stop):
            rarity = self.tree.branches[child].least[0]
            if more == 0 or rarity > (self.unfinished_limit - cost) * STEPS_PER_NAT:
                break
            if child != self.exact:
                self.offer(child, cost)
                self.offer_longer(child, cost, more - 1)
        return 0

    cdef int offer(self, u32 node, float cost) except -1:
        cdef u8 rarity = self.tree.branches[node].own
        if rarity == NO_WORD or rarity > self.room(0, cost):
            return 0
        cdef u32 word = self.tree.word(node)
        cdef double score
        if self.vocabulary.is_hidden[word]:
            return 0
        if self.found.count(word):
            self.found[word].cost = min(self.found[word].cost, cost)
            return 0
        if self.forecast is not None:
            score = self.forecast.score(word)
        elif self.is_model:
            score = self.corrector.frequencies[word]
        else:
            score = exp(-<double>rarity / STEPS_PER_NAT)
        self.found[word] = Found(cost, score)
        return self.compete(score * exp(-cost))
