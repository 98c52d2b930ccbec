"""The forms of a word: those that forgetting it erases, and those that blocking it hides."""

import re
import unicodedata
from collections.abc import Iterator
from weakref import WeakKeyDictionary

from ngram.markers import MARKERS, UNKNOWN
from ngram.personal.rows import Word
from ngram.store._vocabulary import Vocabulary

_DISTINCTIVE_LETTERS = 4  # a shorter word turns up in others by chance
_AFFIX_LETTERS = 2  # a word so short is in others as an affix: it's, l'eau, e-mail
_PART = re.compile(r"[^\W\d_]+|\d+")
_TAKES_ES = ("s", "x", "z", "ch", "sh", "o")


def _kind(character: str) -> str:
    """Give L for a letter or its mark, N for a digit, and '' for anything else."""
    return {"L": "L", "M": "L", "N": "N"}.get(unicodedata.category(character)[0], "")


def is_form(row: Word, name: str, *, established: bool = False) -> bool:
    """Test whether a row holds the word, as `l'Quux`, `Quux'll`, `ex-Quux2` and `#goquux` do.

    An `established` word may hold the letters by chance, as `planes` and `YouTube` do.
    """
    word = row.word
    if word == name:
        return True
    if word in MARKERS or not any(map(_kind, name)):
        return False
    if row.added and not any(map(_kind, word.replace(name, "", 1))) and word != f"#{name}":
        return False  # C++ is no form of C
    distinctive = len(name) >= _DISTINCTIVE_LETTERS
    if distinctive and word.startswith("#") and not established:
        return name in word
    spelling = row.spelling if len(row.spelling) == len(word) and not established else word

    def is_edge(at: int) -> bool:
        if at in (0, len(word)) or not _kind(word[at]) or _kind(word[at - 1]) != _kind(word[at]):
            return word[at - 1 :] != "n't"  # don't is no form of Don
        return spelling[at - 1].islower() and spelling[at].isupper()

    plurals = ["es" if name.endswith(_TAKES_ES) else "s"] if established else ["s", "es"]
    return any(
        word.startswith(name + ending, at) and is_edge(at) and is_edge(at + len(name + ending))
        for at in range(len(word))
        for ending in ["", *plurals * distinctive]
    )


def _key(name: str) -> str:
    return part[0] if (part := _PART.search(name)) else ""


def _keys(word: str) -> Iterator[str]:
    """Yield the keys of the words that this one may be a form of, capitals and hashtags aside."""
    for part in _PART.findall(word):
        yield part
        if part[-1] == "s":
            yield from (part[:-1], part[:-2])


class Blocks:
    """Blocked words, folded, which hide their forms too."""

    def __init__(self, base: Vocabulary) -> None:
        self._base = base
        self.names: set[str] = set()
        self._by_key: dict[str, frozenset[str]] = {}

    def put(self, name: str, blocked: bool) -> None:
        (self.names.add if blocked else self.names.discard)(name)
        alike = self._by_key.get(_key(name), frozenset())
        self._by_key[_key(name)] = alike | {name} if blocked else alike - {name}

    def hide(self, word: str, spelling: str) -> bool:
        if not self.names or word in self.names:
            return bool(self.names)
        established = self._base.id(word) != UNKNOWN
        if established or not (word[0] == "#" or spelling[1:] != spelling[1:].lower()):
            names = [name for key in _keys(word) for name in self._by_key.get(key, ())]
        else:
            names = [name for name in tuple(self.names) if name in word]
        return any(
            is_form(Word(0, word, spelling), name, established=established)
            for name in names
            if len(name) > _AFFIX_LETTERS
            or (word.startswith(f"{name}'") and len(word) <= len(name) + 1 + _AFFIX_LETTERS)
        )

    def near(self, name: str) -> list[tuple[str, int]]:
        """List the base's words that may be forms of this one, folded and with their tokens."""
        plain = [(word, self._base.id(word)) for word in (name, f"{name}s", f"{name}es")]
        found = plain + _compounds(self._base).get(_key(name), [])
        return [(word, token) for word, token in found if token != UNKNOWN]


_COMPOUNDS: WeakKeyDictionary[Vocabulary, dict[str, list[tuple[str, int]]]] = WeakKeyDictionary()


def _compounds(base: Vocabulary) -> dict[str, list[tuple[str, int]]]:
    """Group by key the words that are more than lower-case letters."""
    if base not in _COMPOUNDS:
        found: dict[str, list[tuple[str, int]]] = {}
        for token, word in enumerate(base.words()):
            if not (word.isalpha() and (base.cased or word.islower())):
                entry = (word if base.cased else base.alphabet.fold(word), token)
                for key in _keys(entry[0]):
                    found.setdefault(key, []).append(entry)
        _COMPOUNDS[base] = found
    return _COMPOUNDS[base]
