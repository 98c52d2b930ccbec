"""Find the header and the sections in an ARPA file's text."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ngram.arpa._parser import MalformedLineError
from ngram.arpa.header import own_comments, read_header
from ngram.text.pieces import PIECE_BYTES, cut

_HEADING = re.compile(rb"\n[ \t]*(\\[^\n]*)")
_IRSTLM = re.compile(rb"(?m)^[ \t]*(q?iARPA|qARPA)(?:[ \t\d]*)$")
_COUNT = re.compile(rb"\s*ngram\s+(\d{1,9})\s*=\s*(\d{1,18})(?:\.0*)?\s*")


class Chunk(NamedTuple):
    """Either a heading such as `\\data\\`, or some whole lines that contain no heading."""

    line: int
    text: bytes
    is_heading: bool


def _chunks(blocks: Iterable[bytes]) -> Iterator[Chunk]:
    line = 1
    for text, _, stop in cut(blocks, paragraphs=False):
        if stop < len(text):
            raise MalformedLineError(line, f"it is longer than {PIECE_BYTES:,} bytes")
        line -= 1  # a line end is put first, so that a heading may start the piece
        parts = _HEADING.split(b"\n" + text) if b"\\" in text else [b"\n" + text]
        for place, part in enumerate(parts):
            line += place % 2
            yield Chunk(line, part.strip() if place % 2 else part, place % 2 == 1)
            line += part.count(b"\n")
    yield Chunk(line, b"", True)


class Sections:
    """Reads an ARPA file's header. Call `entries` for each order in turn, and then `finish`."""

    def __init__(self, blocks: Iterable[bytes]) -> None:
        self._chunks = _chunks(blocks)
        comments = []
        while (first := next(self._chunks)).text != b"\\data\\":
            comments += own_comments(first.text)
            if dialect := _IRSTLM.search(first.text):
                raise MalformedLineError(
                    first.line + first.text.count(b"\n", 0, dialect.start()),
                    f"it is IRSTLM's {dialect[1].decode()} format, whose numbers are not ARPA's "
                    "(`compile-lm --text=yes` converts an iARPA file)",
                )
            if first.is_heading and not first.text:
                raise MalformedLineError(1, "there is no \\data\\ header, so it is no ARPA file")
        self.heading, self.header = first, read_header(comments)
        self.counts: list[int] = []
        for line, text, _ in self._body():
            for number, row in enumerate(text.split(b"\n"), line):
                if row.strip():
                    self._add_count(number, row)
        if not self.counts:
            raise MalformedLineError(self.heading.line, "the header has no 'ngram 1=COUNT' line")

    def _add_count(self, line: int, row: bytes) -> None:
        match, order = _COUNT.fullmatch(row), len(self.counts) + 1
        if not match or int(match[1]) != order:
            raise MalformedLineError(line, f"expected 'ngram {order}=COUNT' or \\1-grams:")
        self.counts.append(int(match[2]))

    def _body(self) -> Iterator[Chunk]:
        while not (chunk := next(self._chunks)).is_heading:
            yield chunk
        self.heading = chunk

    def _expect(self, heading: str) -> None:
        line, found, _ = self.heading
        if found != heading.encode():
            what = f"found {found[:40].decode(errors='replace')}" if found else "the file ends"
            raise MalformedLineError(line, f"expected {heading} but {what}")

    def entries(self, length: int) -> Iterator[Chunk]:
        self._expect(f"\\{length}-grams:")
        return self._body()

    def check_count(self, length: int, found: int) -> None:
        if found != self.counts[length - 1]:
            raise MalformedLineError(
                self.heading.line,
                f"the header promises {self.counts[length - 1]:,} {length}-grams, "
                f"but {found:,} come before this line",
            )

    def finish(self) -> None:
        self._expect("\\end\\")
        for line, text, _ in self._chunks:
            if rest := text.lstrip():
                line += text.count(b"\n") - rest.count(b"\n")
                raise MalformedLineError(line, "there is text after \\end\\")
