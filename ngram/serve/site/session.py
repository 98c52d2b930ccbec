"""Answer the page's requests inside the browser. `static/worker.js` calls this module."""

import json
from pathlib import Path

from ngram.errors import NgramError, PersonalFileError
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.public.api import load, mix
from ngram.public.personal import Personal
from ngram.serve.actions import ACTIONS, CHANGES, QUERIES, answer, description
from ngram.serve.fields import Fields, RefusedError, parse_fields

_encode = json.JSONEncoder(check_circular=False).encode


class Session:
    """A model, and the typist's file once it is opened. Requests and answers are JSON."""

    def __init__(self, settings: str) -> None:
        given = json.loads(settings)
        models = [load(path) for path in given["models"]]
        self._model: Keyboard = (
            mix(models, given["weights"], follow=given["follow"]) if models[1:] else models[0]
        )
        self._keyboard = self._model
        self._problem: str | None = None
        warm(self._model)
        self._model.emoji("")  # reads their names

    def is_change(self, route: str) -> bool:
        return f"/{route}" in CHANGES

    def close_personal(self) -> None:
        if isinstance(self._keyboard, Personal):
            self._keyboard.close()
        self._keyboard = self._model

    def open_personal(self, path: str) -> None:
        """Open a personal file. If it is refused, queries go on without it, and changes say why."""
        try:
            self._keyboard, self._problem = Personal(self._model, Path(path)), None
        except PersonalFileError as error:
            self._problem = str(error)

    def answer(self, route: str, body: str) -> str:
        try:
            return _encode(self._answer(f"/{route}", parse_fields(body.encode())))
        except NgramError as error:
            return _encode({"error": str(error)})

    def _answer(self, path: str, fields: Fields) -> Fields:
        learns = self._keyboard is not self._model
        if path == "/health":
            personal = learns or self._problem is not None
            return {**description(self._model), "personal": personal, "problem": self._problem}
        if path not in ACTIONS:
            raise RefusedError(404, f"there is no route {path[:40]}")
        if not (learns or path in QUERIES):
            needs = "needs `open({ personal: true })`, and a browser that lets the page store data"
            raise RefusedError(404, self._problem or f"{path} {needs}")
        return answer(self._keyboard, path, fields)
