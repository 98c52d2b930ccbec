from ngram._types cimport u8, u32


cdef class Vocabulary:
    cdef readonly object hidden  # a flag for each word that is never suggested
    cdef const u8[::1] is_hidden
    cdef readonly bint masked, cased
    cdef readonly object alphabet
    cdef readonly u32 size
    cdef object __weakref__

    cpdef u32 id(self, str word) except? 0
    cpdef str word(self, u32 id_)
    cpdef str spell(self, u32 id_, u32 previous, bint first)
    # Return `id` of a word in UTF-8.
    cdef u32 find(self, const u8 *word, size_t length) except? 0 nogil
