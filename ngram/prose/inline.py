"""Mark the spans that Markdown, HTML and plain text share: code, tags and entities."""

import re
from collections.abc import Callable
from functools import lru_cache

from ngram.prose.lines import BREAK, OPAQUE, SILENT
from ngram.text.markup import ELEMENTS

CODE_ELEMENT = r"<(?i:script|style|code|pre|kbd|samp|tt|var|math|svg|textarea)(?![^\s>])"
ADDRESS = r"\b(?:https?://|ftp://|www\.)[^\s<>`]++"
ENTITY = r"(?P<entity>&\#?\w{1,32}+;)"

_MARKS = {"": SILENT, " ": " ", "\n": " ", "\n\n": BREAK}
_IN_TAG = re.compile(r""">|=\s*+(["'])""")
_EMPHASIS = re.compile(r"\*++|_++")
_UNSEEN = ("-->", ">", '">', "'>", "</script>", "</style>", "</pre>")


def spans(pattern: re.Pattern[str], line: str, at: int, closer: str) -> tuple[str, str]:
    """Mark the line from `at` on, and return what would close a span that is left open.

    The name of the pattern's group says what a match is. A match in no group is markup that a
    reader does not see.
    """
    parts = [" " * at]
    while True:
        if closer:
            fill = _fill(closer)
            stop, closer = _skip(line, at, closer)
            parts.append(fill * (stop - at))
            if closer:
                return glued("".join(parts)), closer
            at = stop
        if not (found := pattern.search(line, at)):
            return "".join([*parts, line[at:]]), ""
        kind, mark = found.lastgroup, found[0]
        parts.append(line[at : found.start()])
        at = found.end()
        if kind == "opener":
            closer = "-->" if mark == "<!--" else f"</{mark[1:].lower()}>" if "<" in mark else mark
            parts.append((BREAK if closer == "</pre>" else "").ljust(len(mark), _fill(closer)))
        else:
            closer = ">" if kind == "tag" else ""
            parts.append(_FILLED[kind](mark))


def outlasts_paragraph(closer: str) -> bool:
    return closer.startswith(("</", "-->")) and closer not in ("</var>", "</tt>", "</kbd>")


def without_emphasis(prose: str, marks: str) -> str:
    """Hide emphasis marks that pair up on this line. A lone one may be part of `*args`."""
    if not any(mark in prose for mark in marks):
        return prose
    characters = list(prose)
    opened: dict[str, list[re.Match[str]]] = {mark: [] for mark in marks}
    for run in _EMPHASIS.finditer(prose):
        start, end = run.span()
        mark, before, after = run[0][0], prose[start - 1 : start].strip(), prose[end : end + 1]
        if mark not in marks or (mark == "_" and before.isalnum() and after.isalnum()):
            continue
        if before and opened[mark]:
            first = opened[mark].pop()
            is_name = first[0] == "__" and prose[first.end() : start].isidentifier()
            for each in first, run:
                characters[each.start() : each.end()] = (OPAQUE if is_name else SILENT) * len(
                    each[0]
                )
        elif after.strip() and (after.isalnum() or not before.isalnum()):
            opened[mark].append(run)
        elif before and mark == "*":  # it was opened on an earlier line
            characters[start:end] = SILENT * len(run[0])
    for run in opened.get("*", []):
        if prose[run.end()].isalpha():
            characters[run.start() : run.end()] = OPAQUE * len(run[0])
    return "".join(characters)


def glued(prose: str) -> str:
    """Mark a line whose last word runs on into the next line, as if a hyphen cut it."""
    text = prose.rstrip(SILENT)
    return (
        (text + "-").ljust(len(prose), SILENT) if text[-1:].isalpha() and text != prose else prose
    )


def _entity(mark: str) -> str:
    """Mark an entity. If it stands for a letter, hide its word, which cannot be corrected."""
    from html import unescape

    shown = unescape(mark)
    if shown.isspace():
        return " ".ljust(len(mark), SILENT)
    if len(shown) > 1 or shown.isalnum() or not shown.isprintable() or "\u0300" <= shown < "\u0370":
        return OPAQUE * len(mark)
    return shown.ljust(len(mark), SILENT)


def _tag(mark: str) -> str:
    shown = ELEMENTS.get(mark.lstrip("</").lower(), " ")
    return _MARKS[shown].ljust(len(mark), SILENT)


_FILLED: dict[str | None, Callable[[str], str]] = {
    None: lambda mark: SILENT * len(mark),
    "opaque": lambda mark: OPAQUE * len(mark),
    "space": lambda mark: " ".ljust(len(mark), SILENT),
    "escape": lambda mark: SILENT + mark[1],
    "entity": _entity,
    "tag": _tag,
}


def _fill(closer: str) -> str:
    return SILENT if closer in _UNSEEN else OPAQUE


def _skip(line: str, at: int, closer: str) -> tuple[int, str]:
    """Find where the open span ends, and what is still to close it."""
    if closer not in (">", '">', "'>"):
        found = _closing(closer).search(line, at)
        return (found.end(), "") if found else (len(line), closer)
    quote = closer[:-1]
    while True:
        if quote and not (at := line.find(quote, at) + 1):
            return len(line), quote + ">"
        if not (found := _IN_TAG.search(line, at)):
            return len(line), ">"
        at, quote = found.end(), found[1]
        if not quote:
            return at, ""


@lru_cache(64)
def _closing(closer: str) -> re.Pattern[str]:
    if closer[0] == "`":
        return re.compile(f"(?<!`)`{{{len(closer)}}}(?!`)")
    if closer.startswith("</"):
        return re.compile(rf"{closer[:-1]}(?![\w-])\s*+>?", re.IGNORECASE)
    return re.compile(re.escape(closer))
