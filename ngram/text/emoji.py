"""Which sequences are emoji, how each is written in full, and which words come before one."""

import re
from functools import cache

from ngram.text._scanner import Scanner, emoji_pairs

SELECTOR = "\ufe0f"  # asks for a picture, where a symbol could also be shown as text

_SKIN_TONE = re.compile("[\U0001f3fb-\U0001f3ff]")
_PROBE = " \U0001faff"  # is read as an emoji, but Unicode has not assigned it, so no list masks it
_LOOK_BACK = 1000  # characters


def bare(text: str) -> str:
    return text.replace(SELECTOR, "")


@cache
def catalogue() -> dict[str, str]:
    """Map each emoji without its variation selectors to the form that shows as a picture."""
    from emoji import EMOJI_DATA, STATUS

    full = (
        each for each, data in EMOJI_DATA.items() if data["status"] == STATUS["fully_qualified"]
    )
    return {bare(each): each for each in full}


def as_emoji(text: str) -> str | None:
    """Give the full form of a text that is one emoji, or else None."""
    if text.isascii():  # spares loading the catalogue
        return None
    return catalogue().get(bare(text.strip()))


@cache
def untoned(emoji: str) -> str:
    """Give an emoji without its skin tones."""
    return as_emoji(_SKIN_TONE.sub("", emoji)) or emoji


def words_before(scanner: Scanner, text: str) -> list[str]:
    """List the folded tokens that an emoji after `text` would follow, nearest first."""
    tokens = scanner.tokens(text[-_LOOK_BACK:] + _PROBE, emoji=True)
    if (found := tokens.scan.emoji) is None:
        return []
    return tokens.words.strings(emoji_pairs(found.uses[-1:], tokens.ids)[-2::-1, 1].copy())
