"""Detect the format of a file, and choose the reader that gives its text."""

import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial

from ngram.errors import InputError, OptionError
from ngram.inputs import chats, conllu, exports, headers, json_lines, mail, subtitles, tables
from ngram.inputs.count_lists import refuse_count_list
from ngram.inputs.coverage import Coverage, Ledger
from ngram.inputs.decoding import counted_lines, peek
from ngram.inputs.pages import page_passages
from ngram.inputs.rows import passage_blocks


@dataclass
class Opened:
    """A file as a reader gets it. `blocks` hold all of it, and begin with `first`."""

    name: str
    first: bytes
    blocks: Iterator[bytes]
    coverage: Coverage
    errors: str = "strict"
    columns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        # The start alone tells the format, so that a pipe never waits for more.
        self.start = self.first[: tables.HEAD_BYTES].decode(errors="ignore")
        lines = tables.first_lines(io.StringIO(self.start, newline="\n"))
        self.head = lines[:-1] if len(self.first) > tables.HEAD_BYTES else lines


@contextmanager
def _offering_plain_text() -> Iterator[None]:
    """Add --format text as a second remedy when a file is refused for looking like a table."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{error}; or read its lines as they are with --format text") from None


def _table(format: str, file: Opened) -> Iterator[bytes]:
    with nullcontext() if file.columns else _offering_plain_text():
        return tables.table_text(file.name, file.blocks, file.columns, format, file.coverage)


READERS: dict[str, Callable[[Opened], Iterator[bytes]]] = {
    "text": lambda file: counted_lines(file.blocks, file.coverage),
    "mail": lambda file: passage_blocks(
        mail.mail_passages(file.name, file.blocks, file.errors, file.coverage)
    ),
    "subtitles": lambda file: subtitles.subtitle_text(file.head, file.blocks, file.coverage),
    "html": lambda file: passage_blocks(
        page_passages(map(bytes.decode, file.blocks), file.coverage)
    ),
    "wikiextractor": lambda file: passage_blocks(
        exports.article_passages(file.blocks, file.coverage)
    ),
    "chat": lambda file: chats.chat_text(file.blocks, file.coverage),
    "conllu": lambda file: conllu.conllu_text(file.blocks, file.coverage),
    **{format: partial(_table, format) for format in ("csv", "tsv", "json", "jsonl")},
}
FORMATS = (*READERS, "parquet")  # Parquet is binary, so it is read before any decoding
_SIGNS: dict[str, Callable[[Opened], bool]] = {  # the first that holds gives the format
    "mail": lambda file: mail.is_mail(file.start),
    "subtitles": lambda file: subtitles.is_subtitles(file.start, file.head),
    "html": lambda file: exports.is_page(file.name, file.start),
    "wikiextractor": lambda file: exports.is_articles(file.head),
    "chat": lambda file: chats.is_chat(file.head),
    "conllu": lambda file: conllu.is_conllu(file.head),
}


def check_format(format: str | None, columns: tuple[str, ...]) -> None:
    if format not in (None, *FORMATS):
        raise OptionError(f"--format {format!r}: must be one of {', '.join(FORMATS)}")
    if format and columns and format not in tables.FORMATS:
        raise OptionError(f"--format {format} has no columns; leave out --column")


def evident_format(name: str, first: bytes, blocks: Iterator[bytes], is_prose: bool = True) -> str:
    """Detect the format of decoded text that is not declared a table. Tables and XML are refused.

    `blocks` begin with `first`, and are read only to word an error.
    """
    file = Opened(name, first, blocks, Coverage())
    if is_prose:
        for format, is_evident in _SIGNS.items():
            if is_evident(file):
                return format
        exports.refuse_xml(name, file.start)
    with _offering_plain_text():
        if json_lines.is_json(file.start):
            raise json_lines.needs_column(name, blocks)
        refuse_count_list(name, file.head)
        headers.refuse_evident_table(name, file.head)
    return "text"


def prose(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """Read decoded blocks in their evident format, each as soon as it arrives."""
    first, blocks = peek(blocks)
    format, coverage = evident_format(name, first, blocks), Coverage(files=1)
    yield from READERS[format](Opened(name, first, blocks, coverage))
    Ledger.current.get(Ledger())[name] = format, coverage
