"""Read a context's followers one at a time, by falling count and then by id."""

from libcpp.algorithm cimport partial_sort
from libcpp.vector cimport vector

from ngram._types cimport u32, u64
from ngram.store._bits cimport BLOCK, Run, read_number
from ngram.store._level cimport (
    NARROW, Follower, Range, block_stop, listed_followers, open_summary, read_counts, read_words,
)

cdef enum:
    FIRST_SORTED = 8

# `count` and `word` are the follower on offer; `count` is 0 after the last.
cdef struct Cursor:
    u64 count
    u32 word
    u32 passed
    u32 width
    u32 stop  # how many will have passed at the end
    u32 ready  # how many can be had from the summary or from `sorted`
    Range followers
    Run summary
    const Follower *sorted  # NULL while the summary lasts
    Follower narrow[NARROW]
    u32 words[NARROW]  # a narrow context by id, to look words up in
    u64 counts[NARROW]


cdef inline int open_cursor(Cursor *cursor, Range followers) except -1 nogil:
    cdef u32 i, place
    cursor.followers, cursor.width = followers, followers.stop - followers.start
    cursor.passed = cursor.word = cursor.count = 0
    cursor.stop = cursor.width
    if cursor.width > NARROW:
        cursor.sorted = NULL
        cursor.ready = listed_followers(cursor.width)
        cursor.count = open_summary(followers, &cursor.summary).total
        cursor.count -= read_number(&cursor.summary)
        cursor.word = <u32>read_number(&cursor.summary)
    elif cursor.width:
        read_words(followers, cursor.words)
        read_counts(followers, cursor.counts)
        for i in range(cursor.width):  # an insertion sort, since most counts are equal
            place = i
            while place and cursor.narrow[place - 1].first > ~cursor.counts[i]:
                cursor.narrow[place] = cursor.narrow[place - 1]
                place -= 1
            cursor.narrow[place].first = ~cursor.counts[i]
            cursor.narrow[place].second = cursor.words[i]
        cursor.sorted, cursor.ready = cursor.narrow, cursor.width
        cursor.count, cursor.word = ~cursor.narrow[0].first, cursor.narrow[0].second
    return 0


cdef inline int sort_more(Cursor *cursor, vector[Follower] *decoded) except -1 nogil:
    """Decode the whole context once its summary has run out, and sort eight times as far."""
    cdef Range part = cursor.followers
    cdef u32 i, done = cursor.ready
    cdef u32 words[BLOCK]
    cdef u64 counts[BLOCK]
    if cursor.sorted == NULL:
        decoded.clear()
        decoded.reserve(cursor.width)
        while part.start < cursor.followers.stop:
            part.stop = block_stop(part.start, cursor.followers.stop)
            read_words(part, words)
            read_counts(part, counts)
            for i in range(part.stop - part.start):
                decoded.push_back(Follower(~counts[i], words[i]))
            part.start = part.stop
        cursor.sorted, done = decoded.data(), 0
    cursor.ready = min(<u64>cursor.stop, <u64>cursor.ready * 8)
    partial_sort(decoded.begin() + done, decoded.begin() + cursor.ready, decoded.end())
    return 0


cdef inline int advance(Cursor *cursor, vector[Follower] *decoded) except -1 nogil:
    """Move to the next follower. No other cursor may use the buffer `decoded`."""
    cdef u64 fall
    cursor.passed += 1
    if cursor.passed == cursor.stop:
        cursor.count = 0
        return 0
    if cursor.passed == cursor.ready:
        sort_more(cursor, decoded)
    if cursor.sorted:
        cursor.count = ~cursor.sorted[cursor.passed].first
        cursor.word = cursor.sorted[cursor.passed].second
    else:
        fall = read_number(&cursor.summary)
        cursor.count -= fall
        cursor.word = <u32>read_number(&cursor.summary) + (0 if fall else cursor.word + 1)
    return 0


cdef inline int resume(Cursor *cursor, vector[Follower] *decoded) except -1 nogil:
    """Continue after the summary's last follower, with only the followers in `decoded`."""
    cdef size_t i, kept = 0
    for i in range(decoded.size()):
        if decoded[0][i] > Follower(~cursor.count, cursor.word):
            decoded[0][kept] = decoded[0][i]
            kept += 1
    decoded.resize(kept)
    cursor.sorted, cursor.passed, cursor.stop, cursor.count = decoded.data(), 0, kept, 0
    cursor.ready = min(kept, <size_t>FIRST_SORTED)
    partial_sort(decoded.begin(), decoded.begin() + cursor.ready, decoded.end())
    if kept:
        cursor.count, cursor.word = ~cursor.sorted[0].first, cursor.sorted[0].second
    return 0


cdef inline u64 narrow_count(const Cursor *cursor, u32 word) noexcept nogil:
    cdef u32 place = 0, half, candidates = cursor.width
    if candidates == 0:
        return 0
    while candidates > 1:
        half = candidates >> 1
        place += half if cursor.words[place + half] <= word else 0
        candidates -= half
    return cursor.counts[place] if cursor.words[place] == word else 0


cdef inline bint has_passed(const Cursor *cursor, u32 word, u64 count) noexcept nogil:
    """Tell whether the cursor has already offered a word that has this count in its context."""
    return count > cursor.count or (count == cursor.count and count > 0 and word < cursor.word)
