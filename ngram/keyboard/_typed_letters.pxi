# Work out what a search for slips needs to know of the typed letters, before it starts.

from ngram.keyboard.costs import KINDS

from libc.math cimport INFINITY

cdef enum:
    LONGEST_CORRECTED = 64

cdef float SWAPPED_APART = KINDS["swapped apart"]
cdef float ROUNDING = 1e-3  # a bound and a cost are summed in different orders

# A slip that takes the typed letters before `stop` for the `meant` ones, which may be none.
cdef struct Move:
    u32 meant[4]
    u8 count, stop
    u8 first_class, last_class  # of the meant letters
    float cost
    Tail tail  # the meant letters, and the typed ones from `stop`

# What the search needs to know of one typed letter.
cdef struct Position:
    const vector[float] *wrong
    const vector[u8] *is_accent
    ByClass least_wrong
    u32 first_move, stop_move  # those that start here
    float cheapest_move
    float to_end[2]  # the least that one costs with a whole word, and with an unfinished one


cdef class TypedLetters:
    """Holds the slips that may be at each typed letter, and bounds on the words that may fit."""

    cdef Corrector corrector
    cdef WordTree tree
    cdef int count
    cdef u32 typed[LONGEST_CORRECTED + 1]
    cdef Position positions[LONGEST_CORRECTED]
    cdef u32 bits[LONGEST_CORRECTED + 1]  # the bit that an edge needs to fit without a slip
    cdef Rest ends[LONGEST_CORRECTED + 1]
    cdef Rest holds[LONGEST_CORRECTED + 1]
    cdef Tail tails[LONGEST_CORRECTED + 1]
    cdef vector[Move] moves
    cdef u32 last_letter  # a word typed in ASCII was not meant in another script
    cdef u32 exact  # the branch of the letters as typed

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
