from libcpp.vector cimport vector

from ngram._types cimport u8, u32


# Whether a token is a letter of a script that is written without spaces.
cdef bint starts_unspaced(const u8* word, size_t length) noexcept nogil


cdef class Scanner:
    cdef readonly object settings
    cdef readonly object alphabet
    cdef object lexicon  # a Lexicon, which only this module knows
    cdef bint tokenized
    cdef bint paragraphs
    cdef u32 rules
    cdef object idle  # a TailReader, or None while a call has it

    cpdef tuple context(self, str text, int length)


cdef class LineReader:
    cdef object reader  # a SentenceReader, which only this module knows

    # Append the spellings of the text's sentences, each from `<s>` to `</s>`.
    cdef int read(self, const u8* text, size_t length, vector[u32]* tokens) except -1 nogil
    cdef size_t spelling_count(self) noexcept nogil
    # A spelling as it is counted. The bytes last until the next call.
    cdef const u8* word(self, u32 spelling, size_t* length) except NULL nogil
