"""Pass words between a StringTable and marisa-trie."""

import numpy as np

from libcpp.string cimport string
from libcpp.vector cimport vector

from ngram._types cimport u8, u32, u64
from ngram.store._bits cimport prefetch
from ngram.store._marisa cimport Bytes, list_keys
from ngram.text._strings cimport StringTable, strings_get

cdef enum:
    WORDS_PER_TURN = 1 << 14
    AHEAD = 8  # words to prefetch


def encoded_words(StringTable words not None, const u32[::1] ids):
    """Yield these words as bytes. marisa-trie holds the GIL, so this loop sometimes lets go."""
    cdef size_t i, length = 0, count = ids.shape[0]
    cdef const u8 *text
    for i in range(count):
        if i % WORDS_PER_TURN == 0:
            with nogil:
                pass
        if i + 2 * AHEAD < count:
            prefetch(words.table.starts + ids[i + 2 * AHEAD])
            prefetch(strings_get(&words.table, ids[i + AHEAD], &length))
        text = strings_get(&words.table, ids[i], &length)
        yield (<const char *>text)[:length]


def keys_by_bytes(bytes trie, u32 count):
    """Return the ids that a trie gives to its keys, in order of the keys' bytes."""
    cdef const u32[::1] own = np.arange(count, dtype=np.uint32)
    cdef const u8[::1] hidden = np.zeros(count, np.uint8)
    cdef string text
    cdef vector[u64] starts
    cdef vector[u32] keys
    list_keys(Bytes(trie, len(trie)), &own[0], &hidden[0], count, &text, &starts, &keys)
    return np.frombuffer((<const char *>keys.data())[:4 * keys.size()], np.uint32)
