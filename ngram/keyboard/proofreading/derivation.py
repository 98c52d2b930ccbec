"""Recognise the English words that are right although no dictionary lists them."""

import re
from collections.abc import Container, Iterator

_SHORTEST_STEM = 4  # letters. Shorter words turn up inside misspellings by chance
PREFIX = re.compile(
    "anti|auto|bi|co|counter|de|dis|extra|hyper|inter|meta|micro|mid|mini|mis|mono|multi|non|out"
    "|over|poly|post|pre|pseudo|re|semi|sub|super|tri|ultra|under|un"
)
_SUFFIX = re.compile(
    "s|e[ds]|ings?|[eo]rs?|est|abl[ey]|ability|ful|ify|i[sz](?:e[ds]?|ing|ation)|ish|is[mt]s?"
    "|less|like|ly|ness|ship|wise"
)
_SHORT_SYLLABLE = re.compile("(?:qu|[^aeiou])*[aeiou][^aeiouwxy]")


def is_derived(word: str, listed: Container[str]) -> bool:
    """Test for a listed word with a prefix, a suffix or both, as in `unslipped` and `thanker`."""
    prefix = PREFIX.match(word)
    rest = word[prefix.end() :] if prefix else ""
    is_prefixed = len(rest) >= _SHORTEST_STEM and (rest in listed or _is_suffixed(rest, listed))
    return is_prefixed or _is_suffixed(word, listed)


def _is_suffixed(word: str, listed: Container[str]) -> bool:
    for stem, suffix in _cuts(word):
        # A form that is listed with another spelling is a slip, as `occured` and `truely` are.
        others = stem + stem[-1] + suffix, stem.removesuffix("e") + suffix, f"{stem}e{suffix}"
        if stem in listed and _joined(stem, suffix) == word:
            return _SHORT_SYLLABLE.fullmatch(stem) is not None or not any(
                each in listed for each in others
            )
    return False


def _cuts(word: str) -> Iterator[tuple[str, str]]:
    """Yield each suffix that the word ends in, with the stems that it may have been added to."""
    for at in range(_SHORTEST_STEM - 1, len(word)):
        if _SUFFIX.fullmatch(word, at):
            start = word[:at]
            for stem in start, start + "e", start[:-1], start[:-1] + "y":
                if len(stem) >= _SHORTEST_STEM:
                    yield stem, word[at:]


def _joined(stem: str, suffix: str) -> str:
    """Add a suffix by the usual rules of spelling. Give '' if the stem takes the other plural."""
    ends_in_y = stem[-1] == "y" and stem[-2] not in "aeiou"
    if suffix in ("s", "es") and (suffix == "es") != (
        ends_in_y or stem.endswith(("s", "x", "z", "ch", "sh"))
    ):
        return ""
    if ends_in_y and suffix[0] != "i":
        return f"{stem[:-1]}i{suffix}"
    if suffix[0] not in "aeiou" or suffix == "es":
        return stem + suffix
    return (stem + stem[-1] if _SHORT_SYLLABLE.fullmatch(stem) else stem.removesuffix("e")) + suffix
