"""Mark the prose in AsciiDoc, Org and Perl's POD, where the start of a line shows its kind."""

import re

from ngram.prose.inline import ADDRESS, spans, without_emphasis
from ngram.prose.lines import LineReading, LineState, Role, code

_ASCIIDOC_FENCE = re.compile(r"(?:([-.+/])\1{3,}+|```)(?=\w*+\s*+$)")
_ASCIIDOC_LITERAL = re.compile(r"[ \t]++[^-*.\s]|\[(?:source|literal|listing)\b")
_ASCIIDOC_SETTING = re.compile(r"//|:[\w!-]++:|\[.*\]\s*+$|\w++::\S|([=*_~^+-])\1*+\s*+$|\|===")
_ASCIIDOC_MARKER = re.compile(r"(?P<heading>=++ )|\s*+[-*.]++ |")
_ASCIIDOC_SPANS = re.compile(
    rf"""(?P<opaque>{ADDRESS} | \b\w++:[^\s\[]*+\[[^\]]{{0,200}}+\] | <<[^>]{{0,200}}+>>
        | \{{[\w-]++\}} | (?<!\w)\++[^\s+][^+]{{0,200}}+\++ )
    | (?P<opener>`)""",
    re.VERBOSE,
)
_ORG_BLOCK = re.compile(r"\s*+#\+begin_(?!quote|verse|center)(\w++)", re.IGNORECASE)
_ORG_SETTING = re.compile(r"\s*+(?:#\+|[#:](?!\S)|:[\w+-]++:)")
_ORG_MARKER = re.compile(r"(?P<heading>\*++ )|\s*+(?:[-+]|\d++[.)]) |")
_ORG_SPANS = re.compile(
    rf"(?P<opaque>{ADDRESS}|\[\[.{{0,200}}?\]\]|(?<!\w)([=~$])(?=\S).{{1,200}}?(?<=\S)\2(?!\w))"
)
_POD_MARKER = re.compile(r"(?P<heading>=head\d )|")
_POD_SPANS = re.compile(r"(?P<opaque>[A-Z]<<++ .{0,200}? >>++|[A-Z]<[^>]{0,200}+>?)")


def asciidoc(line: str, state: LineState) -> LineReading:
    if state.block == "fence":
        return code(line, LineState() if line.rstrip() == state.closer else state)
    # `indent` keeps the last line's length, since a title's underline is as long, to within one.
    is_underline = state.in_paragraph and abs(len(line.rstrip()) - state.indent) <= 1
    if not is_underline and (fence := _ASCIIDOC_FENCE.match(line)):
        return code(line, LineState("fence", fence[0]))
    if line.strip() and (
        state.block == "literal" or (not state.in_paragraph and _ASCIIDOC_LITERAL.match(line))
    ):
        return code(line, LineState("literal"))
    if _ASCIIDOC_SETTING.match(line):
        return code(line, LineState())
    prose, role, after = _text(line, state.closer, _ASCIIDOC_MARKER, _ASCIIDOC_SPANS)
    return LineReading(prose, role, after._replace(indent=len(line.rstrip())))


def org(line: str, state: LineState) -> LineReading:
    if state.block == "fence":
        return code(line, LineState() if line.strip().lower() == state.closer else state)
    if block := _ORG_BLOCK.match(line):
        return code(line, LineState("fence", f"#+end_{block[1].lower()}"))
    return (
        code(line, LineState())
        if _ORG_SETTING.match(line)
        else _text(line, "", _ORG_MARKER, _ORG_SPANS)
    )


def pod(line: str, state: LineState) -> LineReading:
    if state.block == "fence":
        return code(line, LineState() if line.startswith(state.closer) else state)
    if line.startswith(("=begin", "=cut")):  # Perl's code runs from `=cut` to the next command
        return code(line, LineState("fence", "=end" if line.startswith("=begin") else "="))
    is_literal = state.block == "literal" or (not state.in_paragraph and line[:1] in " \t=")
    if line.strip() and is_literal and not line.startswith("=head"):
        return code(line, LineState("literal"))
    return _text(line, "", _POD_MARKER, _POD_SPANS)


def _text(line: str, closer: str, markers: re.Pattern[str], inline: re.Pattern[str]) -> LineReading:
    """Mark a heading, an item of a list, or a line of a paragraph."""
    marker = markers.match(line)
    assert marker is not None
    role = Role.ALONE if marker["heading"] else Role.OPENS if marker[0] else Role.CONTINUES
    prose, closer = spans(inline, line, marker.end(), closer)
    goes_on = bool(line.strip()) and role is not Role.ALONE
    after = LineState(closer=closer, in_paragraph=True) if goes_on else LineState()
    return LineReading(without_emphasis(prose, "*_"), role, after)
