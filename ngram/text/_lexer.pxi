"""Cut raw text into words, masked stretches, context marks and sentence ends."""

cdef enum Lexeme:
    NOTHING
    WORD
    RAW_WORD  # a word that has yet to be normalised
    MASK
    MARK
    FULL_STOP  # a dot right after a word, which may be an abbreviation
    SENTENCE_END
    LINE_BREAK
    PICTURE  # a symbol beyond ASCII, which may be part of an emoji


cdef struct Lexer:
    const u8* at
    const u8* end
    const u8* start  # of a raw text, or of the current line of a tokenized one
    Character before  # what ended at `at`; a word or a mask counts as a LETTER
    u32 first_letter  # of the last word
    u8 mark  # the canonical form of the last MARK
    const u8* judged  # the digits before this are not private
    const u8* wordlike  # no secret begins before this
    Searched searched
    u32 rules


cdef inline Lexer new_lexer(const u8* at, const u8* end, u32 rules) noexcept nogil:
    return Lexer(at, end, at, Character(0, LINE_END, at), 0, 0, at, at, Searched(at, at), rules)


cdef enum:
    LEFT_SINGLE_QUOTE = 0x2018

# An apostrophe before one of these stands for missing letters, and opens no quotation.
cdef const char* ELISIONS = " bout cause cos coz cuz em n round til till tis twas "


cdef const u8* joined_end(Lexer* lexer, const u8* at, bint* private) noexcept nogil:
    """Return the end of the letters and digits at `at`, with what joins them."""
    cdef const u8* end = lexer.end
    cdef Character before = lexer.before
    cdef Character c
    cdef Verdict verdict
    cdef const u8* found
    cdef bint version = False  # `v1.2.3.4`
    while True:
        if before.kind == HYPHEN and lexer.rules & IDENTIFIERS and may_begin_identifier(at, end):
            found = identifier_end(at, end)
            if found:
                private[0] = True
                return url_end(found, end)
        while end - at > 1 and <u8>((at[0] | 0x20) - c'a') < 26 and stands_alone(at[1]):
            before = Character(0, LETTER, NULL)
            at += 1
        c = character_at(at, end)
        if c.kind == DIGIT and before.kind == LETTER and lexer.rules & IDENTIFIERS and not version:
            found = ipv4_end(field_at(at, end), end)
            version = found != NULL and ascii_lower(character_at(lexer.at, end).code) == c'v'
            if found and not version:
                private[0] = True
                return url_end(found, end)
        if c.kind == DIGIT and at >= lexer.judged:
            verdict = judge_number(at, end, before, lexer.rules)
            lexer.judged = verdict.end
            if verdict.private:
                private[0] = True
                c.next = verdict.end
        if is_alphanumeric(c):
            before = c
        elif c.kind == APOSTROPHE or c.kind == HYPHEN or c.code == c'&':
            if not is_alphanumeric(character_at(c.next, end)):
                return at
            before = c
        elif before.kind == DIGIT and is_one_of(c.code, ".,:/"):
            if character_at(c.next, end).kind != DIGIT:
                return at
        elif is_blank(c) or not lexer.rules & SCRIPTS:
            return at
        elif joins_letters(lexer.at, before, at, end):
            before = c
        else:
            return at
        at = c.next


cdef inline const u8* lone_letter_end(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    return c.next if c.kind == LETTER and not is_alphanumeric(character_at(c.next, end)) else NULL


cdef const u8* initialism_end(const u8* at, const u8* end) noexcept nogil:
    """Take in the `.S.` of `U.S.`, from its first dot at `at`."""
    cdef const u8* first_dot = at
    cdef const u8* letter_end
    cdef Character c = character_at(at, end)
    while c.code == c'.':
        letter_end = lone_letter_end(c.next, end)
        if not letter_end:
            return at if at == first_dot else c.next
        at = letter_end
        c = character_at(at, end)
    return at


cdef bint is_hour_and_letter(const u8* at, const u8* word_end) noexcept nogil:
    """Tell whether a word is like the `9p` of `9p.m.`"""
    cdef Character c = character_at(at, word_end)
    if c.kind != DIGIT:
        return False
    while c.kind != LETTER and c.kind != END:
        c = character_at(c.next, word_end)
    return c.next == word_end and is_one_of(ascii_lower(c.code), "ap")


cdef bint ends_in_lone_letter(const u8* at, const u8* word_end) noexcept nogil:
    """Tell whether a word ends like the `U` of `U.S.` or the `anti-U` of `anti-U.S.`"""
    cdef Character c = character_at(at, word_end)
    cdef u32 before = HYPHEN
    while c.next < word_end:
        before = c.kind
        c = character_at(c.next, word_end)
    return c.kind == LETTER and before == HYPHEN


cdef const u8* dotted_end(
    Lexer* lexer, Lexicon lexicon, const u8* at, bint* private
) noexcept nogil:
    """Extend a word over the dot at `at`, if it is the start of `U.S.` or `Ph.D.`"""
    cdef const u8* start = lexer.at
    cdef const u8* found = lexicon.dotted_abbreviation_end(start, lexer.end)
    cdef Character c
    if not found and (ends_in_lone_letter(start, at) or is_hour_and_letter(start, at)):
        found = initialism_end(at, lexer.end)
    if not found or found <= at:
        return at
    c = character_at(found, lexer.end)
    if c.kind == HYPHEN or c.kind == APOSTROPHE:
        if character_at(c.next, lexer.end).kind == LETTER:
            return joined_end(lexer, c.next, private)
    return found


cdef const u8* slashed_end(Character letter, Character slash, const u8* end) noexcept nogil:
    """Return the end of `b/c`, `w/out` or `w/`, or of the letter alone."""
    cdef const u8* found = lone_letter_end(slash.next, end)
    if ascii_lower(letter.code) != c'w':
        return found if found else letter.next
    found = known_word_end(slash.next, end, " o e out in ")
    return found if found else slash.next


cdef Lexeme read_word(Lexer* lexer, Lexicon lexicon, const u8* first_letter) noexcept nogil:
    cdef bint private = False
    cdef const u8* end = lexer.end
    cdef const u8* at = joined_end(lexer, first_letter, &private)
    cdef const u8* address
    cdef Character first, c = character_at(at, end)
    # A hashtag begins no short address: `#tbt@bo` only lacks a space.
    cdef u32 rules = lexer.rules & ~(SHORT_ADDRESSES * (first_letter != lexer.at))
    if not is_blank(c):
        address = address_end(first_letter, at, end, &lexer.searched, rules)
        if address:
            at, private = address, True
        elif c.code == c'.' and character_at(c.next, end).kind == LETTER:
            at = dotted_end(lexer, lexicon, at, &private)
        elif c.code == c'/':
            first = character_at(lexer.at, end)
            if first.kind == LETTER and first.next == at:
                at = slashed_end(first, c, end)
        elif lexer.rules & SCRIPTS:
            if c.code == c':':
                at = ending_end(lexicon, lexer.at, at, end)
            elif is_final_geresh(lexer.before, base_at(lexer.at, end), c):
                at = c.next
    return word_until(lexer, at, MASK if private else WORD)


cdef inline Lexeme word_until(Lexer* lexer, const u8* at, Lexeme lexeme) noexcept nogil:
    lexer.first_letter = base_at(lexer.at, lexer.end)
    lexer.at = at
    lexer.before = Character(0, LETTER, at)
    return lexeme


cdef bint opens_quotation(Character before, Character c, const u8* end) noexcept nogil:
    """Tell whether a quote opens. Languages disagree on the shapes, so its neighbours decide."""
    cdef Character after = character_at(c.next, end)
    cdef bint before_word = LETTER <= after.kind <= UNSPACED
    cdef bint after_gap = (
        is_blank(before) or before.kind == DASH or before.kind == HYPHEN
        or before.kind == LEFT_BRACKET
    )
    if c.kind == APOSTROPHE:
        return (
            (is_one_of(c.code, "'`") or c.code == LEFT_SINGLE_QUOTE)
            and (after_gap or before.kind == QUOTE or before.kind == LEFT_QUOTE)
            and (after.kind == LETTER or after.kind == UNSPACED)
            and not known_word_end(c.next, end, ELISIONS)
        )
    if c.kind == LEFT_QUOTE:
        return after_gap or before_word
    if after_gap:
        return after.kind != SPACE and after.kind != COMMA
    return before_word and c.code == c'"' and (before.kind == COMMA or before.kind == COLON)


cdef u8 context_mark(Character before, Character c, const u8* end) noexcept nogil:
    """Return the canonical form of the mark that `c` is here, or 0."""
    if c.kind == COMMA:
        return c','
    if c.kind == COLON:
        return c':'
    if c.kind == SEMICOLON:
        return c';'
    if c.kind == AMPERSAND:
        return c'&'
    if c.kind == DASH:
        return c'-'
    if c.kind == QUOTE or c.kind == LEFT_QUOTE or c.kind == APOSTROPHE:
        return c'"' if opens_quotation(before, c, end) else 0
    if c.kind == HYPHEN:
        return 0 if is_blank(before) and character_at(c.next, end).kind == DIGIT else c'-'
    return c'(' if c.kind == LEFT_BRACKET else 0


cdef bint is_area_code(Character bracket, const u8* end, u32 rules) noexcept nogil:
    cdef Character c = character_at(bracket.next, end)
    cdef int digits = 0
    while c.kind == DIGIT and digits < 5:
        digits += 1
        c = character_at(c.next, end)
        if c.code == KEYCAP:
            c = character_at(c.next, end)
    if digits < 2 or c.code != c')':
        return False
    return judge_number(bracket.next, end, bracket, rules).private


cdef inline bint may_open_address(Character before, Character c) noexcept nogil:
    """Tell whether an address such as `::1` may start here, unlike in `Shape::2` or `row[::2]`."""
    return (c.code == c':' or c.code == c'[') and before.kind != LETTER and before.code != c'['


cdef const u8* masked_end(Lexer* lexer, const u8* at) noexcept nogil:
    """Take in the port, prefix length or rest of an address after an identifier."""
    cdef const u8* found = address_end(lexer.at, at, lexer.end, &lexer.searched, lexer.rules)
    return found if found else url_end(at, lexer.end)


cdef Lexeme next_lexeme(Lexer* lexer, Lexicon lexicon) noexcept nogil:
    """Read what begins at lexer.at, which is neither the end nor a line end, and move past it."""
    cdef const u8* end = lexer.end
    cdef const u8* found
    cdef Character before = lexer.before
    cdef Character c = character_at(lexer.at, end)
    cdef u8 lead = lexer.at[0]
    if c.kind == INVISIBLE or c.kind == COMBINING:
        lexer.at = c.next
        return NOTHING
    if lexicon.literal_lengths[lexer.at[0]]:
        found = lexicon.literal_end(lexer.start, lexer.at, end)
        if found:
            return word_until(lexer, found, MASK)
    if lexer.rules & SECRETS and lexer.at >= lexer.wordlike and ascii_class(lexer.at[0]):
        lexer.wordlike = ascii_run_end(lexer.at, end)
        if is_secret(lexer.at, lexer.wordlike):
            return word_until(lexer, masked_end(lexer, lexer.wordlike), MASK)
    if lexer.rules & IDENTIFIERS and (is_alphanumeric(c) or may_open_address(before, c)):
        found = identifier_end(lexer.at, end) if may_begin_identifier(lexer.at, end) else NULL
        if found:
            return word_until(lexer, masked_end(lexer, found), MASK)
    found = emoticon_end(lexer.at, end, is_blank(before)) if c.code < 0x80 else NULL
    if found:
        lexer.at = found
        lexer.before = Character(0, SYMBOL, found)
        return NOTHING
    if is_alphanumeric(c):
        return read_word(lexer, lexicon, lexer.at)
    if c.kind == UNSPACED:
        return word_until(lexer, c.next, WORD)
    if c.code == c'#' and is_alphanumeric(character_at(c.next, end)):
        return read_word(lexer, lexicon, c.next)
    if c.code == c'@':
        found = handle_end(c.next, end)
        if found:
            return word_until(lexer, found, MASK)

    lexer.before = c
    lexer.at = c.next
    if c.kind == SPACE:
        if lead == INNER_BREAK and lexer.rules & (WRAPPED_LINES | JOINED_BREAKS) == WRAPPED_LINES:
            return LINE_BREAK
        return NOTHING
    if c.code == c'.' and before.kind == LETTER:
        return FULL_STOP
    if c.code == c'.' and before.code != c'.' and character_at(c.next, end).kind == DIGIT:
        return NOTHING  # the point of `.5`
    if c.kind == TERMINATOR:
        return SENTENCE_END
    if lexer.rules & SCRIPTS and ends_sentence(c, lexer.first_letter * (before.kind == LETTER)):
        return SENTENCE_END
    if c.code == c'(' and lexer.at >= lexer.judged and is_area_code(c, end, lexer.rules):
        return NOTHING  # it is masked with its number
    if c.kind == SYMBOL and c.code >= 0x80:
        return PICTURE
    lexer.mark = context_mark(before, c, end)
    return MARK if lexer.mark else NOTHING
