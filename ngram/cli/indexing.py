"""Decide whether a model's index would save more time on a text than it takes to build."""

import os
from collections.abc import Iterable

from ngram.system.machine import available_memory

# `scripts/benchmark.py --only score` prints the length of text at which the index pays. That
# varies twofold between runs, and the index takes memory, so this is at the long end.
TEXT_BYTES_PER_NGRAM = 15
LEAST_TEXT_BYTES = 1 << 24  # below this, too little is saved to be worth the index's rounding
INDEX_BYTES_PER_NGRAM = 17


def known_bytes(paths: Iterable[str]) -> int:
    """Sum the sizes of the files among the paths. A pipe or a folder counts as nothing."""
    return sum(os.path.getsize(path) for path in paths if os.path.isfile(path))


def index_pays(ngrams: int, text_bytes: int) -> bool:
    return (
        text_bytes >= max(TEXT_BYTES_PER_NGRAM * ngrams, LEAST_TEXT_BYTES)
        and INDEX_BYTES_PER_NGRAM * ngrams <= available_memory() // 2
    )
