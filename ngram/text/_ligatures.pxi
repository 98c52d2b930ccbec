"""Write out ligatures and joined letter shapes, as PDFs give them, and full-width forms."""

# Unicode's presentation forms: Latin, Armenian, Hebrew and Arabic. The digraphs lie below them.
cdef enum:
    FIRST_FORM = 0xFB00
    FIRST_FULL_WIDTH = 0xFF00
    FORM_COUNT = 0x460
    DIGRAPHS_END = 0x200
    LEAD_COUNT = 3

cdef str DIGRAPHS = "ĲĳǄǅǆǇǈǉǊǋǌǱǲǳ"
cdef str ADDRESS_SIGNS = "@.:/-_+%=()"  # other full-width signs are only punctuation
cdef const char* LIGATURE_LEADS = b"\xef\xc4\xc7"  # their first bytes in UTF-8


cdef inline size_t ligature_row(u32 code) noexcept nogil:
    if FIRST_FORM <= code < FIRST_FORM + FORM_COUNT:
        return DIGRAPHS_END + code - FIRST_FORM
    return code if code < DIGRAPHS_END else 0


cdef vector[string] ligature_table() except *:
    """Return the row of a table that holds each ligature's letters. Other rows are empty."""
    cdef vector[string] table = vector[string](DIGRAPHS_END + FORM_COUNT)
    for form in [*DIGRAPHS, *map(chr, range(FIRST_FORM, FIRST_FORM + FORM_COUNT))]:
        letters = unicodedata.normalize("NFKC", form)
        if ord(form) >= FIRST_FULL_WIDTH:
            is_written_out = letters.isalnum() or letters in ADDRESS_SIGNS
        else:
            is_written_out = form.isalpha() and letters.isalpha()
        if letters != form and is_written_out:
            table[ligature_row(ord(form))] = <bytes>letters.encode()
    return table


cdef vector[string] ligature_letters = ligature_table()


cdef int write_out_ligatures(Rewriting* new, u32 rules) except -1 nogil:
    cdef const u8* leads[LEAD_COUNT]  # where each is next
    cdef const u8* after
    cdef const string* letters
    cdef u32 code = 0
    cdef size_t i
    for i in range(LEAD_COUNT):
        leads[i] = next_byte(new.text, new.end, LIGATURE_LEADS[i])
    cdef const u8* at = min(leads[0], leads[1], leads[2])
    while at < new.end:
        after = decode(at, new.end, &code)
        letters = &ligature_letters[ligature_row(code)]
        if not letters.empty() and rules & (FULL_WIDTH if code >= FIRST_FULL_WIDTH else LIGATURES):
            replace(new, at, after, letters[0])
        for i in range(LEAD_COUNT):
            if leads[i] < after:
                leads[i] = next_byte(after, new.end, LIGATURE_LEADS[i])
        at = min(leads[0], leads[1], leads[2])
    return finish_rewriting(new)
