"""Mark the prose in Markdown, which may have front matter, tables, formulas and HTML."""

import re

from ngram.prose.inline import (
    ADDRESS,
    CODE_ELEMENT,
    ENTITY,
    outlasts_paragraph,
    spans,
    without_emphasis,
)
from ngram.prose.lines import LineReading, LineState, Role, code, fenced, indentation

_QUOTES = re.compile(r"(?: {0,3}> ?)*+")
_MARKERS = re.compile(
    r"""\ufeff?[ \t]*+
    (?P<item>(?:(?:[-+*]|\d{1,9}[.)])[ \t]++)++)? (?:\[[ xX]\][ ])?
    (?:(?P<heading>\#{1,6}[ \t]++|\|) | (?P<note>\[\^[^\]\s]++\]:[ ]?))?""",
    re.VERBOSE,
)
_NO_PROSE = re.compile(
    r"""\s*+(?:[-=*_|: ]{3,}+$ | =++$ | \[[^\]^][^\]]*+\]: | ::: | !!![ ] | \?\?\?\+?[ ]
    | import[ ].*["'];?$ | export[ ](?:const|default)[ ])""",
    re.VERBOSE,
)
# Text in brackets with no target after it may be the label of a link, which must stay as it is.
_INLINE = re.compile(
    rf"""(?=[\\`<$\[\]!~&{{hwf])(?:
      \[\^[^\]\s]*+\]?
    | (?P<opaque>
        <[a-zA-Z][\w+.-]*+[:@][^\s<>]*+> | {ADDRESS}
      | \$(?![\s$])[^$]{{1,200}}?(?<!\s)\$(?!\d) | \\\(.{{0,200}}?\\\) | \{{[{{%].{{0,200}}?[%}}]\}}
      | \[\[[^\]]{{0,200}}+\]\] | \[(?![*_]?sic\b)[^\[\]]{{0,200}}+\](?:\[\]|(?![(\[]))
      )
    | (?P<opener>`++|\$\$|<!--|{CODE_ELEMENT})
    | (?P<tag></?[a-zA-Z][\w-]*+(?![^\s>/]))
    | (?P<escape>\\[^\w\s])
    | {ENTITY}
    | \]\((?:[^()]|\([^()]*+\))*+\)? | \]\[[^\]]*+\]? | \{{[\#.][^}}]{{0,200}}+\}}
    | !(?=\[) | \[ | \] | ~~
    )""",
    re.VERBOSE,
)
_FRONT_MATTER = {"---": ("---", "..."), "+++": ("+++",)}


def markdown(line: str, state: LineState) -> LineReading:
    if state.block == "start" and (mark := line.lstrip("\ufeff").rstrip()) in _FRONT_MATTER:
        return code(line, LineState("front matter", mark))
    if state.block == "front matter":
        return code(line, LineState() if line.rstrip() in _FRONT_MATTER[state.closer] else state)
    if state.block == "fence":
        return fenced(line, state) or code(line, state)
    quotes = _QUOTES.match(line)
    assert quotes is not None
    rest, closer = line[quotes.end() :], state.closer
    if outlasts_paragraph(closer):
        prose, closer = spans(_INLINE, line, 0, closer)
        return LineReading(
            prose, Role.OPENS if line else Role.CODE, LineState("", closer, state.indent)
        )
    depth, indent = indentation(rest), state.indent
    if depth >= indent + 4 and not state.in_paragraph:
        return code(line, LineState(indent=indent))
    if not rest.strip():
        return LineReading(" " * len(line), Role.CONTINUES, LineState(indent=indent))
    markers = _MARKERS.match(line, quotes.end())
    assert markers is not None
    if markers["item"]:
        indent = len(line[quotes.end() : markers.end("item")].expandtabs(4))
    elif markers["note"]:
        indent = 4
    elif not state.in_paragraph:
        indent = min(indent, depth)
    if fence := fenced(line, LineState(indent=indent), markers.end()):
        return fence
    if _NO_PROSE.match(rest):
        return code(line, LineState(indent=indent))
    role = Role.OPENS if markers["item"] or markers["note"] else Role.CONTINUES
    role = Role.ALONE if markers["heading"] else role
    prose, closer = spans(_INLINE, line, markers.end(), closer if role is Role.CONTINUES else "")
    prose = without_emphasis(prose, "*_")
    if role is Role.ALONE:
        closer = closer if outlasts_paragraph(closer) else ""
    return LineReading(prose, role, LineState("", closer, indent, role is not Role.ALONE))
