# Find the words that some typed letters could have been meant for, by branch and bound.

from ngram.keyboard.costs import KINDS

from libc.math cimport INFINITY

from ngram.scoring._top cimport keep_best, sort_best
from ngram.store._bits cimport prefetch

cdef enum:
    LONGEST_CORRECTED = 64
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
cdef float SWAPPED_APART = KINDS["swapped apart"], FAR_KEY = KINDS["far key"]

cdef u32 EVERY_BIT = 0xFFFFFFFF
cdef float ROUNDING = 1e-3  # a bound and a cost are summed in different orders

# A slip that takes the typed letters before `stop` for the `meant` ones, which may be none.
cdef struct Move:
    u32 meant[4]
    u8 count, stop
    u8 first_class, last_class  # of the meant letters
    float cost
    Tail tail  # the meant letters, and the typed ones from `stop`

# A slip that leads to a branch, which is then followed from the typed letter `at`.
cdef struct Step:
    u32 node
    int at
    float price

# What the search needs to know of one typed letter.
cdef struct Position:
    const vector[float] *wrong
    const vector[u8] *is_accent
    ByClass least_wrong
    u32 first_move, stop_move  # those that start here
    float cheapest_move
    float to_end[2]  # the least that one costs with a whole word, and with an unfinished one


cdef inline float nats(double probability) noexcept:
    return max(-log(probability), 0) if probability > 0 else INFINITY


cdef struct Found:
    float cost
    double score  # before the cost


@cython.final
cdef class SlipSearch:
    """Follows the typed letters with no slip, and then with one, two and three.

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
    cdef u32 bits[LONGEST_CORRECTED + 1]  # the bit that an edge needs for that
    cdef Rest ends[LONGEST_CORRECTED + 1]
    cdef Rest holds[LONGEST_CORRECTED + 1]
    cdef Rest *rests  # whichever of those two this pass needs
    cdef Tail tails[LONGEST_CORRECTED + 1]
    # By the slips yet to come, the least that it costs to make one at a typed letter and finish.
    cdef float slipping[MOST_SLIPS + 1][LONGEST_CORRECTED + 1]
    cdef vector[Move] moves
    cdef vector[Step] steps  # a stack of those whose branches are on their way from memory
    cdef size_t planned  # the height of that stack
    cdef u32 last_letter  # a word typed in ASCII was not meant in another script
    cdef u32 exact  # the branch of the letters as typed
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

    cdef int read(self, str letters) except -1:
        cdef KeyCosts key
        cdef Position *here
        cdef int at
        self.count = write_letters(letters, self.typed, LONGEST_CORRECTED)
        self.typed[self.count] = END
        self.last_letter = LAST_LATIN if letters.isascii() else 0x110000
        self.tree.bound_rests(self.typed, self.count, self.ends, self.holds)
        self.exact = self.tree.descend(0, self.typed, self.count, RAREST)
        self.bits[self.count], self.tails[self.count] = 1 << ANY_LETTER, Tail(1, 0)
        for at in range(self.count - 1, -1, -1):
            is_letter = self.typed[at] != APOSTROPHE
            self.bits[at] = self.tree.bit_of(self.typed[at]) if is_letter else self.bits[at + 1]
            self.tails[at] = self.tails[at + 1]
            self.tree.prepend(&self.typed[at], 1, &self.tails[at])
        self.moves.clear()
        for at in range(self.count):
            key = self.corrector.key(letters[at])
            here = &self.positions[at]
            here.wrong, here.is_accent = &key.wrong, &key.is_accent
            here.least_wrong = key.least_wrong
            here.first_move = self.moves.size()
            here.cheapest_move = here.to_end[0] = here.to_end[1] = INFINITY
            self.list_moves(at, key)
        return 0

    cdef int list_moves(self, int at, KeyCosts key) except -1:
        """Take the typed letter as one too many, as out of order, or as starting a respelling."""
        cdef const u32 *typed = &self.typed[at]
        cdef const Respelling *each
        cdef u32 meant[3]
        cdef size_t i, same
        cdef float extra = key.extra_beside(typed[0], self.typed[at - 1] if at else END)
        self.add_move(at, 1, NULL, 0, min(extra, key.extra_beside(typed[0], typed[1])))
        if at + 1 < self.count and typed[0] != typed[1]:
            meant[0], meant[1] = typed[1], typed[0]
            self.add_move(at, 2, meant, 2, cost_of(key.swapped, typed[1]))
        if at + 2 < self.count and typed[0] != typed[2]:
            meant[0], meant[1], meant[2] = typed[2], typed[1], typed[0]
            self.add_move(at, 3, meant, 3, SWAPPED_APART)
        for i in range(key.respellings.size()):
            each, same = &key.respellings[i], 1
            while same < each.typed_count and typed[same] == each.typed[same]:
                same += 1
            if same == each.typed_count:
                self.add_move(at, same, each.meant, each.meant_count, each.cost)
        return 0

    cdef int add_move(self, int at, int taken, const u32 *meant, int count, float cost) except -1:
        cdef Position *here = &self.positions[at]
        cdef Move move
        cdef int i
        move.count, move.stop, move.cost = count, at + taken, cost
        move.first_class = class_of(meant[0]) if count else <u32>ANY_LETTER
        move.last_class = class_of(meant[count - 1]) if count else <u32>MARKED
        for i in range(count):
            move.meant[i] = meant[i]
        move.tail = self.tails[move.stop]
        self.tree.prepend(meant, count, &move.tail)
        self.moves.push_back(move)
        here.stop_move, here.cheapest_move = self.moves.size(), min(here.cheapest_move, cost)
        cdef float whole = self.ends[move.stop].after[move.last_class]
        cdef float unfinished = self.holds[move.stop].after[move.last_class]
        here.to_end[0] = min(here.to_end[0], cost - ROUNDING + whole / STEPS_PER_NAT)
        here.to_end[1] = min(here.to_end[1], cost - ROUNDING + unfinished / STEPS_PER_NAT)
        return 0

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
        cdef u32 child, letter
        cdef bint is_plain = not is_marked(self.typed[at])
        cdef float rarest = self.room(slips, cost)
        self.tree.open(node)
        for child in range(self.tree.branches[node].first, self.tree.branches[node].stop):
            if rarity_of(self.tree.edges[child]) > rarest:
                break
            letter = letter_of(self.tree.edges[child])
            if is_plain and not is_marked(letter):
                continue
            # In a run, only the last ones count as left out. Trying each would take 2^n steps.
            if letter == APOSTROPHE and at and self.typed[at] != APOSTROPHE:
                self.follow(child, at, slips, cost + self.corrector.missing[letter])
            elif letter < here.is_accent.size() and here.is_accent[0][letter] and at < self.count:
                self.follow(child, at + 1, slips, cost + here.wrong[0][letter])
        return 0

    cdef int try_other_letters(self, u32 node, int at, int slips, float cost) except -1:
        """Try each next letter as one that was left out, or for which another was typed."""
        cdef size_t i, first = self.planned
        cdef Step step
        if self.tree.branches[node].least[1] > self.room(slips + 1, cost):
            return 0
        if slips == 0 and not self.may_fit(node, at, cost):
            return 0
        self.tree.open(node)
        self.plan(node, at, slips, cost)
        if slips == 0 and not self.unfinished:
            self.sift(first)
        for i in range(first, self.planned):
            prefetch(&self.tree.branches[self.steps[i].node])
        for i in range(first, self.planned):
            self.tree.fetch_edges(self.steps[i].node)
        for i in range(first, self.planned):
            step = self.steps[i]
            if rarity_of(self.tree.edges[step.node]) > self.room(slips + 1, cost):
                break
            self.follow(step.node, step.at, slips, cost + step.price)
        self.planned = first
        return 0

    cdef inline bint may_fit(self, u32 node, int at, float cost) noexcept:
        """Tell from a branch alone whether its next letter may be missing or wrong, as a last slip.

        The loop has no jumps, so that the processor takes many classes at once.
        """
        cdef int i, later = min(at + 1, self.count)
        cdef const u8 *nexts = self.tree.branches[node].next
        cdef const u8 *own_rest = self.rests[at].after
        cdef const u8 *later_rest = self.rests[later].after
        cdef const u8 *missing = self.corrector.least_missing.of
        cdef const u8 *wrong = self.positions[later - 1].least_wrong.of
        cdef float room = self.room(0, cost - ROUNDING)
        cdef u8 fits = 0, beyond = <u8>min(max(room + 1, 0), NO_WORD)
        for i in range(ROW):
            fits |= is_below(nexts[i], own_rest[i], missing[i], beyond)
            fits |= is_below(nexts[i], later_rest[i], wrong[i], beyond)
        cdef u32 before = letter_of(self.tree.edges[node]), kind = class_of(before)
        cdef float doubled = cost_of(self.corrector.undoubled, before)
        return fits | (max(nexts[kind], own_rest[kind]) + doubled * STEPS_PER_NAT <= room)

    cdef int plan(self, u32 node, int at, int slips, float cost) except -1:
        """Stack the steps that their edges do not rule out.

        The processor cannot predict which those are, so each is written, and only those count.
        """
        cdef u32 child, first = self.tree.branches[node].first, stop = self.tree.branches[node].stop
        if self.steps.size() < self.planned + 2 * (stop - first):
            self.steps.resize(self.planned + 2 * (stop - first))
        cdef Step *step = self.steps.data() + self.planned
        cdef const Edge *edges = self.tree.edges.data()
        cdef u32 letter, kind, before = letter_of(edges[node]), typed = self.typed[at]
        cdef int later = min(at + 1, self.count)
        cdef const vector[float] *missing = &self.corrector.missing
        cdef const vector[float] *wrong = self.positions[later - 1].wrong
        cdef float doubled = cost_of(self.corrector.undoubled, before)
        cdef float rarest = self.room(slips + 1, cost), room = self.room(slips, cost - ROUNDING)
        cdef float dearest = INFINITY if self.thorough or slips == 0 else FAR_KEY
        # After the last slip, the rest must fit. Before it, anything may.
        cdef const u8 *own_rest = &NO_BOUNDS[0] if slips else &self.rests[at].after[0]
        cdef const u8 *later_rest = &NO_BOUNDS[0] if slips else &self.rests[later].after[0]
        # The next typed letter must fit too, unless the price leaves enough for a slip there.
        cdef u32 own_bit = self.bits[at], later_bit = self.bits[later]
        cdef float own_spare = self.limit - cost - self.slipping[slips][at] + ROUNDING
        cdef float later_spare = self.limit - cost - self.slipping[slips][later] + ROUNDING
        if at == 0 and not self.thorough:
            own_bit, own_spare = 0, -INFINITY
        if at == self.count:
            later_bit, later_spare = 0, -INFINITY
        cdef float price
        cdef u8 rarity
        for child in range(first, stop):
            rarity, letter = rarity_of(edges[child]), letter_of(edges[child])
            if rarity > rarest:
                break
            if letter > self.last_letter:
                continue
            kind = class_of(letter)
            price = doubled if letter == before else cost_of(missing[0], letter)
            step[0] = Step(child, at, price)
            step += ((edges[child].next & own_bit != 0) | (price <= own_spare)) & (
                max(rarity, own_rest[kind]) + price * STEPS_PER_NAT <= room
            )
            price = cost_of(wrong[0], letter)
            step[0] = Step(child, later, price)
            step += ((edges[child].next & later_bit != 0) | (price <= later_spare)) & (
                max(rarity, later_rest[kind]) + price * STEPS_PER_NAT <= room
            ) & (letter != typed) & (price < dearest)
        self.planned = step - self.steps.data()
        return 0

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
