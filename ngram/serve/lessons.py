"""Answer `/learn`, so that a request that is sent twice is learned only once."""

import threading
from weakref import WeakKeyDictionary

from ngram.keyboard.lessons import typed_sentences
from ngram.public.personal import Personal
from ngram.serve.fields import Fields, flag, optional_ranges, optional_string, string
from ngram.text.sentences import ends_sentence

_REMEMBERED = 1000  # answers

_answers: WeakKeyDictionary[Personal, dict[int, Fields]] = WeakKeyDictionary()
_answering = threading.Lock()


def learn(personal: Personal, fields: Fields) -> Fields:
    """Learn a request's text. A repeated `id` gets its first answer, and nothing is learned."""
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
        answer["sentences"] = found = typed_sentences(scanner, text, typed)
        if not found:
            return answer
        text = "\n\n".join(text[start:end] for start, end in found)
    _, words, ngrams = personal.learn(text)
    evicted = {"evicted_words": words, "evicted_ngrams": ngrams} if words or ngrams else {}
    return {**answer, "learned": True, **evicted}
