"""Look words up in Hunspell's files, parsing only the entries that a lookup asks for.

spylls parses every entry before its first answer, which takes seconds for a large dictionary.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

from spylls.hunspell.algo.lookup import Lookup
from spylls.hunspell.data.dic import Dic
from spylls.hunspell.readers import read_aff, read_dic
from spylls.hunspell.readers.file_reader import FileReader

# An entry's stem is followed by flags or notes, which one of these begins.
_AFTER_STEM = re.compile(r"[\\/ \t].*")
# Some languages have their own capitals for these.
_ALIKE = {"ı": "i", "\u0307": ""}


class _Entries(Dic):  # type: ignore[misc]
    """The lines of a `.dic` file, filed under a key that all the letter cases of a stem share."""

    def __init__(self, text: str, aff: Any, context: Any) -> None:
        super().__init__(words=[])
        self._aff, self._context = aff, context
        text = re.sub(r"(?m)\A\s*\d+(?:[ \t].*)?$|^[ \t]+", "", text.removeprefix("\ufeff"))
        self._lines: dict[str, list[str]] = defaultdict(list)
        for key, line in zip(self._key(text).split("\n"), text.split("\n"), strict=True):
            self._lines[key].append(line)
        self._parsed: dict[str, Dic] = {}

    def _key(self, text: str) -> str:
        ignored = self._context.ignore
        text = _AFTER_STEM.sub("", text.translate(ignored.tr) if ignored else text).casefold()
        for letter, other in _ALIKE.items():
            text = text.replace(letter, other)
        return text

    def homonyms(self, stem: str, *, ignorecase: bool = False) -> Any:
        if (key := self._key(stem)) not in self._lines:
            return []
        if key not in self._parsed:
            # Line 1 would be taken for the number of entries.
            lines = enumerate(filter(None, map(str.strip, self._lines[key])), 2)
            self._parsed[key] = read_dic(lines, aff=self._aff, context=self._context)
        return self._parsed[key].homonyms(stem, ignorecase=ignorecase)


class _Lookup(Lookup):  # type: ignore[misc]
    """Skips the search for a suffix with flags that no suffix has, which is most of the work."""

    def __init__(self, aff: Any, entries: _Entries) -> None:
        super().__init__(aff, entries)
        self._flags = {flag for group in aff.SFX.values() for each in group for flag in each.flags}

    def desuffix(self, word: str, required_flags: list[str], *more: Any, **named: Any) -> Any:
        if not self._flags.issuperset(required_flags):
            return ()
        return super().desuffix(word, required_flags, *more, **named)


class HunspellFile:
    """The words of a `.dic` file, by the rules of the `.aff` file beside it."""

    def __init__(self, path: Path) -> None:
        aff, context = read_aff(FileReader(str(path.with_suffix(".aff"))))
        text = path.read_text(context.encoding, "surrogateescape")
        self._lookup = _Lookup(aff, _Entries(text, aff, context))

    def lookup(self, word: str) -> bool:
        return bool(self._lookup(word))
