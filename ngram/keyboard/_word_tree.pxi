# The prefix index as a tree that knows the commonest word below each branch.

from ngram.keyboard.slips import bare_letter

from libc.math cimport exp, log
from libc.string cimport memset

cdef enum:
    LENGTHS = 15
    STEPS_PER_NAT = 4
    NO_WORD = 255
    LONGEST_ENDING = 7
    LONGEST_MEASURED = 255
    UNOPENED = 0xFFFFFFFF
    MARKED = 31  # the bit of apostrophes and of all letters beyond ASCII

# A rarity is minus the logarithm of a word's frequency, in steps.
cdef struct Branch:
    Prefix prefix
    u32 letter
    u32 first, stop  # its branches, the commonest first
    u32 letter_bits  # a bit for each branch's letter; all are set until it is opened
    u8 own  # the rarity of the word that ends here
    u8 least[LENGTHS]  # the least rarity among the words with at least so many more letters


cdef extern from "<algorithm>" namespace "std" nogil:
    void sort(Branch *, Branch *, bint (*)(const Branch &, const Branch &) noexcept nogil)


cdef bint commoner(const Branch &one, const Branch &other) noexcept nogil:
    return (one.least[0] << 22 | one.letter) < (other.least[0] << 22 | other.letter)


cdef inline bint is_marked(u32 letter) noexcept:
    return letter >= FIRST_BEYOND_ASCII or letter == APOSTROPHE


cdef inline u32 letter_bit(u32 letter) noexcept:
    return 1U << (MARKED if is_marked(letter) else letter % MARKED)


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
        for place in range(every.stop):
            if rarities is not None:
                self.rarities[place] = rarities[index.ids[place]]
            self.measure(place)
        self.branches.reserve(every.stop)
        self.branches.push_back(self.branch(every, END, 0))
        self.letters.push_back(END)

    cdef inline u64 longer_ending(self, u64 ending, u32 letter) except? 0:
        """Add one more letter, counting from the word's end, to a hash that ignores accents."""
        if letter >= FIRST_BEYOND_ASCII:
            if not self.bare.count(letter):
                self.bare[letter] = ord(bare_letter(chr(letter - 1))) + 1
            letter = self.bare[letter]
        return (ending + letter) * 0x9E3779B97F4A7C15ULL

    cdef int measure(self, u32 place) except -1:
        cdef u32 letters[LONGEST_MEASURED]
        cdef u32 letter, depth = 0
        cdef int at, taken = 0, length = 0
        cdef u64 ending = 0
        cdef u8 *least
        while length < LONGEST_MEASURED:
            letters[length] = letter = self.index.letter(place, depth)
            if letter == END:
                break
            depth += 1 + (letter > 0x80) + (letter > 0x800) + (letter > 0x10000)
            length += 1
        self.lengths[place] = length
        for at in range(length - 1, -1, -1):
            if letters[at] != APOSTROPHE and taken < LONGEST_ENDING:
                ending, taken = self.longer_ending(ending, letters[at]), taken + 1
                least = &self.endings[ending >> self.shift]
                least[0] = min(least[0], self.rarities[place])
        return 0

    cdef int bound_endings(self, const u32 *letters, int count, u8 *least) except -1:
        """Set least[at] to a lower bound on the rarity of words that end in letters[at:]."""
        cdef u64 ending = 0
        cdef int at, taken = 0
        least[count] = 0
        for at in range(count - 1, -1, -1):
            least[at] = least[at + 1]
            if letters[at] != APOSTROPHE and taken < LONGEST_ENDING:
                ending, taken = self.longer_ending(ending, letters[at]), taken + 1
                least[at] = max(least[at], self.endings[ending >> self.shift])
        return 0

    cdef Branch branch(self, Prefix prefix, u32 letter, int length) noexcept:
        cdef Branch made
        cdef u32 place
        cdef int more
        made.prefix, made.letter, made.own = prefix, letter, NO_WORD
        made.first, made.stop, made.letter_bits = UNOPENED, length, UNOPENED
        memset(made.least, NO_WORD, LENGTHS)
        for place in range(prefix.start, prefix.stop):
            more = min(max(self.lengths[place] - length, 0), LENGTHS - 1)
            made.least[more] = min(made.least[more], self.rarities[place])
        for more in range(LENGTHS - 1, 0, -1):
            made.least[more - 1] = min(made.least[more - 1], made.least[more])
        if prefix.start < prefix.stop and self.index.letter(prefix.start, prefix.depth) == END:
            made.own = self.rarities[prefix.start]
        return made

    cdef int open(self, u32 node) except -1:
        """Make a node's branches. Until then, its `stop` holds the number of letters before it."""
        cdef Branch parent = self.branches[node]
        cdef Prefix longer, rest = parent.prefix
        cdef u32 letter, child, first = self.branches.size()
        parent.letter_bits = 0
        rest.start += parent.own != NO_WORD
        while rest.start < rest.stop:
            letter = self.index.letter(rest.start, rest.depth)
            longer = self.index.first_branch(rest, letter)
            rest.start = longer.stop
            self.branches.push_back(self.branch(longer, letter, parent.stop + 1))
            parent.letter_bits |= letter_bit(letter)
        parent.first, parent.stop = first, self.branches.size()
        self.branches[node] = parent
        sort(self.branches.data() + first, self.branches.data() + parent.stop, commoner)
        for child in range(first, parent.stop):
            self.letters.push_back(self.branches[child].letter)
        return 0

    cdef inline u32 child(self, u32 node, u32 letter) except? 0xFFFFFFFF:
        """Return the node's branch for a letter, or 0 (the root) if there is none."""
        cdef u32 child
        if self.branches[node].first == UNOPENED:
            self.open(node)
        if self.branches[node].letter_bits & letter_bit(letter):
            for child in range(self.branches[node].first, self.branches[node].stop):
                if self.letters[child] == letter:
                    return child
        return 0

    cdef u32 descend(self, u32 node, const u32 *letters, size_t count) except? 0xFFFFFFFF:
        cdef size_t i
        for i in range(count):
            node = self.child(node, letters[i])
            if node == 0:
                break
        return node

    cdef inline u32 word(self, u32 node) noexcept:
        return self.index.ids[self.branches[node].prefix.start]
