"""Answer the page's requests inside the browser. `static/worker.js` calls this module."""

import json
from contextlib import closing
from pathlib import Path

from ngram.errors import NgramError, PersonalFileError
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.personal.file import PersonalFile
from ngram.personal.transient import TransientFile
from ngram.public.api import load, mix
from ngram.public.personal import Personal
from ngram.serve.actions import ACTIONS, CHANGES, QUERIES, answer, description
from ngram.serve.fields import Fields, RefusedError, parse_fields

_encode = json.JSONEncoder(check_circular=False).encode


class _PersonalInMemory(Personal):
    """Works on a copy in memory, since each access to a file would be a call into JavaScript."""

    def __init__(self, model: Keyboard, path: str) -> None:
        with closing(PersonalFile(path)) as source:
            file = TransientFile(source)
        file.trusts_after = PersonalFile.trusts_after  # this copy is kept, so it is as wary
        with file.turn() as db:
            db.execute("PRAGMA secure_delete = ON")
        self._open(model, file)

    def file_bytes(self) -> bytes:
        with self._file.turn() as db:
            return db.serialize()


class Session:
    """A model, and the typist's file once it is opened. Requests and answers are JSON."""

    changes = tuple(path.removeprefix("/") for path in CHANGES)

    def __init__(self, settings: str) -> None:
        given = json.loads(settings)
        models = [load(path) for path in given["models"]]
        self._model: Keyboard = (
            mix(models, given["weights"], follow=given["follow"]) if models[1:] else models[0]
        )
        self._keyboard: Keyboard = self._model
        self._problem: str | None = None
        warm(self._model)
        self._model.emoji("word")  # reads the names of emoji

    def open_personal(self, path: str) -> None:
        """Read a personal file. If it is refused, queries go on without it, and changes say why."""
        if isinstance(self._keyboard, Personal):
            self._keyboard.close()
        try:
            self._keyboard, self._problem = _PersonalInMemory(self._model, path), None
        except PersonalFileError as error:
            self._keyboard, self._problem = self._model, str(error)

    def save_personal(self, path: str) -> None:
        assert isinstance(self._keyboard, _PersonalInMemory)
        Path(path).write_bytes(self._keyboard.file_bytes())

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
