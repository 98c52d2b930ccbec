"""Add, block, unblock and forget a word or a shortcut."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

from ngram.errors import LimitError, OptionError
from ngram.inputs.strings import text_pieces
from ngram.markers import MARKERS, MASKED
from ngram.personal.file import PersonalFile
from ngram.personal.forms import is_form
from ngram.personal.rows import Change, Shortcut, Word, changing
from ngram.personal.vocabulary import OPENING
from ngram.text._scanner import Alphabet, Scanner
from ngram.text.emoji import as_emoji
from ngram.text.sentences import sentences

MAX_CHOSEN = 20_000  # added and blocked words, which are never evicted
MAX_SHORTCUTS = 10_000
MAX_PHRASE = 2000  # characters

_LONGEST_WORD = 64
_UNFIT = re.compile(r"[\s\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_UNFIT_IN_PHRASE = re.compile(rf"(?=[\S\x1c-\x1f]){_UNFIT.pattern}")
# The tokeniser need not mask these, since it would store their parts apart.
_PRIVATE_WHEN_WHOLE = re.compile(r"\w@\w|://|(?:\d\D*){7}")
_CLOSING = ")\"']}»”“’.,;:!?…。、"


class Forgotten(NamedTuple):
    """The words and shortcuts that `forget` erases, and the shortcuts that still hold the word."""

    words: list[str]
    shortcuts: dict[str, str]
    kept_shortcuts: dict[str, str]


class Editor:
    """Edits a personal file, which the caller holds open with `PersonalFile.call`.

    A word is taken as it is given, symbols and all, although running text would be cut at them.
    """

    def __init__(self, file: PersonalFile, scanner: Scanner) -> None:
        self._file = file
        self._scanner = scanner.with_settings(replace(scanner.settings, blocked=()))

    def add(self, text: str) -> None:
        if self._choose_emoji(text, blocked=False, adds=True):
            return
        spelling = unicodedata.normalize("NFC", text.strip())
        self._check(spelling)
        with changing(self._file) as change:
            row = _row(change, self._folded(spelling))
            self._choose(change, replace(row, spelling=spelling, added=True, blocked=False))

    def add_shortcut(self, shortcut: str, phrase: str) -> None:
        """Store a shortcut.

        Nothing is masked, since the typist asks for this very text to be stored.
        """
        spelling, phrase = unicodedata.normalize("NFC", shortcut.strip()), phrase.strip()
        if not 0 < len(spelling) <= _LONGEST_WORD or _UNFIT.search(spelling):
            raise OptionError(
                f"{shortcut[:70]!r} cannot be a shortcut; "
                f"give 1 to {_LONGEST_WORD} characters without a space"
            )
        if not phrase or _UNFIT_IN_PHRASE.search(phrase):
            raise OptionError("the phrase is empty or has control characters; give plain text")
        if len(phrase) > MAX_PHRASE:
            raise LimitError(f"a phrase has at most {MAX_PHRASE:,} characters; shorten it")
        row = Shortcut(self._scanner.alphabet.fold(spelling), spelling, phrase)
        with changing(self._file) as change:
            if change.save_shortcut(row) > MAX_SHORTCUTS:
                raise LimitError(
                    f"{self._file.name}: holds at most {MAX_SHORTCUTS:,} shortcuts; forget some"
                )

    def block(self, text: str) -> None:
        if self._choose_emoji(text, blocked=True):
            return
        with changing(self._file) as change:
            row = self._meant(change, text)
            if row.is_new:
                self._check(row.word)
            self._choose(change, replace(row, blocked=True))

    def unblock(self, text: str) -> None:
        if self._choose_emoji(text, blocked=False):
            return self._scrub()
        with changing(self._file) as change:
            row = self._to_remove(change, text)
            if row.uses or row.added:
                change.save([replace(row, blocked=False)])
            elif row.blocked:
                _erase(change, [row.id])
        self._scrub()

    def forget(self, text: str, only: str | None, dry_run: bool) -> Forgotten:
        if only not in (None, "word", "shortcut"):
            raise OptionError(f"only must be 'word' or 'shortcut', not {only!r:.70}")
        alphabet = self._scanner.alphabet
        with changing(self._file, write=not dry_run) as change:
            name, stored = alphabet.fold(text).strip(), sorted(change.shortcuts())
            shortcuts = [] if only == "word" else _named(stored, name, alphabet)
            rows, kept, pictures = [], [], []
            if only != "shortcut" and (emoji := as_emoji(text)):
                pictures = change.emoji().forms(emoji)
                kept = [row for row in stored if emoji in row.phrase and row not in shortcuts]
            elif only != "shortcut":
                word = self._folded(text).strip()
                meant = word if shortcuts else self._to_remove(change, text).word
                # A mix stores a form that none of its models has by the first model's letters.
                names = [meant] if word == name else [meant, name.lstrip(OPENING).rstrip(_CLOSING)]
                found = ((row, each) for each in names for row in change.containing(each))
                rows = [*{row.id: row for row, each in found if is_form(row, each)}.values()]
                holding = (row for row in stored for each in names if _holds(row, each, alphabet))
                kept = [row for row in holding if row not in shortcuts]
            if not dry_run:
                change.delete_shortcuts(shortcuts)
                change.emoji().erase(pictures)
                _erase(change, [row.id for row in rows])
                blocks = (row for row in rows if row.blocked)
                change.save(Word(row.id, row.word, row.word, blocked=True) for row in blocks)
        if not dry_run:
            self._scrub()
        return Forgotten(
            [row.spelling for row in rows if row.uses or row.added] + pictures,
            {row.spelling: row.phrase for row in shortcuts},
            {row.spelling: row.phrase for row in kept},
        )

    def _choose_emoji(self, text: str, blocked: bool, adds: bool = False) -> bool:
        """Add, block or unblock the text if it is an emoji, and tell whether it is one."""
        if emoji := as_emoji(text):
            with changing(self._file) as change:
                change.emoji().choose(emoji, blocked, adds)
        return bool(emoji)

    def _scrub(self) -> None:
        """Wipe deleted text from the file.

        Deleted rows are zeroed, but a page that was once split may hold a stale copy of one.
        """
        with self._file.turn(write=True) as db:
            db.execute("VACUUM")

    def _choose(self, change: Change, row: Word) -> None:
        change.save([row])
        if change.chosen_words() > MAX_CHOSEN:
            raise LimitError(
                f"{self._file.name}: holds at most {MAX_CHOSEN:,} added and blocked words; "
                "forget or unblock some"
            )

    def _folded(self, word: str) -> str:
        return self._scanner.alphabet.fold(self._scanner.respelled(word))

    def _words(self, name: str) -> list[str]:
        """List the words that a name would be read as in running text."""
        found = sentences(text_pieces(name, False), self._scanner)
        return [token for tokens in found for token in tokens if any(map(str.isalnum, token))]

    def _is_private(self, text: str) -> bool:
        words = self._words(text)
        if MARKERS[MASKED] in words:
            return True
        if _UNFIT.search(text):
            return False
        return len(text) > _LONGEST_WORD or bool(words[1:] and _PRIVATE_WHEN_WHOLE.search(text))

    def _check(self, text: str) -> None:
        if self._is_private(text):
            raise OptionError(
                f"addresses, handles, long numbers and words of over {_LONGEST_WORD} characters "
                "are never stored; give an ordinary word"
            )
        if (
            _UNFIT.search(text)
            or not self._words(text)
            or self._scanner.alphabet.fold(text) in MARKERS
        ):
            raise OptionError(f"{text[:70]!r} is not one word; give one at a time")

    def _meant(self, change: Change, text: str) -> Word:
        """Find the word that the typist means.

        A stored word is taken as it stands, and any other loses a sentence's punctuation.
        """
        row = _row(change, self._folded(text).strip())
        return _row(change, row.word.lstrip(OPENING).rstrip(_CLOSING)) if row.is_new else row

    def _to_remove(self, change: Change, text: str) -> Word:
        """Find the word to remove.

        Text that was learned as several words is refused, since they would all stay.
        """
        row = self._meant(change, text)
        if row.is_new and MARKERS[MASKED] not in (words := self._words(row.word)):
            self._check(row.word)
            parts = change.find(dict(zip(words, words, strict=True)))
            if len(words) > 1 and not any(part.is_new for part in parts):
                raise OptionError(
                    f"{text[:70]!r} is stored as {len(words)} words; give one at a time"
                )
        return row


def _row(change: Change, name: str) -> Word:
    return change.find({name: name})[0]


def _erase(change: Change, ids: Collection[int]) -> None:
    if ids:
        change.delete(ids)
        before = change.ngrams()
        change.replace_ngrams(before, before.without(ids))


def _named(rows: list[Shortcut], name: str, alphabet: Alphabet) -> list[Shortcut]:
    """Find the shortcut of that name, or else those with that whole phrase."""
    return [row for row in rows if row.shortcut == name] or [
        row for row in rows if alphabet.fold(row.phrase) == name
    ]


def _holds(row: Shortcut, name: str, alphabet: Alphabet) -> bool:
    return any(
        name in (folded := alphabet.fold(side)) and is_form(Word(0, folded, side, added=True), name)
        for side in (row.spelling, row.phrase)
    )
