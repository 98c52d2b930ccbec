# KenLM's calls on one of its own binary files, with its arithmetic.


cdef inline u32 swapped(KenlmTables tables, u32 word) noexcept:
    """Turn a file's id into a state's, or back. In a state, `<s>` has the same id for any model."""
    return tables.bos if word == BOS else <u32>BOS if word == tables.bos else word


cdef inline u32 binary_id(KenlmTables tables, str word) except? 0:
    cdef Py_ssize_t size
    cdef const char *text = PyUnicode_AsUTF8AndSize(word, &size)
    return tables.word_id(<const u8 *>text, size)


cdef WordScore binary_step(KenlmTables tables, State state, u32 word, KenlmState out) except *:
    """Score a word, and write the next state. `out` may be `state`."""
    cdef float log10
    cdef u32 earlier
    cdef int i
    if state.size and state.size != tables.size:
        raise OptionError("the state belongs to another model; start one with this model")
    if state.size and type(state) is KenlmState and (<KenlmState>state).owner == <void *>tables:
        out.recent = (<KenlmState>state).recent
    else:
        out.recent.length = 0
        for earlier in state.words:
            tables.step(&out.recent, swapped(tables, earlier), &log10)
    cdef int matched = tables.step(&out.recent, word, &log10)
    out.owner, out.size, out.found_by = <void *>tables, tables.size, 0
    out.words.resize(out.recent.length)
    for i in range(out.recent.length):
        out.words[out.recent.length - 1 - i] = swapped(tables, out.recent.words[i])
    return WordScore(log10, matched, word == 0)


cdef int read_sentence(KenlmTables tables, sentence, bint eos, vector[u32] &words) except -1:
    cdef bytes text = sentence if isinstance(sentence, bytes) else as_text(sentence).encode()
    words.reserve(len(text) // 2 + 3)
    tables.read_words(text, len(text), words)
    if eos:
        words.push_back(tables.eos)
    return 0


cdef float binary_score(KenlmTables tables, sentence, bint bos, bint eos) except? 1:
    cdef vector[u32] words
    cdef vector[float] scores
    cdef float total = 0
    cdef size_t i
    words.assign(<size_t>bos, tables.bos)
    read_sentence(tables, sentence, eos, words)
    scores.resize(words.size())
    tables.score_run(words.data(), words.size(), scores.data())
    for i in range(bos, words.size()):
        total += scores[i]
    return total


cdef list binary_word_scores(KenlmTables tables, sentence, bint bos, bint eos):
    cdef vector[u32] words
    cdef Recent recent
    cdef float log10
    cdef list found = []
    recent.length = 0
    if bos:
        tables.step(&recent, tables.bos, &log10)
    read_sentence(tables, sentence, eos, words)
    for word in words:
        matched = tables.step(&recent, word, &log10)
        found.append((log10, matched, word == 0))
    return found
