# The prefix index as a tree that knows the commonest word below each branch.

from ngram.keyboard.slips import bare_letter

from libc.math cimport exp, log
from libc.string cimport memchr, memcpy, memset
from libcpp cimport algorithm
from libcpp.unordered_map cimport unordered_map

from ngram._types cimport u16
from ngram.store._bits cimport prefetch
from ngram.system._huge_pages cimport HugePages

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
    ROW = 32  # bytes, so that the processor takes all classes at once
    LETTER_BITS = 22

# A rarity is minus the logarithm of a word's frequency, in steps.
cdef extern from *:
    """
    struct alignas(64) Branch {  // one line of the processor's cache
        uint32_t first, stop;
        uint32_t start_place, stop_place;
        uint8_t own, least[15], next[32];
    };
    """
    ctypedef struct Branch:
        u32 first, stop  # its branches, the commonest first
        u32 start_place, stop_place  # of its words in the index
        u8 own  # the rarity of the word that ends here
        u8 least[LENGTHS]  # the least rarity among the words with at least so many more letters
        u8 next[ROW]  # the least rarity among the words whose next letter is of each class

# The little that a search needs to know of a branch to pass it by.
cdef struct Edge:
    u32 key  # the least rarity and the letter
    u32 next  # `bit_of` each letter that can come next, past any apostrophes
    u32 marked  # the same, where that takes an apostrophe or a letter beyond ASCII
    u32 stem  # the hash of the letters from the root to here

# The last letters of a word. The word's hash is that of its first letters, times `scale`, plus
# `hashed`. Hashes ignore accents and apostrophes.
cdef struct Tail:
    u32 scale, hashed

# Lower bounds on the rarity of the words that have some letters, by the class of the letter before
# them. MARKED has the bound for any letter.
cdef struct Rest:
    u8 after[ROW]


cdef u64 SCATTER = 0x9E3779B97F4A7C15ULL
cdef u32 RADIX = 0x2C9277B5
cdef u8 NO_BOUNDS[ROW]  # zeros


cdef inline u32 letter_of(Edge edge) noexcept:
    return edge.key & (1 << LETTER_BITS) - 1


cdef inline u8 rarity_of(Edge edge) noexcept:
    return edge.key >> LETTER_BITS


cdef inline bint is_marked(u32 letter) noexcept:
    return letter >= FIRST_BEYOND_ASCII or letter == APOSTROPHE


cdef u8 CLASSES[FIRST_BEYOND_ASCII + 1]
CLASSES = [MARKED if is_marked(each) else each % MARKED for each in range(FIRST_BEYOND_ASCII + 1)]


cdef inline u32 class_of(u32 letter) noexcept:
    return CLASSES[min(letter, <u32>FIRST_BEYOND_ASCII)]


cdef inline u64 sieve_bits(u64 mixed) noexcept:
    cdef u64 one = 1
    return one << (mixed >> 14 & 63) | one << (mixed >> 20 & 63) | one << (mixed >> 26 & 63)


@cython.final
cdef class WordTree:
    """The words of a prefix index, as a tree of letters.

    A branch is opened on its first visit, which moves `branches`. The GIL guards that.
    """

    cdef PrefixIndex index
    cdef vector[Branch, HugePages[Branch]] branches
    cdef vector[Edge, HugePages[Edge]] edges  # the one that leads to each branch
    cdef vector[u8] alikes  # by branch: the last byte of its letter, without any accent
    cdef vector[u8] rarities, lengths  # by place
    # The least rarity of the words that end alike. The hash of all but the first of those letters
    # picks a row, so that one visit to memory gives the bounds for every first letter.
    cdef vector[u8, HugePages[u8]] endings
    cdef vector[u8] infixes  # the same for the words that hold the same few letters anywhere
    cdef int shift
    cdef vector[u64] sieve  # a Bloom filter of the whole words
    cdef vector[Branch] made  # those of the node being opened
    cdef vector[Edge] made_edges
    cdef vector[u64] order  # the key of each one's edge, and then its place in `made`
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
        self.endings.resize((1ULL << 64 - self.shift) + ROW, NO_WORD)
        self.infixes.resize((1ULL << 64 - self.shift - FEWER_INFIXES) + ROW, NO_WORD)
        self.sieve.resize(every.stop // 5 + 1)  # 13 bits for each word
        for place in range(every.stop):
            if rarities is not None:
                self.rarities[place] = rarities[index.ids[place]]
            self.measure(place)
        self.branches.reserve(every.stop)
        self.edges.reserve(every.stop)
        self.make_branch(every, END, 0, 0)
        self.branches.push_back(self.made[0])
        self.edges.push_back(self.made_edges[0])
        self.alikes.push_back(END)

    cdef inline u32 unaccented(self, u32 letter) except? 0:
        if letter < FIRST_BEYOND_ASCII:
            return letter
        if not self.bare.count(letter):
            self.bare[letter] = ord(bare_letter(chr(letter - 1))) + 1
        return self.bare[letter]

    cdef inline u32 bit_of(self, u32 letter) except? 0:
        return <u32>1 << self.unaccented(letter) % MARKED

    cdef int measure(self, u32 place) except -1:
        cdef u32 letters[LONGEST_MEASURED]
        cdef u32 letter, depth = 0
        cdef int at, taken = 0, length = 0
        cdef u64 ending = 0, infix = 0
        cdef Tail whole = Tail(1, 0)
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
            if taken <= LONGEST_ENDING:
                least = self.ending_row(ending) + letter % MARKED
                least[0] = min(least[0], self.rarities[place])
            if taken >= INFIX:
                least = self.infix_row(infix) + letter % MARKED
                least[0] = min(least[0], self.rarities[place])
            ending, infix = (ending + letter) * SCATTER, infix << 16 ^ <u16>letter
            whole = Tail(whole.scale * RADIX, whole.hashed + letter * whole.scale)
        self.sieve_row(whole.hashed * SCATTER)[0] |= sieve_bits(whole.hashed * SCATTER)
        return 0

    cdef inline u64 *sieve_row(self, u64 mixed) noexcept:
        return &self.sieve[(mixed >> 32) * self.sieve.size() >> 32]

    cdef inline bint may_spell(self, u32 node, Tail tail) noexcept:
        """Tell whether a branch's letters and a tail may make a word, without following them."""
        cdef u64 mixed = <u32>(self.edges[node].stem * tail.scale + tail.hashed) * SCATTER
        return sieve_bits(mixed) & ~self.sieve_row(mixed)[0] == 0

    cdef inline int prepend(self, const u32 *letters, int count, Tail *tail) except -1:
        cdef int at
        for at in range(count - 1, -1, -1):
            if letters[at] != APOSTROPHE:
                tail.hashed += self.unaccented(letters[at]) * tail.scale
                tail.scale *= RADIX
        return 0

    cdef inline u8 *ending_row(self, u64 ending) noexcept:
        return &self.endings[ending >> self.shift]

    cdef inline u8 *infix_row(self, u64 infix) noexcept:
        """Find the row of the last three letters that were shifted into `infix`."""
        return &self.infixes[(infix << 16) * SCATTER >> self.shift + FEWER_INFIXES]

    cdef int bound_rests(self, const u32 *letters, int count, Rest *ends, Rest *holds) except -1:
        """Bound the rarity of the words that end in letters[at:], and of those that hold them.

        The bounds go in ends[at] and holds[at]. Accents and apostrophes are ignored.
        """
        cdef u64 ending = 0, infix = 0
        cdef u32 letter
        cdef u8 least_end = 0, least_held = 0
        cdef int at, i, taken = 0
        cdef Rest end, held  # copies, which the compiler knows not to overlap
        for at in range(count, -1, -1):
            if at < count and letters[at] != APOSTROPHE:
                letter, taken = self.unaccented(letters[at]), taken + 1
                least_end = ends[at + 1].after[letter % MARKED]
                least_held = holds[at + 1].after[letter % MARKED]
                ending, infix = (ending + letter) * SCATTER, infix << 16 ^ <u16>letter
            memcpy(&end, self.ending_row(ending) if taken < LONGEST_ENDING else NO_BOUNDS, ROW)
            memcpy(&held, self.infix_row(infix) if taken + 1 >= INFIX else NO_BOUNDS, ROW)
            for i in range(ROW):
                held.after[i] = max(least_held, held.after[i])
                end.after[i] = max(least_end, end.after[i], held.after[i])
            ends[at], holds[at] = end, held
            ends[at].after[MARKED], holds[at].after[MARKED] = least_end, least_held
        return 0

    cdef int make_branch(self, Prefix prefix, u32 last, int length, u32 stem) except -1:
        cdef Branch made
        cdef u32 place, letter, depth, seen = END, bit = 0
        cdef Edge edge = Edge(0, 1 << ANY_LETTER, 0, stem)
        cdef int more
        cdef bint has_mark
        cdef u8 *least
        made.start_place, made.stop_place = prefix.start, prefix.stop
        made.first, made.stop, made.own = UNOPENED, prefix.depth << 16 | length, NO_WORD
        memset(made.least, NO_WORD, LENGTHS)
        memset(made.next, NO_WORD, ROW)
        made.next[ANY_LETTER] = 0
        for place in range(prefix.start, prefix.stop):
            more = max(self.lengths[place] - length, 0)
            letter = self.index.letter(place, prefix.depth) if more else <u32>END
            least = &made.own if letter == END else &made.next[class_of(letter)]
            least[0] = min(least[0], self.rarities[place])
            more = min(more, LENGTHS - 1)
            made.least[more] = min(made.least[more], self.rarities[place])
            depth, has_mark = prefix.depth, is_marked(letter)
            while letter == APOSTROPHE:
                depth += 1
                letter = self.index.letter(place, depth)
            if letter != seen:
                seen, bit = letter, 0 if letter == END else self.bit_of(letter)
            edge.next |= bit
            edge.marked |= has_mark * (bit | 1 << ANY_LETTER)
        for more in range(LENGTHS - 1, 0, -1):
            made.least[more - 1] = min(made.least[more - 1], made.least[more])
        edge.key = made.least[0] << LETTER_BITS | last
        self.order.push_back(<u64>edge.key << 32 | self.made.size())
        self.made.push_back(made)
        self.made_edges.push_back(edge)
        return 0

    cdef inline int open(self, u32 node) except -1:
        return self.make_branches(node) if self.branches[node].first == UNOPENED else 0

    cdef inline void fetch_edges(self, u32 node) noexcept:
        """Ask memory for the edges that leave a node, if it has been opened."""
        prefetch(self.edges.data() + min(<size_t>self.branches[node].first, self.edges.size()))

    cdef int open_top(self, u32 node, int levels) except -1:
        cdef u32 child
        self.open(node)
        if levels > 1:
            for child in range(self.branches[node].first, self.branches[node].stop):
                self.open_top(child, levels - 1)
        return 0

    cdef int make_branches(self, u32 node) except -1:
        """Make a node's branches. Until then, its `stop` counts its bytes and its letters."""
        cdef Branch parent = self.branches[node]
        cdef Prefix longer, rest = Prefix(parent.start_place, parent.stop_place, parent.stop >> 16)
        cdef u32 letter, stem
        cdef u64 key
        self.made.clear()
        self.made_edges.clear()
        self.order.clear()
        rest.start += parent.own != NO_WORD
        while rest.start < rest.stop:
            letter = self.index.letter(rest.start, rest.depth)
            longer = self.index.first_branch(rest, letter)
            rest.start = longer.stop
            stem = self.edges[node].stem
            if letter != APOSTROPHE and letter != END:
                stem = stem * RADIX + self.unaccented(letter)
            self.make_branch(longer, letter, <u16>parent.stop + 1, stem)
        algorithm.sort(self.order.begin(), self.order.end())
        parent.first = self.branches.size()
        for key in self.order:
            self.branches.push_back(self.made[<u32>key])
            self.edges.push_back(self.made_edges[<u32>key])
            letter = letter_of(self.edges.back())
            self.alikes.push_back(<u8>self.unaccented(letter))
        parent.stop = self.branches.size()
        self.branches[node] = parent
        return 0

    cdef inline u32 child(self, u32 node, u32 letter, float rarest) except? 0xFFFFFFFF:
        """Return the node's branch for a letter, or 0 (the root) if there is none.

        A branch whose words are all rarer than `rarest` may count as none.
        """
        cdef u32 child
        if self.branches[node].next[class_of(letter)] > rarest:
            return 0
        self.open(node)
        prefetch(self.branches.data() + self.branches[node].first)  # the two likeliest
        prefetch(<const u8 *>(self.branches.data() + self.branches[node].first) + sizeof(Branch))
        for child in range(self.branches[node].first, self.branches[node].stop):
            if letter_of(self.edges[child]) == letter:
                return child
        return 0

    cdef inline u32 next_alike(self, u32 node, u32 after, u32 letter, float rarest) except? 0:
        """Find an open node's next branch that may have this letter with any accent, or else 0."""
        cdef u8 bare = <u8>self.unaccented(letter)
        cdef u32 start = max(after + 1, self.branches[node].first), stop = self.branches[node].stop
        cdef const u8 *found = <const u8 *>memchr(self.alikes.data() + start, bare, stop - start)
        if found == NULL or rarity_of(self.edges[found - self.alikes.data()]) > rarest:
            return 0
        return found - self.alikes.data()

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
        return self.index.ids[self.branches[node].start_place]
