from ngram._types cimport u8
from ngram.text._addresses cimport Searched
from ngram.text._characters cimport Character
from ngram.text._lexicon cimport Lexicon

cdef enum Lexeme:
    NOTHING
    WORD
    MASK
    MARK
    FULL_STOP  # a dot right after a word, which may be an abbreviation
    SENTENCE_END
    LINE_BREAK


cdef struct Lexer:
    const u8* at
    const u8* end
    Character before  # what ended at `at`; a word or a mask counts as a LETTER
    u8 mark  # the canonical form of the last MARK
    const u8* judged  # the digits before this are not private
    Searched searched


cdef Lexeme next_lexeme(Lexer* lexer, Lexicon lexicon) noexcept nogil
