"""The words that a writer has said are right: an ignore list, and dictionaries of their own."""

import os
from collections.abc import Iterable
from pathlib import Path

from ngram.errors import OptionError
from ngram.inputs.corpus import Paths
from ngram.keyboard.dictionary import Hunspell, read_hunspell
from ngram.text._scanner import Alphabet
from ngram.text.wordlists import read_word_file


def listed_words(path: str | Path, option: str) -> list[str]:
    """Read a word list. Without an `.aff` file, Hunspell's flags after a slash mean nothing."""
    return [line.partition("/")[0] for line in read_word_file(Path(path), option)]


class AcceptedWords:
    """Has each word in any letter case, with its possessive."""

    def __init__(self, ignore: Iterable[str], dictionaries: Paths, alphabet: Alphabet) -> None:
        entries = [ignore] if isinstance(ignore, str) else list(ignore)
        if not all(isinstance(each, str) for each in entries):
            raise OptionError('ignore must be a list of words, such as ["tarball"]')
        is_one = isinstance(dictionaries, str | os.PathLike)
        affixed = []
        for path in map(Path, [dictionaries] if is_one else dictionaries):  # type: ignore[arg-type]
            if path.suffix == ".dic" and path.with_suffix(".aff").is_file():
                read_hunspell(path)  # so that a bad file is refused at once
                affixed.append(path)
            else:
                entries += listed_words(path, "--dictionary")
        self._words = set(alphabet.fold(" ".join(entries)).split())
        self._hunspell = Hunspell(affixed) if affixed else frozenset[str]()

    def __contains__(self, word: str) -> bool:
        """Test for a folded word."""
        return any(
            each in self._words or each in self._hunspell
            for each in (word, word.removesuffix("'s"))
        )
