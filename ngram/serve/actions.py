"""Answer each route of the API. An action turns a request's fields into the answer's."""

from collections.abc import Callable
from typing import Any

import orjson

from ngram.keyboard.gaps import Gap
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.proofreading.findings import SURE, corrected, sure
from ngram.keyboard.typed import typed_start
from ngram.public.mix import Mix
from ngram.public.model import Model
from ngram.public.personal import Personal
from ngram.serve.fields import (
    Fields,
    RefusedError,
    candidates,
    check_scored_size,
    flag,
    ignored_words,
    optional_string,
    probability,
    query,
    string,
    text_format,
)
from ngram.serve.lessons import learn

_SHORT_CHARACTERS, _FEW_SUGGESTIONS = 500, 10


def refusal(reason: str) -> bytes:
    # A file's name may hold bytes that are not UTF-8.
    return orjson.dumps({"error": reason.encode(errors="replace").decode()})


def description(keyboard: Keyboard) -> Fields:
    """Describe the model or mix beneath a keyboard, if it has one."""
    keyboard = keyboard.innermost
    if not isinstance(keyboard, Model | Mix):
        return {"order": None, "smoothing": None, "bytes": None, "sources": (), "weights": None}
    files = [member.file for member in keyboard.members if member.file]
    return {
        "order": keyboard.order,
        "smoothing": ", ".join(dict.fromkeys(file.metadata.smoothing for file in files)),
        "bytes": sum(file.size for file in files),
        "sources": keyboard.sources,
        "weights": keyboard.weights if isinstance(keyboard, Mix) else None,
    }


def predict(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    found = model.rank(text, k, source=source, after=optional_string(fields, "after"))
    return {"suggestions": [{"word": each.word, "score": each.score} for each in found]}


def complete(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    after = optional_string(fields, "after")
    found = model.suggest(
        text,
        k,
        source=source,
        correct=flag(fields, "correct", True),
        after=after,
        repeat=flag(fields, "repeat", True),
    )
    answer: Fields = {
        "suggestions": [
            {"word": each.word, "score": each.score, "start": each.start, "kind": each.kind}
            for each in found
        ]
    }
    if after:
        typed = text[typed_start(text, model.predictor.scanner) :]
        answer["rest"] = len(Gap(model.predictor, model.indexes, after, source).rest_of_word(typed))
    return answer


def edits(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    caret = _whole_number(fields, "caret", len(text), 0, len(text))
    end = _whole_number(fields, "end", caret, caret, len(text))
    count = _whole_number(fields, "phrases", 0, 0, _FEW_SUGGESTIONS)
    found = model.edits(text, caret, k, end=end, phrases=count, source=source)
    return {"edits": [each._asdict() for each in found]}


def _whole_number(fields: Fields, name: str, default: int, least: int, most: int) -> int:
    value = default if fields.get(name) is None else fields[name]
    if type(value) is not int or not least <= value <= most:
        raise RefusedError(400, f'"{name}" must be a whole number from {least} to {most}')
    return value


def letters(model: Keyboard, fields: Fields) -> Fields:
    text, _, source = query(fields)
    return {"letters": model.letters(text, source=source)}


def phrases(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    start = model.phrase_start(text, source=source)
    return {"phrases": model.phrases(text, k, source=source), "start": start}


def choose(model: Keyboard, fields: Fields) -> Fields:
    text, _, source = query(fields)
    found = model.choose(text, candidates(fields), optional_string(fields, "after"), source=source)
    return {"choices": [{"candidate": candidate, "share": share} for candidate, share in found]}


def check(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    check_scored_size("text", len(text))
    ignore, format = ignored_words(fields), text_format(fields)
    found = model.check(text, k, ignore=ignore, format=format, source=source)
    sure_places = {(each.start, each.end) for each in sure(found)}
    return {
        "findings": [
            {**each._asdict(), "sure": (each.start, each.end) in sure_places} for each in found
        ]
    }


def correct(model: Keyboard, fields: Fields) -> Fields:
    text, k, source = query(fields)
    check_scored_size("text", len(text))
    found = model.corrections(
        text,
        k,
        confidence=probability(fields, "confidence", SURE),
        ignore=ignored_words(fields),
        format=text_format(fields),
        source=source,
    )
    return {"text": corrected(text, found), "corrections": [each._asdict() for each in found]}


def words(personal: Personal, _: Fields) -> Fields:
    return {
        "words": personal.words(),
        "own": personal.own_words(),
        "added": personal.added(),
        "blocked": personal.blocked(),
        "shortcuts": personal.shortcuts(),
    }


def add(personal: Personal, fields: Fields) -> Fields:
    shortcut = None if fields.get("shortcut") is None else string(fields, "shortcut")
    personal.add(string(fields, "word"), shortcut=shortcut)
    return {"ok": True}


def forget(personal: Personal, fields: Fields) -> Fields:
    only: Any = optional_string(fields, "only") or None  # `forget` checks it
    gone = personal.forget(
        string(fields, "word"), only=only, dry_run=flag(fields, "dry_run", False)
    )
    return {"ok": True, **gone._asdict()}


def _on_word(change: Callable[[Personal, str], None]) -> Callable[[Personal, Fields], Fields]:
    def action(personal: Personal, fields: Fields) -> Fields:
        change(personal, string(fields, "word"))
        return {"ok": True}

    return action


def is_instant(path: str, fields: Fields) -> bool:
    """Test whether a request takes only one search of an n-gram model."""
    return path in ("/predict", "/complete") and (
        not fields.get("after") and fields.get("repeat", True) is True
    )


def is_lengthy(path: str, fields: Fields) -> bool:
    """Test whether a request may take far longer than a keystroke does."""
    if path == "/choose":
        return len(str(fields.get("candidates"))) > _SHORT_CHARACTERS
    if path in ("/check", "/correct"):
        return any(len(str(fields.get(name))) > _SHORT_CHARACTERS for name in ("text", "ignore"))
    return fields.get("repeat") is False and query(fields)[1] > _FEW_SUGGESTIONS


QUERIES = {
    "/predict": predict,
    "/complete": complete,
    "/edits": edits,
    "/letters": letters,
    "/phrases": phrases,
    "/choose": choose,
    "/check": check,
    "/correct": correct,
}
CHANGES: dict[str, Callable[[Personal, Fields], Fields]] = {
    "/learn": learn,
    "/add": add,
    "/forget": forget,
    "/block": _on_word(Personal.block),
    "/unblock": _on_word(Personal.unblock),
}
PERSONAL = {**QUERIES, "/words": words, **CHANGES}
