# Sum the scores of the words that start as typed, by the letter that comes next.

from libcpp cimport algorithm

cdef enum:
    FEW_WORDS = 128  # scoring up to this many is quicker than reading all of a context's followers
    STRETCH_BITS = 6  # places that differ only in these bits start their search at the same branch
    NO_BRANCH = 1 << 21  # more than there are letters


def next_letters(Forecast forecast not None, str typed not None, barred=()):
    """Give each next letter's share of the words that start with `typed`, likeliest first.

    The key " " stands for `typed` as a whole word. Words whose ids are `barred` do not count.
    """
    cdef u32 word, letter, size = forecast.vocabulary.size
    cdef vector[u8] counted = vector[u8](size)  # layers may share words
    cdef vector[ScoredWord] ranked  # with code points for words
    cdef vector[u32] edges, skipped
    cdef vector[double] totals
    cdef PrefixIndex index
    cdef Prefix rest
    cdef double whole = 0
    cdef size_t i, at, count, earlier
    for word in barred:
        if word < size and not counted[word]:
            counted[word] = True
            skipped.push_back(word)
    table, layers = None, forecast.vocabulary.layers
    is_one_layer = layers == (forecast.vocabulary,)
    for layer in layers:
        index = index_of(layer)
        if index.stop_id > size:
            raise IndexError("a word is outside the vocabulary")
        rest = index.starting_with(layer.folded(typed))
        count, edges, earlier = rest.stop - rest.start, index.branches(rest), ranked.size()
        totals.assign(edges.size() - 1, 0)
        sparse = forecast.sparse() if count > FEW_WORDS and is_one_layer else None
        if sparse is not None:
            sum_sparse(index, sparse, rest.depth, edges, skipped, counted, totals.data())
        else:
            if table is None and count > size // 8:
                table = forecast.distribution()
            sum_each(index, forecast, table, edges, counted.data(), totals.data())
        for i in range(totals.size()):
            if totals[i] > 0:
                letter = index.letter(edges[i], rest.depth)
                letter, at = c' ' if letter == END else letter - 1, 0
                while at < earlier and ranked[at].word != letter:
                    at += 1
                if at < earlier:
                    ranked[at].score += totals[i]
                else:
                    ranked.push_back(ScoredWord(letter, 0, totals[i]))
                whole += totals[i]
    algorithm.sort(ranked.begin(), ranked.end())
    return {<Py_UCS4>each.word: each.score / whole for each in ranked}


cdef int sum_each(
    PrefixIndex index, Forecast forecast, const double[::1] table, const vector[u32] &edges,
    u8 *counted, double *totals,
) except -1:
    """Add the probabilities of the words between each two edges, from the table if there is one."""
    cdef double mass = forecast.mass()
    cdef u32 place, word
    cdef size_t i
    for i in range(edges.size() - 1):
        for place in range(edges[i], edges[i + 1]):
            word = index.ids[place]
            if not (counted[word] or forecast.vocabulary.is_hidden[word]):
                counted[word] = True
                totals[i] += forecast.score(word) / mass if table is None else table[word]
    return 0


cdef int sum_sparse(
    PrefixIndex index, tuple sparse, u32 depth, const vector[u32] &edges,
    const vector[u32] &skipped, const vector[u8] &is_skipped, double *totals,
) except -1:
    """Add the scores of the words between each two edges, visiting only those with an extra."""
    cdef double weight = sparse[0]
    cdef const double[::1] table = sparse[1], extras = sparse[3]
    cdef const u32[::1] words = sparse[2]
    cdef vector[u32] branches, left = vector[u32](edges.size())
    cdef Selection every
    cdef u32 place, word, branch = 0
    cdef size_t i
    if <u64>table.shape[0] < index.stop_id or words.shape[0] != extras.shape[0]:
        raise IndexError("a word is outside the vocabulary")
    index.select(edges.front(), edges.back(), &every)
    if index.table is not sparse[1]:
        index.sums.assign(index.ids.size() + 1, 0)
        for place in range(index.ids.size()):
            index.sums[place + 1] = index.sums[place] + table[index.ids[place]]
        index.table = sparse[1]
    for i in range(edges.size() - 1):
        totals[i] = weight * (index.sums[edges[i + 1]] - index.sums[edges[i]])
        left[i] = edges[i + 1] - edges[i]
        branches.resize((edges[i + 1] - 1 - edges.front() >> STRETCH_BITS) + 1, i)
    cdef size_t count = words.shape[0]
    cdef const u8 *skips = is_skipped.const_data()
    cdef const u32 *firsts
    if depth == 0:  # every word counts, so each one's branch is worth a table
        firsts = first_branches(index, edges)
        for i in range(count):
            word = words[i]
            if word < every.stop_word and firsts[word] != NO_BRANCH and not skips[word]:
                totals[firsts[word]] += extras[i]
    else:
        for i in range(count):
            word = words[i]
            if weight_of(&every, word) and not skips[word]:
                totals[branch_of(every.places[word], edges, branches)] += extras[i]
    for i in range(skipped.size()):
        if weight_of(&every, skipped[i]):
            branch = branch_of(index.places[skipped[i]], edges, branches)
            totals[branch] -= weight * table[skipped[i]]
            left[branch] -= 1
            if left[branch] == 0:  # rounding must not leave a trace of barred words
                totals[branch] = 0
    return 0


cdef const u32 *first_branches(PrefixIndex index, const vector[u32] &edges) except NULL:
    cdef u32 branch, place
    if index.first_branches.empty():
        index.first_branches.assign(index.stop_id, NO_BRANCH)
        for branch in range(edges.size() - 1):
            for place in range(edges[branch], edges[branch + 1]):
                index.first_branches[index.ids[place]] = branch
    return index.first_branches.data()


cdef inline u32 branch_of(
    u32 place, const vector[u32] &edges, const vector[u32] &branches
) noexcept:
    cdef u32 branch = branches[place - edges.front() >> STRETCH_BITS]
    while edges[branch + 1] <= place:
        branch += 1
    return branch
