"""Turn marked lines into the text that a reader sees, and map places in it back."""

import re
from bisect import bisect_right

from ngram.prose.lines import BREAK, OPAQUE, SILENT

MASK = " 000000000000"
"""A long number is masked, so it reads as some word, and no n-gram is learned across it."""

_LONGEST_WORD = 100
# Scripts that are written without spaces are left out, since a run of them is no one word.
_LETTER = r"(?:[^\W_\u0e00-\u0eff\u2e80-\ud7ff]|[\u0300-\u036f\u0900-\u0dff])"
_PART = re.compile(rf"(?:{SILENT}*+['’-]?{SILENT}*+{_LETTER}++)*+")
_HYPHEN = re.compile(rf"[-\xad\u2010][ \t{SILENT}]*+[\r\n{BREAK}]")
_WORD_END = re.compile(rf"{SILENT}*+(?:{_LETTER}|{OPAQUE})")  # read backwards
# What may lie between the halves of a word: a page's end, or the margin of a comment or quotation.
_BETWEEN = f" \t\r\n>#/*{BREAK}{SILENT}"
_NEXT_LINE = re.compile(f"[{_BETWEEN}]*+")
_OPAQUE = re.compile(f"{OPAQUE}+")
_HIDDEN = re.compile(f"{OPAQUE}+|{SILENT}+|{BREAK}[{BREAK}{SILENT} ]*")
_SHOWN = {OPAQUE: MASK, SILENT: "", BREAK: "\n\n"}


class Visible:
    """The visible text of some marked lines. With `unwrap`, lines are joined."""

    def __init__(self, marked: str, unwrap: bool = False) -> None:
        marked = _without_fragments(marked)
        if unwrap:
            marked = marked.replace("\n", " ")
        self._starts, self._shifts = [0], [0]
        parts, done = [], 0
        if OPAQUE in marked or SILENT in marked or BREAK in marked:
            for hidden in _HIDDEN.finditer(marked):
                shown = _SHOWN[hidden[0][0]]
                parts += [marked[done : hidden.start()], shown]
                done = hidden.end()
                start = hidden.start() - self._shifts[-1] + len(shown)
                self._starts.append(start)
                self._shifts.append(done - start)
        self.text = "".join([*parts, marked[done:]])

    def origin(self, at: int) -> int:
        """Give the place in the marked lines that a character of `text` comes from."""
        run = bisect_right(self._starts, at) - 1
        at += self._shifts[run]
        if run + 1 < len(self._starts):  # a mask may be longer than what it stands for
            at = min(at, self._starts[run + 1] + self._shifts[run + 1] - 1)
        return at


def visible(marked: str) -> str:
    return Visible(marked).text


class Hyphenation:
    """The state needed to mask the rest of a word that an earlier line's hyphen cut."""

    def __init__(self) -> None:
        self._is_within_word = False

    def follow(self, marked: str) -> str:
        was_within_word = self._is_within_word
        if end := len(marked.rstrip(_BETWEEN)):
            self._is_within_word = _cuts_word(_HYPHEN.match(marked, end - 1))
        return _masked(marked, [_rest_of_word(marked, 0)]) if was_within_word else marked


def _without_fragments(marked: str) -> str:
    """Mask letters that touch code or a formula, and both halves of a word cut by a line end."""
    spans = []
    for found in filter(_cuts_word, _HYPHEN.finditer(marked)):
        spans.append((_word_start(marked, found.start()), found.start() + 1))
        spans.append(_rest_of_word(marked, found.end()))
    for found in _OPAQUE.finditer(marked) if OPAQUE in marked else ():
        spans.append((_word_start(marked, found.start()), _end(_PART, marked, found.end())))
    return _masked(marked, sorted(spans)) if spans else marked


def _cuts_word(hyphen: re.Match[str] | None) -> bool:
    return bool(hyphen and _WORD_END.match(_backwards(hyphen.string, hyphen.start())))


def _backwards(marked: str, end: int) -> str:
    return marked[max(end - _LONGEST_WORD, 0) : end][::-1]


def _rest_of_word(marked: str, line: int) -> tuple[int, int]:
    start = _end(_NEXT_LINE, marked, line)
    return start, _end(_PART, marked, start)


def _word_start(marked: str, end: int) -> int:
    if marked[end - 1 : end] == " ":
        return end
    return end - _end(_PART, _backwards(marked, end), 0)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    found = pattern.match(text, start)
    return found.end() if found else start


def _masked(marked: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        if end > done:
            parts += [marked[done:start], OPAQUE * (end - max(start, done))]
            done = end
    return "".join([*parts, marked[done:]])
