"""Recognise web pages and WikiExtractor's articles, and refuse other XML."""

import re
from collections.abc import Iterator

from ngram.errors import InputError
from ngram.inputs import formats
from ngram.inputs.charsets import declared_charset, labelled_encoding
from ngram.inputs.coverage import Coverage
from ngram.inputs.rows import split_lines

_PROLOGUE = r"(?is)(?:\s|<\?.*?>|<!--.*?-->)*+"
_PAGE = re.compile(_PROLOGUE + r"<(?:!doctype\s+html|html|head|body)[\s>]")
_BLOCK = r"(?:p|div|h[1-6]|[uod]l|li|table|tr|article|section|main|header|nav|title|script|style)"
_FRAGMENT = re.compile(rf"{_PROLOGUE}<(?:{_BLOCK}|meta|link)[\s>]")
_BLOCK_END = re.compile(rf"(?i)</{_BLOCK}>")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DECLARATION = re.compile(r"\s*<(?:\?xml\s|!DOCTYPE\s)")
# An element within an element. Sentence markers and the styles of prose are no sign of XML.
_NESTED = re.compile(
    r"\s*<(?!(?:s|unk|[abiup]|br|em|strong|span|font)\b)[\w:.-]+(?:\s[^<>]*)?>\s*"
    r"<(?!s>)([\w:.-]+)(?:\s[^<>]*/>|(?s:[\s>].*?)</\1>)"
)
_ARTICLE_MARK = re.compile(r'<doc id="[^\n]*>\s*$|</doc>\s*$')


def refuse_xml(name: str, start: str) -> None:
    is_named = formats.suffix(name) == "xml"
    if _DECLARATION.match(start) or _NESTED.match(start) or (is_named and _TAG.match(start)):
        raise InputError(
            f"{name}: is an XML document, and which of its elements hold the text is not known; "
            "save those as plain text first, as xmllint --xpath '//p//text()' does for <p>, "
            "or read all of it with --format html or --format text"
        )


def page_encoding(name: str, start: str) -> str | None:
    """Return the charset that a page declares, or None if it should be read as UTF-8."""
    declared = declared_charset(start)
    if not (declared and is_page(name, start)):
        return None
    # A page that was saved anew as UTF-8 often keeps its old declaration.
    if not start.isascii() and "\ufffd" not in start[:-1]:
        return None
    encoding = labelled_encoding(declared)
    return None if encoding and encoding.startswith("utf") else encoding


def is_page(name: str, start: str) -> bool:
    suffix = formats.suffix(name)
    if suffix in ("html", "htm", "xhtml", "shtml"):
        return "<" in start
    if _PAGE.match(start):
        return True
    # Prose and Markdown may open with a tag too, but then few of their lines close one.
    return (
        suffix != "md"
        and _FRAGMENT.match(start) is not None
        and 4 * len(_BLOCK_END.findall(start)) >= max(1, start.count("\n") - start.count("\n\n"))
    )


def is_articles(head: list[str]) -> bool:
    return bool(head and _ARTICLE_MARK.match(head[0]))


def article_passages(blocks: Iterator[bytes], coverage: Coverage) -> Iterator[str]:
    """Yield the paragraphs of WikiExtractor's output, without the lines that mark each article."""
    for line in split_lines(blocks):
        if _ARTICLE_MARK.match(line):
            coverage.left_out += 1
        else:
            coverage.read += not line.isspace()
            yield line
