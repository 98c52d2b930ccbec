"""The phrase that a typed shortcut stands for."""

import re

from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import follow_capitals
from ngram.markers import MASKED
from ngram.text._scanner import Scanner

_CHUNK = re.compile(r"\S+")


def expansion(text: str, start: int, spelling: str, phrase: str, scanner: Scanner) -> Suggestion:
    """Suggest the phrase of the shortcut text[start:], which was saved as `spelling`."""
    typed = text[start:]

    def in_capitals(chunk: re.Match[str]) -> str:
        if MASKED in scanner.tokens(chunk[0]).ids:  # an address may not bear another case
            return chunk[0]
        return follow_capitals(chunk[0], capitals, scanner.settings)

    letters = "".join(filter(str.isalpha, typed))
    if typed != spelling and letters[:1].isupper():
        throughout = len(letters) > 1 and letters.isupper()
        capitals = letters if throughout else phrase[0].upper()
        phrase = _CHUNK.sub(in_capitals, phrase, count=0 if throughout else 1)
    return Suggestion(phrase, 1.0, 1, start, "shortcut")
