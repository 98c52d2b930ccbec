from ngram._types cimport u8


# How far searches have failed, so that a long run of dotted words is read once.
cdef struct Searched:
    const u8* for_email
    const u8* for_host


cdef const u8* address_end(
    const u8* word, const u8* at, const u8* end, Searched* searched
) noexcept nogil
cdef const u8* handle_end(const u8* at, const u8* end) noexcept nogil
