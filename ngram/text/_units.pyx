"""Split the scanner's tokens into characters or subwords."""

cimport cython
from libc.string cimport memcpy
from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport EOS, MARKER_COUNT, UNKNOWN, u8, u32, u64
from ngram.text._scanner cimport LineReader, starts_unspaced
from ngram.text._strings cimport StringTable, strings_add, strings_get

import numpy as np

from ngram.markers import MARKERS

SPACE = "<sp>"

cdef enum:
    # Of words, and of chunks, from one text to the next. Without spaces, one can be a whole line.
    REMEMBERED_BYTES = 1 << 21


@cython.final
cdef class Splitter:
    """Writes tokens out as running text, and cuts that into units. It serves one thread.

    A *chunk* is the text up to the next space or marker, with the space before it, if any.
    `encode` lists a chunk's subwords. Without it, each character is a unit.
    """

    cdef readonly StringTable units
    cdef object encode
    cdef bint tokenized
    cdef u32 byte_units[256]  # of characters of one byte, or 0 until they are met
    cdef vector[u32] out
    cdef string chunk
    cdef bint wants_space  # after the last token
    cdef StringTable chunks
    cdef vector[vector[u32]] subwords  # of each of `chunks`

    def __cinit__(self, encode, bint tokenized):
        self.encode, self.tokenized = encode, tokenized
        self.units, self.chunks = StringTable(MARKERS), StringTable()

    cdef size_t add(self, u32 token, const u8* word, size_t length) except? 0 nogil:
        """Add a token, and return how many units come before its chunk."""
        cdef u8 mark = word[0] if length == 1 and not self.tokenized else 0
        cdef bint unspaced = not self.tokenized and starts_unspaced(word, length)
        cdef bint closes = token <= EOS or unspaced or mark == c',' or mark == c':' or mark == c';'
        cdef bint spaced = self.wants_space and not closes
        if spaced or token < MARKER_COUNT or self.encode is None:
            self.flush()
        cdef size_t before = self.out.size()
        if spaced:
            self.chunk.push_back(c' ')
        if token < MARKER_COUNT:
            self.flush()
            self.out.push_back(token)
        else:
            self.chunk.append(<const char*>word, length)
        self.wants_space = not (token <= EOS or unspaced or mark == c'"' or mark == c'(')
        return before

    cdef int flush(self) except -1 nogil:
        cdef const u8* text = <const u8*>self.chunk.data()
        cdef size_t stop, start = 0, length = self.chunk.size()
        cdef u32 unit
        if length and self.encode is not None:
            start = strings_add(&self.chunks.table, text, length)
            if start >= self.subwords.size() or self.subwords[start].empty():
                with gil:
                    self.learn(start)
            for unit in self.subwords[start]:
                self.out.push_back(unit)
            start = length
        while start < length:
            stop = start + 1
            while stop < length and text[stop] & 0xC0 == 0x80:
                stop += 1
            self.out.push_back(self.character(text + start, stop - start))
            start = stop
        self.chunk.clear()
        return 0

    cdef inline u32 character(self, const u8* text, size_t length) except 0 nogil:
        if length > 1:
            return strings_add(&self.units.table, text, length)
        if not self.byte_units[text[0]]:
            self.byte_units[text[0]] = (
                strings_add(&self.units.table, <const u8*>b"<sp>", 4) if text[0] == c' '
                else strings_add(&self.units.table, text, 1)
            )
        return self.byte_units[text[0]]

    cdef int learn(self, size_t chunk) except -1:
        found = list(map(self.units.add, self.encode(self.chunk.decode("utf-8", "replace"))))
        self.subwords.resize(self.chunks.table.size)
        # Text that spells a marker must not begin or end a sentence.
        self.subwords[chunk] = [UNKNOWN if each < MARKER_COUNT else each for each in found]
        return 0

    cdef int begin(self, bint after_word) except -1 nogil:
        self.out.clear()
        self.chunk.clear()
        self.wants_space = after_word
        if self.chunks.table.starts[self.chunks.table.size] > REMEMBERED_BYTES:
            self.subwords.clear()
            with gil:
                self.chunks = StringTable()
        return 0

    def split(self, StringTable words not None, const u32[::1] tokens):
        """Return the ids of the tokens' units, and where each token's begin, and their end."""
        starts = np.empty(tokens.shape[0] + 1, np.uint64)
        cdef u64[::1] start_view = starts
        cdef size_t i, length = 0, count = tokens.shape[0]
        cdef const u8* word
        if count and np.max(tokens) >= len(words):
            raise ValueError("the tokens are not of these words")
        with nogil:
            self.begin(False)
            for i in range(count):
                word = strings_get(&words.table, tokens[i], &length)
                start_view[i] = self.add(tokens[i], word, length)
            self.flush()
        start_view[count] = self.out.size()
        ids = np.empty(self.out.size(), np.uint32)
        cdef u32[::1] id_view = ids
        if self.out.size():
            memcpy(&id_view[0], self.out.data(), self.out.size() * sizeof(u32))
        return ids, starts.view(np.int64)

    def split_words(self, list words not None, bint after_word):
        """List the units of a few folded tokens."""
        cdef bytes word
        self.begin(after_word)
        for each in words:
            word = each.encode("utf-8", "replace")
            self.add(MARKERS.index(each) if each in MARKERS else MARKER_COUNT, word, len(word))
        self.flush()
        return [self.units.string(unit) for unit in self.out]


cdef class UnitReader(LineReader):
    """A `LineReader` whose spellings are units."""

    cdef object scanner
    cdef Splitter splitter
    cdef vector[u32] words
    cdef size_t word_bytes  # of the spellings that the reader holds

    def __init__(self, scanner):
        self.scanner, self.splitter = scanner, scanner.splitter()

    cdef int read(self, const u8* text, size_t length, vector[u32]* tokens) except -1 nogil:
        cdef u32 token
        if self.word_bytes > REMEMBERED_BYTES:
            with gil:
                self.reader, self.word_bytes = LineReader(self.scanner).reader, 0
        cdef size_t known = LineReader.spelling_count(self)
        self.words.clear()
        LineReader.read(self, text, length, &self.words)
        self.splitter.begin(False)
        for token in self.words:  # they end in `</s>`, which leaves no chunk open
            text = LineReader.word(self, token, &length)
            self.word_bytes += length if token >= known else 0
            self.splitter.add(token, text, length)
        tokens.insert(tokens.end(), self.splitter.out.begin(), self.splitter.out.end())
        return 0

    cdef size_t spelling_count(self) noexcept nogil:
        return self.splitter.units.table.size

    cdef const u8* word(self, u32 spelling, size_t* length) except NULL nogil:
        return strings_get(&self.splitter.units.table, spelling, length)
