"""Keep some of the lines or rows of files, as the bytes that they were."""

import io
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import chain, islice, pairwise, tee
from operator import itemgetter
from typing import Any, TypeAlias

from ngram.errors import InputError
from ngram.inputs import readers
from ngram.inputs.compression import as_file
from ngram.inputs.decoding import BLOCK_BYTES, read_lines, tapped
from ngram.inputs.files import TextFile
from ngram.inputs.rows import NumberedRow, Opened, row_text
from ngram.inputs.verbatim import VerbatimFile

Choose: TypeAlias = Callable[[Iterable[Any], Callable[[Any], str] | None], Iterator[Any]]
"""A function that yields the items to keep. Its second argument, if any, gives an item's text."""

_MARK = "\ufeff"
_readable = partial(re.compile("[\ud800-\udfff]").sub, "")  # drops bytes that were not decoded
_BATCH = 256  # lines or rows that are encoded at once


class Selection:
    """The text that `choose` keeps of several files, with one header and byte order mark."""

    def __init__(self, choose: Choose) -> None:
        self._choose = choose
        self.read = self.kept = 0
        self._first: VerbatimFile | None = None
        self._header: str | None = None
        self._mark, self._line_end, self._is_open = "", "\n", False

    def of(self, file: TextFile) -> Iterator[bytes]:
        if file.format == "parquet":
            raise InputError(f"{file.name}: Parquet has no lines to keep; save it as JSON Lines")
        verbatim = VerbatimFile(file.name, file.arriving, file.encoding, file.errors)
        blocks = verbatim.text()
        first = next(blocks, "")
        if not first:
            return
        if self._first is None:
            self._first, self._mark = verbatim, _MARK * first.startswith(_MARK)
        first = first.removeprefix(_MARK)
        # As in scoring, a CR alone ends a line of text only in a file without LFs.
        newline = "" if file.is_table or ("\r" in first and "\n" not in first) else "\n"
        encoded = (block.encode("utf-8", "surrogatepass") for block in chain([first], blocks))
        lines = io.TextIOWrapper(as_file(encoded), "utf-8", "surrogatepass", newline)
        kept = self._rows(file, lines) if file.is_table else self._lines(file, first, lines)
        while text := "".join(islice(kept, _BATCH)):
            yield self._encoded(text)
        yield self._first.encode("", True)

    def _encoded(self, text: str) -> bytes:
        """Encode the text, after ending the line before it if that had no line end."""
        assert self._first
        start, self._mark = self._mark + self._line_end * self._is_open, ""
        self._is_open = not text.endswith(("\n", "\r"))
        if "\n" in text:
            self._line_end = "\r\n" if text[: text.find("\n")].endswith("\r") else "\n"
        return self._first.encode(start + text)

    def _chosen(self, items: Iterable[Any], text: Callable[[Any], str] | None) -> Iterator[Any]:
        def count(_: Any) -> None:
            self.read += 1

        for item in self._choose(tapped(items, count), text):
            self.kept += 1
            yield item

    def _lines(self, file: TextFile, first: str, lines: Iterator[str]) -> Iterator[str]:
        start = Opened(file.name, read_lines([first[:BLOCK_BYTES]]))
        if (file.format or readers.evident_format(start, file.content == "prose")) != "text":
            raise InputError(
                f"{file.name}: is a page, mail, subtitles or a chat, which would not be whole "
                "without some of its lines; filter its text, as ngram tokenize prints it, "
                "or its lines with --format text"
            )
        return self._chosen(lines, _readable if file.errors == "ignore" else None)

    def _rows(self, file: TextFile, lines: Iterator[str]) -> Iterator[str]:
        name, (lines, parsed) = file.name, tee(lines)
        blocks = read_lines(map(_readable, parsed) if file.errors == "ignore" else parsed)
        table = Opened(name, blocks, file.columns)
        rows = readers.numbered_rows(table, file.format or readers.table_format(table))
        first = next(rows, None)
        header = "".join(islice(lines, first[0] - 1 if first else None))
        if self._header is None:
            self._header = header
            if header.strip():
                yield header
        elif _names(header) != _names(self._header):
            assert self._first
            raise InputError(
                f"{name}: has another header than {self._first.name}, so their rows cannot form "
                "one table; filter each on its own"
            )
        if first:
            written = _as_written(name, chain([first], rows), lines, header)
            yield from map(itemgetter(0), self._chosen(written, itemgetter(1)))


def _names(header: str) -> list[str]:
    """Return the header's last line that is not blank, since a title may come before it."""
    return header.replace('"', "").replace(_MARK, "").strip().splitlines()[-1:]


def _as_written(
    name: str, rows: Iterator[NumberedRow], lines: Iterator[str], header: str
) -> Iterator[tuple[str, str]]:
    """Yield each data row as it was written, up to the next row's line, and the row's text."""
    for (line, cells), (stop, _) in pairwise(chain(rows, [(0, None)])):
        own = list(islice(lines, stop - line if stop else None))
        while len(own) > 1 and own[-1].isspace():
            own.pop()
        if cells is not None:
            yield "".join(own), row_text(cells)
        elif _names("".join(own)) != _names(header):
            raise InputError(
                f"{name}: line {line} repeats the header with other columns or in another order, "
                "so the rows cannot form one table; filter each part on its own"
            )
