"""Compress the words into the sections that `Vocabulary` reads."""

from collections.abc import Iterator, Sequence
from itertools import chain, islice

import numpy as np

from ngram.store import strings
from ngram.store._packing import pack
from ngram.store.file import Part
from ngram.text._scanner import Scanner
from ngram.text._strings import StringTable

_WORDS_AT_A_TIME = 1 << 14


def vocabulary_sections(words: StringTable, scanner: Scanner) -> dict[str, Sequence[Part]]:
    def batches() -> Iterator[list[str]]:
        for start in range(0, len(words), _WORDS_AT_A_TIME):
            yield words.strings(np.arange(start, min(start + _WORDS_AT_A_TIME, len(words))))

    trie = strings.compress(chain.from_iterable(batches()))
    id_of_key = np.empty(len(words), np.uint32)
    items = trie.iteritems()  # twice as fast as looking each word up
    while batch := list(islice(items, _WORDS_AT_A_TIME)):
        texts, keys = zip(*batch, strict=True)
        id_of_key[np.array(keys)] = words.absorb(StringTable(texts))
    hidden = np.zeros(len(words), np.uint8)
    hidden[scanner.unsuggestible(words)] = 1
    return {
        "words": [trie.tobytes()],
        "words.ids": [pack(id_of_key)],
        "words.hidden": [pack(hidden)],
    }
