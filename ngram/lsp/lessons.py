"""Pick text to learn: all prose for a document's memory, and typed text for the personal file."""

import math
import re
from collections.abc import Iterator

from ngram.keyboard.lessons import Range, typed_sentences
from ngram.lsp.checking import Batch
from ngram.lsp.document import Document, Position
from ngram.lsp.excerpts import Excerpt
from ngram.lsp.origins import OPENED, OTHER, WRITTEN
from ngram.lsp.reviewing import Review
from ngram.prose.visible import visible
from ngram.scoring.predictor import Predictor

MOST_REMEMBERED = 2_000_000  # characters
_NEAR = 300  # characters on each side of the caret
_NOT_WRITTEN = re.compile(b"[^" + WRITTEN + b"]+")


def all_prose(document: Document) -> str:
    parts: list[str] = []
    size = 0
    for number, line in enumerate(document.lines):
        if (size := size + len(line.origins)) - len(line.origins) > MOST_REMEMBERED:
            break
        document.read(number + 1)
        if line.is_text:
            parts += " " if document.joins(number) else "\n\n", line.reading.prose
    return visible("".join(parts)[:MOST_REMEMBERED])


def edited_prose(document: Document, caret: Position) -> str:
    """Return the prose of the lines changed since the last call, without the word being typed."""
    if not document.edited:
        return ""
    document.read(max(caret.line, document.caret.line) + 1)
    own, column = document.lines[caret.line], caret.column
    parts = [line.reading.prose for line in document.edited if line is not own]
    if own in document.edited:
        prose, start = own.reading.prose, max(column - _NEAR, 0)
        parts += prose[start:column].split(" ")[start > 0 : -1]
        parts += prose[column : column + _NEAR].split(" ")[
            1 : -(column + _NEAR < len(prose)) or None
        ]
    document.edited.clear()
    return visible(" ".join(parts)[:MOST_REMEMBERED])


def changed_sentences(
    batch: Batch, reviews: list[tuple[int, Review]], caret: Position
) -> list[str]:
    """List a batch's finished sentences that are new or changed, unless the caret is in one."""
    excerpt, found = batch.excerpt, []
    if not any(line.origins.strip(OPENED) for line in batch.lines):
        return []
    caret = Position(caret.line - batch.first, caret.column)
    for offset, each in reviews:
        for start, end in each.sentences:
            start, end = offset + start, offset + end
            spans = excerpt.spans(start, end)
            if any(
                line.origins[at].strip(OPENED) for line, at in spans if line in batch.lines
            ) and not excerpt.position(start) <= caret <= excerpt.position(end - 1):
                found.append(" ".join(excerpt.text[start:end].split()))
    return found


def take_written(document: Document, predictor: Predictor) -> list[str]:
    """List the finished sentences that the writer typed, and mark them so that none comes again."""
    found = []
    for excerpt, is_ended in _written_paragraphs(document):
        text = excerpt.text + ("\n" if is_ended else " ")
        for start, end in typed_sentences(predictor.scanner, text, _written_ranges(excerpt)):
            spans = list(excerpt.spans(start, end))
            for line, at in spans:
                origins = bytearray(line.origins)
                origins[at] = OTHER * len(origins[at])
                line.origins = bytes(origins)
            source = " ".join(line.text[at] for line, at in spans)
            if source not in document.known:
                document.known.add(source)
                found.append(text[start:end])
    return found


def _written_ranges(excerpt: Excerpt) -> list[Range]:
    """Find the parts of an excerpt's text that the writer typed. A space never ends one."""
    edges = [0]
    for number, line in enumerate(excerpt.lines):
        for run in _NOT_WRITTEN.finditer(line.origins):
            prose = line.reading.prose[run.start() : run.end()]
            if prose.strip():
                start = run.start() + len(prose) - len(prose.lstrip())
                end = run.start() + len(prose.rstrip())
                edges += (
                    excerpt.index(Position(number, start)),
                    excerpt.index(Position(number, end)),
                )
    edges.append(len(excerpt.text))
    return list(zip(edges[::2], edges[1::2], strict=True))


def _written_paragraphs(document: Document) -> Iterator[tuple[Excerpt, bool]]:
    """Yield each paragraph with typed text, and whether the writer ended it with Enter."""
    stop = 0
    for number, line in enumerate(document.lines):
        if number >= stop and WRITTEN in line.origins:
            document.read(number + 1)
            if line.is_text:
                span = document.paragraph(number, number + 1, math.inf)
                stop, last = span.stop, document.lines[span.stop - 1]
                is_ended = last.origins[len(last.text) :].endswith(WRITTEN)
                yield Excerpt(document.lines[span.start : stop]), is_ended
