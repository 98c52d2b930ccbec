"""Another predictor's words, and then a typist's own."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Mapping
from itertools import islice

import numpy as np

from ngram.markers import UNKNOWN
from ngram.personal.rows import Shortcut, Word
from ngram.store._vocabulary import Vocabulary
from ngram.store.vocabulary import Layer
from ngram.text._scanner import Alphabet

OPENING = "(\"'[{«“„‘¿¡"

_VOTES_TO_RESPELL = 2
_MOST_RECENT = 512
_TYPED_CHARACTERS = 80
# Where a word with symbols may begin: at a letter after a symbol, or after opening punctuation.
_SYMBOLIC_START = re.compile(rf"(?<![^\W_])(?=[^\W_])|(?<!\S)[{re.escape(OPENING)}]*(?=\S)")
# A shortcut is not looked for inside a word or an address.
_SHORTCUT_START = re.compile(r"(?<![^\s,;…—–*(\[{«“„‘¿¡\"])(?=\S)|(?<=(?<!\S)')")


class Entries:
    """What the next vocabulary is made of. Tokens beyond the base's are the typist's own."""

    def __init__(self, base: Vocabulary) -> None:
        self.base = base
        self.hidden = bytearray(base.hidden)
        self.rows: dict[int, Word] = {}
        self.tokens: dict[str, int] = {}
        self.symbolic: set[str] = set()
        """Added words that the tokeniser would cut, such as C++."""
        self._own: dict[str, int] = {}
        self._settled = self._recent = _OwnWords((), base.alphabet)
        self._sorted_symbolic: list[str] | None = []

    def enter(self, word: Word) -> int | None:
        """Enter a word and give its token.

        Give None if a new spelling makes it another word of a base that tells letter cases apart.
        """
        base, known = self.base, self.base.id(word.word)
        if known == UNKNOWN and not base.cased:
            known = base.id(word.spelling)
        token = self.tokens.get(word.word, len(self.hidden) if known == UNKNOWN else known)
        if known != (token if token < base.size else UNKNOWN):
            return None
        if token == len(self.hidden):
            self.hidden.append(True)
        self.rows[token], self.tokens[word.word] = word, token
        return token

    def own(self, word: str, token: int) -> None:
        """Record a word that the base does not offer, or does not offer in every letter case."""
        self._own[word] = token

    def mark_symbolic(self, word: str, symbolic: bool) -> None:
        if symbolic != (word in self.symbolic):
            self.symbolic ^= {word}
            self._sorted_symbolic = None

    def sorted_symbolic(self) -> list[str]:
        if self._sorted_symbolic is None:
            self._sorted_symbolic = sorted(self.symbolic)
        return self._sorted_symbolic

    def layers(self) -> list[Layer]:
        """List the layers.

        The latest words have their own, so that a new word has only that one indexed again.
        """
        alphabet, count = self.base.alphabet, len(self._own) - len(self._settled.entries)
        if count > _MOST_RECENT:
            self._settled = _OwnWords(self._own.items(), alphabet)
            self._recent = _OwnWords((), alphabet)
        elif count != len(self._recent.entries):
            self._recent = _OwnWords(islice(reversed(self._own.items()), count), alphabet)
        return [layer for layer in (self._settled, self._recent) if layer.entries]


class PersonalVocabulary(Vocabulary):
    """Joins a base vocabulary and a typist's words.

    Words that the entries gain later are not in this vocabulary.
    """

    def __init__(self, entries: Entries, shortcuts: Mapping[str, Shortcut]) -> None:
        base = self._base = entries.base
        super().__init__(np.array(entries.hidden, np.uint8), base.masked, base.cased, base.alphabet)
        self._rows, self._ids, self._shortcuts = entries.rows, entries.tokens, shortcuts
        self._symbolic = entries.sorted_symbolic()
        self._layers = (*base.layers, *entries.layers())

    def id(self, word: str) -> int:
        id_ = self._ids.get(word, self.size)
        return id_ if id_ < self.size else self._base.id(word)

    def word(self, id_: int) -> str:
        return self._base.word(id_) if id_ < self._base.size else self._rows[id_].word

    def words(self) -> list[str]:
        return self._base.words() + list(map(self.word, range(self._base.size, self.size)))

    def spell(self, id_: int, previous: int, first: bool) -> str:
        """Spell a word as the typist does, where that is settled and is not the model's way."""
        row, base = self._rows.get(id_), self._base
        if row is None or (
            id_ < base.size
            and not row.added
            and (row.votes < _VOTES_TO_RESPELL or row.spelling == base.spell(id_, UNKNOWN, False))
        ):
            return base.spell(id_, previous, first)
        if first and self.cased and row.spelling == row.word and row.word not in self._symbolic:
            return self.alphabet.with_capital(row.spelling)
        return row.spelling

    def follows_capitals(self, id_: int) -> bool:
        return self.cased or id_ >= self._base.size

    def is_added(self, id_: int) -> bool:
        row = self._rows.get(id_)
        return self._base.is_added(id_) if row is None else bool(row.added and not row.blocked)

    def is_habitual(self, id_: int) -> bool:
        row = self._rows.get(id_)
        return self._base.is_habitual(id_) if row is None else bool(row.added or row.uses > 1)

    def word_start(self, text: str, start: int) -> int:
        if self._symbolic:
            earliest = max(len(text) - _TYPED_CHARACTERS, text.rfind(" ") + 1)
            for match in _SYMBOLIC_START.finditer(text, earliest, start):
                typed = self.alphabet.fold(text[match.end() :])
                place = min(bisect_left(self._symbolic, typed), len(self._symbolic) - 1)
                if typed and self._symbolic[place].startswith(typed):
                    return match.end()
        return start

    def shortcut(self, text: str) -> tuple[int, str, str] | None:
        if self._shortcuts:
            earliest = max(len(text) - _TYPED_CHARACTERS, text.rfind(" ") + 1)
            for match in _SHORTCUT_START.finditer(text, earliest):
                if row := self._shortcuts.get(self.alphabet.fold(text[match.start() :])):
                    return match.start(), row.spelling, row.phrase
        return None

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self._layers


class _OwnWords:
    """A layer of the typist's own words.

    They are in lower case, even if the base's words are not.
    """

    def __init__(self, entries: Iterable[tuple[str, int]], alphabet: Alphabet) -> None:
        self.folded, self.entries = alphabet.fold, sorted(entries)

    def suggestible(self) -> list[tuple[str, int]]:
        return self.entries
