"""Decide what is suggested and learned as keys go by, and what taking a suggestion changes.

No text is held back: each key reaches the program at once, so stopping can lose nothing.
"""

import unicodedata
from collections.abc import Callable
from os.path import commonprefix

from ngram.ibus.field import Change, Field
from ngram.keyboard.edits import Edit
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.lessons import typed_sentences
from ngram.text.spacing import joined, space_after

WORDS = 3  # on show
_LOOK_BACK = 200  # characters that tell whether the typist's text starts a sentence
_CLOSING, _PAIRED = ".,;:!?…،؛؟।'/%", '"*_`'


class Typist:
    """Follows one person's typing. `send` changes the field, and `learn` gets finished text."""

    def __init__(
        self,
        keyboard: Keyboard,
        send: Callable[[Change], None],
        learn: Callable[[str], object],
        repeat: bool = True,
    ) -> None:
        self._keyboard, self._send, self._learn, self._repeat = keyboard, send, learn, repeat
        self.gets_reports = False
        """Whether the program reports the text around its caret."""
        self._field = Field()
        self._is_offering = False
        self._owes_space = False  # after a suggestion, until the next key shows if one is wanted

    def offers(self) -> list[Edit]:
        """List the suggestions to show. There are none until a key has been typed."""
        field = self._field
        if not self._is_offering or (self.gets_reports and not field.is_visible):
            return []
        before = self._spaced()
        repeat = self._repeat or " " not in before  # a first word had no list to pass over
        text = before + field.after
        edits = self._keyboard.edits(text, len(before), WORDS, emoji=True, repeat=repeat)
        # Text that cannot be seen is never deleted, since the caret may have moved.
        return [edit for edit in edits if field.is_visible or not self._change(edit).back]

    def take(self, edit: Edit) -> None:
        """Enter one of the `offers`."""
        self._make(self._change(edit))
        self._is_offering = self._owes_space = True

    def type(self, character: str) -> None:
        """Note a character that is about to reach the program."""
        if self._owes_space and not _closes(self._field.before, character):
            self._pay_space(character)
        self._field.expect(Change(character, by_keys=True))
        self._is_offering, self._owes_space = True, False
        if character.isspace():
            self._learn_finished("")

    def compose(self) -> None:
        """Note a dead key, or a key that follows one."""
        if self._owes_space:
            self._pay_space("a")
        self._owes_space = False
        self._field.is_composing = True
        if not self.gets_reports:
            self.leave()

    def backspace(self) -> None:
        self._field.expect(Change("", back=1, by_keys=True))
        self._owes_space = False

    def dismiss(self) -> None:
        """Hide the suggestions until the next character."""
        self._is_offering = False

    def interrupt(self) -> None:
        """Note a key that may move the caret or change the text, such as an arrow or Ctrl+V."""
        self._is_offering = self._owes_space = False
        if not self.gets_reports:
            self.leave()

    def reset(self) -> None:
        """Note that the program ended the input, as after a click. GTK does so at Backspace too."""
        if not (self.gets_reports and any(change.back for change in self._field.pending)):
            self.interrupt()

    def report(self, before: str, after: str) -> None:
        """Take in the text around the caret, as the program has it."""
        if not self._field.report(before, after):
            self._is_offering = self._owes_space = False

    def leave(self, by_enter: bool = False) -> None:
        """Learn what is finished, and forget the field."""
        self._learn_finished("\n" if by_enter else " ")
        self._field = Field()
        self._is_offering = self._owes_space = False

    def _spaced(self) -> str:
        before = self._field.before
        return before + (space_after(before) if self._owes_space else "")

    def _change(self, edit: Edit) -> Change:
        """Find the least change that makes an edit. A space at its end is left for the next key."""
        field, spaced = self._field, self._spaced()
        wanted, replaced = spaced[: edit.start] + edit.text, field.after[: edit.end - len(spaced)]
        if wanted.endswith(" ") and not field.after[len(replaced.rstrip(" ")) :][:1].strip():
            wanted, replaced = wanted[:-1], replaced.rstrip(" ")
        start = min(edit.start, len(field.before))
        kept = start + len(commonprefix([field.before[start:], wanted[start:]]))  # noqa: RUF071
        return Change(wanted[kept:], len(field.before) - kept, len(replaced))

    def _pay_space(self, character: str) -> None:
        self._make(Change(joined(self._field.before, character)))

    def _make(self, change: Change) -> None:
        if change.text or change.back or change.ahead:
            # Text would overtake keys that the program has yet to handle, so it follows as keys.
            is_behind = self.gets_reports and any(each.by_keys for each in self._field.pending)
            change = change._replace(by_keys=is_behind and change.text.isprintable())
            self._send(change)
            self._field.expect(change)

    def _learn_finished(self, ending: str) -> None:
        """Learn each finished sentence once, and only from a field that shows what is typed."""
        field = self._field
        if not field.is_visible:
            return
        skipped = max(field.start - _LOOK_BACK, 0)
        text = field.before[skipped:] + ending
        typed = [(field.start - skipped, len(text))]
        if found := typed_sentences(self._keyboard.predictor.scanner, text, typed):
            field.start = skipped + found[-1][1]
            self._learn("\n\n".join(text[start:end] for start, end in found))


def _closes(before: str, character: str) -> bool:
    """Test whether a character follows a word with no space between."""
    if character in _PAIRED:
        return before.rpartition("\n")[2].count(character) % 2 == 1
    return character in _CLOSING or unicodedata.category(character) in ("Pd", "Pe", "Pf", "Zs")
