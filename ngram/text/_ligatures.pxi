"""Write out ligatures and joined letter shapes, as PDFs give them, and full-width forms."""

from libc.string cimport memchr
from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32

import unicodedata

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


# From `plain` on, the rewritten text is the original from `original` on, up to the next anchor.
cdef struct Anchor:
    size_t plain
    size_t original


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


cdef inline const u8* next_byte(const u8* at, const u8* end, u8 byte) noexcept nogil:
    cdef const u8* found = <const u8*>memchr(at, byte, end - at)
    return found if found else end


cdef int write_out_ligatures(
    const u8* text, const u8* end, u32 rules, string& plain, vector[Anchor]& anchors
) except -1 nogil:
    """Write the text with letters for ligatures. If it has none, there is no anchor and no copy."""
    cdef const u8* copied = text
    cdef const u8* leads[LEAD_COUNT]  # where each is next
    cdef const u8* at
    cdef const u8* after
    cdef const string* letters
    cdef u32 code = 0
    cdef size_t i
    plain.clear()
    anchors.clear()
    for i in range(LEAD_COUNT):
        leads[i] = next_byte(text, end, LIGATURE_LEADS[i])
    at = min(leads[0], leads[1], leads[2])
    while at < end:
        after = decode(at, end, &code)
        letters = &ligature_letters[ligature_row(code)]
        if not letters.empty() and rules & (FULL_WIDTH if code >= FIRST_FULL_WIDTH else LIGATURES):
            plain.append(<const char*>copied, <size_t>(at - copied))
            for i in range(letters.size()):  # a token that begins inside it begins with it
                anchors.push_back(Anchor(plain.size() + i, at - text))
            plain.append(letters[0])
            copied = after
            anchors.push_back(Anchor(plain.size(), copied - text))
        for i in range(LEAD_COUNT):
            if leads[i] < after:
                leads[i] = next_byte(after, end, LIGATURE_LEADS[i])
        at = min(leads[0], leads[1], leads[2])
    if not anchors.empty():
        plain.append(<const char*>copied, <size_t>(end - copied))
    return 0
