"""Fit the keyboard's edits to the caret's line, which may hold markup."""

from typing import NamedTuple

from ngram.keyboard._completion import suggestions
from ngram.keyboard.edits import Edit, Suggester
from ngram.lsp.document import Document, Position
from ngram.lsp.excerpts import around
from ngram.lsp.memory import Memory
from ngram.prose.lines import OPAQUE, SILENT, Role
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import space_after

_WORDS, _PHRASES = 8, 2
_POOL = 16  # words that the text to the right ranks again
_BEFORE_TEXT = "{[*_"  # markup after which a word may start


class Caret(NamedTuple):
    """A copy of the text at the caret, since the document may change during a request."""

    line: str
    column: int
    before: str
    after: str


def caret_at(document: Document, place: Position) -> Caret | None:
    """Copy the text around a position. Return None in code and other text that is not prose."""
    before, after = around(document, place)
    line, column = document.lines[place.line], place.column
    prose, last = line.reading.prose, slice(max(column - 1, 0), column)
    if line.reading.role is Role.CODE or (prose[last] or prose[:1]) == OPAQUE:
        return None
    if not column and line.state and line.state.closer:
        return None
    if prose[last] == SILENT and (line.text[last] not in _BEFORE_TEXT or before[-1:].strip()):
        return None
    return Caret(line.text, column, before, after)


def offers(memory: Memory, counted: Predictor, caret: Caret) -> list[Edit]:
    """List edits of the caret's line, best first. A phrase follows the word that it starts with.

    `counted` is the n-gram model, which reads the text to the right.
    """
    line, column, before, after = caret
    text, shift, folded = before + after, column - len(before), counted.vocabulary.folded
    suggester = Suggester(memory.predictor, memory.indexes, counted, pool=_POOL, moves_on=False)
    found: list[Edit] = []
    for edit in suggester.edits(text, len(before), len(before), _WORDS, _PHRASES):
        start, end = edit.start + shift, edit.end + shift
        # An edit must not reach over markup or a line's end.
        if start < 0 or line[start:end] != text[edit.start : edit.end]:
            continue
        if not memory.unwanted.isdisjoint(folded(edit.word).split()):
            continue
        placed = edit._replace(start=start, end=end)
        if edit.kind == "phrase":
            if (first := _first_word(found, placed)) is not None:
                found.insert(first + 1, placed)
        elif not _is_echo(memory, counted, text[: edit.end], edit):
            found.append(placed)
    return found


def _first_word(edits: list[Edit], phrase: Edit) -> int | None:
    """Find the edit that a phrase goes on from."""
    for rank, each in enumerate(edits):
        if phrase.word.startswith(each.word + space_after(each.word)):
            return rank
    return None


def _is_echo(memory: Memory, counted: Predictor, text: str, edit: Edit) -> bool:
    """Test whether a word is offered only because the document has it here, half typed."""
    word = counted.vocabulary.folded(edit.word)
    if word != counted.vocabulary.folded(text[edit.start :]):
        return False
    vocabulary = memory.predictor.vocabulary
    return not vocabulary.is_habitual(vocabulary.id(word)) and all(
        counted.vocabulary.folded(each.word) != word
        for each in suggestions(counted, memory.indexes, text, _WORDS, None, False)
    )


def continuation(caret: Caret, made: list[Edit]) -> Edit | None:
    """Pick the best edit that only adds to what is typed, or its phrase, to show as ghost text."""
    fitting = [
        each
        for each in made
        if each.end == caret.column
        and each.text.startswith(typed := caret.line[each.start : each.end])
        and each.text != typed
    ]
    if fitting[1:] and fitting[1].kind == "phrase" and fitting[1].text.startswith(fitting[0].text):
        return fitting[1]
    return fitting[0] if fitting else None
