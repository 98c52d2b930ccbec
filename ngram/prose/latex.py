"""Mark the prose in LaTeX. A command's arguments are prose only if it is known to set text."""

import re

from ngram.prose.inline import glued
from ngram.prose.lines import BREAK, OPAQUE, SILENT, LineReading, LineState, Role, code

_HEADINGS = "part|chapter|(?:sub)*section|(?:sub)?paragraph|(?:frame)?title|caption"
_TEXT = (
    "emph|text(?:bf|it|sc|sl|sf|rm|up|md|normal)|underline|enquote|mbox|item|noindent|par|"
    "centering|em|bf|it|sc|(?:bf|md)series|(?:it|sc|sl)shape|small|[lL]arge"
)
# People name their own environments for code, so a part of the name is enough.
_NO_TEXT = (
    r"(?i:[a-z]{0,20}(?:verbatim|listing|minted|code|python|console|shell|picture|matrix|"
    r"algorithm(?:ic|x)|equation|eqnarray|math)[a-z]{0,20}|lst[a-z]*|alltt|comment|filecontents|"
    r"tikzcd|axis|thebibliography|(?:fl|x)?align(?:at|ed)?|gather|multline|s(?:input|output)|bash)"
)
_ACCENT = r"""\\(?:['`^"~=.-]|(?:[cvuHkr]|ss|ae|oe|aa|[oOlLi])(?![a-zA-Z])[ ]?)"""
_MARKUP = re.compile(
    rf"""(?P<accented>(?<![^\W_])[^\W_]*+\{{?{_ACCENT}(?:{_ACCENT}|\{{\\?\w?\}}|\}}?[^\W_])*+)
    | (?P<comment>%.*)
    | \\begin\s*+\{{(?P<environment>{_NO_TEXT}\*?)\}}
    | (?P<maths>\$\$?|\\[(\[])
    | (?P<verbatim>
        \\(?:verb\*?|(?:lstinline|mint(?:inline)?)(?:\[[^\]]{{0,200}}+\])?(?:\{{\w++\}}(?![\s.,;)]))?)
        (?P<mark>[^\w\s{{\[]).*?(?:(?P=mark)|$)
      | \\(?:url|path)\{{[^}}]*+\}}? | \\(?:input|include)[ ]++[^\s{{]++
      )
    | (?P<group>\{{\\(?:tt|ttfamily)\b|\\[egx]?def\\[^{{]{{1,100}}+\{{)
    | (?P<space>~|\\\\(?:\[[^\]]{{0,200}}+\])?|\\[ ,;:!])
    | (?P<cell_or_note>&|\\footnote\{{)
    | \\(?:{_HEADINGS}|{_TEXT})(?![a-zA-Z])\*?(?:\[[^\]]{{0,200}}+\])? | \\href\{{[^}}]*+\}}? | \\/
    | (?P<command>\\(?:[a-zA-Z@]++\*?|$))(?:[ ]++(?=\{{))?
    | (?P<escape>\\.)
    | (?P<quote>``?|'')
    | [{{}}]""",
    re.VERBOSE,
)
# These never stand for part of a word, so the word that they touch is whole.
_APART = re.compile(r"\\(?:[a-z]*cite|label|index|[lc]?dots|end|footnote|todo)")
_SPECIAL = re.compile(r"[\\%$~&`{}]|''")
_BRACKET = re.compile(r"\\.|%.*|[][{}]")
_HEADING = re.compile(rf"\s*\\(?:{_HEADINGS})\b")
_OPENING = re.compile(r"\s*\\(?:item|begin|end|par)\b")
_CLOSERS = {"\\(": "\\)", "\\[": "\\]", "{": "}", "[": "]"}


def latex(line: str, state: LineState) -> LineReading:
    if state.block == "preamble" or (
        not state.closer and line.lstrip("\ufeff \t").startswith("\\documentclass")
    ):
        begun = "\\begin{document}" in line.partition("%")[0]
        return code(line, LineState() if begun else LineState("preamble"))
    closer = state.closer
    if not closer and line.lstrip().startswith("\\end{document}"):
        return code(line, LineState("preamble"))  # nothing after it is set either
    if not line.strip():  # as in TeX, it ends a formula that was left open
        return code(line, state) if closer.startswith("\\end") else _text(line, line, "")
    if not closer and not _SPECIAL.search(line):
        return _text(line, line, "")
    parts, at = [], 0
    if state.block == "arguments" and line.lstrip().startswith("{"):
        at, closer = line.index("{") + 1, "}"
        parts.append(OPAQUE * at)
    while True:
        if closer:
            stop, closer = _skip(line, at, closer)
            parts.append(OPAQUE * (stop - at))
            at = stop
        if closer or not (found := _MARKUP.search(line, at)):
            return _text(line, "".join([*parts, line[at:]]), closer)
        parts += line[at : found.start()], _filled(found)
        at = found.end()
        if found["comment"]:  # it hides the line's end too
            prose = "".join(parts)
            return _text(line, glued(prose) if line[: found.start()][-1:].isalpha() else prose, "")
        if found["group"]:
            closer = "}"
        elif found["environment"]:
            closer = f"\\end{{{found['environment']}}}"
        elif found["maths"]:
            closer = _CLOSERS.get(found[0], found[0])
        elif found["command"] and line[at : at + 1] in _CLOSERS:
            closer = _CLOSERS[line[at]]
            parts.append(OPAQUE)
            at += 1


def _text(line: str, prose: str, closer: str) -> LineReading:
    role = Role.OPENS if _OPENING.match(line) else Role.CONTINUES
    # A command's arguments may go on in the next line.
    block = "arguments" if not closer and prose.rstrip(f" {SILENT}").endswith(OPAQUE) else ""
    return LineReading(
        prose, Role.ALONE if _HEADING.match(line) else role, LineState(block, closer)
    )


def _filled(found: re.Match[str]) -> str:
    mark = found[0]
    if found["escape"]:
        return SILENT + mark[1]
    if found["quote"]:
        return "'" if mark == "`" else SILENT + '"'
    if found["space"]:
        return " " * len(mark)
    if found["cell_or_note"]:
        return BREAK.ljust(len(mark))
    if found["command"] and _APART.match(mark):
        return " ".ljust(len(mark), OPAQUE)
    return (SILENT if found.lastgroup in (None, "comment") else OPAQUE) * len(mark)


def _skip(line: str, at: int, closer: str) -> tuple[int, str]:
    """Find where the open span ends, and what is still to close it. Brackets may nest."""
    if closer[0] not in "]}":
        for found in re.compile(rf"({re.escape(closer)})|\\[\\$]").finditer(line, at):
            if found[1]:
                return found.end(), ""
        return len(line), closer
    for found in _BRACKET.finditer(line, at):
        if found[0] == "{" or (found[0] == "[" and not closer):
            closer += _CLOSERS[found[0]]
        elif found[0] == closer[-1]:
            closer = closer[:-1]
            if not closer and line[found.end() : found.end() + 1] not in ("{", "["):
                return found.end(), ""
    return len(line), closer
