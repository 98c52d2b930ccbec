"""Mark the prose in a web page."""

import re

from ngram.prose.inline import CODE_ELEMENT, ENTITY, spans
from ngram.prose.lines import LineReading, LineState, Role

_INLINE = re.compile(
    rf"""(?=[<&{{])(?:
      (?P<opener><!--|{CODE_ELEMENT})
    | (?P<tag></?[a-zA-Z][\w:-]*+|<[!?])
    | (?P<opaque>\{{[{{%].{{0,200}}?[%}}]\}})
    | {ENTITY}
    )""",
    re.VERBOSE,
)


def html(line: str, state: LineState) -> LineReading:
    prose, closer = spans(_INLINE, line, 0, state.closer)
    return LineReading(prose, Role.CONTINUES, LineState(closer=closer))
