"""Pass words between a StringTable and marisa-trie.

marisa-trie holds the GIL. These loops let go of it often, so that counting goes on beside them.
"""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize

from ngram._types cimport u8, u32, u64
from ngram.text._strings cimport StringTable, strings_find

cdef enum:
    WORDS_PER_TURN = 256


def each_word(StringTable words not None):
    cdef u64 id_
    for id_ in range(words.table.size):
        if id_ % WORDS_PER_TURN == 0:
            with nogil:
                pass
        yield words.string(id_)


def ids_of_keys(trie, StringTable words not None):
    """Return the id in `words` of each of the trie's keys, which is quicker than lookups."""
    ids = np.empty(len(trie), np.uint32)
    cdef u32[::1] out = ids
    cdef Py_ssize_t length, key
    cdef const char *text
    for word, key in trie.iteritems():
        if key % WORDS_PER_TURN == 0:
            with nogil:
                pass
        text = PyUnicode_AsUTF8AndSize(word, &length)
        out[key] = strings_find(&words.table, <const u8 *>text, length)
    return ids
