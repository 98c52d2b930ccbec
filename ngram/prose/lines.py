"""The result of marking one line, and the helpers that all syntaxes share."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

OPAQUE = "\0"
"""This replaces each character of something in a word's place, such as code or a formula."""
SILENT = "\1"
"""This replaces each character of markup that a reader would not see."""
BREAK = "\f"
"""This marks the end of a paragraph."""

_FENCE = re.compile(r"```+(?!.*`)|~~~+")


class Role(Enum):
    CONTINUES = auto()
    OPENS = auto()  # a paragraph, as an item of a list does
    ALONE = auto()  # as a heading is
    CODE = auto()  # or anything else where no prose can be written


class LineState(NamedTuple):
    """What the earlier lines of a document mean for the next one."""

    block: str = ""
    """The kind of block that the line is in."""
    closer: str = ""
    """What ends that block, or else the span that is open."""
    indent: int = 0
    """The indentation of the text of the latest list item."""
    in_paragraph: bool = False


START = LineState("start")


class LineReading(NamedTuple):
    prose: str
    """The line at its full length, with SILENT or a space for markup, and OPAQUE for code."""
    role: Role
    state: LineState
    """The state in which the next line is read."""


Syntax = Callable[[str, LineState], LineReading]


def has_text(prose: str) -> bool:
    return bool(prose.strip(f" \t\v\ufeff{BREAK}{OPAQUE}{SILENT}"))


def code(line: str, state: LineState) -> LineReading:
    return LineReading(OPAQUE * len(line), Role.CODE, state)


def fenced(line: str, state: LineState, start: int = 0) -> LineReading | None:
    """Mark a line that opens or closes a fenced block at `start`, or lies within one."""
    if state.block == "fence":
        mark = line.lstrip(" \t>").rstrip()
        closes = mark.startswith(state.closer) and not mark.strip(state.closer[0])
        return code(line, LineState(indent=state.indent) if closes else state)
    if fence := _FENCE.match(line, start):
        return code(line, LineState("fence", fence[0], state.indent))
    return None


def indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
