"""What is offered at the caret, as edits of its line."""

import re
from functools import partial
from typing import NamedTuple

from ngram.keyboard.completion import suggestions
from ngram.keyboard.gaps import Gap
from ngram.keyboard.phrases import extended
from ngram.keyboard.suggestion import Suggestion
from ngram.keyboard.typed import typed_start
from ngram.lsp.document import Document, Place
from ngram.lsp.excerpts import around
from ngram.lsp.memory import Memory
from ngram.prose.lines import OPAQUE, SILENT, Role
from ngram.scoring.predictor import Predictor
from ngram.text.spacing import joined

_WORDS, _PHRASES = 8, 2
_POOL = 16  # words that the text to the right ranks again
_JOINING = re.compile(r"""(?:(?<![^\s(\[])["'‘„«]+|\S[/—–-])\Z""")  # no space follows these
_BEFORE_TEXT = "{[*_"  # markup after which a word may start


class Caret(NamedTuple):
    """All that suggestions need of a document, which may change while they are made."""

    line: str
    column: int
    before: str
    after: str


class Offer(NamedTuple):
    text: str
    """It replaces line[start:end]."""
    start: int
    end: int
    kind: str


def caret_at(document: Document, place: Place) -> Caret | None:
    """None where no prose is written."""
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


def offers(memory: Memory, counted: Predictor, caret: Caret) -> list[Offer]:
    """Best first. A phrase follows the word that it starts with.

    The plain model reads the text to the right, since that takes a forecast for each word.
    """
    line, column, before, after = caret
    predictor, folded = memory.predictor, counted.vocabulary.folded
    offer = partial(suggestions, predictor, source=None, correct=True)
    gap = Gap(counted, after, None, _POOL)
    found = gap.completions(offer, before, _WORDS) if after else offer(before, _WORDS)
    rest = gap.rest_of_word(before[typed_start(before, predictor.scanner) :])
    end = column + len(rest) * line.startswith(rest, column)
    found = [each for each in found if not _is_echo(predictor, counted, before, each)]
    made: list[Offer] = []
    for rank, each in enumerate(found):
        history, typed = before[: each.start], before[each.start :]
        # A replacement must not reach over markup or a line's end.
        if not line.endswith(typed, 0, column) or folded(each.word) in memory.unwanted:
            continue
        start = column - len(typed)
        lead = (
            ""
            if typed or _JOINING.search(history, len(history) - 4)
            else joined(history, each.word)
        )
        trail = joined(each.word, line[end]) if line[end : end + 1].isalnum() else ""
        made.append(Offer(lead + each.word + trail, start, end, each.kind))
        # Within a sentence, a phrase would mostly repeat or cross what follows.
        if (
            rank < _PHRASES
            and each.kind != "shortcut"
            and not after[len(rest) :].lstrip()[:1].isalnum()
        ):
            phrase = extended(predictor, history + lead, each.word, None)
            if phrase != each.word and memory.unwanted.isdisjoint(folded(phrase).split()):
                made.append(Offer(lead + phrase, start, end, "phrase"))
    return made


def _is_echo(predictor: Predictor, counted: Predictor, text: str, found: Suggestion) -> bool:
    """Whether it is offered only since the file had these very letters here, half typed."""
    word = counted.vocabulary.folded(found.word)
    if word != counted.vocabulary.folded(text[found.start :]):
        return False
    vocabulary = predictor.vocabulary
    return not vocabulary.is_habitual(vocabulary.id(word)) and all(
        counted.vocabulary.folded(each.word) != word
        for each in suggestions(counted, text, _WORDS, None, False)
    )


def continuation(caret: Caret, made: list[Offer]) -> Offer | None:
    """The best that only adds to what is typed, as ghost text must: its phrase, if it has one."""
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
