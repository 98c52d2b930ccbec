"""Marks that some scripts write inside a word, or at the end of a sentence."""

cdef enum:
    GREEK_QUESTION_MARK = 0x37E
    MAQAF = 0x5BE
    GERESH = 0x5F3
    GERSHAYIM = 0x5F4
    RIGHT_DOUBLE_QUOTE = 0x201D
    LONGEST_ENDING = 8  # characters
    LONGEST_PREFIX = 64  # bytes, with all the points that three Hebrew letters can bear


cdef inline u32 base_at(const u8* at, const u8* end) noexcept nogil:
    """Return a character's code point, ignoring its combining marks."""
    cdef u32 code = 0
    decode(at, end, &code)
    return code


cdef inline bint is_hebrew(u32 code) noexcept nogil:
    return 0x5D0 <= code <= 0x5F2


cdef bint is_hebrew_prefix(const u8* at, const u8* end) noexcept nogil:
    """Tell whether a word is only the one-letter particles that stand before an opening quote."""
    if end - at > LONGEST_PREFIX:  # each quote in a word asks, so none may read it all
        return False
    for _ in range(3):
        if base_at(at, end) not in (0x5D1, 0x5D4, 0x5D5, 0x5DB, 0x5DC, 0x5DE, 0x5E9):
            return False
        at = character_at(at, end).next
        if at == end:
            return True
    return False


cdef bint joins_letters(
    const u8* word, Character before, const u8* at, const u8* end
) noexcept nogil:
    """Tell whether the mark at `at` lies inside the word that begins at `word`."""
    cdef Character c = character_at(at, end)
    cdef Character after = character_at(c.next, end)
    if after.kind != LETTER:
        return c.code == MAQAF and after.kind == DIGIT
    if c.code in (0xB7, 0x2022, 0x2027, 0x2219):  # the raised dot, and what is typed for it
        if ascii_lower(before.code) == c'l' and ascii_lower(after.code) == c'l':
            return before.code == c'L' or after.code == c'l'
        return (
            c.code == 0xB7 and before.kind == LETTER
            and not properties(base_at(c.next, end)) & UPPER
        )
    if c.code == c'"' or c.code == RIGHT_DOUBLE_QUOTE:  # typed for gershayim
        return is_hebrew(base_at(word, end)) and not (
            is_hebrew_prefix(word, at) and character_at(after.next, end).kind == LETTER
        )
    # Armenian writes its marks of stress, exclamation and question over a word's vowel.
    return c.code in (MAQAF, GERESH, GERSHAYIM, 0x55B, 0x55C, 0x55E)


cdef inline bint is_final_geresh(Character opening, u32 first_letter, Character c) noexcept nogil:
    """Tell whether an apostrophe after a Hebrew word belongs to it, and closes no quotation."""
    if c.code != GERESH and c.kind != APOSTROPHE:
        return False
    return opening.kind != APOSTROPHE and is_hebrew(first_letter)


cdef const u8* ending_end(
    Lexicon lexicon, const u8* word, const u8* colon, const u8* end
) noexcept nogil:
    """Find the end of the `:n` of `EU:n` or `5:n`, or return `colon` if no ending follows."""
    cdef const u8* at = character_at(colon, end).next
    cdef Character c = character_at(at, end)
    cdef string ending
    cdef size_t letters = 0
    cdef u32 last = 0
    while is_alphanumeric(c) and letters <= LONGEST_ENDING:
        at, letters = c.next, letters + 1
        c = character_at(at, end)
    spell(colon, at, ending)
    if not lexicon.role_of(<const u8*>ending.data(), ending.size()) & ENDING:
        return colon
    letters = 0
    while word < colon:
        last = properties(base_at(word, colon))
        word, letters = character_at(word, colon).next, letters + 1
    if last & UPPER or last & KIND_BITS == DIGIT:
        return at
    return at if letters <= 3 and ending.compare(b":s") else colon  # `hi:s` has an emoticon


cdef inline bint ends_sentence(Character c, u32 first_letter) noexcept nogil:
    """Tell whether a mark is the Greek question mark, or a Tibetan, Burmese or Khmer stop."""
    if c.code == c';' or c.code == GREEK_QUESTION_MARK:
        return 0x386 <= first_letter <= 0x3CE or 0x1F00 <= first_letter <= 0x1FFC
    return c.code in (0xF0D, 0xF0E, 0x104B, 0x17D4, 0x17D5)
