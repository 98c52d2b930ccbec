"""Hold the keyboard that is served, and replace it when a model file changes."""

import gc
import logging
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ngram.errors import NgramError
from ngram.keyboard.keyboard import Keyboard, warm
from ngram.public.api import load
from ngram.public.model import Model
from ngram.public.personal import Personal
from ngram.store.atomic import FilePath
from ngram.system._heap import return_freed_memory
from ngram.text.units import require_words

_POLL_SECONDS = 0.25

log = logging.getLogger("ngram.serve")

Combine = Callable[[list[Any]], Keyboard]
"""A function that makes the keyboard to serve from the given keyboards and loaded files."""


class Served:
    """The keyboard that is served, which is replaced when one of its files changes.

    A request reads `model` once, so it sees either the old model or the new one.
    """

    def __init__(
        self, given: Sequence[Keyboard | FilePath], combine: Combine, personal_path: FilePath | None
    ) -> None:
        self.loads = 1
        self._combine = combine
        self._personal_path = personal_path
        self._in_use: list[Keyboard] = []  # has one entry for each request under way
        self._use_changed = threading.Condition()
        self._given = [each if isinstance(each, Keyboard) else os.fspath(each) for each in given]
        self._tried = {each: _version_of(each) for each in self._given if isinstance(each, str)}
        self._loaded = {path: load(path) for path in self._tried}
        self._refused: set[str] = set()
        self.model, self._keyboard = self._keyboards(self._loaded)

    @property
    def problem(self) -> str | None:
        if self._refused:
            return "the changed model file was refused; the server's log says why"
        return None

    @contextmanager
    def lent(self) -> Iterator[Keyboard]:
        """Lend the model or, if there is a personal file, the `Personal`, which stays open."""
        with self._use_changed:
            self._in_use.append(keyboard := self._keyboard)
        try:
            yield keyboard
        finally:
            with self._use_changed:
                self._in_use.remove(keyboard)
                self._use_changed.notify_all()

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Watch the model files during the block, and close the personal file after it."""
        stop = threading.Event()
        watcher = threading.Thread(target=self._watch, args=[stop], name="watcher", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            stop.set()
            watcher.join()
            self._close_when_unused(self._keyboard)

    def _close_when_unused(self, keyboard: Keyboard) -> None:
        if self._personal_path is not None and isinstance(keyboard, Personal):
            with self._use_changed:
                self._use_changed.wait_for(lambda: keyboard not in self._in_use)
            keyboard.close()

    def _keyboards(self, loaded: dict[str, Model]) -> tuple[Keyboard, Keyboard]:
        """Make the model, and the keyboard to lend."""
        model = self._combine([loaded[x] if isinstance(x, str) else x for x in self._given])
        require_words(model.predictor.scanner.settings, "serving")
        return model, model if self._personal_path is None else Personal(model, self._personal_path)

    def _watch(self, stop: threading.Event) -> None:
        warm(self.model)
        return_freed_memory()
        seen = dict(self._tried)
        while seen and not stop.wait(_POLL_SECONDS):
            earlier, seen = seen, {path: _version_of(path) for path in seen}
            for path, version in seen.items():
                # A file that is still being written is left alone.
                if version == earlier[path] != self._tried[path]:
                    self._tried[path] = version
                    self._try_reload(path)
                    gc.collect()  # an idle server might not get round to freeing the old model
                    return_freed_memory()

    def _try_reload(self, path: str) -> None:
        try:
            loaded = self._loaded | {path: load(path)}
            model, keyboard = self._keyboards(loaded)
            warm(model)
            old, self.model, self._keyboard = self._keyboard, model, keyboard
            self._close_when_unused(old)
        except Exception as error:  # whatever is wrong with the new model, the old one serves
            cause = error if isinstance(error, NgramError) else f"{path}: {error!r}"
            log.warning("Keeping the old model. %s", cause)
            self._refused.add(path)
        else:
            log.info("Loaded the new %s", path)
            self._loaded = loaded
            self._refused.discard(path)
            self.loads += 1


def _version_of(path: str) -> tuple[int, ...]:
    """Return numbers that change whenever the file does, or none if it cannot be reached."""
    try:
        status = os.stat(path)
    except OSError:
        return ()
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
