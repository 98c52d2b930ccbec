"""Rewrite the character references and tags in prose as the text that they stand for.

No tag holds a line end or a second `<`. So lines can be read apart, the work is linear, and a
reader that starts inside a tag can tell.
"""

cdef enum:
    MAX_TAG = 8192  # bytes
    MAX_NAME = 32


# `markup_table` in markup.py makes this table.
cdef struct MarkupTable:
    const Strings* names
    const u32* codes


# The characters that some markup stands for. `end` is NULL if there is no such markup.
cdef struct Decoded:
    const u8* end
    u32 first
    u32 second


cdef inline Decoded table_row(const MarkupTable* table, i64 row, const u8* end) noexcept nogil:
    if row < 0:
        return Decoded(NULL, 0, 0)
    return Decoded(end, table.codes[2 * row], table.codes[2 * row + 1])


cdef inline Decoded numbered(const MarkupTable* table, const u8* at, const u8* end) noexcept nogil:
    """Decode the numeric reference that follows `&#`."""
    cdef int base = 16 if at < end and at[0] | 0x20 == c'x' else 10
    cdef u32 code = 0
    at += base == 16
    cdef const u8* digits = at
    while at < end and hex_value(at[0]) < base:
        code = min(code * base + hex_value(at[0]), <u32>0x110000)
        at += 1
    if digits < at < end and at[0] == c';':
        at += 1
    elif base == 16 or not 32 <= code < 256:  # `#1&#2` is prose, but not `it&#39s`
        return Decoded(NULL, 0, 0)
    if 128 <= code < 160:
        return table_row(table, code - 128, at)
    if code == 0 or code > 0x10FFFF or 0xD800 <= code <= 0xDFFF:
        code = REPLACEMENT
    return Decoded(at, code, 0)


cdef inline Decoded named(const MarkupTable* table, const u8* at, const u8* end) noexcept nogil:
    """Decode the named reference that follows `&`."""
    cdef const u8* name = at
    while at < end and at - name < MAX_NAME and is_name_character(at[0]):
        at += 1
    if at == name or at < end and at[0] == c'=':  # a field of a URL's query
        return Decoded(NULL, 0, 0)
    at += at < end and at[0] == c';'
    return table_row(table, strings_find(table.names, name, at - name), at)


cdef inline Decoded unescaped(const MarkupTable* table, const u8* at, const u8* end) noexcept nogil:
    """Decode the byte at `at`, or the reference there however often it was escaped: `&amp;lt;`."""
    if at >= end:
        return Decoded(end, c'\n', 0)
    cdef Decoded inner, found = Decoded(at + 1, at[0], 0)
    while found.first == c'&' and found.end < end:
        if found.end[0] == c'#':
            inner = numbered(table, found.end + 1, end)
        else:
            inner = named(table, found.end, end)
        if not inner.end:
            break
        found = inner
    return found


cdef inline const u8* spaces_end(const u8* at, const u8* end) noexcept nogil:
    while at < end and (at[0] == c' ' or at[0] == c'\t'):
        at += 1
    return at


cdef inline const u8* tag_end(
    const MarkupTable* table, const u8* at, const u8* end, bint escaped
) noexcept nogil:
    """Skip past the first `>` outside a quoted value. References count only in an escaped tag."""
    cdef u32 quote = 0, previous = 0
    cdef Decoded c
    while at < end and not is_line_end(at[0]):
        c = unescaped(table, at, end)
        if c.first == c'<':
            break
        if escaped or c.end == at + 1:
            if c.first == quote:
                quote = 0
            elif not quote and c.first == c'>':
                return c.end
            elif not quote and previous == c'=' and is_one_of(c.first, "\"'"):
                quote = c.first
        previous = previous if c.first == c' ' else c.first
        at = c.end
    return NULL


cdef inline const u8* first_value(const u8* at, const u8* end) noexcept nogil:
    """Skip past the `=` of the attribute at `at`, or return NULL, as for `<i love you>`."""
    cdef const u8* name = at
    while at < end and (is_name_character(at[0]) or is_one_of(at[0], "-_:")):
        at += 1
    at = spaces_end(at, end)
    return at + 1 if name < at < end and at[0] == c'=' and is_ascii_letter(name[0]) else NULL


cdef inline Decoded tag(
    const MarkupTable* table, const u8* at, const u8* end, bint escaped
) noexcept nogil:
    """Decode the tag that follows `<`."""
    cdef u8 name[MAX_NAME]
    cdef size_t length = 1
    cdef Decoded c = unescaped(table, at, end)
    cdef Decoded nothing = Decoded(NULL, 0, 0)
    if end - at > 3 and (
        at[0] == c'!' and (at[1] == at[2] == c'-' or known_word_end(at + 1, end, " doctype "))
        or at[0] == c'?' and known_word_end(at + 1, end, " xml ")
    ):
        return Decoded(tag_end(table, at, end, escaped), 0, 0)
    if c.first == c'/':
        at = c.end
    # Word leaves `<o:p>` and `<st1:place>` in text that is pasted from it.
    cdef const u8* prefix_end = known_word_end(at, min(end, at + 4), " o v w st1 ")
    cdef bint from_word = prefix_end and prefix_end < end and prefix_end[0] == c':'
    name[0] = c'<'
    while at < end and length < MAX_NAME and (is_name_character(at[0]) or is_one_of(at[0], "-:")):
        name[length] = ascii_lower(at[0])
        length += 1
        at += 1
    if length == 1 or not is_ascii_letter(name[1]):
        return nothing
    cdef Decoded element = table_row(table, strings_find(table.names, name, length), at)
    cdef bint is_known = element.end != NULL or from_word
    cdef const u8* rest = spaces_end(at, end)
    cdef const u8* value = first_value(rest, end) if rest > at else NULL
    c = unescaped(table, rest, end)
    if c.first == c'/':
        c = unescaped(table, spaces_end(c.end, end), end)
    if value:
        is_known |= is_one_of(unescaped(table, value, end).first, "\"'")
    elif c.first != c'>' and not known_word_end(
        rest, end, " async autoplay checked controls defer disabled itemscope noshade nowrap"
        " selected "
    ):
        return nothing
    element.end = tag_end(table, at, end, escaped) if is_known else NULL
    return element


cdef inline bint is_spelled_marker(
    const u8* text, const u8* at, const u8* after, const u8* end
) noexcept nogil:
    """Tell whether `<s>` or `</s>` marks a sentence's edge. HTML's tags touch their text."""
    return (
        (after - at == 3 or after - at == 4 and at[1] == c'/') and (after - 2)[0] == c's'
        and (at == text or (at - 1)[0] <= c' ') and (after == end or after[0] <= c' ')
    )


cdef inline Decoded markup_at(
    const MarkupTable* table, const u8* text, const u8* at, const u8* end
) noexcept nogil:
    """Decode the tag or reference that begins with the `<` or `&` at `at`."""
    cdef Decoded found, c = unescaped(table, at, end)
    cdef bint escaped = c.end > at + 1
    cdef const u8* after
    if c.first == c'<':
        found = tag(table, c.end, at + min(end - at, <Py_ssize_t>MAX_TAG), escaped)
        if found.end and not is_spelled_marker(text, at, found.end, end):
            after = spaces_end(found.end, end)
            # A `<br>` beside a line end is that line end, and makes no blank line.
            if found.first == c'\n' and not found.second and (
                at > text and is_line_end((at - 1)[0]) or after < end and is_line_end(after[0])
            ):
                found.first = c' '
            return found
    return c if escaped else Decoded(NULL, 0, 0)


cdef int write_out_markup(Rewriting* new, const MarkupTable* table) except -1 nogil:
    cdef const u8* bracket = next_byte(new.text, new.end, c'<')
    cdef const u8* ampersand = next_byte(new.text, new.end, c'&')
    cdef const u8* at = min(bracket, ampersand)
    cdef Decoded found
    cdef string shown
    while at < new.end:
        found = markup_at(table, new.text, at, new.end)
        if found.end:
            shown.clear()
            if found.first:
                encode(found.first, shown)
            if found.second:
                encode(found.second, shown)
            replace(new, at, found.end, shown)
        at = found.end if found.end else at + 1
        if bracket < at:
            bracket = next_byte(at, new.end, c'<')
        if ampersand < at:
            ampersand = next_byte(at, new.end, c'&')
        at = min(bracket, ampersand)
    return finish_rewriting(new)


cdef inline bint may_begin_in_tag(
    const MarkupTable* table, const u8* at, const u8* end
) noexcept nogil:
    """Tell whether the first angle bracket of the first line closes, within a tag's length."""
    cdef const u8* limit = at + min(end - at, <Py_ssize_t>MAX_TAG)
    cdef u32 code
    while at < limit and not is_line_end(at[0]):
        code = unescaped(table, at, limit).first if at[0] == c'&' else at[0]
        if code == c'<' or code == c'>':
            return code == c'>'
        at += 1
    return False
