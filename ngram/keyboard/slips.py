"""The ways in which people mistype and misspell, and what each costs."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from itertools import chain, permutations
from typing import NamedTuple

from ngram.keyboard.costs import ENGLISH, KINDS
from ngram.keyboard.layouts import neighbours

MARKS = ("accent", "apostrophe")
"""Kinds that do not count towards the slips that a word is forgiven."""

_VOWELS = frozenset("aeiouyаеиоуыэюяіαεηιουω")
# Spellings that sound alike, or are taken for each other.
_SOUNDS = "c/k/q c/s/z g/j f/v/w b/p b/v d/t m/n ph/f ck/k ck/c x/ks x/cs qu/k"
_SOUNDS += " б/п в/ф г/к д/т ж/ш з/с ш/щ ь/ъ тс/ц"
_LANGUAGE_SOUNDS = {
    "en": "l/r s/t c/t x/s x/c g/c ti/sh ci/sh ti/ch ssi/ti ss/c ies/ys ied/yed ie/y ey/ie ed/t"
    " ee/i ea/i oo/u ew/u ue/ew gh/f igh/i ight/ite ough/o ough/u ow/o le/al le/ol dg/j xc/s"
    " ves/fs ce/s se/ze th/f ai/e au/o ou/a ur/ar",
    "de": "ss/ß s/ß tz/z ts/z ä/e äu/eu ch/g",
    "es": "ll/y",
    "fr": "eau/o au/o er/é ez/é ai/é ai/è ss/ç ss/c s/ç",
    "pt": "ss/ç s/ç ch/x ão/am l/u",
}
_ACCENTED = range(0xC0, 0x250), range(0x386, 0x460), range(0x1E00, 0x1F00)


class Slip(NamedTuple):
    kind: str
    meant: str
    typed: str

    @property
    def letters(self) -> str:
        return f"{self.meant}>{self.typed}"


class Key(NamedTuple):
    """The costs that involve one typed letter. In each table, "" stands for any other letter."""

    wrong: dict[str, float]
    """The costs, keyed by the letter that was meant."""
    accents: str
    """Those of `wrong` that differ only by an accent."""
    extra: dict[str, float]
    """The costs, keyed by a letter that was typed beside the key."""
    swapped: dict[str, float]
    """The costs, keyed by the letter that was typed after the key."""
    respelled: list[tuple[str, str, float]]
    """Typed letters that start with it, those meant, and the cost."""


def bare_letter(letter: str) -> str:
    """Give the letter without its accents."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if all(map(unicodedata.combining, marks)):
        return {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}.get(base, base)
    return letter


@cache
def _accented() -> dict[str, str]:
    """Map each bare letter to the accented letters that it may stand for."""
    found: dict[str, str] = {}
    for letter in filter(str.islower, map(chr, chain(*_ACCENTED))):
        bare = bare_letter(letter)
        found[bare] = found.get(bare, bare) + letter
    return found


class Slips:
    """The slips that people make in a language, or in several such as `en,de`, with their costs."""

    def __init__(self, language: str) -> None:
        codes = [re.split("[-_]", each)[0] for each in language.lower().split(",")]
        self.near = neighbours(",".join(codes))
        groups = " ".join([_SOUNDS, *(_LANGUAGE_SOUNDS.get(each, "") for each in codes)]).split()
        self.sounds = {pair for group in groups for pair in permutations(group.split("/"), 2)}
        self._adjustments = ENGLISH if "en" in codes else {}

    def cost(self, slip: Slip) -> float:
        return KINDS[slip.kind] + self._adjustments.get(slip.letters, 0)

    def wrong(self, meant: str, typed: str) -> Slip:
        if meant and meant in self._accents(typed):
            kind = "accent"
        elif meant in _VOWELS and typed in _VOWELS:
            kind = "vowel"
        elif (meant, typed) in self.sounds:
            kind = "sound"
        else:
            kind = "near key" if self._beside(typed, meant) else "far key"
        return Slip(kind, meant, typed)

    def missing(self, meant: str, before: str) -> Slip:
        if meant == before:
            return Slip("undoubled", 2 * meant, meant)
        kind = "apostrophe" if meant == "'" else "missing vowel" if meant in _VOWELS else "missing"
        return Slip(kind, meant, "")

    def extra(self, typed: str, beside: str) -> Slip:
        if typed == beside:
            return Slip("doubled", typed, 2 * typed)
        if typed in _VOWELS:
            return Slip("extra vowel", "", typed)
        return Slip("extra near key" if self._beside(typed, beside) else "extra", "", typed)

    def swapped(self, typed: str) -> Slip:
        return Slip("swapped", typed[::-1], typed)

    def respellings(self, letter: str) -> Iterator[Slip]:
        """Yield the slips of several letters whose typed side starts with this letter."""
        # What a search finds first decides what it skips, so the order must not be the set's.
        for meant, typed in sorted(pair for pair in self.sounds if pair[1][0] == letter):
            if len(meant + typed) > 2:
                yield Slip("respelled", meant, typed)

    def key(self, typed: str) -> Key:
        accents = self._accents(typed).replace(typed, "")
        sounds = [meant for meant, other in self.sounds if other == typed and len(meant) == 1]
        others = {"", typed, *self.near.get(typed, ""), *sounds, *accents}
        others |= {*_VOWELS, *(self._adjustments and "abcdefghijklmnopqrstuvwxyz")}
        return Key(
            {meant: self.cost(self.wrong(meant, typed)) for meant in others},
            accents,
            {beside: self.cost(self.extra(typed, beside)) for beside in others},
            {after: self.cost(self.swapped(typed + after)) for after in others},
            [(slip.typed, slip.meant, self.cost(slip)) for slip in self.respellings(typed)],
        )

    def omissions(self) -> tuple[dict[str, float], dict[str, float]]:
        """Give the cost of leaving out a letter, and of leaving out the second of two alike."""
        letters = {"", *"'abcdefghijklmnopqrstuvwxyz", *_VOWELS}
        return (
            {meant: self.cost(self.missing(meant, " ")) for meant in letters},
            {meant: self.cost(self.missing(meant, meant)) for meant in letters},
        )

    def _accents(self, letter: str) -> str:
        return _accented().get(bare_letter(letter), "")

    def _beside(self, one: str, other: str) -> bool:
        return bool(other) and other in self.near.get(one, "")
