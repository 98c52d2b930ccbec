"""Measure suggestions as a typist meets them."""

import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

from ngram.errors import checked_amount
from ngram.inputs.strings import Text, no_words
from ngram.text.pieces import cut

_SHOWN = 3
_CONTEXT_CHARACTERS = 1 << 16  # far more than any model looks at
_CHUNK = re.compile(r"\S+")
_TO_LAST_LETTER = re.compile(r".*[^\W_]")


class Completer(Protocol):
    def predict(self, text: str, k: int) -> list[str]: ...
    def complete(self, text: str, k: int, *, repeat: bool) -> list[str]: ...


@dataclass(frozen=True)
class Accuracy:
    """Shares are in percent."""

    words: int
    top1: float
    top3: float
    keystroke_savings: float


def _plain(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")


def _word(chunk: str) -> str | None:
    """Cut out a chunk's word: from its first letter or digit to its last, with any accents."""
    if not (chunk[0].isalnum() and (found := _TO_LAST_LETTER.match(chunk))):
        return None
    end = found.end()
    while end < len(chunk) and unicodedata.category(chunk[end]) in ("Mn", "Mc"):
        end += 1
    return chunk[:end]


def _key_starts(word: str) -> Sequence[int]:
    """List where each keystroke starts. A letter that is stored in parts is still one key."""
    if unicodedata.is_normalized("NFC", word):
        return range(len(word))
    starts = [0]
    for at in range(1, len(word)):
        if len(unicodedata.normalize("NFC", word[starts[-1] : at + 1])) > 1:
            starts.append(at)
    return starts


def _words_in_context(blocks: Iterable[bytes]) -> Iterator[tuple[str, str]]:
    for text, start, stop in cut(blocks, paragraphs=False):
        skip = len(text[:start].decode())
        for line in io.StringIO(text[:stop].decode(), newline="\n"):
            for chunk in _CHUNK.finditer(line, skip):
                if word := _word(chunk[0]):
                    yield line[max(0, chunk.start() - _CONTEXT_CHARACTERS) : chunk.start()], word
            skip = max(0, skip - len(line))


def _keys_saved(keyboard: Completer, context: str, word: str, repeat: bool) -> tuple[int, int]:
    """Count the letters that are left when the word is first suggested, and all its letters."""
    target, starts = _plain(word), _key_starts(word)
    for typed, start in enumerate(starts):
        if target in map(_plain, keyboard.complete(context + word[:start], _SHOWN, repeat=repeat)):
            return len(starts) - typed, len(starts)
    return 0, len(starts)


def measure_accuracy(
    keyboard: Completer, files: Sequence[Text], words: int | None, repeat: bool = True
) -> Accuracy:
    """Type the files, and count the right suggestions. `words` limits the words from each file."""
    words = None if words is None else checked_amount("words", words)
    places, letters, saved = [0] * _SHOWN, 0, 0
    total = 0
    for file in files:
        blocks = file.read(stray_cr=True)
        for context, word in islice(_words_in_context(blocks), words):
            shown = list(map(_plain, keyboard.predict(context, _SHOWN)))
            if _plain(word) in shown:
                places[shown.index(_plain(word))] += 1
            # Taking a suggestion costs the key that the space would have.
            untyped, keys = _keys_saved(keyboard, context, word, repeat)
            saved += untyped
            letters += keys
            total += 1
    if total == 0:
        raise no_words(files)
    shares = (places[0] / total, sum(places) / total, saved / (letters + total))
    return Accuracy(total, *(round(100 * share, 2) for share in shares))
