"""Decide where spaces go between words, and how each script writes its punctuation."""

import re
import unicodedata
from functools import lru_cache

UNSPACED_SCRIPTS = (
    "BALINESE", "BOPOMOFO", "CJK", "HALFWIDTH KATAKANA", "HIRAGANA", "IDEOGRAPHIC", "JAVANESE",
    "KATAKANA", "KHMER", "LAO", "MYANMAR", "NEW TAI", "TAI", "THAI", "TIBETAN", "YI",
)  # fmt: skip

_KANA = ("HIRAGANA", "KATAKANA", "HALFWIDTH KATAKANA")
_EAST_ASIAN = ("CJK", "IDEOGRAPHIC", "BOPOMOFO", "FULLWIDTH", *_KANA)
# A word follows these without a space: the start of a line, an opening quote or bracket, and a
# dash or slash that itself has no space before it.
_OPENING = r"""^|\n|(?:^|\s)["'(\[{“‘]+|\S(?:[/—–]|--)"""
_OPEN_TO_PIECE = re.compile(rf"(?:{_OPENING})\Z")
_UNSPACED_PIECES = (("\u0e00", "\u0e7f"), ("\u3000", "\u9fff"), ("\uff00", "\uffef"))
# So it does after a hyphen, the opening marks of other languages, and a mark of emphasis.
_OPEN_TO_WORD = re.compile(
    rf"""(?:{_OPENING}|\w-|<\w+>|[(\[{{¿¡„「『]|(?:^|[\s(\[{{—–])["'“‘«‚*_~`]+)\Z"""
)
_LONGEST_OPENING = 8  # characters
_LOOK_BACK = 40  # characters that tell a text's script
_ONE_IN = 8  # more than one in so many of those letters must be in the script
_MARKS = {",": ",", ":": ":", ";": ";", ".": ".", "-": " -", "&": " &"}
_CHINESE = {",": "\uff0c", ":": "\uff1a", ";": "\uff1b", ".": "。", "-": "——"}
# A key is how the Unicode names of a script's letters begin. The first match decides.
_MARKS_OF_SCRIPT = {
    _KANA: _CHINESE | {",": "、"},
    ("CJK",): _CHINESE,
    ("THAI", "LAO"): {".": " "},
    ("ARABIC",): {",": "،", ";": "؛"},
    ("DEVANAGARI", "BENGALI", "GURMUKHI", "ORIYA"): {".": "।"},
    ("GREEK",): {";": "·"},
    ("ARMENIAN",): {".": "\u0589"},
    ("ETHIOPIC",): {",": "፣", ";": "፤", ".": "።"},
    ("KHMER",): {".": "។"},
    ("MYANMAR",): {".": "။"},
    ("TIBETAN",): {".": "།"},
}
_MARKS_OF_LANGUAGE = {
    "fr": {":": "\u00a0:", ";": "\u00a0;"},
    "ja": _MARKS_OF_SCRIPT[_KANA],
    "zh": _CHINESE,
    "ko": {",": ",", ":": ":", ";": ";", ".": "."},
    "mr": {".": "."},
    "ur": {".": "\u06d4"},
}
WRITTEN_MARKS = frozenset(_MARKS)
"""The marks that generated text may have. Quotes and brackets would never be closed."""


@lru_cache(4096)
def _name(character: str) -> str:
    return unicodedata.name(character, "")


@lru_cache(4096)
def _marked_letter(character: str) -> str:
    """Return a letter's Unicode name if its script has its own punctuation, else nothing."""
    name = _name(character)
    return name if character.isalpha() and any(map(name.startswith, _MARKS_OF_SCRIPT)) else ""


def joined(left: str, right: str, tokenized: bool = False) -> str:
    """Return the space, if any, between a token or text `left` and the token `right`.

    In tokenised text, an opening mark is a token of its own, so a space follows it.
    """
    if not left[-1:].strip() or not right or right in (",", ":", ";", "."):
        return ""
    if not (tokenized or left[-1].isalnum()) and _ends_with(_OPEN_TO_WORD, left):
        return ""
    return _between(left[-1], right[0])


def space_after(word: str) -> str:
    """Return what parts a word from a next one in its own script."""
    return joined(word, "a" if word[-1:].isascii() else word[-1], tokenized=True)


def piece_is_unspaced(text: str) -> bool:
    """Test whether a pretrained network should expect the next word to come without a space."""
    last = text[-1:]  # as a pattern, these ranges would take milliseconds to compile at start-up
    in_script = any(low <= last <= high for low, high in _UNSPACED_PIECES)
    return in_script or _ends_with(_OPEN_TO_PIECE, text)


def _ends_with(pattern: re.Pattern[str], text: str) -> bool:
    return bool(pattern.search(text, max(len(text) - _LONGEST_OPENING, 0)))


@lru_cache(4096)
def _between(last: str, first: str) -> str:
    names = _name(last), _name(first)
    if all(name.startswith(UNSPACED_SCRIPTS) for name in names):
        return ""
    # Chinese and Japanese put no space around numbers and foreign words either. Korean does.
    is_korean = any(name.startswith("HANGUL") for name in names)
    return "" if not is_korean and any(name.startswith(_EAST_ASIAN) for name in names) else " "


def written_mark(text: str, mark: str, language: str) -> str:
    """Write one of WRITTEN_MARKS in the script of `text`, with any space that goes before it."""
    if own := _MARKS_OF_LANGUAGE.get(language, {}).get(mark):
        return own
    tail = text[-_LOOK_BACK:]
    names = [name for name in map(_marked_letter, tail) if name] if not tail.isascii() else []
    if not names:
        return _MARKS[mark]
    letters = sum(map(str.isalpha, tail))
    for scripts, marks in _MARKS_OF_SCRIPT.items():
        # A quoted name or a π does not change the script, but Japanese may have few kana.
        if sum(name.startswith(scripts) for name in names) > letters // _ONE_IN:
            return marks.get(mark, _MARKS[mark])
    return _MARKS[mark]
