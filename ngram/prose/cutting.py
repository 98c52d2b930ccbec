"""Cut a stream of text into sections, each with the prose that a reader sees in it."""

import re
from collections.abc import Iterable, Iterator

from ngram.prose.formats import syntax_of
from ngram.prose.lines import BREAK, OPAQUE, SILENT, START, Role, Syntax, has_text
from ngram.prose.visible import Visible, ends_within_word, without_first_word

SECTION_CHARACTERS = 1 << 16

_LONGEST_TAG = 8192
_LINE = re.compile(r"(?!\Z)([^\r\n]*+)(\r\n?|\n|)")
_TO_LAST_STOP = re.compile(r"(?s).*[^\W\d_]{4}[.!?] ")
_GAP = rf"(?:[^\S\r]|\r(?!\n)|[{OPAQUE}{SILENT}]{{200}})"
_TO_LAST_GAP = re.compile(rf"(?s).*{_GAP}")
_NEXT_GAP = re.compile(_GAP)
_SPACE = re.compile(r"\s")

_Marked = tuple[str, str]
"""Some text, and the same with its markup marked."""


class Section:
    """A part of a document: `source` is what was written, and `text` is the prose in it."""

    def __init__(self, source: str, marked: str, unwrap: bool = False) -> None:
        self._visible = Visible(marked, unwrap)
        self.source, self.text = source, self._visible.text

    def span(self, start: int, end: int) -> tuple[int, int] | None:
        """Find text[start:end] in `source`, unless it crosses markup or is not written so."""
        if not 0 <= start < end <= len(self.text):
            return None
        first, stop = self._visible.origin(start), self._visible.origin(end - 1) + 1
        return (first, stop) if self.source[first:stop] == self.text[start:end] else None


def sections(
    blocks: Iterable[str], format: str = "text", paragraphs: bool = False
) -> Iterator[Section]:
    """Give the text again, cut after whole lines or paragraphs as soon as they arrive.

    A longer one is cut by its own text alone, so the blocks' sizes never show in a result.
    Only plain text is cut after lines, and `paragraphs` turns that off.
    """
    syntax = syntax_of(format)
    if format == "text":
        return _plain_sections(_pieces(blocks, paragraphs), syntax)
    return _wrapped_sections(_whole_lines(_pieces(blocks, False)), syntax)


def _plain_sections(pieces: Iterable[str], syntax: Syntax) -> Iterator[Section]:
    """Only the lines that may hold markup are read one by one."""
    from ngram.prose.plain import SIGN

    state, is_within_word = START, False
    for piece in pieces:
        parts, at = [], 0
        while at < len(piece):
            start = at
            if not state.closer:
                if not (sign := SIGN.search(piece, at)):
                    break
                start = max(at, *(piece.rfind(end, at, sign.start()) + 1 for end in "\r\n"))
            line = _LINE.match(piece, start)
            assert line is not None
            prose, role, state = syntax(line[1], state)
            prose = SILENT * len(prose) if role is Role.CODE else prose
            parts += [piece[at:start], prose, line[2]]
            at = line.end()
        marked = "".join([*parts, piece[at:]])
        yield Section(piece, without_first_word(marked) if is_within_word else marked)
        is_within_word = ends_within_word(marked)


def _wrapped_sections(pieces: Iterable[str], syntax: Syntax) -> Iterator[Section]:
    reader = _Paragraphs(syntax)
    for piece in pieces:
        yield from _packed(reader.read(piece))
    yield from _packed(reader.finish(BREAK))


class _Paragraphs:
    """Marks whole lines. An open paragraph is held until a line shows whether it goes on."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._state = syntax, START
        self._sources: list[str] = []
        self._lines: list[str] = []
        self._size = 0

    def read(self, lines: str) -> Iterator[_Marked]:
        for line in _LINE.finditer(lines):
            prose, role, self._state = self._syntax(line[1], self._state)
            is_text = has_text(prose)
            if not is_text or role is not Role.CONTINUES:
                yield from self.finish(BREAK)
            elif self._size + len(line[0]) > SECTION_CHARACTERS:
                is_within_word = ends_within_word("".join(self._lines[-1:]))
                yield from self.finish("\n")
                prose = without_first_word(prose) if is_within_word else prose
            if not is_text:
                yield line[0], SILENT * len(line[0])
                continue
            margin = len(prose) - len(prose.lstrip(f" \t\ufeff{SILENT}"))
            marked = SILENT * margin + prose[margin:].rstrip(f" \t{SILENT}")
            self._sources.append(line[0])
            if line[2]:
                self._lines.append(marked.ljust(len(line[0]) - 1, SILENT) + "\n")
            else:
                self._lines.append(marked.ljust(len(line[0]), SILENT))
            self._size += len(line[0])
            if role is Role.ALONE:
                yield from self.finish(BREAK)

    def finish(self, ending: str) -> Iterator[_Marked]:
        if self._lines:
            source, marked = "".join(self._sources), "".join(self._lines)
            self._sources, self._lines, self._size = [], [], 0
            yield source, marked[:-1] + ending if marked[-1] == "\n" else marked


def _packed(paragraphs: Iterable[_Marked]) -> Iterator[Section]:
    held: list[_Marked] = []
    size = 0
    for source, marked in paragraphs:
        if held and size + len(source) > SECTION_CHARACTERS:
            yield _joined(held)
            held, size = [], 0
        start = 0
        while len(source) - start > SECTION_CHARACTERS and (stop := _cut_line(marked, start)):
            yield _joined([(source[start:stop], marked[start:stop])])
            start = stop
        if start < len(source):
            held.append((source[start:], marked[start:]))
            size += len(source) - start
    if held:
        yield _joined(held)


def _joined(paragraphs: list[_Marked]) -> Section:
    source, marked = map("".join, zip(*paragraphs, strict=True))
    return Section(source, marked, unwrap=True)


def _whole_lines(pieces: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for piece in pieces:
        held.append(piece)
        if piece[-1] in "\r\n":
            yield "".join(held)
            held.clear()
    yield "".join(held)


def _pieces(blocks: Iterable[str], paragraphs: bool) -> Iterator[str]:
    breaks = ("\n\n", "\n\r\n", "\r\r") if paragraphs else ("\n", "\r")
    held: list[str] = []
    size = 0
    for block in filter(None, blocks):
        has_break = "\n" in block or "\r" in block or (held and held[-1].endswith("\r"))
        held.append(block)
        size += len(block)
        if has_break or (size > SECTION_CHARACTERS and _SPACE.search(block)):
            text, start = "".join(held), 0
            # A line feed may yet follow a carriage return.
            known = text.removesuffix("\r")
            while stop := _cut(known, start, breaks):
                yield text[start:stop]
                start = stop
            held, size = [text[start:]], len(text) - start
    text, start = "".join(held), 0
    while start < len(text):
        stop = _cut(text, start, breaks) or len(text)
        yield text[start:stop]
        start = stop


def _cut(text: str, start: int, breaks: tuple[str, ...]) -> int:
    """Find where the piece from `start` ends, or give 0 if more text is needed."""
    limit = start + SECTION_CHARACTERS
    ends = [at + len(each) for each in breaks if (at := text.rfind(each, start, limit)) >= 0]
    if ends:
        return max(ends) + text.startswith("\r\n", max(ends) - 1)
    if len(text) <= limit:
        return 0
    tail = limit - _LONGEST_TAG
    stop = _cut_line(text, start)
    stop += bool(stop) and text.startswith("\r\n", stop - 1)
    tag = text.rfind("<", tail, stop)
    return tag if tag > text.rfind(">", tail, stop) else stop


def _cut_line(text: str, start: int) -> int:
    """Find a sentence's end before the limit, or else a gap between words, or else give 0."""
    limit = start + SECTION_CHARACTERS
    tail = limit - _LONGEST_TAG
    found = _TO_LAST_STOP.match(text, tail, limit) or _TO_LAST_GAP.match(text, tail, limit)
    found = found or _NEXT_GAP.search(text, limit)
    return found.end() if found else 0
