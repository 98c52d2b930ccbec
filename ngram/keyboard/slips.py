"""How likely each slip of the fingers is, against typing the right letter."""

import unicodedata
from typing import NamedTuple

_KEY_ROWS = (
    ("1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm"),
    ("1234567890", "йцукенгшщзхъ", "фывапролджэ", "ячсмитьбю"),
)

ONE_SLIP_FROM = 2
TWO_SLIPS_FROM = 7
"""Letters typed."""


class Slips(NamedTuple):
    near_key: float = 2e-3
    """A neighbouring key instead of the right one, or as well as it. Doubling counts too."""
    far_key: float = 3e-4
    missing: float = 2e-3
    swapped: float = 2e-3
    first_letter: float = 0.5
    """A further factor: typists take more care over it."""
    mark: float = 0.3
    """An accent or apostrophe left out. It does not count as one of the slips."""
    unfinished: float = 0.1
    """A further factor on a word that goes on beyond the corrected letters."""


def _neighbours() -> dict[str, str]:
    """Each row of keys is shifted half a key to the right of the one above."""
    near: dict[str, str] = {}
    for rows in _KEY_ROWS:
        keys = {key: (y, x + y / 2) for y, row in enumerate(rows) for x, key in enumerate(row)}
        for key, (y, x) in keys.items():
            close = (other for other, (v, u) in keys.items() if abs(v - y) <= 1 >= abs(u - x))
            near[key] = near.get(key, "") + "".join(close)
    return near


NEIGHBOURS = _neighbours()
"""A key is among its own neighbours."""


def bare_letter(letter: str) -> str:
    """The letter without its accents."""
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if all(map(unicodedata.combining, marks)):
        return {"ø": "o", "ł": "l", "đ": "d", "ı": "i"}.get(base, base)
    return letter
