"""What a document teaches: its memory all of its prose, and the personal file what was written."""

import math
from collections.abc import Iterator

from ngram.keyboard.proofreading.passage import Passage
from ngram.lsp.checking import Batch
from ngram.lsp.document import Document, Place
from ngram.lsp.excerpts import Excerpt, sentences_of, visible
from ngram.lsp.origins import OPENED, OTHER, WRITTEN
from ngram.lsp.reviewing import Review
from ngram.scoring.predictor import Predictor

MOST_REMEMBERED = 2_000_000  # characters
_NEAR = 300  # characters on each side of the caret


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


def edited_prose(document: Document, caret: Place) -> str:
    """Of the lines changed since the last call, less the word at the caret."""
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


def changed_sentences(batch: Batch, reviews: list[tuple[int, Review]], caret: Place) -> list[str]:
    """The finished ones that the file did not have, but for one that the caret is inside."""
    excerpt, found = batch.excerpt, []
    if not any(line.origins.strip(OPENED) for line in batch.lines):
        return []
    caret = Place(caret.line - batch.first, caret.column)
    for offset, each in reviews:
        for start, end, is_finished in each.sentences:
            start, end = offset + start, offset + end
            spans = excerpt.spans(start, end)
            if (
                is_finished
                and any(line.origins[at].strip(OPENED) for line, at in spans if line in batch.lines)
                and not excerpt.place(start) <= caret <= excerpt.place(end - 1)
            ):
                found.append(" ".join(excerpt.text[start:end].split()))
    return found


def take_written(document: Document, predictor: Predictor) -> list[str]:
    """The finished sentences that are the writer's throughout. None is ever given again."""
    found = []
    for excerpt, is_left in _written_paragraphs(document):
        for start, end, is_finished in sentences_of(Passage(predictor, excerpt.text)):
            spans = list(excerpt.spans(start, end))
            is_written = all(
                origin == WRITTEN[0] or each.isspace()
                for line, at in spans
                for each, origin in zip(line.reading.prose[at], line.origins[at], strict=False)
            )
            if not (is_written and (is_finished or is_left)):
                continue
            for line, at in spans:
                origins = bytearray(line.origins)
                origins[at] = OTHER * len(origins[at])
                line.origins = bytes(origins)
            source = " ".join(line.text[at] for line, at in spans)
            if source not in document.known:
                document.known.add(source)
                found.append(excerpt.text[start:end])
    return found


def _written_paragraphs(document: Document) -> Iterator[tuple[Excerpt, bool]]:
    """Each with whether the writer has ended its last line, which ends a title or a greeting."""
    stop = 0
    for number, line in enumerate(document.lines):
        if number >= stop and WRITTEN in line.origins:
            document.read(number + 1)
            if line.is_text:
                span = document.paragraph(number, number + 1, math.inf)
                stop, last = span.stop, document.lines[span.stop - 1]
                is_left = last.origins[len(last.text) :].endswith(WRITTEN)
                yield Excerpt(document.lines[span.start : stop]), is_left
