"""Find where paragraphs end, and join their lines so that a number may run on over them."""


cdef bint is_blank_line(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    while c.kind < LETTER and c.next < end:
        c = character_at(c.next, end)
    return c.kind < LETTER


def blank_lines(const u8[::1] text not None, Py_ssize_t start=0, stop=None):
    """List the (start, stop) of each paragraph break: two line ends with only blanks between."""
    cdef Py_ssize_t at = max(start, 0), opened = -1, line = 0, after
    cdef Py_ssize_t end = text.shape[0] if stop is None else min(stop, text.shape[0])
    cdef list found = []
    while at < end:
        after = at + 1
        if is_line_end(text[at]):
            after += text[at] == c'\r' and after < end and text[after] == c'\n'
            if opened >= 0 and is_blank_line(&text[line], &text[at]):
                found.append((opened, after))
                opened = -1
            else:
                opened, line = at, after
        at = after
    return found


cdef void soften_breaks(Rewriting* unmarked) noexcept nogil:
    """Let a number run over a `<br>`, but not over the blank line that two of them make."""
    cdef u8* text = <u8*>unmarked.plain.data()
    cdef const u8* end = text + unmarked.plain.size()
    cdef Replaced each
    cdef Character c
    for each in unmarked.replaced:
        if each.stop == each.start + 1 and is_line_end(text[each.start]):
            c = character_at(text + each.stop, end)
            while c.kind == SPACE:
                c = character_at(c.next, end)
            if c.kind != LINE_END:
                text[each.start] = INNER_BREAK


cdef int unwrap_lines(Rewriting* new) except -1 nogil:
    """Write one space for each line end within a paragraph, and for the blanks around it."""
    cdef const u8* line = new.text
    cdef const u8* end = new.end
    cdef const u8* feed = next_byte(line, end, c'\n')
    cdef const u8* carriage_return = next_byte(line, end, c'\r')
    cdef const u8* stop = min(feed, carriage_return)
    cdef const u8* after
    cdef Character c
    while stop < end:
        after = stop + 1 + (stop == carriage_return and stop + 1 == feed and feed < end)
        while stop > line and is_one_of((stop - 1)[0], " \t"):
            stop -= 1
        c = character_at(after, end)
        while c.kind == SPACE:
            after = c.next
            c = character_at(after, end)
        if c.kind >= LETTER and not is_blank_line(line, stop):
            replace(new, stop, after, string(1, <char>c' '))
        line = after
        if feed < line:
            feed = next_byte(line, end, c'\n')
        if carriage_return < line:
            carriage_return = next_byte(line, end, c'\r')
        stop = min(feed, carriage_return)
    return finish_rewriting(new)
