"""Mark the prose in reStructuredText. An unknown directive is taken to hold code."""

import re

from ngram.prose.inline import ADDRESS, spans, without_emphasis
from ngram.prose.lines import SILENT, LineReading, LineState, Role, code, indentation

_ADMONITIONS = re.compile(
    "admonition|attention|caution|danger|error|hint|important|note|tip|warning|seealso|todo|"
    "topic|sidebar|rubric|epigraph|highlights|pull-quote|impl-detail"
)
_VERSION_NOTES = re.compile("version-?(?:added|changed|removed|deprecated)|deprecated(?:-removed)?")
# Their arguments are names or signatures, and their content is prose.
_CONTAINERS = re.compile(
    r"(?:py|c|cpp|js|rst|std|http):\w+|(?:auto|class|static|abstract)?"
    "(?:function|class|method|attribute|property|data|exception|module|decorator)|"
    "describe|object|option|cmdoption|envvar|confval|only|container|compound|figure|glossary|"
    "hlist|list-table|tabs?|tab-set|tab-item|dropdown|card|grid|grid-item(?:-card)?"
)
_ITEM = re.compile(r"[ \t]*+(?P<item>(?:(?:[-+*•|]|\(?(?:\d{1,3}|\#|[a-z])[.)])[ \t]++)++)?")
_EXPLICIT = re.compile(
    r"\.\.(?:\s++|$)(?:(?P<directive>\w[\w.+-]*+(?::[\w.+-]++)*+) ?::(?:\s++|$)"
    r"|(?P<note>\[[^\]\s]++\]\s++))?|__ "
)
_FIELD = re.compile(r":(?P<name>(?:[^:`]|:(?![\s`]|$))++):(?:\s++|$)")
_TYPE_FIELD = re.compile(r"(?:r|var|kw)?type\b|meta\b")
_NO_PROSE = re.compile(r"([^\w\s]|_)\1*+\s*$|[\w*\\]++(?:, [\w*\\]++)*+ : [^:]*$")
_COLUMNS = re.compile(r"=++(?: ++=++)++\s*$")
_UNTIL_BLANK = re.compile(r">>>(?:\s|$)|\+[-=]++\+")
_INLINE = re.compile(
    rf"""(?P<opaque>
        {ADDRESS} | (?<![\w:.+-]):\w[\w:.+-]*+(?=`) | (?<=`)(?::\w[\w:.+-]*+|__?) | _(?=`)
      | \|[^\s|][^|]{{0,100}}+\|_{{0,2}} | (?<=[^\W_])__?(?!\w)
      )
    | (?P<opener>`++)
    | (?P<space>\[[\w#*.-]{{1,50}}+\]_)
    | (?P<escape>\\[^\w\s])
    | \\[ ]""",
    re.VERBOSE,
)


def rst(line: str, state: LineState) -> LineReading:
    if skipped := _within_block(line, state):
        return skipped
    if state.block == "literal":
        state = LineState()
    if not line.strip():
        return LineReading(" " * len(line), Role.CONTINUES, LineState())
    item = _ITEM.match(line)
    assert item is not None
    start, depth = item.end(), indentation(line)
    if _UNTIL_BLANK.match(line, start) and not state.closer:
        return code(line, LineState("lines"))
    if _COLUMNS.match(line, start):
        return code(line, LineState("columns"))
    if _NO_PROSE.match(line, start):
        return code(line, LineState("literal", indent=depth) if "::" in line else LineState())
    role, block = Role.OPENS if item["item"] else Role.CONTINUES, ""
    column = len(line[:start].expandtabs(4))
    if explicit := _EXPLICIT.match(line, start):
        name = (explicit["directive"] or "").lower()
        if _VERSION_NOTES.fullmatch(name):
            return code(line, LineState())
        if not (explicit["note"] or _ADMONITIONS.fullmatch(name)):
            block = "arguments" if _CONTAINERS.fullmatch(name) else "code"
            return code(line, LineState(block, indent=column))
        start, role, block = explicit.end(), Role.OPENS, "options" if name else ""
    elif field := _FIELD.match(line, start):
        if state.block == "options":
            return code(line, state)
        if _TYPE_FIELD.match(field["name"]):
            return code(line, LineState("code", indent=column))
        start, role = field.end(), Role.OPENS
    prose, closer = spans(_INLINE, line, start, "" if role is Role.OPENS else state.closer)
    prose = without_emphasis(prose, "*")
    if (text := prose.rstrip()).endswith("::"):
        after = LineState("literal", " " * (column - depth), depth)
        return LineReading(text[:-1].ljust(len(line), SILENT), role, after)
    return LineReading(prose, role, LineState(block, closer))


def _within_block(line: str, state: LineState) -> LineReading | None:
    """Read a line that belongs to a block without prose, or give None if that has ended.

    After `::`, the state's `closer` is as wide as the list marker before that line's text.
    """
    block, is_blank = state.block, not line.strip()
    if block in ("columns", "border"):  # a table, whose cells must keep their widths
        if is_blank and block == "border":
            return None
        return code(line, LineState("border" if _COLUMNS.match(line.lstrip()) else "columns"))
    if is_blank:
        return code(line, state) if block in ("code", "literal") else None
    depth = indentation(line)
    if block == "literal" and depth > state.indent:
        return code(
            line, LineState("code", indent=min(depth - 1, state.indent + len(state.closer)))
        )
    if block == "literal" and line.lstrip()[0] in ">$%#;!":
        return code(line, LineState("lines"))
    if block == "lines" or (block in ("code", "arguments") and depth > state.indent):
        return code(line, state)
    return None
