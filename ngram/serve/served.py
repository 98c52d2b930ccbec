"""The model in use, and its replacement when the file changes."""

import gc
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ngram._heap import return_freed_memory
from ngram.errors import NgramError
from ngram.keyboard.personal import Personal
from ngram.model import Model
from ngram.serve.snapshot import Snapshot, log, version_of
from ngram.store.atomic import FilePath

_POLL_SECONDS = 0.25


class Served:
    """A request reads `model` once, so it sees either the old model or the new one."""

    def __init__(self, model: Model | FilePath, personal_path: FilePath | None) -> None:
        self.loads = 1
        self.problem: str | None = None
        self._path = ""
        self._snapshot: Snapshot | None = None
        self._personal_path = personal_path
        self._personal: Personal | None = None
        self._personal_lock = threading.Lock()
        self._stopping = threading.Event()
        if not isinstance(model, Model):
            self._path = os.fspath(model)
            self._snapshot = Snapshot(self._path)
            model = Model(self._snapshot.file)
        try:
            self._use(model)
        except BaseException:
            self.close()
            raise

    @property
    def is_personal(self) -> bool:
        return self._personal_path is not None

    @contextmanager
    def personal(self) -> Iterator[Personal]:
        """It is not closed while in use. This may wait for the disk: keep it off the event loop."""
        with self._personal_lock:
            assert self._personal is not None
            yield self._personal

    @contextmanager
    def watching(self) -> Iterator[None]:
        self._stopping.clear()
        watcher = threading.Thread(target=self._watch, name="model watcher", daemon=True)
        watcher.start()
        try:
            yield
        finally:
            self._stopping.set()
            watcher.join()
            self.close()

    def close(self) -> None:
        with self._personal_lock:
            if self._personal:
                self._personal.close()
        if self._snapshot:
            self._snapshot.release()

    def _use(self, model: Model) -> None:
        personal = None if self._personal_path is None else Personal(model, self._personal_path)
        with self._personal_lock:
            old, self._personal, self.model = self._personal, personal, model
        if old:
            old.close()

    def _watch(self) -> None:
        _warm(self.model)
        return_freed_memory()
        if self._snapshot is None:
            return
        tried = seen = self._snapshot.version
        while not self._stopping.wait(_POLL_SECONDS):
            earlier, seen = seen, version_of(self._path)
            if seen == earlier != tried:  # a file that is still being written is left alone
                tried = seen
                self._try_reload()
                gc.collect()  # an idle server might not get round to freeing the old model
                return_freed_memory()

    def _try_reload(self) -> None:
        try:
            self._reload()
        except Exception as error:  # whatever is wrong with the new model, the old one serves
            cause = error if isinstance(error, NgramError) else f"{self._path}: {error!r}"
            log.warning("Keeping the old model. %s", cause)
            self.problem = "the changed model file was refused; the server's log says why"
        else:
            log.info("Loaded the new %s", self._path)
            self.loads += 1
            self.problem = None

    def _reload(self) -> None:
        spare: Snapshot | None
        spare = new = Snapshot(self._path)
        try:
            model = Model(new.file)
            _warm(model)
            self._use(model)
            spare, self._snapshot = self._snapshot, new
        finally:
            if spare:
                spare.release()


def _warm(model: Model) -> None:
    """The first completion sorts the vocabulary; no request should wait for that."""
    model.suggest("warmingup")
