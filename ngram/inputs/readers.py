"""Detect the format of a file, and choose the reader that gives its text."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice

from ngram.errors import InputError, OptionError
from ngram.inputs import chats, conllu, formats, headers, json_tables, mail, pages, subtitles
from ngram.inputs.count_lists import refuse_count_list
from ngram.inputs.coverage import Coverage
from ngram.inputs.decoding import counted_lines, tapped
from ngram.inputs.delimited import delimited_rows
from ngram.inputs.rows import NumberedRow, Opened, passage_blocks, row_blocks, split_lines
from ngram.text.wraps import rejoined

_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
_DECLARATION = re.compile(r"\s*<(?:\?xml\s|!DOCTYPE\s)")
# An element within an element. Sentence markers and the styles of prose are no sign of XML.
_NESTED = re.compile(
    r"\s*<(?!(?:s|unk|[abiup]|br|em|strong|span|font)\b)[\w:.-]+(?:\s[^<>]*)?>\s*"
    r"<(?!s>)([\w:.-]+)(?:\s[^<>]*/>|(?s:[\s>].*?)</\1>)"
)
_ARTICLE_MARK = re.compile(r'<doc id="[^\n]*>\s*$|</doc>\s*$')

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
    refuse_table(file)
    return "text"


def _article_passages(file: Opened) -> Iterator[str]:
    """Yield the paragraphs of WikiExtractor's output, without the lines that mark each article."""
    for line in split_lines(file.blocks):
        if _ARTICLE_MARK.match(line):
            file.coverage.left_out += 1
        else:
            file.coverage.read += not line.isspace()
            yield line


def table_format(file: Opened) -> str:
    """Tell which kind of table a file is."""
    if formats.suffix(file.name) in ("json", "jsonl", "ndjson") or json_tables.is_json(file.start):
        return "jsonl" if json_tables.has_lines(file) else "json"
    return "tsv" if file.start.count("\t") >= max(1, file.start.count("\n") // 2) else "csv"


def refuse_table(file: Opened, format: str = "") -> None:
    """Refuse a file without --column, if it has a table's `format` or is clearly a table."""
    try:
        if format.startswith("json") or (not format and json_tables.is_json(file.start)):
            raise json_tables.needs_column(file)
        refuse_count_list(file.name, file.head)
        headers.refuse_table(file.name, file.head, is_declared=bool(format))
    except InputError as error:
        raise InputError(f"{error}; or read its lines as they are with --format text") from None


def table_text(file: Opened, format: str) -> Iterator[bytes]:
    """Give one line for each data row. The header is checked at once."""
    if format == "json" and file.columns:
        return counted_rows(json_tables.document_rows(file), file.coverage)
    rows = (cells or [] for _, cells in numbered_rows(file, format))
    # A blank line of a CSV file is no row, but an object without the key is one.
    return counted_rows((row for row in rows if row or format == "jsonl"), file.coverage)


def numbered_rows(file: Opened, format: str) -> Iterator[NumberedRow]:
    """Return the rows of a table in which each has lines of its own."""
    if not file.columns:
        head = list(islice(file.blocks, 2))  # a wrong encoding may have cut the first block short
        file.blocks = chain(head, file.blocks)
        refuse_table(file, format)
    return delimited_rows(file) if format in ("csv", "tsv") else json_tables.line_rows(file, format)


def counted_rows(rows: Iterable[list[str]], coverage: Coverage) -> Iterator[bytes]:
    """Give a line for each row. A row without text is an empty line, and counts as left out."""
    coverage.unit = "rows"
    return row_blocks(tapped(rows, coverage.count))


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
    **{each: partial(table_text, format=each) for each in ("csv", "tsv", "json", "jsonl")},
}
FORMATS = (*READERS, "parquet")  # Parquet is binary, so it is read before any decoding
