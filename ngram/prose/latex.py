"""LaTeX. The arguments of a command are prose only if it is known to set them as text."""

import re

from ngram.prose.lines import OPAQUE, SILENT, LineReading, LineState, Role, code

_HEADINGS = "part|chapter|(?:sub)*section|(?:sub)?paragraph|(?:frame)?title|caption"
_TEXT = (
    "emph|text(?:bf|it|sc|sl|sf|rm|up|md|normal)|underline|enquote|mbox|item|noindent|par|"
    "centering|em|bf|it|sc|(?:bf|md)series|(?:it|sc|sl)shape|small|[lL]arge"
)
_NO_TEXT = (
    "(?:[bBL]?[vV]erbatim|lstlisting|minted|alltt|comment|filecontents|tikzpicture|algorithmic|"
    "thebibliography|equation|align|alignat|flalign|gather|multline|eqnarray|(?:display)?math)"
)
_ACCENT = r"""\\(?:['`^"~=.-]|(?:[cvuHkr]|ss|ae|oe|aa|[oOlLi])(?![a-zA-Z]))"""
_MARKUP = re.compile(
    rf"""(?P<accented>(?<![^\W_])[^\W_]*+\{{?{_ACCENT}(?:{_ACCENT}|\{{\\?\w?\}}|\}}?[^\W_])*+)
    | (?P<comment>%.*)
    | \\begin\{{(?P<environment>{_NO_TEXT}\*?)\}}
    | (?P<maths>\$\$?|\\[(\[])
    | (?P<verbatim>\\(?:verb\*?|lstinline)(?P<mark>[^\w\s{{\[]).*?(?:(?P=mark)|$)
        | \\(?:url|href)\{{[^}}]*+\}}?)
    | (?P<space>~|\\\\(?:\[[^\]]*+\])?|\\[ ,;:!]|&|\\footnote\{{)
    | \\(?:{_HEADINGS}|{_TEXT})(?![a-zA-Z])\*?(?:\[[^\]]*+\])?
    | (?P<command>\\(?:[a-zA-Z@]++\*?|$))
    | (?P<escape>\\.)
    | (?P<quote>``?|'')
    | [{{}}]""",
    re.VERBOSE,
)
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
    if not line.strip():  # as in TeX, it ends a formula that was left open
        return code(line, state) if closer.startswith("\\end") else _text(line, line, "")
    if not closer and not _SPECIAL.search(line):
        return _text(line, line, "")
    parts, at = [], 0
    while True:
        if closer:
            stop, closer = _skip(line, at, closer)
            parts.append(OPAQUE * (stop - at))
            at = stop
        if closer or not (found := _MARKUP.search(line, at)):
            return _text(line, "".join([*parts, line[at:]]), closer)
        parts += line[at : found.start()], _filled(found)
        at = found.end()
        if found["environment"]:
            closer = f"\\end{{{found['environment']}}}"
        elif found["maths"]:
            closer = _CLOSERS.get(found[0], found[0])
        elif found["command"] and line[at : at + 1] in _CLOSERS:
            closer = _CLOSERS[line[at]]
            parts.append(OPAQUE)
            at += 1


def _text(line: str, prose: str, closer: str) -> LineReading:
    role = Role.OPENS if _OPENING.match(line) else Role.CONTINUES
    return LineReading(
        prose, Role.ALONE if _HEADING.match(line) else role, LineState(closer=closer)
    )


def _filled(found: re.Match[str]) -> str:
    mark = found[0]
    if found["escape"]:
        return SILENT + mark[1]
    if found["quote"]:
        return "'" if mark == "`" else SILENT + '"'
    if found["space"]:
        return " " * len(mark)
    return (SILENT if found.lastgroup in (None, "comment") else OPAQUE) * len(mark)


def _skip(line: str, at: int, closer: str) -> tuple[int, str]:
    """Where the open span ends, and what is still to close it. Brackets are a stack."""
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
