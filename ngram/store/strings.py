"""Sets of strings in marisa-trie."""

from collections.abc import Iterable

import marisa_trie


def compress(strings: Iterable[str]) -> marisa_trie.Trie:
    """The trie iterates in order of UTF-8 bytes. Its ids depend only on the set."""
    return marisa_trie.Trie(
        strings, num_tries=2, cache_size=marisa_trie.TINY_CACHE, order=marisa_trie.LABEL_ORDER
    )


def mapped(buffer: memoryview) -> marisa_trie.Trie:
    """The trie keeps no reference to `buffer`: the caller must."""
    trie = marisa_trie.Trie()
    trie.map(buffer)
    return trie
