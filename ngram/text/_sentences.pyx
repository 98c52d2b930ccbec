"""Turn text into sentences of spelling ids, with listed words and phrases masked."""

cimport cython
from libc.string cimport memcpy

from ngram._types cimport BOS, EOS, MARKER_COUNT, MASKED, UNKNOWN, i64, u8, u32, u64
from ngram.text._addresses cimport Searched
from ngram.text._characters cimport (
    DIGIT, LETTER, LINE_END, MAX_WORD, SPACE, Character, character_at, is_one_of, lower,
    spell,
)
from ngram.text._lexer cimport (
    FULL_STOP, LINE_BREAK, MARK, MASK, SENTENCE_END, WORD, Lexeme, Lexer, next_lexeme,
)
from ngram.text._lexicon cimport (
    ABBREVIATED, ABBREVIATED_BEFORE_NUMBER, BLOCKED, CAPITALISED, ENDS_PHRASE, FIRST_PART,
    IN_PHRASE, LAST_PART, MAX_PHRASE, OPENING_MARK, WHOLE, Lexicon,
)
from ngram.text._strings cimport (
    StringTable, hash_of, head_of, strings_add, strings_append, strings_get, strings_probe,
)

from ngram.markers import MARKERS


cdef extern from *:
    """
    #if defined(_MSC_VER)
    #include <intrin.h>
    static inline int ngram_lowest_bit(unsigned long long bits) {
        unsigned long index;
        _BitScanForward64(&index, bits);
        return index;
    }
    #else
    #define ngram_lowest_bit __builtin_ctzll
    #endif
    """
    int lowest_bit "ngram_lowest_bit"(u64 bits) noexcept nogil
    const u64 EACH_BYTE "0x0101010101010101ULL"
    const u64 HIGH_BITS "0x8080808080808080ULL"

cdef enum:
    MAX_WORD_BYTES = 64 * MAX_WORD  # before normalising


cdef inline u64 eight_bytes(const u8* at, const u8* end) noexcept nogil:
    """The next bytes, the first one lowest, with zeros past the end."""
    cdef u64 chunk = 0
    if end - at < 8:
        return head_of(at, end - at)
    memcpy(&chunk, at, 8)
    return chunk


cdef inline size_t leading_letters(u64 chunk) noexcept nogil:
    """How many ASCII letters 8 bytes begin with. Adding 128 - x carries into bit 7 from x up."""
    cdef u64 lowered = (chunk | 0x20 * EACH_BYTE) & ~HIGH_BITS
    cdef u64 from_a = lowered + (128 - c'a') * EACH_BYTE
    cdef u64 past_z = lowered + (127 - c'z') * EACH_BYTE
    cdef u64 others = (~from_a | past_z | chunk) & HIGH_BITS
    return lowest_bit(others) >> 3 if others else 8


cdef inline size_t leading_printables(u64 chunk) noexcept nogil:
    """How many bytes above the space 8 bytes begin with."""
    cdef u64 others = (chunk - 0x21 * EACH_BYTE) & ~chunk & HIGH_BITS
    return lowest_bit(others) >> 3 if others else 8


cdef inline u64 first_bytes(u64 chunk, size_t length) noexcept nogil:
    """`length` is at least 1."""
    return chunk & (~0ULL >> (64 - 8 * min(length, <size_t>8)))


cdef inline bint is_ascii_space(u8 byte) noexcept nogil:
    return byte == c' ' or c'\t' <= byte <= c'\r'


cdef inline bint ends_plainly(const u8* at, const u8* end) noexcept nogil:
    """Whether the letters before `at` are a word whatever else the lexer might find."""
    if at < end and (at[0] == c',' or at[0] == c'.' or at[0] == c'!' or at[0] == c'?'):
        at += 1
    return at == end or at[0] <= c' '


@cython.final
cdef class SentenceReader:
    """Reads texts one after another, on one thread, into one table of spellings."""

    def __cinit__(self, Lexicon lexicon not None, bint tokenized, bint paragraphs):
        self.lexicon = lexicon
        self.tokenized = tokenized
        self.paragraphs = paragraphs
        self.spellings = StringTable(MARKERS)
        self.traits.resize(MARKER_COUNT)

    cdef int read(self, const u8* text, size_t length, u32* tokens, u32* offsets) except -1 nogil:
        """Write `size` tokens, at most most_tokens(length), and leave the last sentence open."""
        self.text, self.tokens, self.offsets = text, tokens, offsets
        self.size = 0
        self.has_word = False
        self.sentence = 0
        self.end_sentence()
        if self.tokenized:
            return self.read_tokenized(text + length)
        return self.read_raw(text + length)

    cdef void end_sentence(self) noexcept nogil:
        if self.has_word:
            while not self.tokenized and self.traits[self.tokens[self.size - 1]] & OPENING_MARK:
                self.size -= 1
            self.tokens[self.size] = EOS
            if self.offsets:
                self.offsets[self.size] = self.offsets[self.size - 1]
            self.sentence = self.size + 1
        self.size = self.sentence
        self.has_word = False
        self.recent_count += 1
        self.back(0).spelling = EOS

    cdef inline Recent* back(self, size_t steps) noexcept nogil:
        return &self.recent[(self.recent_count - steps) % MAX_PHRASE]

    cdef inline void append(self, u32 token, const u8* at) noexcept nogil:
        cdef size_t size = self.size
        if self.offsets:
            self.offsets[size] = at - self.text
            self.offsets[size + 1] = at - self.text
        # Without a branch: a new sentence's token lands after its <s>, any other on top of it.
        self.tokens[size] = BOS
        size += size == self.sentence
        self.tokens[size] = token
        self.size = size + 1

    cdef inline int add(self, u32 spelling, const u8* at) except -1 nogil:
        self.append(spelling, at)
        self.recent_count += 1
        self.back(0)[0] = Recent(spelling, self.size - 1)
        if self.traits[spelling] & (BLOCKED | ENDS_PHRASE):
            self.mask_listed()
        return 0

    cdef int add_mark(self, u8 mark, const u8* at) except -1 nogil:
        cdef u32 spelling = self.intern(&mark, 1)
        if self.size == self.sentence:
            if is_one_of(mark, ",:;"):  # left over from the sentence before: `"Why?", he said`
                return 0
        elif self.tokens[self.size - 1] == spelling:
            return 0
        return self.add(spelling, at)

    cdef int mask_listed(self) except -1 nogil:
        """Mask the newest token if it is listed, with the longest listed phrase that it ends.

        Phrases that overlap share one mask, so no match depends on text far before it.
        """
        cdef size_t steps, words = 1 if self.traits[self.back(0).spelling] & BLOCKED else 0
        cdef size_t length = 0
        cdef const u8* text
        cdef i64 entry, first, step = -1
        for steps in range(MAX_PHRASE if self.traits[self.back(1).spelling] & IN_PHRASE else 0):
            if not self.traits[self.back(steps).spelling] & IN_PHRASE:
                break
            text = strings_get(&self.spellings.table, self.back(steps).spelling, &length)
            lower(text, text + length, self.word)
            entry = self.lexicon.phrase_entry(self.word, WHOLE)
            if entry < 0 and steps:
                first = self.lexicon.phrase_entry(self.word, LAST_PART)
                step = self.lexicon.phrase_step(step, first)
                if step >= 0 and self.lexicon.completes_phrase[step]:
                    words = steps + 1
                break
            if entry < 0:
                entry = self.lexicon.phrase_entry(self.word, FIRST_PART)
            step = self.lexicon.phrase_step(step, entry)
            if step < 0:
                break
            if self.lexicon.completes_phrase[step]:
                words = steps + 1
        if words:
            self.size = self.back(words - 1).index + 1
            self.tokens[self.size - 1] = MASKED
            self.has_word = True
            for steps in range(words):
                self.back(steps).index = self.size - 1
        return 0

    cdef int describe(self, const u8* spelling, size_t length) except -1 nogil:
        self.traits.push_back(self.lexicon.traits(spelling, length, self.word))
        return 0

    cdef inline i64 intern(self, const u8* spelling, size_t length) except -1 nogil:
        cdef i64 id_ = strings_add(&self.spellings.table, spelling, length)
        if <size_t>id_ == self.traits.size():
            self.describe(spelling, length)
        return id_

    cdef i64 intern_word(self, const u8* at, const u8* end) except -1 nogil:
        cdef bint is_normal = True
        cdef Py_ssize_t i, characters = 0
        if end - at > MAX_WORD_BYTES:
            return MASKED
        for i in range(end - at):
            is_normal &= (at[i] < 0x80) & (at[i] != c'`')
        if not is_normal:
            spell(at, end, self.spelling)
            at = <const u8*>self.spelling.data()
            end = at + self.spelling.size()
        if end - at > MAX_WORD:
            for i in range(end - at):
                characters += at[i] & 0xC0 != 0x80
        return MASKED if characters > MAX_WORD else self.intern(at, end - at)

    cdef inline const u8* read_plain_words(self, const u8* at, const u8* end) except NULL nogil:
        """Read on while the text is ASCII words and single spaces, as most of it is."""
        cdef u64 chunk, hashed
        cdef size_t length, more
        cdef i64 id_
        while True:
            chunk = eight_bytes(at, end)
            length = more = leading_letters(chunk)
            while more == 8:
                more = leading_letters(eight_bytes(at + length, end))
                length += more
            if not 0 < length <= MAX_WORD or <u8>(chunk | 0x20) == c'x':  # `xD` is an emoticon
                return at
            if at + length == end or at[length] != c' ':
                if self.lexicon.literal_lengths[at[0]] or not ends_plainly(at + length, end):
                    return at
            chunk = first_bytes(chunk, length)
            hashed = hash_of(at, length, chunk)
            id_ = strings_probe(&self.spellings.table, at, length, chunk, hashed)
            if id_ < 0:
                id_ = strings_append(&self.spellings.table, at, length, chunk, hashed)
                self.describe(at, length)
            self.add(id_, at)
            self.has_word = True
            at += length
            if at == end or at[0] != c' ':
                return at
            at += 1

    cdef bint is_abbreviation(self, const Lexer* lexer) noexcept nogil:
        """Whether the full stop that was just read belongs to the word before it."""
        cdef u8 traits = self.traits[self.back(0).spelling]
        cdef size_t length = 0
        cdef Character c
        if not traits & (ABBREVIATED | ABBREVIATED_BEFORE_NUMBER):
            return False
        c = character_at(lexer.at, lexer.end)
        if c.kind == SPACE or c.kind == LINE_END:
            c = character_at(c.next, lexer.end)
        if c.kind == LINE_END:  # the second half of CRLF
            c = character_at(c.next, lexer.end)
        if not traits & ABBREVIATED:
            return c.kind == DIGIT
        cdef const u8* word = strings_get(&self.spellings.table, self.back(0).spelling, &length)
        if length == 1 and word[0] == c'I':  # the pronoun, unless it is part of a name
            return self.traits[self.back(1).spelling] & CAPITALISED or (
                c.kind == LETTER and character_at(c.next, lexer.end).code == c'.'
            )
        return True

    cdef int read_raw(self, const u8* end) except -1 nogil:
        cdef const u8* at = self.text
        cdef const u8* line = at
        cdef Lexer lexer = Lexer(at, end, Character(0, LINE_END, at), 0, at, Searched(at, at))
        cdef Lexeme lexeme
        while True:
            at = self.read_plain_words(lexer.at, end)
            if at == end:
                return 0
            if at != lexer.at:
                lexer.before = Character(0, SPACE if (at - 1)[0] == c' ' else LETTER, at)
            if at[0] == c' ':
                lexer.at = at + 1
                lexer.before = Character(0, SPACE, lexer.at)
                continue
            lexer.at = at
            lexeme = next_lexeme(&lexer, self.lexicon)
            if lexeme == WORD or lexeme == MASK:
                self.add(self.intern_word(at, lexer.at) if lexeme == WORD else MASKED, at)
                self.has_word = True
            elif lexeme == MARK:
                self.add_mark(lexer.mark, at)
            elif lexeme == LINE_BREAK:
                if not self.paragraphs or is_blank_line(line, at):
                    self.end_sentence()
                line = lexer.at
            elif lexeme == SENTENCE_END or lexeme == FULL_STOP and not self.is_abbreviation(&lexer):
                if self.has_word:
                    self.end_sentence()

    cdef int read_tokenized(self, const u8* end) except -1 nogil:
        cdef const u8* at = self.text
        cdef bint line_start = True
        cdef size_t length, more
        cdef u64 chunk, hashed
        cdef i64 id_
        while at < end:
            if is_ascii_space(at[0]):
                if at[0] == c'\n' or at[0] == c'\r':
                    self.end_sentence()
                    line_start = True
                at += 1
                continue
            chunk = eight_bytes(at, end)
            if chunk & 0xFFFFFF == 0xBFBBEF and (at == self.text or is_one_of((at - 1)[0], "\n\r")):
                at += 3
                continue
            length = more = leading_printables(chunk)
            while more == 8:
                more = leading_printables(eight_bytes(at + length, end))
                length += more
            while at + length < end and not is_ascii_space(at[length]):
                length += 1
            chunk = first_bytes(chunk, length)
            hashed = hash_of(at, length, chunk)
            id_ = strings_probe(&self.spellings.table, at, length, chunk, hashed)
            if id_ < 0:
                id_ = strings_append(&self.spellings.table, at, length, chunk, hashed)
            if id_ == EOS and ends_line(at + length, end):
                self.end_sentence()
            elif id_ != BOS or not line_start:
                self.append(UNKNOWN if id_ <= EOS else id_, at)
                self.has_word = True
            line_start = False
            at += length
            at += at < end and at[0] == c' '
        return 0


cdef bint is_blank_line(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    while c.kind < LETTER and c.next < end:
        c = character_at(c.next, end)
    return c.kind < LETTER


cdef bint ends_line(const u8* at, const u8* end) noexcept nogil:
    while at < end and is_one_of(at[0], " \t\v\f"):
        at += 1
    return at == end or at[0] == c'\n' or at[0] == c'\r'
