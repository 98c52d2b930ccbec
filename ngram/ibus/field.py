"""Follow the text of another program's field, from the keys and from the program's reports."""

from functools import reduce
from itertools import accumulate
from typing import NamedTuple

_COMPARED = 64  # characters before the caret; a program may report only a part of a long text
_MOST_PENDING = 256  # steps that a slow program may be behind by


class Change(NamedTuple):
    """Deletes `back` characters before the caret and `ahead` after it, and inserts `text`."""

    text: str
    back: int = 0
    ahead: int = 0
    by_keys: bool = False
    """Whether the change reaches the program as keys, which wait in its queue of events."""

    def steps(self) -> list["Change"]:
        """Split the change into those that the program makes, and may report, one at a time."""
        if not self.by_keys:
            return [self]
        backspace, delete = Change("", back=1, by_keys=True), Change("", ahead=1, by_keys=True)
        typed = [Change(character, by_keys=True) for character in self.text]
        return [backspace] * self.back + [delete] * self.ahead + typed


def _applied(before: str, change: Change) -> str:
    return before[: max(len(before) - change.back, 0)] + change.text


class Field:
    """Holds the text around the caret. Reports come late, so it runs ahead of the last one."""

    def __init__(self) -> None:
        self.before = self.after = ""
        self.start = 0
        """Where the typist's own text starts in `before`."""
        self.is_visible = False
        """Whether the program has shown what was typed, which it never does with a password."""
        self.pending: list[Change] = []
        """The changes that no report has shown yet."""
        self.is_composing = False
        """Whether a character is on its way that dead keys made, and only a report can name."""
        self._reported = ""
        self._tail = 0  # characters at the end of `after` that the typist did not write

    def expect(self, change: Change) -> None:
        self.before, self.after = _applied(self.before, change), self.after[change.ahead :]
        self.start = min(self.start, len(self.before) - len(change.text))
        self.pending += change.steps()
        while len(self.pending) > _MOST_PENDING:
            self._reported = _applied(self._reported, self.pending.pop(0))
            self.is_visible = False

    def report(self, before: str, after: str) -> bool:
        """Take in the program's text, and tell whether the keys account for it."""
        if self.is_composing and before and before[:-1] == self.before:
            self.expect(Change(before[-1]))
            self.is_composing = False
        states = list(accumulate(self.pending, _applied, initial=self._reported))
        # A short state also matches the end of a longer one. Backspace brings a state back, and
        # the first of equal states is taken, since the reports of those between may yet come.
        for shown, state in sorted(enumerate(states), key=lambda each: -len(each[1])):
            is_passed = states[shown + 1 : shown + 2] == [state]  # as by Delete
            if before.endswith(state[-_COMPARED:]) and not is_passed:
                if not self.is_visible:
                    self._tail = len(after)
                self.is_visible |= len(state) > len(states[0])
                self.start = max(self.start + len(before) - len(state), 0)
                self._adopt(before, after, self.pending[shown:])
                return True
        if not self._adds_nothing(before, after):
            self.start, self._tail, self.is_visible = len(before), len(after), False
        self._adopt(before, after, [])
        return False

    def _adds_nothing(self, before: str, after: str) -> bool:
        """Test whether the caret only moved or deleted, within the typist's own text."""
        text = self.before + self.after
        return (
            self.start <= len(before)
            and self._tail <= len(after) <= len(text) - len(before)
            and text.startswith(before)
            and text.endswith(after)
        )

    def _adopt(self, before: str, after: str, pending: list[Change]) -> None:
        self._reported, self.pending = before, pending
        self.before = reduce(_applied, pending, before)
        self.after = after[sum(change.ahead for change in pending) :]
