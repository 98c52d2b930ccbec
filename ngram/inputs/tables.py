"""Turn a table into text with one line for each row, and keep tables from passing as prose."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ngram.errors import InputError
from ngram.inputs import headers, json_lines
from ngram.inputs.count_lists import refuse_count_list
from ngram.inputs.coverage import Coverage
from ngram.inputs.decoding import tapped
from ngram.inputs.delimited import delimited_rows
from ngram.inputs.formats import suffix
from ngram.inputs.rows import NumberedRow, Opened, row_blocks


def table_format(file: Opened) -> str:
    """Tell which kind of table a file is."""
    if suffix(file.name) in ("json", "jsonl", "ndjson") or json_lines.is_json(file.start):
        return "jsonl" if json_lines.has_lines(file) else "json"
    return "tsv" if file.start.count("\t") >= max(1, file.start.count("\n") // 2) else "csv"


def refuse_table(file: Opened, format: str = "") -> None:
    """Refuse a file without --column, if it has a table's `format` or is clearly a table."""
    try:
        if format.startswith("json") or (not format and json_lines.is_json(file.start)):
            raise json_lines.needs_column(file)
        refuse_count_list(file.name, file.head)
        headers.refuse_table(file.name, file.head, is_declared=bool(format))
    except InputError as error:
        raise InputError(f"{error}; or read its lines as they are with --format text") from None


def table_text(file: Opened, format: str) -> Iterator[bytes]:
    """Give one line for each data row. The header is checked at once."""
    if format == "json" and file.columns:
        return counted_rows(json_lines.document_rows(file), file.coverage)
    rows = (cells or [] for _, cells in numbered_rows(file, format))
    # A blank line of a CSV file is no row, but an object without the key is one.
    return counted_rows((row for row in rows if row or format == "jsonl"), file.coverage)


def numbered_rows(file: Opened, format: str) -> Iterator[NumberedRow]:
    """Return the rows of a table in which each has lines of its own."""
    if not file.columns:
        head = list(islice(file.blocks, 2))  # a wrong encoding may have cut the first block short
        file.blocks = chain(head, file.blocks)
        refuse_table(file, format)
    return delimited_rows(file) if format in ("csv", "tsv") else json_lines.line_rows(file, format)


def counted_rows(rows: Iterable[list[str]], coverage: Coverage) -> Iterator[bytes]:
    """Give a line for each row. A row without text is an empty line, and counts as left out."""
    coverage.unit = "rows"
    return row_blocks(tapped(rows, coverage.count))
