"""Cut a stream of text into sections, each with the prose that a reader sees in it."""

import re
from collections.abc import Iterable, Iterator

from ngram.prose.formats import syntax_of
from ngram.prose.lines import BREAK, OPAQUE, SILENT, START, Role, Syntax, has_text
from ngram.prose.visible import Hyphenation, Visible

SECTION_CHARACTERS = 1 << 16

_LONGEST_TAG = 8192
_LINE = re.compile(r"(?!\Z)([^\r\n]*+)(\r\n?|\n|)")
_TO_LAST_STOP = re.compile(r"(?s).*[^\W\d_]{4}[.!?] ")
_GAP = rf"(?:[^\S\r]|\r(?!\n)|[{OPAQUE}{SILENT}]{{200}})"
_TO_LAST_GAP = re.compile(rf"(?s).*{_GAP}")
_NEXT_GAP = re.compile(_GAP)
_LINE_ENDS = re.compile(r"(?:\r\n?|\n)++")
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

    A very long paragraph is cut at a place that depends only on its text, so the size of the blocks
    never affects a result. Only plain text is cut after lines, and `paragraphs` turns that off.
    """
    syntax = syntax_of(format)
    if format == "text":
        return _plain_sections(_pieces(blocks, paragraphs), syntax)
    return _wrapped_sections(_whole_lines(_pieces(blocks, False)), syntax)


def _plain_sections(chunks: Iterable[str], syntax: Syntax) -> Iterator[Section]:
    """Yield the sections of plain text. Only lines that may hold markup are read singly."""
    from ngram.prose.plain import SIGN

    state, hyphenation = START, Hyphenation()
    for chunk in chunks:
        parts, at = [], 0
        while at < len(chunk):
            start = at
            if not state.closer:
                if not (sign := SIGN.search(chunk, at)):
                    break
                start = max(at, *(chunk.rfind(end, at, sign.start()) + 1 for end in "\r\n"))
            line = _LINE.match(chunk, start)
            assert line is not None
            prose, role, state = syntax(line[1], state)
            prose = SILENT * len(prose) if role is Role.CODE else prose
            parts += [chunk[at:start], prose, line[2]]
            at = line.end()
        yield Section(chunk, hyphenation.follow("".join([*parts, chunk[at:]])))


def _wrapped_sections(chunks: Iterable[str], syntax: Syntax) -> Iterator[Section]:
    reader = _Paragraphs(syntax)
    for chunk in chunks:
        yield from _packed(reader.read(chunk))
    yield from _packed(reader.finish(BREAK))


class _Paragraphs:
    """A reader that marks whole lines, and holds a paragraph until a line shows its end."""

    def __init__(self, syntax: Syntax) -> None:
        self._syntax, self._state, self._hyphenation = syntax, START, Hyphenation()
        self._sources: list[str] = []
        self._lines: list[str] = []
        self._size = 0

    def read(self, lines: str) -> Iterator[_Marked]:
        for found in _LINE.finditer(lines):
            source, line = found[0], found[1].lstrip("\ufeff")
            prose, role, self._state = self._syntax(line, self._state)
            if not has_text(prose):
                yield from self.finish(BREAK)
                yield source, SILENT * len(source)
                continue
            margin = len(prose) - len(prose.lstrip(f" \t{SILENT}{BREAK}"))
            if role is not Role.CONTINUES or BREAK in prose[:margin]:
                yield from self.finish(BREAK)
            elif self._size + len(source) > SECTION_CHARACTERS:
                yield from self.finish("\n")
            marked = prose[margin:].rjust(len(found[1]), SILENT).rstrip(f" \t{SILENT}")
            ending = "\n" if found[2] else ""
            marked = marked.ljust(len(source) - len(ending), SILENT) + ending
            self._lines.append(self._hyphenation.follow(marked))
            self._sources.append(source)
            self._size += len(source)
            if role is Role.ALONE or marked.rstrip(f"{SILENT}\n").endswith(BREAK):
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


def _whole_lines(chunks: Iterable[str]) -> Iterator[str]:
    held: list[str] = []
    for chunk in chunks:
        held.append(chunk)
        if chunk[-1] in "\r\n":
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
    """Find where the chunk from `start` ends, or give 0 if more text is needed."""
    limit = start + SECTION_CHARACTERS
    ends = [at + len(each) for each in breaks if (at := text.rfind(each, start, limit)) >= 0]
    if ends:
        return max(ends) + text.startswith("\r\n", max(ends) - 1)
    if len(text) <= limit:
        return 0
    if blank := _LINE_ENDS.match(text, start, limit):  # other blocks might have left these behind
        return blank.end()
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
