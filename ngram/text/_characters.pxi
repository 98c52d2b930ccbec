"""Character classes from unicodedata, and the normal form and lower case of a word."""

cdef enum:
    UNSEEN = 0  # not looked up yet
    # What separates words:
    END
    LINE_END
    SPACE
    # What belongs to the character before it:
    COMBINING
    INVISIBLE
    # What words are made of:
    LETTER
    DIGIT
    UNSPACED  # a letter of a script that is written without spaces
    # Punctuation, with the context marks from HYPHEN to LEFT_QUOTE:
    APOSTROPHE
    HYPHEN
    DASH
    COMMA
    COLON
    SEMICOLON
    AMPERSAND
    LEFT_BRACKET
    QUOTE
    LEFT_QUOTE
    TERMINATOR
    CURRENCY
    SYMBOL

# A code point's properties are its kind, these flags, and from bit 8 its lower case or digit value.
cdef enum:
    KIND_BITS = 31
    UPPER = 32
    CONTEXTUAL = 64  # its NFC or its lower case cannot be had from the table
    IGNORABLE = 128  # it is drawn as nothing, whatever its kind

cdef enum:
    ESCAPE = 0x1B
    INNER_BREAK = 0x0B  # ends a sentence as a line end does, but is a space within a number
    ZERO_WIDTH_SPACE = 0x200B
    NON_JOINER = 0x200C
    JOINER = 0x200D
    REPLACEMENT = 0xFFFD
    MAX_WORD = 64  # characters
    MAX_WORD_BYTES = 64 * MAX_WORD  # before normalising

cdef extern from "ngram/_portable.h":
    int lowest_bit "ngram_trailing_zeros"(u64 bits) noexcept nogil

cdef extern from *:
    const u64 EACH_BYTE "0x0101010101010101ULL"
    const u64 HIGH_BITS "0x8080808080808080ULL"


cdef struct Character:
    u32 code  # REPLACEMENT under a combining mark, since e with an accent is no e
    u32 kind
    const u8* next  # past its combining marks and any invisible code points


cdef inline u32 properties(u32 code) noexcept nogil:
    return known_properties[code] if known_properties[code] else look_up(code)


cdef inline size_t first_flagged(u64 first, u64 second) noexcept nogil:
    """Find the first of 16 bytes with bit 7 set, or else the last, without branching."""
    cdef u64 last = 1ULL << 63
    return (lowest_bit(first | last) >> 3) + (first == 0) * (1 + (lowest_bit(second | last) >> 3))


cdef inline bint stands_alone(u8 byte) noexcept nogil:
    """Tell whether a byte is a whole character, and no part of the one before it."""
    return (byte < 0x80) & (byte != ESCAPE)


cdef inline const u8* decode(const u8* at, const u8* end, u32* code) noexcept nogil:
    """Read one code point and return its end. An invalid byte reads as REPLACEMENT."""
    cdef u32 lead = at[0]
    cdef int width, i
    if lead == ESCAPE:
        return decode_escape(at, end, code)
    if lead < 0x80:
        code[0] = lead
        return at + 1
    code[0] = REPLACEMENT
    width = 2 if lead < 0xE0 else 3 if lead < 0xF0 else 4
    if lead < 0xC2 or lead > 0xF4 or end - at < width:
        return at + 1
    lead &= 0x7F >> width
    for i in range(1, width):
        if at[i] & 0xC0 != 0x80:
            return at + 1
        lead = lead << 6 | at[i] & 0x3F
    if encoded_width(lead) != width or lead > 0x10FFFF or 0xD800 <= lead <= 0xDFFF:
        return at + 1
    code[0] = lead
    return at + width


cdef inline int encoded_width(u32 code) noexcept nogil:
    return 1 + (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)


cdef inline int encode(u32 code, string& text) except -1 nogil:
    cdef int rest = encoded_width(code) - 1
    text.push_back(<char>(code if rest == 0 else 0xFF80 >> rest | code >> (6 * rest)))
    while rest:
        rest -= 1
        text.push_back(<char>(0x80 | code >> (6 * rest) & 0x3F))
    return 0


cdef inline Character character_at(const u8* at, const u8* end) noexcept nogil:
    if end - at >= 2 and stands_alone(at[0]) and stands_alone(at[1]):
        return Character(at[0], known_properties[at[0]] & KIND_BITS, at + 1)
    return general_character_at(at, end)


cdef bint starts_unspaced(const u8* word, size_t length) noexcept nogil:
    return character_at(word, word + length).kind == UNSPACED


cdef inline bint is_blank(Character c) noexcept nogil:
    return c.kind <= SPACE


cdef inline bint is_alphanumeric(Character c) noexcept nogil:
    return c.kind == LETTER or c.kind == DIGIT


cdef inline bint is_one_of(u32 code, const char* choices) noexcept nogil:
    while choices[0]:
        if <u32>choices[0] == code:
            return True
        choices += 1
    return False


cdef inline bint is_ascii_letter(u32 code) noexcept nogil:
    return c'a' <= code | 0x20 <= c'z'


cdef inline bint is_name_character(u32 code) noexcept nogil:
    return is_ascii_letter(code) or c'0' <= code <= c'9'


cdef inline bint is_line_end(u8 byte) noexcept nogil:
    return byte == c'\n' or byte == c'\r'


cdef inline u32 ascii_lower(u32 code) noexcept nogil:
    return code | 0x20 if c'A' <= code <= c'Z' else code


cdef inline int hex_value(u32 code) noexcept nogil:
    """Return the value of a hexadecimal digit, or 16."""
    if c'0' <= code <= c'9':
        return code - c'0'
    return (code | 0x20) - c'a' + 10 if c'a' <= code | 0x20 <= c'f' else 16


cdef enum:
    BLOCK = 64  # code points looked up together, so that the GIL is seldom needed
    LONGEST_KNOWN_WORD = 12

# Untouched pages of this table cost no memory. An entry changes once, from 0 to its value.
cdef u32 known_properties[0x110000]

cdef dict PUNCTUATION_BY_NAME = {
    "INVERTED": SYMBOL,
    "FULL STOP": TERMINATOR,
    "QUESTION MARK": TERMINATOR,
    "EXCLAMATION MARK": TERMINATOR,
    "ELLIPSIS": TERMINATOR,
    "INTERROBANG": TERMINATOR,
    "DANDA": TERMINATOR,
    "SEMICOLON": SEMICOLON,
    "COLON": COLON,
    "COMMA": COMMA,
    "AMPERSAND": AMPERSAND,
}


cdef u32 kind_of(str character):
    category = unicodedata.category(character)
    name = unicodedata.name(character, "")
    if character in "\n\r":
        return LINE_END
    if character in "'’‘´`\x92":
        return APOSTROPHE
    if character in "-\u2010\u2011":
        return HYPHEN
    if category == "Cc" or category[0] == "Z":
        return SPACE
    if category == "Cf" or "VARIATION SELECTOR" in name:
        return INVISIBLE
    if category in ("Mn", "Mc") or name.startswith(("HANGUL JUNGSEONG", "HANGUL JONGSEONG")):
        return COMBINING
    if category == "Nd":
        return DIGIT
    if category[0] in "LN":
        return UNSPACED if name.startswith(UNSPACED_SCRIPTS) else LETTER
    if category[0] == "P" and "QUOTATION" in name:
        return LEFT_QUOTE if category in ("Pi", "Ps") else QUOTE
    if category == "Po":
        for words, kind in PUNCTUATION_BY_NAME.items():
            if words in name:
                return kind
    return {"Pd": DASH, "Ps": LEFT_BRACKET, "Sc": CURRENCY}.get(category, SYMBOL)


cdef bint is_ignorable(u32 code, u32 kind) noexcept:
    """Test for Unicode's Default_Ignorable_Code_Point, or for any other formatting character."""
    return (
        kind == INVISIBLE or code in (0x34F, 0x115F, 0x1160, 0x17B4, 0x17B5, 0x2065, 0x3164, 0xFFA0)
        or 0xFFF0 <= code <= 0xFFF8 or 0xE0000 <= code <= 0xE0FFF
    )


cdef u32 describe(u32 code):
    character = chr(code)
    normal = unicodedata.normalize("NFC", character)
    lowered = character.lower()
    cdef u32 found = kind_of(normal[0])
    if found == DIGIT:
        return found | <u32>unicodedata.decimal(character) << 8
    if found == COMBINING or normal != character or len(lowered) > 1 or character == "Σ":
        found |= CONTEXTUAL
    if is_ignorable(code, found & KIND_BITS):
        found |= IGNORABLE
    if lowered != character:
        found |= UPPER
    return found | <u32>ord(lowered[0]) << 8


cdef void describe_block(u32 first) noexcept with gil:
    cdef u32 code
    for code in range(first, first + BLOCK):
        known_properties[code] = describe(code)


cdef u32 look_up(u32 code) noexcept nogil:
    describe_block(code - code % BLOCK)
    return known_properties[code]


describe_block(0)
describe_block(BLOCK)


cdef const u8* decode_escape(const u8* at, const u8* end, u32* code) noexcept nogil:
    """Read a terminal's control sequence (ECMA-48) as one code point, or else ESC alone.

    Those that colour text may stand inside a word, so they are invisible. The rest are a space.
    """
    cdef const u8* last
    code[0] = c' '
    if end - at < 3:
        return at + 1
    last = at + 2
    if at[1] == c'(' and last[0] == c'B':  # part of terminfo's reset
        code[0] = ZERO_WIDTH_SPACE
        return last + 1
    if at[1] != c'[':
        return at + 1
    while last < end and c'0' <= last[0] <= c'?':
        last += 1
    if last == end or not c'@' <= last[0] <= c'~':
        return at + 1
    if last[0] == c'm' or last[0] == c'K':  # grep ends each colour with K
        code[0] = ZERO_WIDTH_SPACE
    return last + 1


cdef Character general_character_at(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = Character(0, END, end)
    cdef u32 code = 0
    cdef u32 kind
    if at >= end:
        return c
    c.next = decode(at, end, &c.code)
    c.kind = properties(c.code) & KIND_BITS
    while c.next < end and not stands_alone(c.next[0]):
        at = decode(c.next, end, &code)
        kind = properties(code) & KIND_BITS
        if kind != COMBINING and kind != INVISIBLE:
            break
        if kind == COMBINING and c.kind != LINE_END:
            c.code = REPLACEMENT
        c.next = at
    return c


cdef int normalise(string& text, bint lowered) except -1 with gil:
    word = text.decode("utf-8", "replace")
    cdef bytes normal = unicodedata.normalize("NFC", word.lower() if lowered else word).encode()
    text.assign(<const char*>normal, <size_t>len(normal))
    return 0


cdef inline bint is_spelled_joiner(u32 previous, u32 code) noexcept nogil:
    """Test for a joiner within an Arabic-script or Indic word, where it is part of the spelling."""
    return (code == NON_JOINER or code == JOINER) and 0x600 <= previous < 0xE00


cdef int spell(const u8* at, const u8* end, string& spelling) except -1 nogil:
    """Write a word in NFC, with plain apostrophes and hyphens and without what is invisible."""
    cdef u32 code = 0
    cdef u32 previous = 0
    cdef u32 joiner = 0
    cdef u32 found, seen = 0
    spelling.clear()
    while at < end:
        at = decode(at, end, &code)
        found = properties(code)
        if found & KIND_BITS == INVISIBLE:
            if is_spelled_joiner(previous, code):
                joiner = code
            continue
        if joiner:
            encode(joiner, spelling)
            joiner = 0
        if found & KIND_BITS == APOSTROPHE:
            code = c"'"
        elif found & KIND_BITS == HYPHEN:
            code = c'-'
        encode(code, spelling)
        seen |= found
        previous = code
    return normalise(spelling, False) if seen & CONTEXTUAL else 0


cdef int lower(const u8* at, const u8* end, string& word) except -1 nogil:
    """Write a spelling in lower case, as str.lower and then NFC would."""
    cdef const u8* start = at
    cdef u32 code = 0
    cdef u32 found, seen = 0
    cdef Py_ssize_t i
    word.resize(end - at)
    cdef u8* lowered = <u8*>word.data()
    for i in range(end - at):
        code |= at[i]
        lowered[i] = at[i] | (<u8>(at[i] - c'A') < 26) << 5
    if code < 0x80:
        return 0
    word.clear()
    while at < end:
        at = decode(at, end, &code)
        found = properties(code)
        seen |= found
        encode(found >> 8 if found & UPPER else code, word)
    if seen & CONTEXTUAL and seen & UPPER:
        word.assign(<const char*>start, <size_t>(end - start))
        normalise(word, True)
    return 0


cdef const u8* known_word_end(const u8* at, const u8* end, const char* words) noexcept nogil:
    """Find the end of the word at `at` if a list like " one two " has it in any case, or NULL."""
    cdef char wanted[LONGEST_KNOWN_WORD + 3]
    cdef int length = 1
    cdef Character c = character_at(at, end)
    wanted[0] = c' '
    while is_alphanumeric(c):
        if c.code >= 0x80 or length > LONGEST_KNOWN_WORD:
            return NULL
        wanted[length] = ascii_lower(c.code)
        length += 1
        at = c.next
        c = character_at(at, end)
    wanted[length] = c' '
    wanted[length + 1] = 0
    return at if strstr(words, wanted) else NULL
