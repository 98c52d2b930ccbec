"""KenLM's Python interface, on its files or on ours: `import ngram.kenlm as kenlm`."""

import math
import os
import re
import sys
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ngram.errors import ModelFileError, NgramError
from ngram.markers import BOS, EOS
from ngram.public import api, model
from ngram.scoring._states import FullScoreReturn, KenlmCalls
from ngram.scoring._states import KenlmState as State
from ngram.store.atomic import FilePath
from ngram.store.file import is_model
from ngram.store.kenlm_file import KenlmFile, is_kenlm_binary

__all__ = [
    "ARPALoadComplain",
    "Config",
    "FullScoreReturn",
    "LanguageModel",
    "LoadMethod",
    "Model",
    "State",
]

_WORD = re.compile(rb"\S+")

WordScore = tuple[float, int, bool]


class LoadMethod:
    """How to load a file. `LAZY` only maps it, and the others read it or build the index."""

    LAZY, POPULATE_OR_LAZY, POPULATE_OR_READ, READ, PARALLEL_READ = range(5)


class ARPALoadComplain:
    ALL, EXPENSIVE, NONE = range(3)


@dataclass(slots=True, eq=False)
class Config:
    """KenLM's options for loading. Only `load_method` has an effect."""

    load_method: int = LoadMethod.POPULATE_OR_READ
    show_progress: bool = True
    arpa_complain: int = ARPALoadComplain.ALL


class LoadError(ModelFileError, OSError):
    """A failure to load, which programs can catch as OSError (as with KenLM) or NgramError."""


def install() -> None:
    """Make `import kenlm` give this module from now on, for programs that you cannot change."""
    sys.modules["kenlm"] = sys.modules[__name__]


@contextmanager
def _loading(path: FilePath) -> Iterator[None]:
    try:
        yield
    except (NgramError, OSError) as error:
        raise LoadError(f"Cannot read model '{path}' ({error})") from error


def open_model(path: FilePath, load_method: int = LoadMethod.POPULATE_OR_READ) -> model.Model:
    """Open a model file, or import an ARPA file or a trie, which then reads text as KenLM does."""
    with _loading(path):
        if os.path.isfile(path) and is_model(path):  # a pipe can be read only once
            lazy = load_method == LoadMethod.LAZY
            return api.load(path, mmap=lazy, index=not lazy)
        return model.Model(api.import_arpa(path, raw_text=False).file, index=True)


class Model(KenlmCalls):
    """A model with KenLM's interface."""

    def __init__(self, path: FilePath | bytes, config: Config | None = None) -> None:
        self.path, name = os.path.abspath(os.fsencode(path)), os.fsdecode(path)
        self._load_method = (config or Config()).load_method
        if is_kenlm_binary(name):
            copy = self._load_method in (LoadMethod.READ, LoadMethod.PARALLEL_READ)
            with _loading(name):
                tables = KenlmFile(name, self._load_method != LoadMethod.LAZY, copy).tables
            self._order, self._is_raw = tables.order, False
            super().__init__(tables)
        else:
            self.model = open_model(name, self._load_method)
            stepper = self.model.stepper
            self._order, self._is_raw = self.model.order, stepper.raw or stepper.splits
            super().__init__(self.model)

    @cached_property
    def model(self) -> model.Model:
        """The `ngram.Model` beneath this one. A binary file is imported when this is first used."""
        return open_model(os.fsdecode(self.path))

    def __repr__(self) -> str:
        return f"<Model from {os.path.basename(self.path)!r}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return Model, (self.path, Config(self._load_method))

    @property
    def order(self) -> int:
        return self._order

    def perplexity(self, sentence: str | bytes) -> float:
        """Return the perplexity over the words between spaces, and `</s>`."""
        log10 = self.score(sentence)
        try:
            return float(10.0 ** (-log10 / (len(_encoded(sentence).split()) + 1)))
        except OverflowError:  # raw text can have any number of tokens between two spaces
            return math.inf

    def full_scores(
        self, sentence: str | bytes, bos: bool = True, eos: bool = True
    ) -> Iterator[WordScore]:
        """Yield (log10, length of the matched n-gram, is unknown) for each word."""
        if self._is_raw:
            yield from self._raw_scores(_encoded(sentence).decode(errors="replace"), bos, eos)
        else:
            yield from self._word_scores(sentence, bos, eos)

    def _raw_scores(self, text: str, bos: bool, eos: bool) -> list[WordScore]:
        """Score each word of `split()` as the sum of the tokens that begin in it."""
        scores = self.model.full_scores(text, bos, eos)
        end = [scores.pop()] if eos else []
        tokens = self.model.predictor.scanner.tokens(text, True)
        starts = [word.start() for word in _WORD.finditer(text.encode())]
        words: list[WordScore] = [(0.0, 0, False)] * len(starts)
        kept = tokens.ids != BOS
        for id_, offset, (log10, matched, unknown) in zip(
            tokens.ids[kept], tokens.offsets[kept], scores, strict=False
        ):
            at = bisect_right(starts, offset) - 1
            total, length, seen = words[at]
            words[at] = (total + log10, length if id_ == EOS else matched, seen or unknown)
        return words + end


class LanguageModel(Model):
    """KenLM's other name for `Model`."""


def _encoded(sentence: str | bytes) -> bytes:
    return sentence.encode() if isinstance(sentence, str) else bytes(memoryview(sentence))
