"""Mark the prose in a manual page. Only lines of text are read, and never a macro's arguments."""

import re

from ngram.prose.inline import spans
from ngram.prose.lines import LineReading, LineState, Role, code

# The requests that open a block of code or a table, each with the one that closes it.
_BLOCKS = {
    "nf": "fi", "EX": "EE", "Vb": "Ve", "Bd": "Ed", "TS": "TE", "EQ": "EN", "PS": "PE",
    "de": ".", "de1": ".", "am": ".", "ig": ".",
}  # fmt: skip
_REQUEST = re.compile(r"[.']\s*+([^\s\\]*+)")
# Bold and italic text is mostly the names of options and arguments.
_ESCAPES = re.compile(
    r"""(?P<space>\\["\#].*|\\[ ~])
    | (?P<opaque>
        \\f(?![RP1]|\[R?\]).*?(?:\\f(?:[RP1]|\[R?\])|$)
      | \\[*fns]?(?:\(..|\[[^\]]{0,200}+\]|.|$)
    )""",
    re.VERBOSE,
)


def roff(line: str, state: LineState) -> LineReading:
    request = _REQUEST.match(line)
    if state.closer:
        return code(line, LineState() if request and request[1] == state.closer else state)
    if request:
        return code(line, LineState(closer=_BLOCKS.get(request[1], "")))
    return LineReading(spans(_ESCAPES, line, 0, "")[0], Role.CONTINUES, LineState())
