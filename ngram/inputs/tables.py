"""Turn a table into text with one line for each row, and keep tables from passing as prose."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ngram.inputs import headers, json_lines
from ngram.inputs.columns import TableError
from ngram.inputs.count_lists import refuse_count_list
from ngram.inputs.coverage import Coverage
from ngram.inputs.decoding import peek, tapped
from ngram.inputs.delimited import allow_long_cells, delimited_rows
from ngram.inputs.formats import suffix
from ngram.inputs.rows import NumberedRow, row_blocks, split_lines

FORMATS = ("csv", "tsv", "json", "jsonl", "parquet")
HEAD_BYTES = 1 << 16

_TABLE_HEAD_BYTES = 1 << 18
_ONLY_LINE = re.compile(rb"\s*\{.*\}\s*")


def has_table_suffix(name: str) -> bool:
    return suffix(name) in (*FORMATS, "tab", "ndjson")


def table_format(name: str, blocks: Iterator[bytes]) -> tuple[str, Iterator[bytes]]:
    """Tell which kind of table the decoded `blocks` are, and return them all again."""
    first = bytearray()
    for block in blocks:
        first += block
        if len(first) >= _TABLE_HEAD_BYTES or first.count(b"\n") > headers.HEAD_LINES:
            break
    start = first.decode()
    if suffix(name) in ("json", "jsonl", "ndjson") or json_lines.is_json(start):
        format = "jsonl" if json_lines.has_lines(name, start) else "json"
    else:
        format = "tsv" if start.count("\t") >= max(1, start.count("\n") // 2) else "csv"
    return format, chain([bytes(first)], blocks)


def table_text(
    name: str, blocks: Iterator[bytes], columns: Sequence[str], format: str, coverage: Coverage
) -> Iterator[bytes]:
    """Give one line for each data row of the decoded `blocks`. The header is checked at once."""
    if format == "json" and columns:
        return counted_rows(json_lines.document_rows(name, blocks, columns), coverage)
    rows = (cells or [] for _, cells in numbered_rows(name, blocks, columns, format))
    # A blank line of a CSV file is no row, but an object without the key is one.
    return counted_rows((row for row in rows if row or format == "jsonl"), coverage)


def numbered_rows(
    name: str, blocks: Iterator[bytes], columns: Sequence[str], format: str | None = None
) -> Iterator[NumberedRow]:
    """Yield the rows of the decoded `blocks`, for a table in which each has lines of its own."""
    if not format:
        format, blocks = table_format(name, blocks)
    if format in ("csv", "tsv"):
        return _delimited(name, blocks, columns)
    if not columns:
        raise json_lines.needs_column(name, blocks)
    if format == "json":
        first, blocks = peek(blocks)
        if not _ONLY_LINE.fullmatch(first):
            raise TableError(
                f"{name}: is one JSON document, whose rows are not lines; "
                "write it as JSON Lines first, as jq -c '.[]' does for an array"
            )
    return json_lines.line_rows(name, blocks, columns)


def counted_rows(rows: Iterable[list[str]], coverage: Coverage) -> Iterator[bytes]:
    """Give a line for each row. A row without text is an empty line, and counts as left out."""

    def count(row: list[str]) -> None:
        has_text = any(map(str.strip, row))
        coverage.read += has_text
        coverage.left_out += not has_text

    coverage.unit = "rows"
    return row_blocks(tapped(rows, count))


def _delimited(name: str, blocks: Iterator[bytes], columns: Sequence[str]) -> Iterator[NumberedRow]:
    allow_long_cells()
    lines = split_lines(blocks)
    taken = first_lines(lines)
    head = list(map(_abridged, taken))
    if not columns:
        refuse_count_list(name, head)
        raise headers.needs_column(name, head)
    layout = headers.find_layout(name, head, columns, by_name=has_table_suffix(name))
    return delimited_rows(name, chain(_drained(taken), lines), layout, columns)


def first_lines(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == headers.HEAD_LINES or (size > HEAD_BYTES and len(head) > 2):
            break
    return head


def _abridged(line: str) -> str:
    """Drop the middle of a huge line, since the search for a header parses each line many times."""
    if len(line) <= 4 * _TABLE_HEAD_BYTES:
        return line
    # Cut at spaces, to split no doubled quote, and leave a quote as open or closed as it was.
    start = max(line.rfind(" ", 0, HEAD_BYTES), HEAD_BYTES // 2)
    stop = max(line.find(" ", len(line) - HEAD_BYTES), len(line) - HEAD_BYTES)
    return line[:start] + '"' * (line.count('"', start, stop) % 2) + line[stop:]


def _drained(lines: list[str]) -> Iterator[str]:
    """Yield each line and remove it from the list, so that its memory is freed."""
    lines.reverse()
    while lines:
        yield lines.pop()
