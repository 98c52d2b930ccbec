# Sum the scores of the words that start as typed, by the letter that comes next.


def next_letters(Forecast forecast not None, str typed not None, barred=()):
    """Sum the probabilities of the words that start with `typed`, by their next letter.

    The key " " has the probability of `typed` as a whole word. Words whose ids are `barred` do not
    count.
    """
    cdef u32 place, word, size = forecast.vocabulary.size
    cdef vector[u8] counted = vector[u8](size)  # layers may share words
    cdef const double[::1] table = None
    cdef double total, mass = forecast.mass()
    cdef PrefixIndex index
    cdef Prefix rest, branch
    cdef u32 letter
    found = {}
    for word in barred:
        if word < size:
            counted[word] = True
    for layer in forecast.vocabulary.layers:
        index = index_of(layer)
        if index.stop_id > size:
            raise IndexError("a word is outside the vocabulary")
        rest = index.starting_with(layer.folded(typed))
        if table is None and rest.stop - rest.start > size // 8:
            table = forecast.distribution()
        while rest.start < rest.stop:
            letter = index.letter(rest.start, rest.depth)
            branch, total = index.first_branch(rest, letter), 0
            for place in range(branch.start, branch.stop):
                word = index.ids[place]
                if not (counted[word] or forecast.vocabulary.is_hidden[word]):
                    counted[word] = True
                    total += forecast.score(word) / mass if table is None else table[word]
            if total > 0:
                character = " " if letter == END else chr(letter - 1)
                found[character] = found.get(character, 0) + total
            rest.start = branch.stop
    return found
