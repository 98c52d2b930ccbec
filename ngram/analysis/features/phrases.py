"""Find blocked phrases in streams that the scanner never saw, such as a text's lemmas."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ngram.text._scanner import Scanner


class BlockedPhrases:
    """The blocked phrases, in codes. Their words are numbered from 1, and any other word is 0."""

    def __init__(self, scanner: Scanner) -> None:
        unmasked = Scanner(replace(scanner.settings, blocked=(), roots=()))
        self._codes: dict[str, int] = {}
        self._phrases = [
            [self._codes.setdefault(word, len(self._codes) + 1) for word in words]
            for entry in scanner.settings.blocked
            for words in unmasked.sentences(entry)[:1]
            if len(words) > 1
        ]

    def codes(self, words: Iterable[str]) -> NDArray[np.uint32]:
        return np.fromiter((self._codes.get(word.lower(), 0) for word in words), np.uint32)

    def places(self, codes: NDArray[np.uint32]) -> NDArray[np.intp]:
        """Find the places in a stream of codes that a blocked phrase covers."""
        pairs = np.flatnonzero((codes[:-1] > 0) & (codes[1:] > 0))
        firsts, found = codes[pairs], [np.empty(0, np.intp)]
        present = set(np.unique(firsts).tolist())
        for phrase in self._phrases:
            if phrase[0] in present:
                starts = pairs[(firsts == phrase[0]) & (pairs + len(phrase) <= len(codes))]
                spans = starts[:, None] + np.arange(len(phrase))
                found.append(spans[(codes[spans] == phrase).all(axis=1)].ravel())
        return np.concatenate(found)
