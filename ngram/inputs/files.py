"""Stream one file of a corpus as text."""

import os
import re
import sys
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass

from ngram.errors import InputError, LimitError
from ngram.inputs import formats, mail, pages, readers
from ngram.inputs.compression import compression_of
from ngram.inputs.coverage import Coverage, Ledger
from ngram.inputs.decoding import (
    BLOCK_BYTES,
    check_decoding,
    counted_lines,
    declared_encoding,
    decode,
    peek,
    refuse_misreading,
    tapped,
)
from ngram.inputs.parquet import parquet_rows
from ngram.inputs.room import Reserve, Room
from ngram.inputs.rows import START_BYTES, Opened
from ngram.inputs.stored import STANDARD_INPUT, Spool, StoredFile
from ngram.inputs.wraps import WrapCheck
from ngram.text.pieces import Piece, cut

_SUFFIXES = re.compile(
    r"(?i)(?<=.)(\.(txt|text|md|csv|tsv|tab|jsonl|ndjson|parquet))?(\.(gz|bz2|xz|zst))?$"
)


@dataclass(frozen=True)
class TextFile(StoredFile):
    """One file of text: on disk, in an archive, or arriving through a pipe."""

    content: formats.Content
    encoding: str
    errors: str
    columns: tuple[str, ...]
    format: str | None
    """The format that the user named, if any."""
    wraps: WrapCheck
    ledger: Ledger

    @property
    def _as_written(self) -> bool:
        return self.content in ("arpa", "counts")

    @property
    def is_table(self) -> bool:
        """Tell whether each line that `read` gives is a row."""
        if self.format:
            return self.format in formats.TABLES
        return not self._as_written and (bool(self.columns) or formats.has_table_suffix(self.name))

    @property
    def stem(self) -> str:
        """Return the name without its folder, and without text and compression suffixes."""
        if self.path == STANDARD_INPUT:
            return "stdin"
        return _SUFFIXES.sub("", os.path.basename(self.name), count=1)

    def read(
        self,
        advance: Callable[[int], None] | None = None,
        stray_cr: bool = False,
        reserve: Reserve | None = None,
    ) -> Iterator[bytes]:
        """Stream the text as blocks of valid UTF-8, with LF line ends and no byte order mark.

        `advance` is given the stored bytes consumed since its last call. They add up to `size`.
        With `stray_cr`, a CR ends no line in a file that has LFs.
        `reserve` is asked before a large window or a long row takes up memory.

        A table gives one line for each data row, empty if its chosen cells are. CRs follow each
        cell, so that it ends a sentence even where only a blank line would.
        """
        room, coverage, consumed = Room(reserve), Coverage(files=1), list[int]()

        def report() -> None:  # not as bytes are read, where its error would pass for damage
            if advance and consumed:
                advance(sum(consumed))
            consumed.clear()

        with closing(self.blocks(BLOCK_BYTES)) as blocks:
            stored = tapped(blocks, lambda block: consumed.append(len(block)))
            content = formats.unpack(self.name, stored, BLOCK_BYTES, room, self.content)
            format, text = self._text(content, room, stray_cr, coverage)
            for block in self.wraps.watch(self.name, text):
                report()
                yield block
            deque(stored, 0)  # Parquet is read by its path, and its bytes count too
        report()
        room.release()
        if not self._as_written:
            self.ledger[self.identity, 0] = format, coverage

    def is_plain(self) -> bool:
        """Tell whether the file is plain UTF-8, which `read_range` can read from any line."""
        if self.is_table or not self.can_seek:
            return False
        with suppress(InputError), closing(self.blocks(BLOCK_BYTES)) as stored:
            first = next(stored, b"")
            if compression_of(first) or check_decoding(self.encoding, self.errors) != "utf-8":
                return False
            format, _ = self._text(iter([first]), Room(), False, Coverage())
            return format == "text"
        return False  # `read` raises the error in its turn

    def read_range(self, start: int, stop: int = sys.maxsize, line: int = 1) -> Iterator[bytes]:
        """Stream a range of whole lines of a plain file. An error numbers them from `line`."""
        coverage = Coverage(files=int(start == 0))
        with closing(self.blocks(BLOCK_BYTES, start, stop)) as stored:
            text = decode(self.name, stored, self.encoding, self.errors, offset=start, line=line)
            text = counted_lines(text, coverage)
            yield from text if start else self.wraps.watch(self.name, text)
        self.ledger[self.identity, start] = "text", coverage

    def pieces(self, paragraphs: bool) -> Iterator[Piece]:
        return cut(self.read(), paragraphs and not self.is_table)

    def _text(
        self, content: Iterator[bytes], room: Room, stray_cr: bool, coverage: Coverage
    ) -> tuple[str, Iterator[bytes]]:
        """Choose the format, and start its reader."""
        name, format, encoding = self.name, self.format, self.encoding
        is_prose = self.content == "prose" and not self.is_table
        first, content = peek(content)
        if format == "parquet" or formats.PARQUET.match(first):
            return "parquet", readers.counted_rows(self._parquet_rows(content), coverage)
        if check_decoding(encoding, self.errors) == "utf-8" and (format or is_prose):
            # Mail and web pages name their own charsets.
            start = first[:START_BYTES].decode(errors="replace")
            if format == "mail" or (not format and mail.is_mail(start)):
                refuse_misreading(name, first, encoding)
                format, encoding = "mail", ""
            elif format == "html" or (not format and pages.is_page(name, start)):
                declared = declared_encoding(first[:START_BYTES]) or "utf-8"
                encoding = encoding if declared.startswith("utf") else declared
        if encoding:
            content = decode(name, content, encoding, self.errors, stray_cr and not self.is_table)
        file = Opened(name, content, self.columns, self.errors, coverage)
        if self._as_written:
            return "text", file.blocks
        if not format and self.is_table:
            format = readers.table_format(file)
        format = format or readers.evident_format(file, is_prose)
        if format != "text":  # which is streamed, however long a line is
            file.blocks = room.for_rows(name, file.blocks, coverage)
        return format, readers.READERS[format](file)

    def _parquet_rows(self, content: Iterator[bytes]) -> Iterator[list[str]]:
        path = self.path if self._opens_with(formats.PARQUET) else None
        return parquet_rows(self.name, path, content, self.columns)

    def is_kenlm_binary(self) -> bool:
        """Tell whether this is a model to import that is mapped, and not read as text."""
        return self.content == "arpa" and self._opens_with(formats.KENLM)

    def _opens_with(self, signature: re.Pattern[bytes]) -> bool:
        """Tell whether the file lies on disk by itself, and begins with `signature`."""
        size = formats.HEAD_BYTES
        return self.can_seek and bool(signature.match(b"".join(self.blocks(size, stop=size))))

    def check(self) -> None:
        """Raise now for a fault in the first bytes, except in a pipe, which is read once."""
        if self.size is None or self.is_kenlm_binary():
            return
        size, room = BLOCK_BYTES if self.is_table else formats.HEAD_BYTES, Room(_reserve_nothing)
        with closing(self.blocks(size)) as stored, suppress(LimitError):
            first, content = peek(formats.unpack(self.name, stored, size, room, self.content))
            if _is_standard_output(self.identity):
                raise formats.NotInputError(self.name, "this command's output")
            if self.format == "parquet" or formats.PARQUET.match(first):
                if self.can_seek:
                    next(self._parquet_rows(content), None)
            elif self.is_table:
                self._text(content, room, False, Coverage())


def rereadable(files: Iterable[TextFile]) -> list[TextFile]:
    """Copy each pipe, so that its text can be read more than once."""
    spool = Spool()
    return [file if file.size else spool.copy(file, file.blocks(BLOCK_BYTES)) for file in files]


def _reserve_nothing(size: int, purpose: str) -> None:
    raise LimitError(f"{purpose} must wait until the memory cap is in force")


def _is_standard_output(identity: Hashable) -> bool:
    with suppress(OSError):
        status = os.fstat(1)
        return identity == (status.st_dev, status.st_ino)
    return False
