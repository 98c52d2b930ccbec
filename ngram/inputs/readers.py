"""The table of formats: how each is told, and the reader that gives its text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from typing import NamedTuple, Self

from ngram.errors import InputError, OptionError
from ngram.inputs import chats, conllu, exports, headers, json_lines, mail, subtitles, tables
from ngram.inputs.count_lists import refuse_count_list
from ngram.inputs.coverage import Coverage, Ledger
from ngram.inputs.decoding import counted_lines, peek
from ngram.inputs.pages import page_text
from ngram.inputs.parquet import parquet_rows


class Start(NamedTuple):
    """The beginning of a file. It alone tells the format, so a pipe never waits for more."""

    name: str
    text: str
    lines: list[str]

    @classmethod
    def of(cls, name: str, first: bytes) -> Self:
        text = first[: tables.HEAD_BYTES].decode(errors="ignore")
        lines = tables.first_lines(io.StringIO(text, newline="\n"))
        return cls(name, text, lines[:-1] if len(first) > tables.HEAD_BYTES else lines)


class Opened(NamedTuple):
    """What a reader is given. `blocks` hold the whole file, from its first byte."""

    start: Start
    blocks: Iterator[bytes]
    errors: str
    columns: tuple[str, ...]
    coverage: Coverage
    path: str | None = None
    """Where the file lies on disk, for a reader that must seek."""


class Format(NamedTuple):
    read: Callable[[Opened], Iterator[bytes]]
    is_evident: Callable[[Start], bool] = lambda start: False
    is_table: bool = False


@contextmanager
def _offering_plain_text() -> Iterator[None]:
    """Add the other remedy to the refusal of a file that was taken for a table."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{error}; or read its lines as they are with --format text") from None


def _table(format: str, file: Opened) -> Iterator[bytes]:
    with nullcontext() if file.columns else _offering_plain_text():
        return tables.table_text(file.start.name, file.blocks, file.columns, format, file.coverage)


def _parquet(file: Opened) -> Iterator[bytes]:
    rows = parquet_rows(file.start.name, file.path, file.blocks, file.columns)
    return tables.counted_rows(rows, file.coverage)


FORMATS = {  # the first that is evident wins
    "text": Format(lambda file: counted_lines(file.blocks, file.coverage)),
    "mail": Format(
        lambda file: mail.mail_text(file.start.name, file.blocks, file.errors, file.coverage),
        lambda start: mail.is_mail(start.text),
    ),
    "subtitles": Format(
        lambda file: subtitles.subtitle_text(file.start.lines, file.blocks, file.coverage),
        lambda start: subtitles.is_subtitles(start.text, start.lines),
    ),
    "html": Format(
        lambda file: page_text(file.blocks, file.coverage),
        lambda start: exports.is_page(start.name, start.text),
    ),
    "wikiextractor": Format(
        lambda file: exports.article_text(file.blocks, file.coverage),
        lambda start: exports.is_articles(start.lines),
    ),
    "chat": Format(
        lambda file: chats.chat_text(file.blocks, file.coverage),
        lambda start: chats.is_chat(start.lines),
    ),
    "conllu": Format(
        lambda file: conllu.conllu_text(file.blocks, file.coverage),
        lambda start: conllu.is_conllu(start.lines),
    ),
    "csv": Format(partial(_table, "csv"), is_table=True),
    "tsv": Format(partial(_table, "tsv"), is_table=True),
    "json": Format(partial(_table, "json"), is_table=True),
    "jsonl": Format(partial(_table, "jsonl"), is_table=True),
    "parquet": Format(_parquet, is_table=True),
}


def check_format(format: str | None, columns: tuple[str, ...]) -> None:
    if format is None:
        return
    if not (isinstance(format, str) and format in FORMATS):
        raise OptionError(f"--format {format!r}: must be one of {', '.join(FORMATS)}")
    if columns and not FORMATS[format].is_table:
        raise OptionError(f"--format {format} has no columns; leave out --column")


def evident_format(name: str, first: bytes, blocks: Iterator[bytes], is_prose: bool = True) -> str:
    """Tell the format of decoded text that nothing marks as a table, or refuse a table or XML.

    Only an error reads on in `blocks`, which begin with `first`.
    """
    start = Start.of(name, first)
    if is_prose:
        for format, row in FORMATS.items():
            if row.is_evident(start):
                return format
        exports.refuse_xml(name, start.text)
    with _offering_plain_text():
        if json_lines.is_json(start.text):
            raise json_lines.needs_column(name, blocks)
        refuse_count_list(name, start.lines)
        headers.refuse_evident_table(name, start.lines)
    return "text"


def prose(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Read decoded blocks in their evident format, each as soon as it arrives."""
    first, blocks = peek(blocks)
    format, coverage = evident_format(name, first, blocks), Coverage(files=1)
    yield from FORMATS[format].read(Opened(Start.of(name, first), blocks, "strict", (), coverage))
    Ledger.current.get(Ledger())[name] = format, coverage
