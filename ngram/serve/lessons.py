"""Learn the finished sentences of a text that were typed, and only once."""

import re
import threading
from bisect import bisect_right
from itertools import pairwise
from weakref import WeakKeyDictionary

import numpy as np

from ngram.keyboard.proofreading.passage import raw_scanner
from ngram.markers import BOS
from ngram.public.personal import Personal
from ngram.serve.fields import Fields, flag, optional_ranges, optional_string, string
from ngram.text._scanner import Scanner
from ngram.text.sentences import ends_sentence

Range = tuple[int, int]

_REMEMBERED = 1000  # answers
_OPENING_MARKS = re.compile(r"(?<!\S)[^\w\s]+\Z")
_LOOK_BACK = 200  # characters that tell whether a sentence has ended

_answers: WeakKeyDictionary[Personal, dict[int, Fields]] = WeakKeyDictionary()
_answering = threading.Lock()


def learn(personal: Personal, fields: Fields) -> Fields:
    """A request whose `id` is known gets its old answer: a client cannot tell what got through."""
    if not (id_ := optional_string(fields, "id")):
        return _learn(personal, fields)
    key = hash(id_)  # an id may be as long as a body
    with _answering:
        answers = _answers.setdefault(personal, {})
        if key not in answers:
            answers[key] = _learn(personal, fields)
            if len(answers) > _REMEMBERED:
                del answers[next(iter(answers))]
        return answers[key]


def _learn(personal: Personal, fields: Fields) -> Fields:
    text, scanner = string(fields, "text"), personal.predictor.scanner
    answer: Fields = {"learned": False}
    if flag(fields, "if_finished", False) and not (
        scanner.settings.tokenized or ends_sentence(scanner, text)
    ):
        return answer
    if (typed := optional_ranges(fields, "typed", len(text))) is not None:
        answer["sentences"] = found = typed_sentences(raw_scanner(scanner), text, typed)
        if not found:
            return answer
        text = "\n\n".join(text[start:end] for start, end in found)
    _, words, ngrams = personal.learn(text)
    evicted = {"evicted_words": words, "evicted_ngrams": ngrams} if words or ngrams else {}
    return {**answer, "learned": True, **evicted}


def typed_sentences(scanner: Scanner, text: str, typed: list[Range]) -> list[Range]:
    """The finished sentences that lie within one of the ranges, which are in order and apart."""
    bounds = {0, *_sentence_starts(scanner, text)}
    # A sentence that was taken for finished stays so, whatever is written after it.
    bounds.update(
        at for at in (*(start for start, _ in typed), len(text)) if _parts(scanner, text, at)
    )
    found = []
    for start, stop in pairwise(sorted(bounds)):
        sentence = text[start:stop]
        start, end = stop - len(sentence.lstrip()), start + len(sentence.rstrip())
        place = bisect_right(typed, (start, len(text))) - 1
        if place >= 0 and end <= typed[place][1] and any(map(str.isalnum, sentence)):
            found.append((start, end))
    return found


def _sentence_starts(scanner: Scanner, text: str) -> list[int]:
    """With the quotes and brackets that open each."""
    encoded = text.encode()
    tokens = scanner.tokens((encoded, 0, len(encoded)), True)
    offsets = tokens.offsets[np.flatnonzero(tokens.ids == BOS) + 1].astype(np.int64)
    continuing = np.flatnonzero(np.frombuffer(encoded, np.uint8) & 0xC0 == 0x80)
    return [
        marks.start() if (marks := _OPENING_MARKS.search(text, max(0, at - 8), at)) else at
        for at in (offsets - np.searchsorted(continuing, offsets)).tolist()
    ]


def _parts(scanner: Scanner, text: str, at: int) -> bool:
    """Whether a line has ended before `at`, or a sentence and a space."""
    before = text[max(0, at - _LOOK_BACK) : at]
    gap = before[len(before.rstrip()) :]
    return "\n" in gap or (bool(gap) and ends_sentence(scanner, before))
