"""Cut text into batches of hashed lexemes.

Most of a word's cost is the cache miss on its slot in the table of spellings. A batch asks for all
its slots before any is needed. Plain ASCII is read here, 16 bytes at a time; the rest by the lexer.
"""

cdef enum:
    BATCH = 64


cdef struct Item:
    Lexeme lexeme
    const u8* at
    size_t length
    # For a WORD or a MARK, what a table of strings needs to find it:
    const u8* spelling
    Key key


cdef const char* MARKS = ',:;-&"('


cdef inline u64 non_letters(u64 chunk) noexcept nogil:
    """Set bit 7 of each byte that is no ASCII letter. Adding 128 - x carries into it from x up."""
    cdef u64 lowered = (chunk | 0x20 * EACH_BYTE) & ~HIGH_BITS
    cdef u64 from_a = lowered + (128 - c'a') * EACH_BYTE
    cdef u64 past_z = lowered + (127 - c'z') * EACH_BYTE
    return (~from_a | past_z | chunk) & HIGH_BITS


cdef inline bint is_ascii_space(u8 byte) noexcept nogil:
    return byte == c' ' or c'\t' <= byte <= c'\r'


cdef inline void set_key(Item* item, Key key, const Strings* table) noexcept nogil:
    item.key = key
    prefetch_slot(table.slots + (key.hashed & table.mask))


cdef inline void set_mark(Item* item, const u8* mark) noexcept nogil:
    item.lexeme, item.spelling, item.length = MARK, mark, 1
    item.key = key_from(mark, 1, mark[0], 0)


cdef bint is_normal(const u8* at, size_t length) noexcept nogil:
    cdef bint normal = length <= MAX_WORD
    cdef size_t i
    for i in range(length):
        normal &= stands_alone(at[i]) & (at[i] != c'`')
    return normal


cdef bint read_lexeme(
    Lexer* lexer, Lexicon lexicon, const Strings* table, Item* item
) noexcept nogil:
    """Fill an item by the general rules, and return whether there was one."""
    cdef const u8* at = lexer.at
    cdef Lexeme lexeme = next_lexeme(lexer, lexicon)
    item.at, item.length, item.lexeme = at, lexer.at - at, lexeme
    if lexeme == MARK:
        set_mark(item, <const u8*>strchr(MARKS, lexer.mark))
    elif lexeme == WORD and is_normal(at, item.length):
        item.spelling = at
        set_key(item, key_of(at, item.length), table)
    elif lexeme == WORD:
        item.lexeme = RAW_WORD
    return lexeme != NOTHING


cdef inline bint ends_plainly(const u8* at, const u8* end) noexcept nogil:
    """Tell whether the letters before `at` are a word whatever else the lexer might find."""
    if at < end and (at[0] == c',' or at[0] == c'.' or at[0] == c'!' or at[0] == c'?'):
        at += 1
    return at == end or at[0] <= c' ' and at[0] != ESCAPE


cdef size_t split_raw(
    Lexer* lexer, Lexicon lexicon, const Strings* table, Item* items
) noexcept nogil:
    """Fill up to BATCH items, and return how many."""
    cdef const u8* at = lexer.at
    cdef const u8* end = lexer.end
    cdef Item* item = items
    cdef size_t length
    cdef u64 chunk, second
    while at < end and item < items + BATCH - 1:
        chunk, second = eight_bytes(at, end), eight_bytes(at + 8, end)
        length = first_flagged(non_letters(chunk), non_letters(second))
        item.at = at
        if length and at[0] | 0x20 != c'x' and (  # `xD` is an emoticon
            at + length < end and at[length] == c' '
            or ends_plainly(at + length, end) and lexicon.literal_lengths[at[0]] <= 1
        ):
            item.lexeme, item.spelling, item.length = WORD, at, length
            set_key(item, key_from(at, length, chunk, second), table)
            item += 1
            at += length
            if at < end and at[0] == c' ':
                at += 1
            elif at < end and at[0] > c' ':
                item.at, item.length = at, 1
                item.lexeme = FULL_STOP if at[0] == c'.' else SENTENCE_END
                if at[0] == c',':
                    set_mark(item, at)
                item += 1
                at += 1
        elif at[0] == c' ':
            at += 1
        elif is_line_end(at[0]):
            item.lexeme = LINE_BREAK
            item.length = 2 if chunk & 0xFFFF == 0x0A0D else 1
            at += item.length
            item += 1
        else:
            catch_up(lexer, at)
            item += read_lexeme(lexer, lexicon, table, item)
            at = lexer.at
    catch_up(lexer, at)
    return item - items


cdef inline void catch_up(Lexer* lexer, const u8* at) noexcept nogil:
    """Move the lexer past what was read without it, which ended at a blank or just before one."""
    if at != lexer.at:
        lexer.at = at
        lexer.before = Character(0, SPACE, at)


cdef inline u64 blank_places(const u8* at, const u8* end) noexcept nogil:
    """Set a bit for each of the next 64 bytes that is a space or below, or lies past the end."""
    cdef u64 chunk, blanks, places = 0
    cdef int i
    for i in range(0, 64, 8):
        chunk = eight_bytes(at + i, end)
        blanks = ~((chunk | HIGH_BITS) - 0x21 * EACH_BYTE | chunk) & HIGH_BITS
        # The product brings bit 7 of each byte into the top byte.
        places = places >> 8 | blanks * 0x0002040810204081ULL & 0xFF00000000000000ULL
    return places


cdef size_t split_tokenized(Lexer* lexer, const Strings* table, Item* items) noexcept nogil:
    """Fill up to 2 * BATCH items with tokens and line breaks, and return how many.

    Blanks are found 64 bytes at a time, so that no token has to wait for the one before it.
    """
    cdef const u8* at = lexer.at
    cdef const u8* end = lexer.end
    cdef const u8* window = at
    cdef const u8* stop
    cdef Item* item = items
    cdef u64 places, chunk, second
    cdef u8 blank
    while at < end and item < items + BATCH:
        places = blank_places(window, end)
        while places and at < end:
            stop = window + lowest_bit(places)
            places &= places - 1
            blank = stop[0] if stop < end else c' '
            if not is_ascii_space(blank):
                continue
            if at == lexer.start and eight_bytes(at, end) & 0xFFFFFF == 0xBFBBEF:  # a BOM
                at += 3
            if at < stop:
                chunk, second = eight_bytes(at, end), eight_bytes(at + 8, end)
                item.lexeme, item.at, item.spelling, item.length = WORD, at, at, stop - at
                set_key(item, key_from(at, stop - at, chunk, second), table)
                item += 1
            at = stop + 1
            if blank != c' ' and is_line_end(blank):
                item.lexeme, item.at, lexer.start = LINE_BREAK, stop, at
                item += 1
        window += 64
    lexer.at = min(at, end)
    return item - items
