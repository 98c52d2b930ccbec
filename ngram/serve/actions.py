"""What each route of the API does: from a request's fields to the JSON of its answer."""

import json
from collections.abc import Callable
from json.encoder import encode_basestring_ascii as quoted

from ngram.keyboard.personal import Personal
from ngram.markers import BOS, MARKERS
from ngram.model import Model
from ngram.serve.requests import Fields, flag, query, string

# Suggestions are written by hand: json.dumps takes longer than finding them does.


def predict(model: Model | Personal, fields: Fields) -> str:
    text, k, source = query(fields)
    items = []
    if isinstance(model, Personal):
        for each in model.rank(text, k, source=source):
            items.append(f'{{"word":{quoted(each.word)},"score":{each.score!r}}}')
    else:  # as `rank`, less the time that it takes to make Suggestions
        forecast = model.engine.forecast(text, source)
        for word, score, _ in forecast.top(k):
            items.append(f'{{"word":{quoted(forecast.spell(word))},"score":{score!r}}}')
    return f'{{"suggestions":[{",".join(items)}]}}'


def complete(model: Model | Personal, fields: Fields) -> str:
    text, k, source = query(fields)
    items = [
        f'{{"word":{quoted(each.word)},"score":{each.score!r},'
        f'"start":{each.start},"kind":"{each.kind}"}}'
        for each in model.suggest(text, k, source=source, correct=flag(fields, "correct", True))
    ]
    return f'{{"suggestions":[{",".join(items)}]}}'


def learn(personal: Personal, fields: Fields) -> str:
    text = string(fields, "text")
    learned = not flag(fields, "if_finished", False) or _ends_sentence(personal.model, text)
    if learned:
        personal.learn(text)
    return json.dumps({"learned": learned})


def _ends_sentence(model: Model, text: str) -> bool:
    engine = model.engine
    return engine.settings.tokenized or engine.scanner.context(text, 1)[0] == [MARKERS[BOS]]


def words(personal: Personal, _: Fields) -> str:
    return json.dumps(
        {"words": personal.words(), "added": personal.added(), "blocked": personal.blocked()}
    )


def _on_word(change: Callable[[Personal, str], None]) -> Callable[[Personal, Fields], str]:
    def action(personal: Personal, fields: Fields) -> str:
        change(personal, string(fields, "word"))
        return '{"ok":true}'

    return action


QUERIES = {"/predict": predict, "/complete": complete}
PERSONAL: dict[str, Callable[[Personal, Fields], str]] = {
    **QUERIES,
    "/learn": learn,
    "/words": words,
    "/add": _on_word(Personal.add),
    "/forget": _on_word(Personal.forget),
    "/block": _on_word(Personal.block),
    "/unblock": _on_word(Personal.unblock),
}
