"""A trie of patterns, and the walk that finds them in a word however it is respelled.

In a pattern a space is a word's edge. It matches any ASCII character but a letter or a digit.
"""

# The kinds of pattern.
cdef enum:
    ROOT = 1
    INNOCENT = 2
    ENTRY = 4


# The first 256 nodes stand for a pattern's first byte.
cdef struct Node:
    u32 child  # the first, or 0 for none
    u32 sibling
    u8 byte
    u8 kinds  # of the patterns that end here


cdef inline int add_pattern(vector[Node]& trie, const u8* at, const u8* end, u8 kind) except -1:
    cdef u32 child, node = at[0]
    at += 1
    while at < end:
        child = trie[node].child
        while child and trie[child].byte != at[0]:
            child = trie[child].sibling
        if not child:
            child = trie.size()
            trie.push_back(Node(0, trie[node].child, at[0], 0))
            trie[node].child = child
        node = child
        at += 1
    trie[node].kinds |= kind
    return 0


cdef inline bint is_edge(u8 byte) noexcept nogil:
    return byte < 0x80 and not is_name_character(byte)


cdef inline bint is_disguise(u8 byte) noexcept nogil:
    """Tell whether a symbol may be written for a letter."""
    return byte == c'*' or byte == c'@' or byte == c'!' or c'#' <= byte <= c'%'


cdef inline u8 look_alike(u8 byte) noexcept nogil:
    """Return the letter that a digit or a symbol resembles, or else the byte itself."""
    if c'0' <= byte <= c'9':
        return (<const char*>"oi2eas6t89")[byte - c'0']
    return c'i' if byte == c'!' else c'a' if byte == c'@' else c's' if byte == c'$' else byte


cdef inline const u8* pattern_end(
    const Node* trie, const u8* at, const u8* end, u8 kind
) noexcept nogil:
    """Return the end of the longest pattern of a kind at `at`, which is before `end`; or NULL."""
    return walk(trie, c' ' if is_edge(at[0]) else at[0], at + 1, end, kind)


cdef inline const u8* walk(
    const Node* trie, u32 node, const u8* at, const u8* end, u8 kind
) noexcept nogil:
    """Return the end of the longest pattern of a kind that goes on from `node` at `at`, or NULL.

    In an entry a symbol may hide any letter but the first. A root is too short for that, but a
    digit may stand for such a letter, and a letter may be written three times or more.
    """
    cdef const u8* longest = at if trie[node].kinds & kind else NULL
    if at == end:
        return longest
    cdef const u8* after
    cdef u8 byte = at[0]
    cdef bint begun = trie[node].byte != c' '
    cdef bint hides_any = kind == ENTRY and begun and is_one_of(byte, "*#%@")
    cdef u8 letter = look_alike(byte) if kind == ENTRY or begun and not is_edge(byte) else byte
    cdef u8 edge = c' ' if is_edge(byte) else byte
    cdef u8 wanted
    cdef u32 child = trie[node].child
    while child:
        wanted = trie[child].byte
        if wanted == byte or wanted == letter or wanted == edge:
            longest = max(longest, walk(trie, child, at + 1, end, kind))
        elif hides_any:  # one symbol hides both bytes of é or я
            longest = max(longest, walk(trie, child, at + (wanted < 0xC0), end, kind))
        child = trie[child].sibling
    if kind != ENTRY and byte == trie[node].byte and c'a' <= byte <= c'z':
        after = at + 1
        while after < end and after[0] == byte:
            after += 1
        if after - at > 1 or (at - 2)[0] == byte:  # callers put a byte before any ASCII letter
            longest = max(longest, walk(trie, node, after, end, kind))
    return longest


cdef inline bint holds_pattern(
    const Node* trie, const u8* start, const u8* end, bint entries_too
) noexcept nogil:
    """Tell whether a word between two spaces holds a root outside any innocent pattern."""
    cdef const u8* at = start
    cdef const u8* found
    while at < end:
        found = pattern_end(trie, at, end, ROOT)
        if entries_too and is_edge(at[0]):
            found = max(found, pattern_end(trie, at, end, ENTRY))
        if found and not is_excused(trie, start, end, at, found):
            return True
        at += 1
    return False


cdef inline bint is_excused(
    const Node* trie, const u8* start, const u8* end, const u8* first, const u8* last
) noexcept nogil:
    """Tell whether an innocent pattern in [start, end) covers the letters of [first, last)."""
    cdef const u8* covered
    first += is_edge(first[0])
    last -= is_edge((last - 1)[0])
    while start <= first and start < end:
        covered = pattern_end(trie, start, end, INNOCENT)
        if covered and covered >= last:
            return True
        start += 1
    return False


cdef inline const u8* disguised_end(const Node* trie, const u8* at, const u8* end) noexcept nogil:
    """Find the end of a word like `f*cking`, which would otherwise be split, or return NULL."""
    cdef const u8* limit = at + min(end - at, <Py_ssize_t>MAX_WORD)
    cdef const u8* symbol = at
    while symbol < limit and not is_edge(symbol[0]):
        symbol += 1
    if symbol == at or symbol == limit or not is_disguise(symbol[0]):
        return NULL
    cdef u8 padded[MAX_WORD + 2]
    cdef const u8* stop = at
    cdef const u8* word_end = at  # a last symbol is punctuation or emphasis: `**who**`
    cdef bint only_stars = True
    cdef Character c = character_at(at, end)
    while c.next <= limit and (is_alphanumeric(c) or c.code < 0x80 and is_disguise(c.code)):
        only_stars &= is_alphanumeric(c) or c.code == c'*'
        stop = c.next
        if is_alphanumeric(c) or c.code == c'$':
            word_end = stop
        c = character_at(stop, end)
    if word_end <= symbol:
        return NULL
    if memchr(at, c'@', stop - at) and is_one_of(c.code, ".-_"):
        if is_alphanumeric(character_at(c.next, end)):
            return NULL  # an e-mail address
    write_padded(at, word_end, padded)
    cdef const u8* padded_end = padded + (word_end - at) + 2
    cdef const u8* found = pattern_end(trie, padded, padded_end, ENTRY)
    if found and not is_excused(trie, padded, padded_end, padded, found):
        stop = at + (found - <const u8*>padded) - 2
        if stop == word_end or stop > symbol and stop[0] == c'!':  # `sh*t!Then`; not `M*A*S*H`
            return stop
    return word_end if only_stars and holds_pattern(trie, padded, padded_end, False) else NULL


cdef inline void write_padded(const u8* at, const u8* end, u8* padded) noexcept nogil:
    """Copy a word between two spaces, in lower case where that takes as many bytes."""
    cdef const u8* after
    cdef u32 code = 0
    padded[0] = c' '
    padded += 1
    while at < end:
        after = decode(at, end, &code)
        memcpy(padded, at, after - at)
        padded[0] = ascii_lower(at[0])
        if after - at == 2 and properties(code) & UPPER:
            code = properties(code) >> 8
            if 0x80 <= code < 0x800:
                padded[0], padded[1] = 0xC0 | code >> 6, 0x80 | code & 0x3F
        padded += after - at
        at = after
    padded[0] = c' '
