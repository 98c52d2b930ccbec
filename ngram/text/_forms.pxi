"""Write text as it looks, so that no later rule is misled by how it was encoded.

Ligatures and other variant forms of a character become plain, and what is invisible goes.
"""

cdef enum:
    DIGRAPHS_END = 0x200
    # Unicode's presentation forms: Latin, Armenian, Hebrew and Arabic, then the full-width ones.
    FIRST_FORM = 0xFB00
    FIRST_SMALL = 0xFE50
    SMALL_END = 0xFE70
    FIRST_FULL_WIDTH = 0xFF00
    FORM_COUNT = 0x460
    # Letters for mathematics, with which people also write bold and italic words.
    FIRST_STYLED = 0x1D400
    STYLED_COUNT = 0x400
    PLAIN_FORMS = LIGATURES | FULL_WIDTH | INVISIBLES  # the rules of this file

cdef str DIGRAPHS = "ĲĳǄǅǆǇǈǉǊǋǌǱǲǳ"
cdef str ADDRESS_SIGNS = "@.:/-_+%=()"  # other full-width signs are only punctuation


cdef inline size_t form_row(u32 code) noexcept nogil:
    if FIRST_FORM <= code < FIRST_FORM + FORM_COUNT:
        return DIGRAPHS_END + code - FIRST_FORM
    if FIRST_STYLED <= code < FIRST_STYLED + STYLED_COUNT:
        return DIGRAPHS_END + FORM_COUNT + code - FIRST_STYLED
    return code if code < DIGRAPHS_END else 0


cdef inline u32 rule_of_form(u32 code) noexcept nogil:
    return FULL_WIDTH if code >= FIRST_FULL_WIDTH or FIRST_SMALL <= code < SMALL_END else LIGATURES


cdef vector[string] form_table() except *:
    """Return a table of each form's plain characters. The rows of other code points are empty."""
    cdef vector[string] table = vector[string](DIGRAPHS_END + FORM_COUNT + STYLED_COUNT)
    forms = range(FIRST_FORM, FIRST_FORM + FORM_COUNT)
    styled = range(FIRST_STYLED, FIRST_STYLED + STYLED_COUNT)
    for form in [*DIGRAPHS, *map(chr, [*forms, *styled])]:
        letters = unicodedata.normalize("NFKC", form)
        if rule_of_form(ord(form)) == FULL_WIDTH:
            is_written_out = letters.isalnum() or letters in ADDRESS_SIGNS
        else:
            is_written_out = form.isalpha() and letters.isalpha()
        if letters != form and is_written_out:
            table[form_row(ord(form))] = <bytes>letters.encode()
    return table


cdef vector[string] plain_forms = form_table()


cdef inline const u8* ascii_end(const u8* at, const u8* end) noexcept nogil:
    cdef u64 first, second
    while end - at >= 16:
        first, second = eight_bytes(at, end) & HIGH_BITS, eight_bytes(at + 8, end) & HIGH_BITS
        if first | second:
            return at + first_flagged(first, second)
        at += 16
    while at < end and at[0] < 0x80:
        at += 1
    return at


cdef inline bint is_needed(u32 previous, u32 code) noexcept nogil:
    """Tell whether an invisible code point is part of a word's spelling, or may be of an emoji."""
    if properties(code) & KIND_BITS != INVISIBLE:
        return False
    return is_spelled_joiner(previous, code) or properties(previous) & KIND_BITS == SYMBOL


cdef int write_plainly(Rewriting* new, u32 rules) except -1 nogil:
    cdef const u8* at = new.text
    cdef const u8* escape = next_byte(at, new.end, ESCAPE)
    cdef const u8* after
    cdef const string* letters
    cdef u32 code = 0
    cdef u32 previous = 0  # the last visible code point, or 0 if that was ASCII
    while True:
        if escape < at:
            escape = next_byte(at, new.end, ESCAPE)
        if at < escape and at[0] < 0x80:
            at, previous = ascii_end(at, escape), 0
        if at == new.end:
            return finish_rewriting(new)
        after = decode(at, new.end, &code)
        letters = &plain_forms[form_row(code)]
        if rules & INVISIBLES and properties(code) & IGNORABLE:
            if not is_needed(previous, code):
                replace(new, at, after, string())
        elif letters.size() and rules & rule_of_form(code):
            replace(new, at, after, letters[0])
            decode(<const u8*>letters.data(), <const u8*>letters.data() + letters.size(), &code)
            previous = code * (code >= 0x80)
        else:
            previous = code
        at = after
