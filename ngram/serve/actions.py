"""The API's actions. Each turns a request's fields into the answer's, and needs no server."""

from collections.abc import Callable
from typing import Any

from ngram.keyboard.gaps import Gap
from ngram.keyboard.keyboard import Keyboard
from ngram.keyboard.proofreading.findings import corrected, sure
from ngram.keyboard.typed import typed_start
from ngram.public.mix import Mix
from ngram.public.model import Model
from ngram.public.personal import Personal
from ngram.serve.fields import Fields, check_scored_size, checked
from ngram.serve.lessons import learn


def answer(keyboard: Keyboard, path: str, fields: Fields) -> Fields:
    """Check a request's fields, and run its action. All but the `QUERIES` need a `Personal`."""
    action, names = ACTIONS[path]
    return action(keyboard, **checked(fields, names))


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


def _predict(model: Keyboard, text: str, k: int = 3, source: Any = None, after: str = "") -> Fields:
    found = model.rank(text, k, source=source, after=after)
    return {"suggestions": [{"word": each.word, "score": each.score} for each in found]}


def _complete(model: Keyboard, text: str, **options: Any) -> Fields:
    reply: Fields = {
        "suggestions": [
            {"word": each.word, "score": each.score, "start": each.start, "kind": each.kind}
            for each in model.suggest(text, **options)
        ]
    }
    if after := options.get("after"):
        gap = Gap(model.predictor, model.indexes, after, options.get("source"))
        reply["rest"] = len(gap.rest_of_word(text[typed_start(text, model.predictor.scanner) :]))
    return reply


def _edits(model: Keyboard, text: str, **options: Any) -> Fields:
    return {"edits": [each._asdict() for each in model.edits(text, **options)]}


def _letters(model: Keyboard, text: str, **options: Any) -> Fields:
    return {"letters": model.letters(text, **options)}


def _phrases(model: Keyboard, text: str, **options: Any) -> Fields:
    start = model.phrase_start(text, source=options.get("source"))
    return {"phrases": model.phrases(text, **options), "start": start}


def _emoji(model: Keyboard, text: str, k: int = 3) -> Fields:
    return {"emoji": model.emoji(text, k)}


def _choose(model: Keyboard, text: str, candidates: list[str], **options: Any) -> Fields:
    check_scored_size("candidates", sum(map(len, candidates)))
    found = model.choose(text, candidates, **options)
    return {"choices": [{"candidate": candidate, "share": share} for candidate, share in found]}


def _check(model: Keyboard, text: str, **options: Any) -> Fields:
    check_scored_size("text", len(text))
    found = model.check(text, **options)
    return {"findings": [{**each._asdict(), "sure": bool(sure([each]))} for each in found]}


def _correct(model: Keyboard, text: str, **options: Any) -> Fields:
    check_scored_size("text", len(text))
    found = model.corrections(text, **options)
    return {"text": corrected(text, found), "corrections": [each._asdict() for each in found]}


def _words(personal: Personal) -> Fields:
    return {
        "words": personal.words(),
        "own": personal.own_words(),
        "added": personal.added(),
        "blocked": personal.blocked(),
        "shortcuts": personal.shortcuts(),
    }


def _forget(personal: Personal, word: str, only: Any = None, dry_run: bool = False) -> Fields:
    return {"ok": True, **personal.forget(word, only=only or None, dry_run=dry_run)._asdict()}


def _acknowledged(change: Callable[..., None]) -> Callable[..., Fields]:
    def action(personal: Personal, **options: Any) -> Fields:
        change(personal, **options)
        return {"ok": True}

    return action


Table = dict[str, tuple[Callable[..., Fields], tuple[str, ...]]]
"""For each path, its action and the fields that are passed to it as keywords."""

QUERIES: Table = {
    "/predict": (_predict, ("text", "k", "source", "after")),
    "/complete": (_complete, ("text", "k", "source", "after", "correct", "repeat")),
    "/edits": (_edits, ("text", "k", "source", "caret", "end", "phrases", "emoji")),
    "/letters": (_letters, ("text", "source")),
    "/phrases": (_phrases, ("text", "k", "source")),
    "/emoji": (_emoji, ("text", "k")),
    "/choose": (_choose, ("text", "source", "after", "candidates")),
    "/check": (_check, ("text", "k", "source", "ignore", "format")),
    "/correct": (_correct, ("text", "k", "source", "ignore", "format", "confidence")),
}
CHANGES: Table = {
    "/learn": (learn, ("text", "if_finished", "typed", "id")),
    "/add": (_acknowledged(Personal.add), ("word", "shortcut")),
    "/forget": (_forget, ("word", "only", "dry_run")),
    "/block": (_acknowledged(Personal.block), ("word",)),
    "/unblock": (_acknowledged(Personal.unblock), ("word",)),
}
ACTIONS: Table = {**QUERIES, "/words": (_words, ()), **CHANGES}
