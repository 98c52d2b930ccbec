from ngram._types cimport u8, u32, u64


cdef class Vocabulary:
    cdef readonly object file, keys, irregular
    cdef readonly object hidden  # a flag for each word that is never suggested
    cdef readonly bint masked, cased
    cdef readonly u32 size
    cdef const u32[::1] id_of_key, key_of_id, styles, exception_styles
    cdef const u64[::1] exceptions  # word << 32 | previous word, ascending
    cdef const u8[::1] has_exception
    cdef dict common_ids
    cdef list common_spellings

    cpdef u32 id(self, str word) except? 0
    cpdef str word(self, u32 id_)
    cpdef str styled(self, u32 id_, u32 style)
    cpdef str spell(self, u32 id_, u32 previous, bint first)
