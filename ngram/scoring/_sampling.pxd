"""Draw a word from one context of a trie, in proportion to its term."""

from libcpp.algorithm cimport upper_bound
from libcpp.unordered_map cimport unordered_map
from libcpp.vector cimport vector

from ngram._types cimport u32, u64
from ngram.scoring._scorer cimport Context, Scorer, root_score, term
from ngram.store._bits cimport BLOCK
from ngram.store._level cimport Range, read_counts, read_words, wide_number

# The running sums of a context's terms, at the end of each BLOCK of followers. They are saved by
# address for the root and for each wide context that was met. The GIL guards them.
ctypedef unordered_map[size_t, vector[double]] RunningSums

# An urn holds the followers of a context. The root's followers are all the word ids.
cdef struct Urn:
    void *scorer
    const Context *context
    int length
    u32 width
    vector[double] *sums  # NULL for a single BLOCK
    double mass


cdef inline u32 sum_terms(const Urn *urn, u32 first, double total, double *sums) noexcept:
    """Write running sums from `total` for up to BLOCK followers from `first`. Return how many."""
    cdef u32 i, count = min(urn.width - first, <u32>BLOCK)
    cdef u64 counts[BLOCK]
    cdef Range part
    if urn.length:
        part.level, part.start = urn.context.followers.level, urn.context.followers.start + first
        part.stop = part.start + count
        read_counts(part, counts)
    for i in range(count):
        if urn.length:
            total += term(<Scorer>urn.scorer, urn.context, urn.length, counts[i])
        else:
            total += root_score(<Scorer>urn.scorer, first + i)
        sums[i] = total
    return count


cdef inline int open_urn(
    Urn *urn, Scorer scorer, const Context *context, int length, RunningSums *known
) except -1:
    cdef Range followers = context.followers
    cdef double sums[BLOCK]
    cdef u32 first = 0
    cdef size_t address = <size_t><void *>scorer
    urn.scorer, urn.context, urn.length = <void *>scorer, context, length
    urn.width = followers.stop - followers.start if length else scorer.trie.stop_word
    urn.sums = NULL
    urn.mass = 0
    if urn.width > BLOCK:
        if length:
            address = <size_t>(followers.level.wide + wide_number(followers))
        urn.sums = &known[0][address]
        if not urn.sums.empty():
            urn.mass = urn.sums.back()
            return 0
        urn.sums.reserve(urn.width // BLOCK + 1)
    while first < urn.width:
        urn.mass = sums[sum_terms(urn, first, urn.mass, sums) - 1]
        first += BLOCK
        if urn.sums:
            urn.sums.push_back(urn.mass)
    return 0


cdef inline size_t place_of(double *sums, size_t count, double point) noexcept:
    """Return the index of the first running sum above `point`, or else of the last."""
    return upper_bound(sums, sums + count - 1, point) - sums


cdef inline u32 draw_from(const Urn *urn, double uniform) noexcept:
    """Return the follower that a number in [0, 1) picks. The urn's mass must be above 0."""
    cdef double point = uniform * urn.mass, before = 0
    cdef double sums[BLOCK]
    cdef u32 words[BLOCK]
    cdef u32 place = 0
    cdef Range part
    if urn.sums:
        place = place_of(urn.sums.data(), urn.sums.size(), point)
        before = urn.sums[0][place - 1] if place else 0
    place *= BLOCK
    place += place_of(sums, sum_terms(urn, place, before, sums), point)
    if urn.length == 0:
        return place
    part = urn.context.followers
    part.stop = part.start + place + 1
    part.start = max(part.start, (part.stop - 1) // BLOCK * BLOCK)
    read_words(part, words)
    return words[part.stop - part.start - 1]
