from ngram._types cimport u8


cdef const u8* emoticon_end(const u8* at, const u8* end, bint after_space) noexcept nogil
