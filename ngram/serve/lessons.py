"""Answer `/learn`, so that a request that is sent twice is learned only once."""

import threading
from typing import Any
from weakref import WeakKeyDictionary

from xxhash import xxh3_64_intdigest

from ngram.keyboard.lessons import Range, typed_sentences
from ngram.public.personal import Personal
from ngram.serve.fields import Fields
from ngram.text.sentences import ends_sentence

_REMEMBERED = 1000  # answers

_answers: WeakKeyDictionary[Personal, dict[int, Fields]] = WeakKeyDictionary()
_answering = threading.Lock()


def learn(personal: Personal, id: str = "", **lesson: Any) -> Fields:
    """Learn a request's text. A repeated `id` gets its first answer, and nothing is learned."""
    if not id:
        return _learn(personal, **lesson)
    key = xxh3_64_intdigest(id.encode())  # an id may be as long as a body
    with _answering:
        answers = _answers.setdefault(personal, {})
        if key not in answers:
            answers[key] = _learn(personal, **lesson)
            if len(answers) > _REMEMBERED:
                del answers[next(iter(answers))]
        return answers[key]


def _learn(
    personal: Personal, text: str, if_finished: bool = False, typed: list[Range] | None = None
) -> Fields:
    scanner = personal.predictor.scanner
    answer: Fields = {"learned": False}
    if if_finished and not (scanner.settings.tokenized or ends_sentence(scanner, text)):
        return answer
    if typed is not None:
        answer["sentences"] = found = typed_sentences(scanner, text, typed)
        if not found:
            return answer
        text = "\n\n".join(text[start:end] for start, end in found)
    _, words, ngrams = personal.learn(text)
    evicted = {"evicted_words": words, "evicted_ngrams": ngrams} if words or ngrams else {}
    return {**answer, "learned": True, **evicted}
