"""Sets of strings in marisa-trie."""

from collections.abc import Iterable

import marisa_trie

_OPTIONS = {"num_tries": 2, "cache_size": marisa_trie.TINY_CACHE, "order": marisa_trie.LABEL_ORDER}


def compress(strings: Iterable[str]) -> marisa_trie.Trie:
    """Build a trie that iterates in order of UTF-8 bytes. Its ids depend only on the set."""
    return marisa_trie.Trie(strings, **_OPTIONS)


def compress_encoded(strings: Iterable[bytes]) -> bytes:
    """Return the bytes of the trie that `compress` builds, for strings in UTF-8."""
    return bytes(marisa_trie.BinaryTrie(strings, **_OPTIONS).tobytes())


def mapped(buffer: memoryview) -> marisa_trie.Trie:
    """Read a trie in place. The caller must keep `buffer` alive, since the trie does not."""
    trie = marisa_trie.Trie()
    trie.map(buffer)
    return trie
