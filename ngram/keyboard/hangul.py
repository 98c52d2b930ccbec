"""Find what a Korean syllable may yet become, since it changes with each letter typed."""

import unicodedata

# Unicode orders syllables by initial consonant, then by vowel, then by final consonant, if any.
_FIRST, _INITIALS, _VOWELS, _FINALS = 0xAC00, 19, 21, 28
_FIRST_INITIAL, _BEFORE_FINALS = 0x1100, 0x11A7


def _name(code: int) -> str:
    """Give a letter's name. A compound's name joins those of its two letters with a hyphen."""
    return unicodedata.name(chr(code)).split()[-1]


_INITIAL_OF = {_name(_FIRST_INITIAL + number): number for number in range(_INITIALS)}
_FINAL_NAMES = ["", *(_name(_BEFORE_FINALS + number) for number in range(1, _FINALS))]
_LONE = {
    unicodedata.lookup(f"HANGUL {form} {name}"): name
    for name in _INITIAL_OF
    for form in ("LETTER", "CHOSEONG")
}
_COMPOUND_VOWELS = {8: 3, 13: 3, 18: 1}  # so many follow ㅗ, ㅜ and ㅡ, and start with them


def continuations(letter: str) -> list[tuple[str, str]]:
    """List the (first, last) of each range of texts that more typing may turn the letter into."""
    if letter in _LONE:
        return [_syllables("", _LONE[letter])]
    code = ord(letter)
    if not 0 <= code - _FIRST < _INITIALS * _VOWELS * _FINALS:
        return []
    rest, final = divmod(code - _FIRST, _FINALS)
    if final == 0:
        vowels = 1 + _COMPOUND_VOWELS.get(rest % _VOWELS, 0)
        return [(chr(code + 1), chr(code + vowels * _FINALS - 1))]
    name, bare = _FINAL_NAMES[final], code - final
    kept, _, moved = name.rpartition("-")
    ranges = [_syllables(chr(bare + _FINAL_NAMES.index(kept)), moved)]
    compounds = [place for place, each in enumerate(_FINAL_NAMES) if each.startswith(f"{name}-")]
    if compounds:
        ranges.append((chr(bare + compounds[0]), chr(bare + compounds[-1])))
    return ranges


def _syllables(before: str, initial: str) -> tuple[str, str]:
    first = _FIRST + _INITIAL_OF[initial] * _VOWELS * _FINALS
    return before + chr(first), before + chr(first + _VOWELS * _FINALS - 1)
