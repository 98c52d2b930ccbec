"""Which keys lie beside each other, on the keyboard that a language is typed on."""

_QWERTY = "qwertyuiop asdfghjkl' zxcvbnm"
_LATIN = {
    "de": "qwertzuiopü asdfghjklöä yxcvbnm",
    "cs sk": "qwertzuiopú asdfghjklů yxcvbnm",
    "hu": "qwertzuiopőú asdfghjkléáű yxcvbnm",
    "bs hr sh sl sr": "qwertzuiopšđ asdfghjklčćž yxcvbnm",
    "fr": "azertyuiop qsdfghjklmù wxcvbn",
    "es": "qwertyuiop asdfghjklñ zxcvbnm",
    "pt": "qwertyuiop asdfghjklç zxcvbnm",
    "fi sv": "qwertyuiopå asdfghjklöä zxcvbnm",
    "da": "qwertyuiopå asdfghjklæø zxcvbnm",
    "nb nn no": "qwertyuiopå asdfghjkløæ zxcvbnm",
    "tr": "qwertyuıopğü asdfghjklşi zxcvbnmöç",
}
_RUSSIAN = "йцукенгшщзхъ фывапролджэ ячсмитьбю"
_CYRILLIC = {"ru": _RUSSIAN, "uk": "йцукенгшщзхї фівапролджє ячсмитьбю"}
_OTHER_SCRIPTS = (
    ";ςερτυθιοπ ασδφγηξκλ ζχψωβνμ",
    "/;קראטוןםפ שדגכעיחלךף זסבהנמצתץ",
)
_ABOVE_SPACE = slice(2, 7)  # of the bottom row


def _layouts(language: str) -> list[list[str]]:
    """Give a layout for each script. Several languages are typed on the first one's keyboard."""
    main, *_ = languages = language.split(",")
    latin = next((rows for codes, rows in _LATIN.items() if main in codes.split()), _QWERTY)
    cyrillic = next((_CYRILLIC[each] for each in languages if each in _CYRILLIC), _RUSSIAN)
    return [rows.split() for rows in (latin, cyrillic, *_OTHER_SCRIPTS)]


def neighbours(language: str) -> dict[str, str]:
    """Map each key, the space bar included, to the keys beside it.

    A row lies half a key to the right of the one above.
    """
    near = {" ": ""}
    for rows in _layouts(language):
        keys = {
            key: (y, x + y / 2)
            for y, row in enumerate(["1234567890", *rows])
            for x, key in enumerate(row)
        }
        for key, (y, x) in keys.items():
            close = (other for other, (v, u) in keys.items() if abs(v - y) <= 1 >= abs(u - x))
            near[key] = near.get(key, "") + "".join(close).replace(key, "")
        near[" "] += rows[-1][_ABOVE_SPACE]
    return near
