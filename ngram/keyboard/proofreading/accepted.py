"""The words that a writer has said are right: an ignore list, and dictionaries of their own."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ngram.errors import OptionError
from ngram.inputs.columns import one_or_many
from ngram.inputs.corpus import Paths
from ngram.keyboard.dictionary import Dictionary, Hunspell, read_hunspell
from ngram.text._scanner import Alphabet
from ngram.text.wordlists import read_word_file

_PLAIN = Alphabet()


def listed_words(path: str | Path, option: str) -> list[str]:
    """Read a word list. Without an `.aff` file, Hunspell's flags after a slash mean nothing."""
    return [line.partition("/")[0] for line in read_word_file(Path(path), option)]


class AcceptedWords:
    """Has each word in any letter case, with its possessive."""

    def __init__(
        self, ignore: Iterable[str] = (), dictionaries: Paths = (), alphabet: Alphabet = _PLAIN
    ) -> None:
        listed, affixed = [], []
        for path in map(Path, _items(dictionaries, "dictionary", str | os.PathLike)):
            if path.suffix in (".dic", ".aff") and path.with_suffix(".aff").is_file():
                read_hunspell(path)  # so that a bad file is refused at once
                affixed.append(path)
            else:
                listed += listed_words(path, "the dictionary")
        self.fixes = set(alphabet.fold(" ".join(listed)).split())
        """The words of the plain dictionaries, which may also be put in for a misspelling."""
        self._ignored = set(alphabet.fold(" ".join(_items(ignore, "ignore", str))).split())
        self._hunspell = Hunspell(affixed) if affixed else Dictionary()

    def __contains__(self, word: str) -> bool:
        """Test for a folded word."""
        return any(
            each in self.fixes or each in self._ignored or each in self._hunspell
            for each in (word, word.removesuffix("'s"))
        )


def _items(value: Any, option: str, kind: Any) -> list[Any]:
    """Read an option that is one item or several."""
    items = list(one_or_many(value))
    if not all(isinstance(each, kind) for each in items):
        raise OptionError(f"{option} must be a string or a list of strings")
    return items
