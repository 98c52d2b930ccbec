"""Find API keys and access tokens: long runs of ASCII that look random, with their prefixes.

A run's score rises at what is common in random text and rare in words, and falls otherwise.
It never falls below 0, so a key counts wherever in the run it stands.
"""

cdef enum:
    SHORTEST_SECRET = 20
    SECRET_SCORE = 15
    LINK_COST = 6  # keeps the parts of `H1N1/H3N2/H5N1` from adding up

cdef enum:
    SMALL = 1
    CAPITAL = 2
    NUMERAL = 4


cdef inline int ascii_class(u8 byte) noexcept nogil:
    if c'a' <= byte <= c'z':
        return SMALL
    return CAPITAL if c'A' <= byte <= c'Z' else NUMERAL if c'0' <= byte <= c'9' else 0


cdef inline const u8* ascii_run_end(const u8* at, const u8* end) noexcept nogil:
    """Return the end of the letters and digits at `at`, with the symbols that link them in keys."""
    cdef const u8* found = at
    while at < end:
        if ascii_class(at[0]):
            found = at + 1
        elif not (is_one_of(at[0], "-_+/") or at[0] == c'.' and (at - 1)[0] != c'.'):
            break
        at += 1
    return found


cdef inline int randomness(u8 first, u8 second, int earlier, int seen) noexcept nogil:
    """Score two neighbours. `earlier` is the class before them, and `seen` all since a link."""
    cdef int left = ascii_class(first), right = ascii_class(second), score = 0
    if (left | right) & NUMERAL:
        return 2 * (left != right)
    if left == right:  # as in words, unless the stretch is like `a1bc`, `A1BC` or `aBC`
        score = -(seen == left or left == SMALL and seen & CAPITAL != 0)
    else:
        score = 1 if left == SMALL else 2 * (earlier == CAPITAL)  # `aB` or `ABc`, but not `Ab`
    first, second = first | 0x20, second | 0x20
    if first != second:
        score += 2 * is_one_of(second, "jqxz")
        score += not (is_one_of(first, "aeiouy") or is_one_of(second, "aeiouy"))
    return score


cdef inline bint is_secret(const u8* at, const u8* run_end) noexcept nogil:
    cdef int score = 0, seen = 0, earlier = 0
    cdef u8 previous = 0
    if run_end - at < SHORTEST_SECRET:
        return False
    if memcmp(at, b"AKIA", 4) == 0:  # Amazon's keys have too few characters to judge
        return True
    while at < run_end and score < SECRET_SCORE:
        if not ascii_class(at[0]):
            score, seen = score - LINK_COST, 0
        else:
            seen |= ascii_class(at[0])
            if ascii_class(previous):
                score += randomness(previous, at[0], earlier, seen)
        score, earlier, previous = max(score, 0), ascii_class(previous), at[0]
        at += 1
    return score >= SECRET_SCORE
