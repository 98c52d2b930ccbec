"""Track whether each character was typed, as far as an editor's changes tell."""

from bisect import bisect_left
from collections import deque
from typing import NamedTuple

OPENED, OTHER, WRITTEN = b"\0", b"\1", b"\2"
"""A character was in the opened file, or was pasted, moved or learned, or is newly typed."""

# A change with more words or characters is a paste. Editors gather keys only for a moment.
_MOST_TYPED_WORDS, _MOST_TYPED = 2, 30
_REMEMBERED_OFFERS = 200
_OPENINGS = ("\n", "\r", ". ", "! ", "? ")


class Known:
    """The text that the file had, and what has been learned since, however it is wrapped."""

    def __init__(self, text: str) -> None:
        self._parts = [_respaced(text)]
        self.offered: deque[str] = deque(maxlen=_REMEMBERED_OFFERS)
        """The latest suggestions. Taking one is writing, however long it is."""

    def add(self, text: str) -> None:
        self._parts.append(_respaced(text))

    def __contains__(self, text: str) -> bool:
        text = _respaced(text)
        return any(text in part for part in self._parts)


class Change(NamedTuple):
    start: int
    end: int
    text: str


def narrowed(text: str, edit: Change) -> Change:
    """Cut a change down to what differs. An editor may send up to the whole document."""
    old, new = text[edit.start : edit.end], edit.text
    head = _shared_start(old, new)
    tail = _shared_start(old[head:][::-1], new[head:][::-1])
    return Change(edit.start + head, edit.end - tail, new[head : len(new) - tail])


def origins_after(text: str, origins: bytes, edit: Change, known: Known) -> bytes:
    start, end, new = _aligned(text, edit)
    inserted = _inserted(text[start:end], origins[start:end], new, known)
    return origins[:start] + inserted + origins[end:]


def _aligned(text: str, edit: Change) -> Change:
    """Move an insertion back to the start of a sentence, if that gives the same text.

    Putting `The dog. ` before `The cat.` looks just like putting `dog. The ` after `The `.
    """
    start, end, new = edit
    for at in range(start, max(start - min(len(new), _MOST_TYPED), 0) - 1, -1):
        if start < end or not new.endswith(text[at:start]):
            break
        if at == 0 or text.endswith(_OPENINGS, 0, at):
            return Change(at, at, (text[at:start] + new)[: len(new)])
    return edit


def _shared_start(one: str, other: str) -> int:
    """Count the characters with which both texts start."""
    return bisect_left(range(len(one)), True, key=lambda at: not other.startswith(one[: at + 1]))


def _inserted(old: str, origins: bytes, new: str, known: Known) -> bytes:
    if old.strip() and _respaced(old) == _respaced(new):  # wrapped anew
        kept = (origin for origin, each in zip(origins, old, strict=True) if not each.isspace())
        return bytes(OTHER[0] if each.isspace() else next(kept) for each in new)
    text = _respaced(new)
    is_typed = len(text) <= _MOST_TYPED and len(text.split()) <= _MOST_TYPED_WORDS
    is_written = is_typed or any(text in _respaced(each) for each in known.offered)
    return (WRITTEN if is_written else OTHER) * len(new)


def _respaced(text: str) -> str:
    return " ".join(text.split())
