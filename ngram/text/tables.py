"""Turn a table into text with one line for each row, and keep tables from passing as prose."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ngram.text import headers, json_lines
from ngram.text.decoding import read_lines
from ngram.text.delimited import allow_long_cells, delimited_cells

# The scanner takes CR for a line break, and two breaks for the end of a paragraph. All that
# counts lines looks at LF alone. So these end a sentence under any settings, within one line.
_CELL_END = "\r\r"
_ROW_END = "\r\r\n"

_HEAD_BYTES = 1 << 16
_SUFFIX = re.compile(r"(?i)\.(?:csv|tsv|tab|(jsonl|ndjson))(?:\.(?:gz|bz2|xz|zst))?$")
_BLANK_LINE = re.compile(r"\n\s*\n")


def has_table_suffix(name: str) -> bool:
    return _SUFFIX.search(name) is not None


def table_text(name: str, blocks: Iterator[bytes], columns: Sequence[str]) -> Iterator[bytes]:
    """One line for each data row of the decoded `blocks`. The header is checked at once."""
    allow_long_cells()
    lines = _lines(blocks)
    head = _head(lines)
    lines = chain(head, lines)
    suffix = _SUFFIX.search(name)
    if (suffix and suffix[1]) or json_lines.is_json(head):
        if not columns:
            raise json_lines.needs_column(name, lines)
        rows = json_lines.json_cells(name, lines, columns)
    elif columns:
        layout = headers.find_layout(name, head, columns, by_name=bool(suffix))
        rows = delimited_cells(name, lines, layout, columns)
    else:
        raise headers.needs_column(name, head)
    return read_lines(map(_row_text, rows), inner_breaks=str)


def prose(name: str, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The decoded `blocks` as they are, unless the first shows them to be a table."""
    first = next(blocks, b"")
    text = first[:_HEAD_BYTES].decode(errors="ignore")
    head = _head(io.StringIO(text, newline="\n"))
    if json_lines.is_json(head):
        raise json_lines.needs_column(name, _lines(chain([first], blocks)))
    if len(first) > _HEAD_BYTES:
        head.pop()  # it may be cut short
    headers.refuse_evident_table(name, head)
    if first:
        yield first
    yield from blocks


def _head(lines: Iterable[str]) -> list[str]:
    head, size = [], 0
    for line in lines:
        head.append(line)
        size += len(line)
        if len(head) == headers.HEAD_LINES or (size > _HEAD_BYTES and len(head) > 2):
            break
    return head


def _lines(blocks: Iterable[bytes]) -> Iterator[str]:
    unfinished: list[bytes] = []
    for block in blocks:
        whole, end, rest = block.rpartition(b"\n")
        if end:
            yield from map(bytes.decode, io.BytesIO(b"".join([*unfinished, whole, end])))
            unfinished.clear()
        unfinished.append(rest)
    if last := b"".join(unfinished):
        yield last.decode()


def _row_text(cells: list[str]) -> str:
    text = _CELL_END.join(filter(None, map(_cell_text, cells)))
    return text + _ROW_END if text else "\n"


def _cell_text(cell: str) -> str:
    """A line break is a space. A blank line ends a sentence, as it does in any text."""
    cell = cell.strip()
    if "\n" not in cell and "\r" not in cell:
        return cell
    cell = cell.replace("\r\n", "\n").replace("\r", "\n")
    return _BLANK_LINE.sub(_CELL_END, cell).replace("\n", " ")
