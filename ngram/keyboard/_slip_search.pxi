# Find the words that some typed letters could have been meant for, by branch and bound.

from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._bits cimport prefetch

cdef enum:
    MOST_SLIPS = 3
    MOST_BUCKETS = 256  # more would be slow to clear for each later search

# Costs are minus the logarithms of likelihoods, and so is every limit on them.
cdef struct Policy:
    int slips_from[MOST_SLIPS + 1]
    float dearest[MOST_SLIPS + 1]
    float beam[MOST_SLIPS + 1]
    float lift[MOST_SLIPS + 1]
    float unfinished, unfinished_beam, cheapest, wider, hopeless
    int thorough_from

cdef float FIRST_LETTER = KINDS["first letter"], FURTHER_SLIP = KINDS["further slip"]
cdef float FAR_KEY = KINDS["far key"], FAR_STEPS = FAR_KEY * STEPS_PER_NAT

cdef u32 EVERY_BIT = 0xFFFFFFFF

# A slip that leads to a branch, which is then followed from the typed letter `at`.
cdef struct Step:
    u32 node
    int at
    float price

# By its class, the `chance` that a next letter was left out, and that another was typed for it.
cdef struct Chances:
    u8 missing[ROW]
    u8 wrong[ROW]


cdef inline float nats(double probability) noexcept:
    return max(-log(probability), 0) if probability > 0 else INFINITY


cdef struct Found:
    float cost
    double score  # before the cost


@cython.final
cdef class SlipSearch(TypedLetters):
    """Follows the typed letters with no slip, and then with one, two and three.

    A branch is left once its commonest word, at the cost so far, is too far behind the best words
    found. With a forecast, words are scored in context, and may go on beyond the typed letters.
    """

    cdef Vocabulary vocabulary
    cdef Forecast forecast
    cdef const Policy *policy
    cdef size_t k
    cdef int slips
    cdef u8 wanted[LONGEST_CORRECTED + 1][2]  # the classes of letter that fit without a slip
    cdef Rest *rests  # whichever of those two this pass needs
    # By the slips yet to come, the least that it costs to make one at a typed letter and finish.
    cdef float slipping[MOST_SLIPS + 1][LONGEST_CORRECTED + 1]
    cdef vector[Step] steps  # a stack of those whose branches are on their way from memory
    cdef size_t planned  # the height of that stack
    cdef bint is_model, unfinished, thorough
    cdef float floor, best, widening, limit
    cdef vector[float] leaders  # a heap of the total costs of the k best words
    cdef unordered_map[u32, Found] found

    cdef vector[ScoredWord] run(
        self, Corrector corrector, Vocabulary vocabulary, Forecast forecast, str typed, size_t k,
        list rivals, double least,
    ) except *:
        """List the k best words, best first. `found` then has their costs."""
        cdef vector[ScoredWord] best
        if k == 0:
            return best
        self.corrector, self.vocabulary, self.forecast = corrector, vocabulary, forecast
        self.k, self.policy, self.floor, self.best = k, &corrector.policy, nats(least), INFINITY
        self.widening = self.policy.wider * log(max(k, 3) / 3.0)
        self.leaders.clear()
        self.found.clear()
        if self.found.bucket_count() > MOST_BUCKETS:
            self.found.rehash(0)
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
        # An idle search must not keep a model alive.
        self.corrector, self.vocabulary, self.forecast, self.tree = None, None, None, None
        return best

    cdef int search(self) except -1:
        """Make each pass. Whole words come first, as they leave little room for unfinished ones."""
        cdef bint completes = self.forecast is not None
        cdef int slips
        for slips in range(MOST_SLIPS + 1):
            if self.count >= self.policy.slips_from[slips]:
                self.try_with(slips, False, slips < 2)
                if completes and slips < 2 <= self.count:
                    self.try_with(slips, True, True)
        if self.count >= self.policy.thorough_from and self.best > self.policy.hopeless:
            self.try_with(2, False, True)
            if completes:
                self.try_with(2, True, True)
        return 0

    cdef int try_with(self, int slips, bint unfinished, bint thorough) except -1:
        """Search for the words, or for the starts of words, that are this many slips away.

        With two slips or more, an accent or apostrophe counts as one of them. A search that is not
        thorough tries no missing first letter, and a far key only as the last slip. Those are most
        of the work, and seldom come with other slips.
        """
        cdef float cost = FURTHER_SLIP * max(slips - 1, 0) + unfinished * self.policy.unfinished
        cdef int at
        self.slips, self.unfinished, self.thorough = slips, unfinished, thorough
        self.rests = &self.holds[0] if unfinished else &self.ends[0]
        for at in range(self.count):
            self.wanted[at][0] = self.wanted[at][1] = class_of(self.typed[at])
            if slips < 2:
                self.wanted[at][1] = ANY_LETTER if is_marked(self.typed[at]) else MARKED
        self.wanted[self.count][0] = self.wanted[self.count][1] = ANY_LETTER
        for at in range(self.count + 1):
            self.slipping[0][at] = INFINITY
            self.slipping[1][at] = self.last_slip(at) if slips else INFINITY
            self.slipping[2][at] = self.slipping[3][at] = -INFINITY
        self.set_limit()
        return self.follow(0, 0, slips, cost)

    cdef inline float last_slip(self, int at) noexcept:
        """Bound the cost of a last slip at a typed letter, with the rarity of the word."""
        if at == self.count or self.typed[at] == APOSTROPHE:  # `bits` looks past an apostrophe
            return -INFINITY
        cdef float rarity = self.rests[at + 1].after[MARKED]
        return min(
            self.positions[at].to_end[self.unfinished],
            self.policy.cheapest - ROUNDING + rarity / STEPS_PER_NAT,
        )

    cdef inline void set_limit(self) noexcept:
        cdef float best = self.best + self.widening
        self.limit = min(
            self.floor, self.policy.dearest[self.slips], best + self.policy.beam[self.slips]
        )
        if self.leaders.size() == self.k:
            lift = 0 if self.forecast is None else self.policy.lift[self.slips]
            self.limit = min(self.limit, self.leaders.front() + lift)
        if self.unfinished:
            self.limit = min(self.limit, best + self.policy.unfinished_beam)

    cdef int compete(self, double score) except -1:
        cdef float cost = nats(score)
        self.best = min(self.best, cost)
        keep_best(&self.leaders, self.k, cost)
        self.set_limit()
        return 0

    cdef inline float room(self, int slips, float cost) noexcept:
        """Return the greatest rarity that is still of interest, with so many slips yet to come."""
        return (self.limit - cost - slips * self.policy.cheapest) * STEPS_PER_NAT

    cdef inline bint may_end(self, u32 before, int at, float cost) noexcept:
        """Tell whether any word in reach may have a class of letter, and then those from `at`."""
        return self.rests[at].after[before] <= self.room(0, cost)

    cdef inline int follow(self, u32 node, int at, int slips, float cost) except -1:
        if not self.tree.edges[node].next & self.bits[at]:
            if cost + self.slipping[slips][at] > self.limit:
                return 0
        cdef const Branch *branch = &self.tree.branches[node]
        cdef int more = min(max(self.count + self.unfinished - at - slips, 0), LENGTHS - 1)
        cdef u8 rarity = max(branch.least[more], <u8>0 if slips else self.next_rarity(branch, at))
        if rarity <= self.room(slips, cost):
            if slips or self.may_end(MARKED, at, cost):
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
            if self.unfinished:
                self.offer_longer(node, cost, LONGEST_CORRECTED)
            elif node != self.exact:
                self.offer(node, cost)
        if at < self.count:
            child = self.tree.child(node, self.typed[at], self.room(slips, cost))
            if child:
                self.follow(child, at + 1, slips, cost)
        if self.slips < 2 and (is_marked(self.typed[at]) or self.may_mark(node, at, slips, cost)):
            self.add_marks(node, at, slips, cost)
        if slips:
            cost += 0 if at else FIRST_LETTER
            slips -= 1
            if at < self.count and self.may_move(node, &self.positions[at], slips, cost):
                self.try_moves(node, at, slips, cost)
            if slips or self.may_end(MARKED, min(at + 1, self.count), cost + self.policy.cheapest):
                self.try_other_letters(node, at, slips, cost)
        return 0

    cdef inline bint may_move(self, u32 node, const Position *here, int slips, float cost) noexcept:
        if self.tree.branches[node].least[0] > self.room(slips, cost + here.cheapest_move):
            return False
        return slips or self.room(0, cost + here.to_end[self.unfinished]) >= 0

    cdef inline bint may_mark(self, u32 node, int at, int slips, float cost) noexcept:
        # Any letter may follow a missing apostrophe if a slip is left, but none starts a word.
        cdef u32 marked = self.tree.edges[node].marked
        marked &= EVERY_BIT if slips and at else self.bits[at]
        return marked and self.tree.branches[node].next[MARKED] <= self.room(slips, cost)

    cdef int add_marks(self, u32 node, int at, int slips, float cost) except -1:
        """Try an apostrophe that was left out, or an accent that is missing or wrong."""
        cdef const Position *here = &self.positions[min(at, self.count - 1)]
        cdef u32 letter, child = 0
        cdef float rarest = self.room(slips, cost)
        self.tree.open(node)
        # In a run, only the last ones count as left out. Trying each would take 2^n steps.
        while at and self.typed[at] != APOSTROPHE:
            child = self.tree.next_alike(node, child, APOSTROPHE, rarest)
            if child == 0:
                break
            if letter_of(self.tree.edges[child]) == APOSTROPHE:
                self.follow(child, at, slips, cost + self.corrector.missing[APOSTROPHE])
        while at < self.count:
            child = self.tree.next_alike(node, child, self.typed[at], rarest)
            if child == 0:
                break
            letter = letter_of(self.tree.edges[child])
            if letter < here.is_accent.size() and here.is_accent[0][letter]:
                self.follow(child, at + 1, slips, cost + here.wrong[0][letter])
        return 0

    cdef int try_other_letters(self, u32 node, int at, int slips, float cost) except -1:
        """Try each next letter as one that was left out, or for which another was typed."""
        cdef size_t i, first = self.planned
        cdef Chances chances
        if self.tree.branches[node].least[1] > self.room(slips + 1, cost):
            return 0
        if not self.weigh_classes(node, at, slips, cost, &chances):
            return 0
        self.tree.open(node)
        self.plan(node, at, self.room(slips + 1, cost), &chances)
        if slips == 0 and not self.unfinished:
            self.sift(first)
        self.price(node, at, slips, cost, first)
        for i in range(first, self.planned):
            prefetch(&self.tree.branches[self.steps[i].node])
        for i in range(first, self.planned):
            self.tree.fetch_edges(self.steps[i].node)
        for i in range(first, self.planned):
            if rarity_of(self.tree.edges[self.steps[i].node]) > self.room(slips + 1, cost):
                break
            self.follow(self.steps[i].node, self.steps[i].at, slips, cost + self.steps[i].price)
        self.planned = first
        return 0

    cdef inline bint weigh_classes(
        self, u32 node, int at, int slips, float cost, Chances *out
    ) noexcept:
        """Tell from a branch alone which classes of next letter may be missing or wrong, if any.

        The loop has no jumps, so that the processor takes many classes at once.
        """
        cdef int i, later = min(at + 1, self.count)
        cdef const u8 *nexts = self.tree.branches[node].next
        # After the last slip, the rest must fit. Before it, anything may.
        cdef const u8 *own_rest = &NO_BOUNDS[0] if slips else &self.rests[at].after[0]
        cdef const u8 *later_rest = &NO_BOUNDS[0] if slips else &self.rests[later].after[0]
        cdef const u8 *wrong = self.positions[later - 1].least_wrong.of
        cdef const u8 *missing = self.corrector.least_missing.of
        cdef u8 some = 0, room = steps_above(self.room(slips, cost - ROUNDING))
        cdef u8 own_room = room if at or self.thorough else 0
        cdef u8 later_room = room if at < self.count else 0
        cdef u8 dearest = NO_WORD if self.thorough or slips == 0 else steps_above(FAR_STEPS)
        # The next typed letter must fit too, unless the price leaves enough for a slip there.
        cdef float spare = self.limit - cost + ROUNDING
        cdef u8 own_spare = steps_above((spare - self.slipping[slips][at]) * STEPS_PER_NAT)
        cdef u8 later_spare = steps_above((spare - self.slipping[slips][later]) * STEPS_PER_NAT)
        cdef Chances found  # a copy, which the compiler knows not to overlap
        for i in range(ROW):
            found.missing[i] = chance(nexts[i], own_rest[i], missing[i], own_room, own_spare)
            found.wrong[i] = chance(nexts[i], later_rest[i], wrong[i], later_room, later_spare)
            found.wrong[i] &= -<u8>(wrong[i] < dearest)
            some |= found.missing[i] | found.wrong[i]
        cdef u32 before = letter_of(self.tree.edges[node]), kind = class_of(before)
        cdef u8 doubled = <u8>(cost_of(self.corrector.undoubled, before) * STEPS_PER_NAT)
        out[0] = found
        out.missing[kind] |= chance(nexts[kind], own_rest[kind], doubled, own_room, own_spare)
        return some | out.missing[kind]

    cdef inline int plan(self, u32 node, int at, float rarest, const Chances *chances) except -1:
        """Stack the steps that their edges do not rule out.

        The processor cannot predict which those are, so each is written, and only those count.
        """
        cdef u32 child, first = self.tree.branches[node].first, stop = self.tree.branches[node].stop
        if self.steps.size() < self.planned + 2 * (stop - first):
            self.steps.resize(self.planned + 2 * (stop - first))
        cdef Step *step = self.steps.data() + self.planned
        cdef const Edge *edges = self.tree.edges.data()
        cdef u32 kind, beyond = <u32>steps_above(rarest) << LETTER_BITS
        cdef u32[4] own = [0, self.bits[at], EVERY_BIT, EVERY_BIT]
        cdef u32[4] later = [0, self.bits[min(at + 1, self.count)], EVERY_BIT, EVERY_BIT]
        cdef Edge edge
        for child in range(first, stop):
            edge = edges[child]
            if edge.key >= beyond:
                break
            kind = class_of(letter_of(edge))
            step[0] = Step(child, at, 0)
            step += edge.next & own[chances.missing[kind]] != 0
            step[0] = Step(child, at + 1, 0)
            step += edge.next & later[chances.wrong[kind]] != 0
        self.planned = step - self.steps.data()
        return 0

    cdef inline void price(self, u32 node, int at, int slips, float cost, size_t first) noexcept:
        """Price the steps from `first` on, which had only their classes' bounds, and keep some."""
        cdef u32 letter, before = letter_of(self.tree.edges[node])
        cdef const vector[float] *costs[3]
        costs[0], costs[1] = &self.corrector.missing, &self.corrector.undoubled
        costs[2] = self.positions[min(at, self.count - 1)].wrong
        cdef float room = self.room(slips, cost - ROUNDING)
        cdef float dearest = INFINITY if self.thorough or slips == 0 else FAR_KEY
        cdef size_t i, kept = first
        cdef Step step
        cdef Edge edge
        for i in range(first, self.planned):
            step = self.steps[i]
            edge = self.tree.edges[step.node]
            letter = letter_of(edge)
            step.price = cost_of(costs[2 if step.at > at else letter == before][0], letter)
            self.steps[kept] = step
            kept += (rarity_of(edge) + step.price * STEPS_PER_NAT <= room) & (
                (step.at == at) | (letter != self.typed[at]) & (step.price < dearest)
            ) & (letter <= self.last_letter)
        self.planned = kept

    cdef inline void sift(self, size_t first) noexcept:
        """Keep the steps from `first` on that may make a word with the remaining letters."""
        cdef size_t i, kept = first
        cdef Step step
        for i in range(first, self.planned):
            self.steps[kept] = step = self.steps[i]
            kept += self.tree.may_spell(step.node, self.tails[step.at])
        self.planned = kept

    cdef int try_moves(self, u32 node, int at, int slips, float cost) except -1:
        cdef const Move *move
        cdef u32 i, reached
        cdef float total
        for i in range(self.positions[at].first_move, self.positions[at].stop_move):
            move = &self.moves[i]
            total = cost + move.cost
            if (self.tree.branches[node].next[move.first_class] <= self.room(slips, total)) & (
                (slips > 0) | self.may_end(move.last_class, move.stop, total)
            ) and (slips or self.unfinished or self.tree.may_spell(node, move.tail)):
                reached = self.tree.descend(node, move.meant, move.count, self.room(slips, total))
                if reached or move.count == 0:
                    self.follow(reached, move.stop, slips, total)
        return 0

    cdef int offer_longer(self, u32 node, float cost, int more) except -1:
        cdef u32 child
        if self.tree.branches[node].least[1] > self.room(0, cost):
            return 0
        self.tree.open(node)
        for child in range(self.tree.branches[node].first, self.tree.branches[node].stop):
            if more == 0 or rarity_of(self.tree.edges[child]) > self.room(0, cost):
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
