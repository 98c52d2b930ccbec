"""Detect the format of a file, and choose the reader that gives its text."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ngram.errors import InputError, OptionError
from ngram.inputs import chats, conllu, formats, mail, pages, subtitles, tables
from ngram.inputs.decoding import counted_lines
from ngram.inputs.rows import Opened, passage_blocks, split_lines
from ngram.text.wraps import rejoined

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DECLARATION = re.compile(r"\s*<(?:\?xml\s|!DOCTYPE\s)")
# An element within an element. Sentence markers and the styles of prose are no sign of XML.
_NESTED = re.compile(
    r"\s*<(?!(?:s|unk|[abiup]|br|em|strong|span|font)\b)[\w:.-]+(?:\s[^<>]*)?>\s*"
    r"<(?!s>)([\w:.-]+)(?:\s[^<>]*/>|(?s:[\s>].*?)</\1>)"
)
_ARTICLE_MARK = re.compile(r'<doc id="[^\n]*>\s*$|</doc>\s*$')

READERS: dict[str, Callable[[Opened], Iterator[bytes]]] = {
    "text": lambda file: counted_lines(file.blocks, file.coverage),
    "mail": lambda file: passage_blocks(mail.mail_passages(file)),
    "subtitles": lambda file: passage_blocks(
        filter(None, rejoined(subtitles.subtitle_passages(file)))
    ),
    "html": lambda file: passage_blocks(
        pages.page_passages(map(bytes.decode, file.blocks), file.coverage)
    ),
    "wikiextractor": lambda file: passage_blocks(_article_passages(file)),
    "chat": chats.chat_text,
    "conllu": lambda file: passage_blocks(conllu.conllu_passages(file)),
    **{each: partial(tables.table_text, format=each) for each in ("csv", "tsv", "json", "jsonl")},
}
FORMATS = (*READERS, "parquet")  # Parquet is binary, so it is read before any decoding
_SIGNS: dict[str, Callable[[Opened], bool]] = {  # the first that holds gives the format
    "mail": lambda file: mail.is_mail(file.start),
    "subtitles": lambda file: subtitles.is_subtitles(file.start, file.head),
    "html": lambda file: pages.is_page(file.name, file.start),
    "wikiextractor": lambda file: bool(_ARTICLE_MARK.match(file.start.partition("\n")[0])),
    "chat": lambda file: chats.is_chat(file.head),
    "conllu": lambda file: conllu.is_conllu(file.head),
}


def check_format(format: str | None, columns: tuple[str, ...]) -> None:
    if format not in (None, *FORMATS):
        raise OptionError(f"--format {format!r}: must be one of {', '.join(FORMATS)}")
    if format and columns and format not in formats.TABLES:
        raise OptionError(f"--format {format} has no columns; leave out --column")


def evident_format(file: Opened, is_prose: bool = True) -> str:
    """Detect the format of a file that is not declared a table. Tables and XML are refused."""
    if is_prose:
        for format, is_evident in _SIGNS.items():
            if is_evident(file):
                return format
        is_named = formats.suffix(file.name) == "xml" and _TAG.match(file.start)
        if is_named or _DECLARATION.match(file.start) or _NESTED.match(file.start):
            raise InputError(
                f"{file.name}: is an XML document, and which of its elements hold the text is not "
                "known; save those as plain text first, as xmllint --xpath '//p//text()' does for "
                "<p>, or read all of it with --format html or --format text"
            )
    tables.refuse_table(file)
    return "text"


def _article_passages(file: Opened) -> Iterator[str]:
    """Yield the paragraphs of WikiExtractor's output, without the lines that mark each article."""
    for line in split_lines(file.blocks):
        if _ARTICLE_MARK.match(line):
            file.coverage.left_out += 1
        else:
            file.coverage.read += not line.isspace()
            yield line
