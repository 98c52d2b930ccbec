"""What every syntax gives for a line, and the parts that they share."""

import re
from collections.abc import Callable
from enum import Enum, auto
from typing import NamedTuple

OPAQUE = "\0"
"""Stands for a character of something that takes a word's place, such as code or a formula."""
SILENT = "\1"
"""Stands for a character of markup that a reader would not see."""
BREAK = "\f"
"""Stands where a paragraph ends."""

_FENCE = re.compile(r"```+(?!.*`)|~~~+")


class Role(Enum):
    CONTINUES = auto()
    OPENS = auto()  # a paragraph, as an item of a list does
    ALONE = auto()  # as a heading is
    CODE = auto()  # or anything else where no prose can be written


class LineState(NamedTuple):
    """What the lines before mean for this one."""

    block: str = ""
    """The kind of lines that it is among."""
    closer: str = ""
    """What ends that block, or else the span that is open."""
    indent: int = 0
    """Of the text of the latest list item."""
    in_paragraph: bool = False


START = LineState("start")


class LineReading(NamedTuple):
    prose: str
    """As long as the line. Markup is SILENT or a space, and code is OPAQUE."""
    role: Role
    state: LineState
    """For the next line."""


Syntax = Callable[[str, LineState], LineReading]


def has_text(prose: str) -> bool:
    return bool(prose.strip(f" \t\v\ufeff{BREAK}{OPAQUE}{SILENT}"))


def code(line: str, state: LineState) -> LineReading:
    return LineReading(OPAQUE * len(line), Role.CODE, state)


def fenced(line: str, state: LineState, start: int = 0) -> LineReading | None:
    """For a line that opens or closes a fenced block at `start`, or lies within one."""
    if state.block == "fence":
        mark = line.lstrip(" \t>").rstrip()
        closes = mark.startswith(state.closer) and not mark.strip(state.closer[0])
        return code(line, LineState(indent=state.indent) if closes else state)
    if fence := _FENCE.match(line, start):
        return code(line, LineState("fence", fence[0], state.indent))
    return None


def indentation(line: str) -> int:
    return len(line[: len(line) - len(line.lstrip(" \t"))].expandtabs(4))
