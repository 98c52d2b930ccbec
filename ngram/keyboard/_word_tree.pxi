# The prefix index as a tree that knows the commonest word below each branch.

from ngram.keyboard.slips import bare_letter

from libc.math cimport exp, log
from libc.string cimport memset

from ngram._types cimport u16

cdef enum:
    LENGTHS = 15
    STEPS_PER_NAT = 4
    NO_WORD = 255
    RAREST = 254
    LONGEST_ENDING = 7
    INFIX = 4  # letters, of 16 bits each
    FEWER_INFIXES = 3  # their table is indexed by this many bits less than that of endings
    LONGEST_MEASURED = 255
    UNOPENED = 0xFFFFFFFF
    MARKED = 26  # the class of apostrophes and of all letters beyond ASCII
    ANY_LETTER = 27  # the class that no branch rules out
    CLASSES = 28

# A rarity is minus the logarithm of a word's frequency, in steps.
cdef struct Branch:
    u32 letter
    u32 first, stop  # its branches, the commonest first
    u8 own  # the rarity of the word that ends here
    u8 least[LENGTHS]  # the least rarity among the words with at least so many more letters
    u8 next[CLASSES]  # the least rarity among the words whose next letter is of each class
    Prefix prefix


cdef u64 SCATTER = 0x9E3779B97F4A7C15ULL


cdef extern from "<algorithm>" namespace "std" nogil:
    void sort(Branch *, Branch *, bint (*)(const Branch &, const Branch &) noexcept nogil)


cdef bint commoner(const Branch &one, const Branch &other) noexcept nogil:
    return (one.least[0] << 22 | one.letter) < (other.least[0] << 22 | other.letter)


cdef inline bint is_marked(u32 letter) noexcept:
    return letter >= FIRST_BEYOND_ASCII or letter == APOSTROPHE


cdef inline u32 class_of(u32 letter) noexcept:
    return MARKED if is_marked(letter) else letter % MARKED


@cython.final
cdef class WordTree:
    """The words of a prefix index, as a tree of letters.

    A branch is opened on its first visit, which moves `branches`. The GIL guards that.
    """

    cdef PrefixIndex index
    cdef vector[Branch] branches
    cdef vector[u32] letters  # each branch's letter, close together for searching
    cdef vector[u8] rarities, lengths  # by place
    cdef vector[u8] endings  # the least rarity of the words that end alike, by the hash
    cdef vector[u8] infixes  # the same for the words that hold the same few letters anywhere
    cdef int shift
    cdef unordered_map[u32, u32] bare  # letters without their accents, once asked for

    def __cinit__(self, PrefixIndex index not None, const u8[::1] rarities, u8 rarity):
        """Make the root. `rarities` is by word id; if it is None, every word has `rarity`."""
        cdef Prefix every = index.starting_with("")
        cdef u32 place
        if rarities is not None and index.stop_id > <u64>rarities.shape[0]:
            raise IndexError("a word is outside the vocabulary")
        self.index = index
        self.rarities.resize(every.stop, rarity)
        self.lengths.resize(every.stop)
        self.shift = 60 - int(every.stop // 2).bit_length()
        self.endings.resize(1ULL << 64 - self.shift, NO_WORD)
        self.infixes.resize(self.endings.size() >> FEWER_INFIXES, NO_WORD)
        for place in range(every.stop):
            if rarities is not None:
                self.rarities[place] = rarities[index.ids[place]]
            self.measure(place)
        self.branches.reserve(every.stop)
        self.branches.push_back(self.branch(every, END, 0))
        self.letters.push_back(END)

    cdef inline u32 unaccented(self, u32 letter) except? 0:
        if letter < FIRST_BEYOND_ASCII:
            return letter
        if not self.bare.count(letter):
            self.bare[letter] = ord(bare_letter(chr(letter - 1))) + 1
        return self.bare[letter]

    cdef int measure(self, u32 place) except -1:
        cdef u32 letters[LONGEST_MEASURED]
        cdef u32 letter, depth = 0
        cdef int at, taken = 0, length = 0
        cdef u64 ending = 0, infix = 0
        cdef u8 *least
        while length < LONGEST_MEASURED:
            letters[length] = letter = self.index.letter(place, depth)
            if letter == END:
                break
            depth += 1 + (letter > 0x80) + (letter > 0x800) + (letter > 0x10000)
            length += 1
        self.lengths[place] = length
        for at in range(length - 1, -1, -1):
            if letters[at] == APOSTROPHE:
                continue
            letter, taken = self.unaccented(letters[at]), taken + 1
            ending, infix = (ending + letter) * SCATTER, infix << 16 ^ <u16>letter
            if taken <= LONGEST_ENDING:
                least = &self.endings[ending >> self.shift]
                least[0] = min(least[0], self.rarities[place])
            if taken >= INFIX:
                least = &self.infixes[infix * SCATTER >> self.shift + FEWER_INFIXES]
                least[0] = min(least[0], self.rarities[place])
        return 0

    cdef int bound_rests(self, const u32 *letters, int count, u8 *ends, u8 *holds) except -1:
        """Bound the rarity of the words that end in letters[at:], and of those that hold them.

        The bounds go in ends[at] and holds[at]. Accents and apostrophes are ignored.
        """
        cdef u64 ending = 0, infix = 0
        cdef u32 letter
        cdef int at, taken = 0
        ends[count] = holds[count] = 0
        for at in range(count - 1, -1, -1):
            ends[at], holds[at] = ends[at + 1], holds[at + 1]
            if letters[at] == APOSTROPHE:
                continue
            letter, taken = self.unaccented(letters[at]), taken + 1
            ending, infix = (ending + letter) * SCATTER, infix << 16 ^ <u16>letter
            if taken >= INFIX:
                holds[at] = max(
                    holds[at], self.infixes[infix * SCATTER >> self.shift + FEWER_INFIXES]
                )
            if taken <= LONGEST_ENDING:
                ends[at] = max(ends[at], self.endings[ending >> self.shift])
            ends[at] = max(ends[at], holds[at])
        return 0

    cdef Branch branch(self, Prefix prefix, u32 letter, int length) noexcept:
        cdef Branch made
        cdef u32 place
        cdef int more
        cdef u8 *least
        made.prefix, made.letter, made.own = prefix, letter, NO_WORD
        made.first, made.stop = UNOPENED, length
        memset(made.least, NO_WORD, LENGTHS)
        memset(made.next, NO_WORD, CLASSES)
        made.next[ANY_LETTER] = 0
        for place in range(prefix.start, prefix.stop):
            letter = self.index.letter(place, prefix.depth)
            least = &made.own if letter == END else &made.next[class_of(letter)]
            least[0] = min(least[0], self.rarities[place])
            more = min(max(self.lengths[place] - length, 0), LENGTHS - 1)
            made.least[more] = min(made.least[more], self.rarities[place])
        for more in range(LENGTHS - 1, 0, -1):
            made.least[more - 1] = min(made.least[more - 1], made.least[more])
        return made

    cdef inline int open(self, u32 node) except -1:
        return self.make_branches(node) if self.branches[node].first == UNOPENED else 0

    cdef int make_branches(self, u32 node) except -1:
        """Make a node's branches. Until then, its `stop` holds the number of letters before it."""
        cdef Branch parent = self.branches[node]
        cdef Prefix longer, rest = parent.prefix
        cdef u32 letter, child, first = self.branches.size()
        rest.start += parent.own != NO_WORD
        while rest.start < rest.stop:
            letter = self.index.letter(rest.start, rest.depth)
            longer = self.index.first_branch(rest, letter)
            rest.start = longer.stop
            self.branches.push_back(self.branch(longer, letter, parent.stop + 1))
        parent.first, parent.stop = first, self.branches.size()
        self.branches[node] = parent
        sort(self.branches.data() + first, self.branches.data() + parent.stop, commoner)
        for child in range(first, parent.stop):
            self.letters.push_back(self.branches[child].letter)
        return 0

    cdef inline u32 child(self, u32 node, u32 letter, float rarest) except? 0xFFFFFFFF:
        """Return the node's branch for a letter, or 0 (the root) if there is none.

        A branch whose words are all rarer than `rarest` may count as none.
        """
        cdef u32 child
        if self.branches[node].next[class_of(letter)] > rarest:
            return 0
        self.open(node)
        for child in range(self.branches[node].first, self.branches[node].stop):
            if self.letters[child] == letter:
                return child
        return 0

    cdef inline u32 descend(
        self, u32 node, const u32 *letters, size_t count, float rarest
    ) except? 0xFFFFFFFF:
        cdef size_t i
        for i in range(count):
            node = self.child(node, letters[i], rarest)
            if node == 0:
                break
        return node

    cdef inline u32 word(self, u32 node) noexcept:
        return self.index.ids[self.branches[node].prefix.start]
