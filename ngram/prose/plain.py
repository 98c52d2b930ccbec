"""Mark the prose in plain text, in which people still write backticks, fences and tags."""

import re

from ngram.prose.inline import CODE_ELEMENT, ENTITY, outlasts_paragraph, spans
from ngram.prose.lines import OPAQUE, LineReading, LineState, Role, code
from ngram.text.markup import ELEMENTS

SIGN = re.compile(r"[`<&~]")
"""A line without one of these has no markup, unless an earlier line left some open."""

_MARGIN = re.compile(r"[ \t]*+(?P<item>(?:[-+*•]|\d{1,2}[.)])[ \t]++)?")
# Outside Markdown, a longer row of tildes is an ornament.
_FENCE = re.compile(r"(?<!`)(```++)[^`]*+$|^\ufeff?(~~~)(?:[ \t]*+$|\w[^~]*+$)")
_INLINE = re.compile(
    rf"""(?=[`<&])(?:
      (?P<opaque>(?<!`)(?P<ticks>`++)(?:(?!'')[^`]){{1,400}}+(?P=ticks))
    | (?P<opener><!--|{CODE_ELEMENT})
    | (?P<tag></?(?i:{"|".join(ELEMENTS)})(?=\s*+/?>|\s*+$)|<[a-zA-Z][\w:-]*+(?=\s++[\w:-]++=))
    | {ENTITY}
    )""",
    re.VERBOSE,
)


def plain(line: str, state: LineState) -> LineReading:
    return from_column(line, 0, state)


def from_column(line: str, start: int, state: LineState) -> LineReading:
    """Read a line whose text begins at `start`, as a message does after its sender."""
    closer = state.closer
    if state.block == "fence":
        if (end := line.find(closer, start)) < 0:
            return code(line, state)
        start, closer = len(line) - len(line[end:].lstrip(closer[0])), ""
        if not line[start:].strip():
            return code(line, LineState())
    elif not (line.strip() or outlasts_paragraph(closer)):
        closer = ""
    margin = _MARGIN.match(line, start)
    assert margin is not None
    role = Role.OPENS if margin["item"] else Role.CONTINUES
    if not closer and (fence := _FENCE.search(line, start)):
        after = LineState("fence", fence[1] or fence[2])
        if fence.start() <= margin.end():
            return code(line, after)
        prose = message(line[: fence.start()], start)
        return LineReading(prose + " ".ljust(len(fence[0]), OPAQUE), role, after)
    prose, closer = spans(_INLINE, line, start, closer)
    if margin["item"]:
        prose = " " * margin.end() + prose[margin.end() :]
    after = LineState("", closer, in_paragraph=margin.end() < len(line))
    return LineReading(prose, role, after)


def message(line: str, start: int) -> str:
    """Mark a line from `start` on, where nothing can be left open."""
    return spans(_INLINE, line, start, "")[0]
