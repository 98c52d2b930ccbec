"""Detect the format of a document, and find the function that reads its lines."""

import re
from importlib import import_module
from typing import NamedTuple
from urllib.parse import unquote

from ngram.errors import OptionError
from ngram.prose.lines import Syntax

_START_CHARACTERS, _START_LINES = 1 << 16, 200
_PACKED = r"(?:\.(?:gz|bz2|xz|zst))?\Z"
_NEVER = "(?!)"
_SOURCE_NAME = re.compile(
    r"(?:\.(?:[ch](?:pp|xx|\+\+)?|cc|hh|cs|go|rs|java|kts?|scala|swift|dart|zig|py[ix]?|px[di]|rb|php"
    r"|p[lm]|lua|r|jl|hs|ml|exs?|erl|clj|el|lisp|vim|[cm]?[jt]sx?|vue|s?css|sql|(?:ba|z|fi)?sh|ps1|bat"
    r"|awk|mk|cmake|toml|ya?ml|ini|cfg|conf|diff|patch|pot?|bib|sty|cls|proto|gradle|tf|nix)"
    r"|(?:^|[/\\])(?:(?:GNU)?Makefile(?:\.am|\.in)?|Dockerfile|CMakeLists\.txt"
    r"|(?:requirements|constraints)(?:[-_]\w+)?\.txt))" + _PACKED,
    re.IGNORECASE,
)


class _Format(NamedTuple):
    syntax: str
    """The module and function that read a line. They are imported late, to start quickly."""
    languages: str = _NEVER
    """The editors' language ids for the format. Some call a commit message plain text."""
    names: str = _NEVER


_FORMATS = {
    "text": _Format("plain.plain"),
    "markdown": _Format(
        "markdown.markdown",
        r".*markdown.*|gfm|mdx|rmd|quarto|pandoc",
        r"\.(?:md|markdown|mdown|mkd|mdx|rmd|qmd)",
    ),
    "latex": _Format("latex.latex", r"(?:la|plain-?)?tex", r"\.(?:tex|ltx|latex)"),
    "rst": _Format("rst.rst", r"re?st|restructuredtext", r"\.(?:re?st|rst\.txt)"),
    "asciidoc": _Format("lightweight.asciidoc", r"asciidoc(?:tor)?", r"\.(?:adoc|asciidoc)"),
    "org": _Format("lightweight.org", r"org", r"\.org"),
    "pod": _Format("lightweight.pod", r"pod", r"\.pod"),
    "html": _Format("html.html", r"x?html", r"\.[xs]?html?"),
    "roff": _Format("roff.roff", r"[gnt]?roff", r"\.(?:man|roff|mdoc)"),
    "mail": _Format(
        "messages.mail",
        r"e?mail|(?!.*commit).*message.*|mu4e-compose",
        r"\.(?:eml|mbox)|/(?:neo)?mutt-[^/]*",
    ),
    "chat": _Format("speech.chat"),
    "subtitles": _Format(
        "speech.subtitles", r"srt|(?:web)?vtt|ass|ssa", r"\.(?:srt|vtt|sbv|ass|ssa|lrc)"
    ),
    "commit": _Format(
        "messages.commit",
        r"git[- ]?commit.*|jj-?description|scminput",
        r"/(?:\w+_EDITMSG|MERGE_MSG|SQUASH_MSG)",
    ),
}
FORMATS = tuple(_FORMATS)


def format_of(name: str, start: str = "", language: str = "") -> str:
    """Tell the format by the editor's language id, else the file's name or URI, else its start."""
    for format, each in _FORMATS.items():
        if language and re.fullmatch(each.languages, language, re.I):
            return format
    path = "/" + unquote(name).replace("\\", "/")
    for format, each in _FORMATS.items():
        if re.search(f"(?:{each.names}){_PACKED}", path, re.I):
            return format
    return _evident_format(start[:_START_CHARACTERS]) if start else "text"


def is_source_code(name: str, start: str) -> bool:
    """Tell a program, a patch or a file of settings by its name or its `#!` line."""
    return bool(_SOURCE_NAME.search(name) or re.match(r"\ufeff?#! ?/", start))


def syntax_of(format: str) -> Syntax:
    if format not in _FORMATS:
        raise OptionError(f"format is {format!r}; it must be one of {', '.join(FORMATS)}")
    module, function = _FORMATS[format].syntax.split(".")
    syntax: Syntax = getattr(import_module(f"ngram.prose.{module}"), function)
    return syntax


def _evident_format(start: str) -> str:
    """Detect the format from the start of the text, by the same signs as in training."""
    from ngram.inputs import chats, mail, pages, subtitles

    start = start.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    head = [line + "\n" for line in start.split("\n", _START_LINES)[:_START_LINES]]
    if mail.is_mail(start):
        return "mail"
    if subtitles.is_subtitles(start, head):
        return "subtitles"
    if pages.is_page("", start):
        return "html"
    if re.match(r"(?:\s|%.*)*+\\documentclass\b", start):
        return "latex"
    if re.match(r"""[.']\\["#]""", start) or re.search(r"(?m)^\.(?:TH|Dd) ", "".join(head)):
        return "roff"
    return "chat" if chats.is_chat(head) else "text"
