"""Find where an emoticon ends, so that none of it is read as a word. NULL means there is none."""

cdef enum:
    MAX_REPEATS = 256


cdef const u8* repeats_end(Character c, const u8* end) noexcept nogil:
    cdef Character following
    cdef int _repeat
    for _repeat in range(MAX_REPEATS):
        following = character_at(c.next, end)
        if following.code != c.code:
            break
        c = following
    return c.next


cdef const u8* if_whole(const u8* at, const u8* end) noexcept nogil:
    """Return `at`, or NULL if a word or a number goes on there."""
    cdef Character c = character_at(at, end)
    if is_alphanumeric(c) or is_one_of(c.code, ".,:") and character_at(c.next, end).kind == DIGIT:
        return NULL
    return at


cdef const u8* sideways_end(Character second, const u8* end, bint after_space) noexcept nogil:
    """Find the end of `:)`, `;-P` or `:'(`, starting after the eyes."""
    cdef Character mouth = second
    cdef Character third = character_at(second.next, end)
    if (
        is_one_of(second.code, "-^")
        or second.kind == APOSTROPHE
        or is_one_of(second.code, "oO") and is_one_of(third.code, ")(")
    ):
        mouth = third
    if mouth.code == c')':
        return mouth.next
    if is_one_of(mouth.code, "(][}{|/\\*><DPp") or (
        (after_space or mouth.next != second.next) and is_one_of(mouth.code, "OoSsXxbcdv03$@")
    ):
        return if_whole(repeats_end(mouth, end), end)
    return NULL


cdef const u8* upright_end(u32 eye, Character mouth, const u8* end) noexcept nogil:
    """Find the end of `-_-`, `o.O` or `>.<`, starting after the first eye."""
    cdef const char* eyes = "-^><*;.@=oO0TxXuU" if mouth.code == c'_' else "-^><*oO"
    if not is_one_of(eye, eyes):
        return NULL
    cdef Character other = character_at(
        repeats_end(mouth, end) if mouth.code == c'_' else mouth.next, end
    )
    if ascii_lower(other.code) == ascii_lower(eye) or (
        is_one_of(eye, "><") and is_one_of(other.code, "><")
        or is_one_of(eye, "oO0") and is_one_of(other.code, "oO0")
    ):
        return if_whole(other.next, end)
    return NULL


cdef const u8* emoticon_end(const u8* at, const u8* end, bint after_space) noexcept nogil:
    cdef Character first = character_at(at, end)
    cdef Character second = character_at(first.next, end)
    if second.code == c'_' or second.code == c'.':
        return upright_end(first.code, second, end)
    if first.code == c':' or first.code == c';' or first.code == c'=':
        return sideways_end(second, end, after_space)
    if first.code == c'<':
        if second.code == c'/':
            second = character_at(second.next, end)
        return if_whole(repeats_end(second, end), end) if second.code == c'3' else NULL
    if first.code == c'(' or first.code == c')' and after_space:
        if second.code == c'-' or second.kind == APOSTROPHE:
            second = character_at(second.next, end)
        if is_one_of(second.code, ":;=") and not sideways_end(
            character_at(second.next, end), end, True
        ):
            return if_whole(second.next, end)
    elif first.code == c'\\' and is_one_of(second.code, "om"):
        second = character_at(second.next, end)
        return second.next if second.code == c'/' else NULL
    elif (first.code == c'x' or first.code == c'X') and second.code == c'D':
        return if_whole(repeats_end(second, end), end)
    return NULL
