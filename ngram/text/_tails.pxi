"""Read a short text, or only as much of a long one's end as a prediction needs."""


cdef extern from "Python.h":
    bint PyUnicode_IS_ASCII(object text)


cdef enum:
    REACH = 65536  # characters before a context's words that may still bear on them
    REMEMBERED_SPELLINGS = 16384  # by `context`, between calls
    LOOK_AHEAD = 2  # tokens after a word that may tie it to what came before: `example (dot`


cdef str decoded(const string& text):
    return PyUnicode_DecodeUTF8(text.data(), text.size(), "replace")


cdef size_t byte_length(str text, Py_ssize_t characters) noexcept:
    """Return the size in UTF-8 of a text's first characters."""
    cdef size_t size = 0
    cdef Py_ssize_t i
    if PyUnicode_IS_ASCII(text):
        return characters
    for i in range(characters):
        size += encoded_width(PyUnicode_READ(PyUnicode_KIND(text), PyUnicode_DATA(text), i))
    return size


cdef Py_ssize_t tail_start(str text, Py_ssize_t size, Py_ssize_t earliest, bint tokenized):
    """Find a place at least `size` characters from the end where a token is sure to begin."""
    cdef void* data = PyUnicode_DATA(text)
    cdef int width = PyUnicode_KIND(text)
    cdef Py_ssize_t at = len(text) - size
    cdef u32 kind, before
    while at > earliest:
        before = PyUnicode_READ(width, data, at - 1)
        if tokenized:
            if before == c' ' or c'\t' <= before <= c'\r':
                return at
        else:
            kind = properties(PyUnicode_READ(width, data, at)) & (KIND_BITS | IGNORABLE)
            if kind == UNSPACED or kind == LETTER and properties(before) & KIND_BITS <= SPACE:
                return at
        at -= 1
    return earliest


@cython.final
cdef class TailReader:
    """A reader of short texts, which remembers their words so as to make each str only once."""

    cdef SentenceReader reader
    cdef vector[u32] tokens, offsets
    cdef string encoded
    cdef bint may_be_in_tag  # at the start of what was last read
    cdef list words  # by spelling id; None until asked for

    def __cinit__(self, SentenceReader reader not None):
        self.reader = reader
        self.words = list(MARKERS)

    cdef int read(self, str text, Py_ssize_t start, bint offsets=False) except -1:
        """Read text[start:] into `tokens`, and leave its last sentence open."""
        cdef void* data = PyUnicode_DATA(text)
        cdef const u8* encoded = <const u8*>data + start
        cdef size_t length = len(text) - start
        cdef Py_ssize_t i
        if not PyUnicode_IS_ASCII(text):
            self.encoded.clear()
            for i in range(start, len(text)):
                encode(PyUnicode_READ(PyUnicode_KIND(text), data, i), self.encoded)
            encoded, length = <const u8*>self.encoded.data(), self.encoded.size()
        if self.tokens.size() < most_tokens(length):
            self.tokens.resize(most_tokens(length))
        if offsets and self.offsets.size() < self.tokens.size():
            self.offsets.resize(self.tokens.size())
        self.may_be_in_tag = start > 0 and self.reader.rules & MARKUP and may_begin_in_tag(
            &self.reader.markup, encoded, encoded + length
        )
        return self.reader.read(
            encoded, length, self.tokens.data(), self.offsets.data() if offsets else NULL
        )

    cdef bint has_mask(self, size_t start, size_t stop) noexcept:
        """Tell whether a mask begins in these bytes, or is the last token before them."""
        cdef bint masked = False
        cdef size_t i
        for i in range(self.reader.size):
            if self.tokens[i] <= EOS:
                continue
            if self.offsets[i] >= stop:
                break
            if self.offsets[i] <= start:
                masked = False
            masked |= self.tokens[i] == MASKED
        return masked

    cdef size_t first_settled(self) noexcept:
        """Return the index from which no text before the tail can change the tokens."""
        cdef size_t i
        if self.reader.tokenized:
            return 2
        for i in range(0 if self.may_be_in_tag else self.reader.size):
            if self.tokens[i] >= MARKER_COUNT and self.stands_apart(i):
                return i
        return self.reader.size + 1

    cdef bint stands_apart(self, size_t index) noexcept:
        """Tell whether a word can be part of nothing that began before the tail."""
        cdef size_t i, length = 0
        cdef const u8* word = strings_get(&self.reader.spellings.table, self.tokens[index], &length)
        if self.reader.traits[self.tokens[index]] & ~CAPITALISED:
            return False
        for i in range(index + 1, min(index + 1 + LOOK_AHEAD, self.reader.size)):
            if self.reader.traits[self.tokens[i]] & SPELLED_DOT:
                return False
        return not (self.reader.rules & IDENTIFIERS and may_be_in_iban(word, length, index == 1))

    cdef str word(self, u32 spelling):
        while <size_t>len(self.words) <= spelling:
            self.words.append(None)
        if self.words[spelling] is None:
            self.reader.fold(spelling)
            self.words[spelling] = decoded(self.reader.word)
        return self.words[spelling]


cdef SentenceReader new_reader(Scanner scanner):
    return SentenceReader(scanner.lexicon, scanner.tokenized, scanner.paragraphs, scanner.rules)


cdef TailReader take_tail_reader(Scanner scanner):
    # The GIL is held until the slot is cleared, so no two calls share the idle reader.
    cdef TailReader tail = scanner.idle
    scanner.idle = None
    return TailReader(new_reader(scanner)) if tail is None else tail


cdef void keep_tail_reader(Scanner scanner, TailReader tail, Py_ssize_t characters) noexcept:
    if tail.reader.spellings.table.size < REMEMBERED_SPELLINGS and characters < REACH:
        scanner.idle = tail


cdef tuple last_tokens(Scanner scanner, str text, int length, bint across):
    """Read ever longer tails of a text, until no earlier text can change its last tokens."""
    cdef Py_ssize_t earliest = max(0, len(text) - REACH - <Py_ssize_t>length * MAX_WORD)
    cdef Py_ssize_t start, size = 16 + 6 * <Py_ssize_t>length
    cdef size_t first, i
    if length < 0:
        raise ValueError(f"a context cannot have {length} tokens")
    cdef TailReader tail = take_tail_reader(scanner)
    cdef SentenceReader reader = tail.reader
    while True:
        start = tail_start(text, size, earliest, scanner.tokenized)
        tail.read(text, start)
        first = max(0 if across else <i64>reader.sentence, <i64>reader.size - length)
        if start == earliest or tail.first_settled() <= first:
            break
        size = 3 * (len(text) - start)
    cdef list words = [tail.word(tail.tokens[i]) for i in range(first, reader.size)]
    if length and reader.sentence == reader.size:
        words = words[len(words) == length:] + [tail.words[BOS]]
    answer = words, not reader.has_word
    keep_tail_reader(scanner, tail, len(text) - start)
    return answer
