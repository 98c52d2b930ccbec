from ngram._types cimport u8
from ngram.text._lexer cimport Lexeme, Lexer
from ngram.text._lexicon cimport Lexicon
from ngram.text._strings cimport Key, Strings

cdef enum:
    BATCH = 64


cdef struct Item:
    Lexeme lexeme
    const u8* at
    size_t length
    # For a WORD or a MARK, what a table of strings needs to find it:
    const u8* spelling
    Key key


cdef size_t split_raw(
    Lexer* lexer, Lexicon lexicon, const Strings* table, Item* items
) noexcept nogil
cdef size_t split_tokenized(Lexer* lexer, const Strings* table, Item* items) noexcept nogil
