"""The word lists of a TextSettings, compiled for lookups without the GIL."""

# The traits of a spelling.
cdef enum:
    BLOCKED = 1
    IN_PHRASE = 2
    ENDS_PHRASE = 4
    CONTEXT_MARK = 8
    OPENING_MARK = 16
    CAPITALISED = 32
    ABBREVIATED = 64  # a full stop after it ends no sentence
    ABBREVIATED_BEFORE_NUMBER = 128

cdef enum:
    MAX_PHRASE = 128  # tokens
    OPENING_BITS = 14

# Which part of a hyphenated word may stand in a phrase.
cdef enum HyphenPart:
    WHOLE
    FIRST_PART
    LAST_PART


# An entry's roles are the traits that it gives to a spelling, and these.
cdef enum:
    ABBREVIATED_IF_CAPITALISED = 256
    ALLOWED = 512
    LITERAL = 1024
    ENDING = 2048

cdef enum:
    LISTED = BLOCKED | IN_PHRASE | ENDS_PHRASE
    MAX_LITERAL = 64  # bytes
    MAX_DOTTED_ABBREVIATION = 12
    MAX_LOOK_BACK = 12  # bytes: four characters of Chinese, Japanese or Thai
    WATCHED = 1  # in literal_lengths; a needless search for a literal of one byte is harmless


cdef inline const u8* run_end(const u8* at, const u8* end, u32* code, int* size) noexcept nogil:
    """Read a letter with its repeats, or one other character."""
    cdef u32 following = 0
    cdef const u8* after
    at = decode(at, end, code)
    size[0] = 1
    while at < end:
        after = decode(at, end, &following)
        if following != code[0] or properties(following) & KIND_BITS != LETTER:
            break
        size[0] += 1
        at = after
    return at


cdef string skeleton_of(const u8* at, const u8* end) noexcept nogil:
    """Return a word with each repeated letter written once."""
    cdef string skeleton
    cdef u32 code = 0
    cdef int size = 0
    while at < end:
        at = run_end(at, end, &code, &size)
        encode(code, skeleton)
    return skeleton


cdef inline bint may_be_stretched(const u8* at, const u8* end) noexcept nogil:
    cdef Py_ssize_t i
    for i in range(end - at - 2):
        if at[i] >= 0x80 or (at[i] == at[i + 1]) & (at[i] == at[i + 2]):
            return True
    return end - at > 2 and (end - 1)[0] == (end - 2)[0]


cdef bint stretches(
    const u8* at, const u8* end, const u8* entry, const u8* entry_end
) noexcept nogil:
    """Tell whether a word is a listed entry with some of its letters drawn out.

    A doubled letter often makes another word (`annal`, `assess`). So it takes three of a letter,
    or the doubling of a last letter that spelling seldom doubles.
    """
    cdef u32 code = 0
    cdef int size = 0, entry_size = 0, runs = 0
    cdef bint tripled = False
    cdef bint doubled_inside = False
    while at < end:
        doubled_inside |= size > entry_size
        entry = run_end(entry, entry_end, &code, &entry_size)
        at = run_end(at, end, &code, &size)
        if size < entry_size:
            return False
        tripled |= size > entry_size and size >= 3
        runs += 1
    return tripled or runs >= 4 and not doubled_inside and is_one_of(code, "bcdghkmptwxy")


cdef int shape_traits(const u8* at, const u8* end, bint has_ordinals) noexcept nogil:
    cdef u32 code = 0
    cdef Character c = character_at(at, end)
    cdef int traits = CONTEXT_MARK
    if c.kind == LETTER:
        decode(at, end, &code)
        if not properties(code) & UPPER:
            return 0
        return CAPITALISED | (ABBREVIATED if c.next == end else 0)
    if c.kind == DIGIT:
        if has_ordinals and end - at <= 2 and c'0' <= (end - 1)[0] <= c'9':
            return ABBREVIATED
        return 0
    if c.kind >= LEFT_BRACKET:
        traits |= OPENING_MARK
    while HYPHEN <= c.kind <= LEFT_QUOTE or c.code == c'`' or c.code == 0x2018:
        if c.next == end:
            return traits
        c = character_at(c.next, end)
    return 0


cdef inline u32 opening_hash(u32 window) noexcept nogil:
    return <u32>(window * 0x9E3779B1U) >> (32 - OPENING_BITS)


cdef inline u32 opening_at(const u8* at, size_t length) noexcept nogil:
    """Return the hash of the first four bytes, or of three if there are no more."""
    cdef u32 window = at[0] << 16 | at[1] << 8 | at[2]
    return opening_hash(window << 8 | at[3] if length > 3 else window)


cdef bint is_unspaced(str word) except -1:
    cdef Py_UCS4 code
    for code in word:
        if properties(code) & KIND_BITS == UNSPACED:
            return True
    return False


@cython.final
cdef class Lexicon:
    """The compiled word lists, which are filled once and then only read.

    Words are in lower case.
    """

    cdef Alphabet alphabet
    cdef StringTable entries  # listed words, the words of listed phrases, and abbreviations
    cdef vector[u32] roles  # of each entry
    cdef unordered_map[string, vector[u32]] entries_by_skeleton
    cdef StringTable phrase_steps  # a trie of phrases from their last word: see phrase_step
    cdef vector[u8] completes_phrase  # for each step
    cdef u64 literal_lengths[256]  # by first byte: bit n - 1 is set if a literal has n bytes
    cdef bint has_ordinals
    cdef bint tokenized
    cdef bint respellings
    cdef bint ignores_joiners
    cdef Py_ssize_t look_back  # bytes by which an innocent word may begin before an unspaced root
    cdef vector[Node] patterns  # roots, innocent words, and the entries that may be respelled
    cdef u8 root_openings[1 << OPENING_BITS]  # by opening_at: may a root begin so?

    def __cinit__(self, settings=None):
        self.entries = StringTable()
        self.phrase_steps = StringTable()
        self.alphabet = Alphabet() if settings is None else alphabet_of(settings)
        if settings is None:
            return
        self.ignores_joiners = rule_bits(settings.rules) & INVISIBLES != 0
        for entry in settings.endings:
            self.enter(entry, ENDING)
        for entry in settings.abbreviations:
            self.abbreviate(entry)
        self.tokenized = settings.tokenized
        self.look_back = MAX_LOOK_BACK if rule_bits(settings.rules) & INNER_ROOTS else 0
        self.respellings = settings.respellings and len(settings.blocked) > 0
        if not self.respellings:
            return
        for byte in range(256):
            self.patterns.push_back(Node(0, 0, byte, 0))
        for root in settings.roots:
            self.add(root, ROOT)
            self.add_respellings(root.strip("*"))
        for word in settings.innocent:
            self.allow(word)

    cdef void drop_joiners(self, string& word) noexcept nogil:
        """Make a word comparable with the lists: it reads the same with a joiner as without."""
        cdef const u8* text = <const u8*>word.data()
        cdef size_t at = word.size() if self.ignores_joiners else 0
        while at:
            at -= 1
            if text[at] == 0xE2 and NON_JOINER <= code_at(text + at, text + word.size()) <= JOINER:
                word.erase(at, 3)

    cdef int add(self, str pattern, u8 kind) except -1:
        """Add a word, or with `*` at an end, a part of one."""
        cdef str letters = pattern.strip("*")
        if not letters:
            return 0
        cdef bint unspaced = is_unspaced(letters)
        cdef string text = letters.encode()
        cdef size_t i
        self.drop_joiners(text)
        for i in range(text.size()):
            if is_edge(text[i]):
                text[i] = c' '
        if not unspaced and not pattern.startswith("*"):
            text.insert(0, 1, c' ')
        if not unspaced and not pattern.endswith("*"):
            text.push_back(c' ')
        cdef const u8* start = <const u8*>text.data()
        if kind == ROOT and text.size() >= 3:
            self.root_openings[opening_at(start, 3 if unspaced else text.size())] = True
            if unspaced:
                self.watch(letters)
        return add_pattern(self.patterns, start, start + text.size(), kind)

    cdef int add_respellings(self, str word) except -1:
        # An edge in `s&m` would match that of `S.M.` too.
        if word and not ("&" in word or "." in word or "/" in word or is_unspaced(word)):
            self.add(word, ENTRY)
            self.watch(word)
        return 0

    cdef int watch(self, str word) except -1:
        """Have the lexer ask `literal_end` wherever this word may begin."""
        for first in (word[0], self.alphabet.upper(word[0])):
            self.literal_lengths[first.encode()[0]] |= WATCHED
        return 0

    cdef u32 enter(self, str word, u32 role) except? 0:
        cdef string encoded = word.encode()
        self.drop_joiners(encoded)
        cdef const u8* text = <const u8*>encoded.data()
        cdef u32 entry = strings_add(&self.entries.table, text, encoded.size())
        if entry == self.roles.size():
            self.roles.push_back(0)
            self.entries_by_skeleton[skeleton_of(text, text + encoded.size())].push_back(entry)
        self.roles[entry] |= role
        return entry

    def block(self, list words):
        """List a word, or the words of a phrase."""
        cdef i64 key[2]
        self.enter("-".join(words), BLOCKED)
        if self.respellings:
            if len(words) == 1:
                self.add_respellings(words[0])
            # A segmenter's token holds what raw text reads as a phrase.
            if self.tokenized and is_unspaced("".join(words)):
                self.add("".join(words), ROOT)
        if not 1 < len(words) <= MAX_PHRASE:
            return
        key[0] = -1
        for word in reversed(words):
            key[1] = self.enter(word, IN_PHRASE | (ENDS_PHRASE if key[0] < 0 else 0))
            key[0] = strings_add(&self.phrase_steps.table, <const u8*>key, sizeof(key))
        self.completes_phrase.resize(self.phrase_steps.table.size)
        self.completes_phrase[key[0]] = True

    def block_literal(self, str text):
        """List something with symbols in it, like `a$$`, that would not be read as one word."""
        cdef bytes encoded = text.encode()
        self.enter(text, BLOCKED | LITERAL)
        if 0 < len(encoded) <= MAX_LITERAL:
            for first in (encoded[0], encoded.upper()[0]):
                self.literal_lengths[first] |= 1ULL << <int>(len(encoded) - 1)

    def allow(self, str word):
        """Exempt a word that a listed one or a root would match."""
        self.enter(word, ALLOWED)
        if self.respellings:
            self.add(word, INNOCENT)

    def abbreviate(self, str entry):
        """Add `dr.`; `Mass.`, only with its capital; `no.#`, only before a number; or `#.`."""
        if entry == "#.":
            self.has_ordinals = True
        elif entry.endswith(".#"):
            self.enter(entry.removesuffix(".#").lower(), ABBREVIATED_BEFORE_NUMBER)
        else:
            role = ABBREVIATED if entry.islower() else ABBREVIATED_IF_CAPITALISED
            self.enter(entry.removesuffix(".").lower(), role)

    cdef u32 role_of(self, const u8* word, size_t length) noexcept nogil:
        cdef i64 entry = strings_find(&self.entries.table, word, length)
        return self.roles[entry] if entry >= 0 else 0

    cdef int traits(self, const u8* spelling, size_t length, string& word) except -1 nogil:
        """Return the traits of a spelling. `word` is scratch space."""
        cdef int traits = shape_traits(spelling, spelling + length, self.has_ordinals)
        if length > 4 * MAX_WORD:
            return traits
        self.alphabet.lower(spelling, spelling + length, word)
        self.drop_joiners(word)
        cdef const u8* start = <const u8*>word.data()
        cdef const u8* end = start + word.size()
        cdef u32 role = self.role_of(start, word.size())
        cdef bint has_punctuation = False
        cdef size_t i
        if role & ABBREVIATED_IF_CAPITALISED and traits & CAPITALISED:
            traits |= ABBREVIATED
        traits |= role & 0xFF
        for i in range(word.size()):
            has_punctuation |= start[i] < c'0'
        if not role & ALLOWED and (has_punctuation or may_be_stretched(start, end)):
            traits |= self.roles_of_parts(start, end)
        if self.respellings and not (role & ALLOWED or traits & BLOCKED) and self.has_root(word):
            traits |= BLOCKED
        return traits

    cdef bint has_root(self, string& word) except -1 nogil:
        """Tell whether a word holds a root, or is an entry in disguise. It may pad `word`."""
        cdef const u8* start = <const u8*>word.data()
        cdef size_t i, letters = 0, digits = 0, symbols = 0
        cdef u32 window = c' '
        cdef u8 byte, suspect = False
        for i in range(word.size() + 1):  # the last byte is the string's NUL, an edge
            byte = start[i]
            if byte < c'a' or c'z' < byte < 0x80:
                digits += not is_edge(byte)
                symbols += is_disguise(byte) and (i > 0 or byte != c'#')
                byte = c' ' if is_edge(byte) else look_alike(byte)
            else:
                letters += 1
            window = window << 8 | byte
            suspect |= self.root_openings[opening_hash(window)]
            suspect |= self.root_openings[opening_hash(window & 0xFFFFFF)]
            suspect |= window & 0xFFFFFF == byte * 0x010101U
        cdef bint disguised = digits + symbols > 0 and letters > digits  # not `A55` or `7*7`
        if not (suspect or disguised) or not letters:
            return False
        if not self.tokenized and character_at(start, start + word.size()).kind == UNSPACED:
            return False  # unspaced_root_end has judged it with the characters that follow
        word.insert(0, 1, c' ')
        word.push_back(c' ')
        start = <const u8*>word.data()
        return holds_pattern(self.patterns.data(), start, start + word.size(), disguised)

    cdef const u8* unspaced_root_end(
        self, const u8* text, const u8* at, const u8* end
    ) noexcept nogil:
        """Find the end of a root at `at` in a text, or NULL if it lies in an innocent word."""
        if end - at < 3 or not self.root_openings[opening_at(at, 3)]:
            return NULL
        if character_at(at, end).kind != UNSPACED:
            return NULL
        cdef const u8* found = pattern_end(self.patterns.data(), at, end, ROOT)
        if not found or character_at(found, end).kind == COMBINING:
            return NULL
        if is_excused(self.patterns.data(), at - min(at - text, self.look_back), end, at, found):
            return NULL
        return found

    cdef int roles_of_parts(self, const u8* start, const u8* end) except -1 nogil:
        """Return the roles in which the word, or any run of its hyphenated parts, is listed."""
        cdef const u8* first = start
        cdef const u8* last
        cdef int found = 0
        cdef i64 entry
        while first < end:
            last = first
            while last < end:
                last = next_byte(last + 1, end, c'-')
                entry = self.match(first, last, LISTED)
                if entry >= 0:
                    found |= self.roles[entry] & LISTED
            first = next_byte(first, end, c'-') + 1
        return found

    cdef i64 match(self, const u8* at, const u8* end, u32 role) except -2 nogil:
        """Find the word's entry in this role, ignoring `#`, `l'`, `'s` and drawn-out letters."""
        cdef i64 entry = strings_find(&self.entries.table, at, end - at)
        if entry >= 0 and self.roles[entry] & (role | ALLOWED):
            return entry if self.roles[entry] & role else -1
        if end - at > 1 and at[0] == c'#':
            return self.match(at + 1, end, role)
        if end - at > 2 and memcmp(end - 2, b"'s", 2) == 0:
            return self.match(at, end - 2, role)
        if end - at > 2 and is_one_of(at[0], "dl") and at[1] == c"'":
            return self.match(at + 2, end, role)
        return self.match_stretched(at, end, role) if may_be_stretched(at, end) else -1

    cdef i64 match_stretched(self, const u8* at, const u8* end, u32 role) except -2 nogil:
        cdef string skeleton = skeleton_of(at, end)
        cdef size_t length = 0
        cdef const u8* text
        cdef i64 entry, found = -1
        if not self.entries_by_skeleton.count(skeleton):
            return -1
        for entry in self.entries_by_skeleton.at(skeleton):
            text = strings_get(&self.entries.table, entry, &length)
            if self.roles[entry] & role and stretches(at, end, text, text + length):
                if found < 0 or self.roles[entry] & BLOCKED:
                    found = entry
        return found

    cdef i64 phrase_entry(self, string& word, HyphenPart part) except -2 nogil:
        """Find this part of `word` among the words of listed phrases, or return -1."""
        self.drop_joiners(word)
        cdef const u8* start = <const u8*>word.data()
        cdef const u8* end = start + word.size()
        if part == FIRST_PART:
            end = next_byte(start, end, c'-')
        while part == LAST_PART and next_byte(start, end, c'-') < end:
            start = next_byte(start, end, c'-') + 1
        return self.match(start, end, IN_PHRASE)

    cdef i64 phrase_step(self, i64 step, i64 entry) noexcept nogil:
        """Go back one word in the trie of phrases, whose root is -1; -1 if no phrase goes on."""
        cdef i64 key[2]
        key[0], key[1] = step, entry
        return strings_find(&self.phrase_steps.table, <const u8*>key, sizeof(key))

    cdef const u8* literal_end(self, const u8* text, const u8* at, const u8* end) noexcept nogil:
        """Find the end of the longest literal, disguised word or unspaced root at `at`."""
        cdef u8 lowered[MAX_LITERAL]
        cdef u64 lengths = self.literal_lengths[at[0]]
        cdef const u8* found = NULL
        cdef Py_ssize_t length = 0
        if self.respellings:
            if at[0] >= 0xE0:
                found = self.unspaced_root_end(text, at, end)
            else:
                found = disguised_end(self.patterns.data(), at, end)
            if found or lengths == WATCHED and not is_edge(at[0]):
                return found
        while lengths and at + length < end:
            lowered[length] = ascii_lower(at[length])
            length += 1
            if lengths & 1 and self.role_of(lowered, length) & LITERAL:
                if not is_alphanumeric(character_at(at + length, end)):
                    found = at + length
            lengths >>= 1
        return found

    cdef const u8* dotted_abbreviation_end(self, const u8* at, const u8* end) noexcept nogil:
        """Return the end of a listed abbreviation like `Ph.D.`, or NULL."""
        cdef u8 lowered[MAX_DOTTED_ABBREVIATION]
        cdef const u8* found = NULL
        cdef Character c = character_at(at, end)
        cdef int length = 0
        cdef bint dotted = False
        while length < MAX_DOTTED_ABBREVIATION and (
            c.kind == LETTER and c.code < 0x80 or c.code == c'.'
        ):
            dotted |= c.code == c'.'
            lowered[length] = ascii_lower(c.code)
            length += 1
            at = c.next
            c = character_at(at, end)
            if dotted and not is_alphanumeric(c) and self.role_of(lowered, length) & ABBREVIATED:
                found = c.next if c.code == c'.' else at
        return found
