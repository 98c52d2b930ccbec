"""Join the lines of a paragraph so that a number may run on from one to the next."""

from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8


cdef bint is_blank_line(const u8* at, const u8* end) noexcept nogil:
    cdef Character c = character_at(at, end)
    while c.kind < LETTER and c.next < end:
        c = character_at(c.next, end)
    return c.kind < LETTER


cdef int unwrap_lines(
    const u8* text, const u8* end, string& plain, vector[Anchor]& anchors
) except -1 nogil:
    """Write one space for each line end within a paragraph, and for the blanks around it.

    If there is no such line end, there is no anchor and no copy.
    """
    cdef const u8* copied = text
    cdef const u8* line = text
    cdef const u8* feed = next_byte(text, end, c'\n')
    cdef const u8* carriage_return = next_byte(text, end, c'\r')
    cdef const u8* stop = min(feed, carriage_return)
    cdef const u8* after
    cdef Character c
    plain.clear()
    anchors.clear()
    while stop < end:
        after = stop + 1 + (stop == carriage_return and stop + 1 == feed and feed < end)
        while stop > line and is_one_of((stop - 1)[0], " \t"):
            stop -= 1
        c = character_at(after, end)
        while c.kind == SPACE:
            after = c.next
            c = character_at(after, end)
        if c.kind >= LETTER and not is_blank_line(line, stop):
            plain.append(<const char*>copied, <size_t>(stop - copied))
            plain.push_back(c' ')
            copied = after
            anchors.push_back(Anchor(plain.size(), copied - text))
        line = after
        if feed < line:
            feed = next_byte(line, end, c'\n')
        if carriage_return < line:
            carriage_return = next_byte(line, end, c'\r')
        stop = min(feed, carriage_return)
    if not anchors.empty():
        plain.append(<const char*>copied, <size_t>(end - copied))
    return 0
