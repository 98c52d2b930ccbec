"""Choose which lines of a document to check next, and give them their findings."""

from typing import NamedTuple

from ngram.keyboard.proofreading.findings import Finding
from ngram.lsp.document import Document, Line
from ngram.lsp.excerpts import Excerpt
from ngram.lsp.reviewing import Review

_BATCH, _CONTEXT = 1000, 400  # characters. A key may have to wait for one batch


class Batch(NamedTuple):
    excerpt: Excerpt
    first: int
    """The number of the excerpt's first line."""
    lines: list[Line]
    """The lines to check. The excerpt's other lines are context."""


def next_batch(document: Document, start: int) -> Batch | None:
    """Take the next unchecked lines, from `start` on or else from the top, and mark them done.

    The first of them must have been read.
    """
    unchecked, lines = document.unchecked, document.lines
    if (first := unchecked.find(1, start)) < 0 and (first := unchecked.find(1)) < 0:
        return None
    stop, size = first + 1, len(lines[first].text)
    document.read(stop + 1)
    while (
        document.joins(stop) and unchecked[stop] and (size := size + len(lines[stop].text)) < _BATCH
    ):
        stop += 1
        document.read(stop + 1)
    span = document.paragraph(first, stop, _CONTEXT) if lines[first].is_text else range(0)
    unchecked[first:stop] = bytes(stop - first)
    return Batch(Excerpt(lines[span.start : span.stop]), span.start, lines[first:stop])


def recheck_uses(document: Document, words: set[str]) -> None:
    """Have the lines checked again whose findings depend on the count of one of these words."""
    lines = enumerate(document.lines)
    document.recheck(number for number, line in lines if not words.isdisjoint(line.words))


def record(batch: Batch, reviews: list[tuple[int, Review]]) -> set[str]:
    """Give the lines their findings and words, and return all the new words of the excerpt."""
    excerpt = batch.excerpt
    findings: dict[Line, list[Finding]] = {line: [] for line in excerpt.lines}
    new_words: dict[Line, list[str]] = {line: [] for line in excerpt.lines}
    for offset, review in reviews:
        for each in review.findings:
            if placed := _placed(excerpt, offset + each.start, offset + each.end, each):
                findings[placed[0]].append(placed[1])
        for start, word in review.new_words:
            new_words[excerpt.lines[excerpt.position(offset + start).line]].append(word)
    words = frozenset[str]().union(*(review.words for _, review in reviews))
    for line in batch.lines:
        line.findings, line.words = tuple(findings.get(line, ())), words
        line.new_words = tuple(new_words.get(line, ()))
    return {word for each in new_words.values() for word in each}


def _placed(
    excerpt: Excerpt, start: int, end: int, finding: Finding
) -> tuple[Line, Finding] | None:
    """Find the line and columns of excerpt.text[start:end].

    A fix must not reach over markup or a line's end. There a repeat is marked on its second word.
    """
    line, columns = next(excerpt.spans(start, end))
    typed = excerpt.text[start:end]
    if line.text[columns] == typed:
        return line, finding._replace(start=columns.start, end=columns.stop)
    if finding.kind == "repeat" and finding.words:
        return _placed(excerpt, end - len(typed.split()[-1]), end, finding._replace(words=[]))
    return None
