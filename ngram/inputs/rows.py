"""What all readers share: each takes an `Opened` file, and writes a line for each row."""

import io
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import TypeAlias

from ngram.inputs.compression import as_file
from ngram.inputs.coverage import Coverage
from ngram.inputs.decoding import encode_lines, peek
from ngram.text.paragraphs import unwrapped_paragraphs

# The scanner takes CR for a line break, and two breaks for the end of a paragraph. All that
# counts lines looks at LF alone. So these end a sentence under any settings, within one line.
CELL_END = "\r\r"
START_BYTES, HEAD_LINES = 1 << 16, 200

NumberedRow: TypeAlias = tuple[int, list[str] | None]
"""The line on which a row begins, and its wanted cells, or None for a header that is repeated."""


@dataclass
class Opened:
    """A file as a reader gets it. Its start alone tells the format, so a pipe never has to wait."""

    name: str
    blocks: Iterator[bytes]
    columns: Sequence[str] = ()
    errors: str = "strict"
    coverage: Coverage = field(default_factory=Coverage)

    def __post_init__(self) -> None:
        self.first, self.blocks = peek(self.blocks)
        self.start = self.first[:START_BYTES].decode(errors="ignore")

    @cached_property
    def head(self) -> list[str]:
        """Return the first lines, without one that the end of `start` may have cut."""
        lines = list(islice(io.StringIO(self.start, newline="\n"), HEAD_LINES))
        return lines[:-1] if len(self.first) > START_BYTES else lines


def split_lines(blocks: Iterable[bytes]) -> Iterator[str]:
    """Yield the lines of decoded blocks, with their ends, each as soon as it has arrived."""
    return io.TextIOWrapper(as_file(iter(blocks)), "utf-8", newline="\n")


def row_blocks(rows: Iterable[Iterable[str]]) -> Iterator[bytes]:
    return encode_lines(map(row_text, rows))


def passage_blocks(passages: Iterable[str]) -> Iterator[bytes]:
    """Write each passage as a row of one cell."""
    return row_blocks(zip(passages))


def row_text(cells: Iterable[str]) -> str:
    return CELL_END.join([*filter(None, map(_cell_text, cells)), "\n"])


def _cell_text(cell: str) -> str:
    """Turn a cell's line breaks into spaces, and its blank lines into sentence ends."""
    cell = cell.strip()
    return CELL_END.join(unwrapped_paragraphs(cell)) if "\n" in cell or "\r" in cell else cell
