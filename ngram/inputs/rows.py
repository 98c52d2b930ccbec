"""Write the rows of tables and exports as text, with one line for each row."""

import io
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from ngram.inputs.compression import as_file
from ngram.inputs.decoding import read_lines
from ngram.text.paragraphs import unwrapped_paragraphs

# The scanner takes CR for a line break, and two breaks for the end of a paragraph. All that
# counts lines looks at LF alone. So these end a sentence under any settings, within one line.
CELL_END = "\r\r"

NumberedRow: TypeAlias = tuple[int, list[str] | None]
"""The line on which a row begins, and its wanted cells, or None for a header that is repeated."""


def split_lines(blocks: Iterable[bytes]) -> Iterator[str]:
    """Yield the lines of decoded blocks, with their ends, each as soon as it has arrived."""
    return io.TextIOWrapper(as_file(iter(blocks)), "utf-8", newline="\n")


def row_blocks(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    return read_lines(map(row_text, rows), inner_breaks=str)


def passage_blocks(passages: Iterable[str]) -> Iterator[bytes]:
    """Write each passage as a row of one cell."""
    return row_blocks(zip(passages))


def row_text(cells: Iterable[str]) -> str:
    return CELL_END.join([*filter(None, map(_cell_text, cells)), "\n"])


def _cell_text(cell: str) -> str:
    """Turn a cell's line breaks into spaces, and its blank lines into sentence ends."""
    cell = cell.strip()
    return CELL_END.join(unwrapped_paragraphs(cell)) if "\n" in cell or "\r" in cell else cell
