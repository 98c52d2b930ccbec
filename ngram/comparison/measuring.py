"""Measure several models on one text."""

import os
import warnings
from array import array
from collections.abc import Callable, Iterable, Mapping, Sequence
from time import perf_counter
from typing import TypeAlias, Unpack

import numpy as np

from ngram.comparison.table import ComparedModel, Comparison
from ngram.display import printable
from ngram.errors import InputWarning, OptionError
from ngram.inputs.corpus import Corpus, Paths, ReadOptions
from ngram.inputs.files import rereadable
from ngram.inputs.strings import Lines, Text, no_words, present
from ngram.keyboard.accuracy import measure_accuracy
from ngram.keyboard.keyboard import Keyboard
from ngram.mixing.sharing import SharingScorer, sharing_scorers
from ngram.public.api import load
from ngram.public.language_model import LanguageModel, as_language_model
from ngram.public.model import Model
from ngram.scoring.evaluation import score_pieces
from ngram.scoring.predictor import Predictor
from ngram.store.atomic import FilePath
from ngram.text.units import require_words

Given: TypeAlias = LanguageModel | Predictor | FilePath
Models: TypeAlias = Given | Iterable[Given] | Mapping[str, Given]
Progress: TypeAlias = Callable[[str, int, int | None], None]

_TIMED_WORDS = 1 << 20
_WORDS_PER_REPORT = 256


def compare(
    models: Models,
    paths: Paths,
    words: int | None = None,
    *,
    repeat: bool = True,
    progress: Progress | None = None,
    **reading: Unpack[ReadOptions],
) -> Comparison:
    """Measure models, mixes or model files on the text in the files. A dict names them.

    `words` and `repeat` are those of `accuracy`; perplexity is always of the whole text.
    `progress` is given a stage, the words typed, and their total if that is known.
    """
    comparer = _Comparer(models, words, repeat, progress)
    return comparer.run(rereadable(Corpus(paths, **reading).files(comparer.settings)))


def compare_lines(
    models: Models, lines: Iterable[str | None], words: int | None = None, *, repeat: bool = True
) -> Comparison:
    """Compare models as `compare` does, on any iterable of lines, which is read once."""
    return _Comparer(models, words, repeat).run([Lines(list(present(lines)))])


class _Comparer:
    """The opened models, with scorers that share one vocabulary and one way to read text."""

    def __init__(
        self, models: Models, words: int | None, repeat: bool, progress: Progress | None = None
    ) -> None:
        self._words, self._repeat, self._progress = words, repeat, progress or (lambda *_: None)
        self._models = _named(models)
        self._scorers = sharing_scorers([model for _, model in self._models])
        self.settings = self._scorers[0].scanner.settings
        require_words(self.settings, "comparing, which types the text,")
        _note_other_rules(self._models)

    def run(self, texts: Sequence[Text]) -> Comparison:
        rows, typed = [], None
        for (name, model), scorer in zip(self._models, self._scorers, strict=True):
            self._progress(f"Scoring with {printable(name)}", 0, None)
            perplexity, tokens, unknown = _scored(texts, scorer)
            timed = _Timed(model, self._progress, f"Typing with {printable(name)}", typed)
            accuracy = measure_accuracy(timed, texts, self._words, self._repeat)
            typed = accuracy.words
            size = sum(member.size for member in model.members)
            shares = accuracy.top1, accuracy.top3, accuracy.keystroke_savings
            rows.append(ComparedModel(name, size, perplexity, unknown, *shares, timed.median()))
        return Comparison(tuple(rows), tokens, accuracy.words, scorer.vocabulary.outcomes)


class _Timed:
    """A keyboard that times its predictions, and reports its progress."""

    def __init__(self, model: Keyboard, progress: Progress, stage: str, total: int | None) -> None:
        self._model, self._progress, self._stage, self._total = model, progress, stage, total
        self._seconds, self._calls = array("f"), 0

    def predict(self, text: str, k: int) -> list[str]:
        start = perf_counter()
        words = self._model.predict(text, k)
        seconds = perf_counter() - start
        if self._calls < _TIMED_WORDS:
            self._seconds.append(seconds)
        if self._calls % _WORDS_PER_REPORT == 0:
            self._progress(self._stage, self._calls, self._total)
        self._calls += 1
        return words

    def complete(self, text: str, k: int, *, repeat: bool) -> list[str]:
        return self._model.complete(text, k, repeat=repeat)

    def median(self) -> float:
        """Give the median microseconds of a prediction. A mean would include the warm-up."""
        return round(1e6 * float(np.median(self._seconds)), 1)


def _scored(texts: Sequence[Text], scorer: SharingScorer) -> tuple[float, int, int]:
    """Give the perplexity, the tokens, and how many of them the model lacks."""
    paragraphs = scorer.scanner.settings.paragraphs
    pieces = (piece for text in texts for piece in text.pieces(paragraphs))
    log10, tokens, unknown = 0.0, 0, 0
    for scored in score_pieces(pieces, scorer):
        log10 += float(scored.log10.sum())
        tokens += len(scored.words)
        unknown += int(np.count_nonzero(scorer.unknown[scored.words]))
    if tokens == 0:
        raise no_words(texts)
    return 10 ** (-log10 / tokens), tokens, unknown


def _named(models: Models) -> list[tuple[str, LanguageModel]]:
    if isinstance(models, Mapping):
        named = [(str(name), _opened(each)) for name, each in models.items()]
    else:
        given = [models] if isinstance(models, Keyboard | Predictor | str | os.PathLike) else models
        named = [(_name(each, number), _opened(each)) for number, each in enumerate(given, 1)]
    if not named:
        raise OptionError("there is no model to compare; give one or more")
    return named


def _name(given: Given, number: int) -> str:
    if isinstance(given, str | os.PathLike):
        return os.fspath(given)
    if isinstance(given, Model) and os.path.isfile(given.file.name):
        return given.file.name
    return f"model {number}"


def _opened(given: Given) -> LanguageModel:
    if isinstance(given, str | os.PathLike):
        return load(given)
    if (model := as_language_model(given)) is None:
        raise OptionError(
            f"a {type(given).__name__} has no perplexity to compare; give models, mixes or model "
            "files, and measure a Personal or a Neural with its accuracy method"
        )
    return model


def _note_other_rules(models: Sequence[tuple[str, LanguageModel]]) -> None:
    rules = [(name, model.predictor.scanner.settings) for name, model in models]
    leader, settings = next((each for each in rules if not each[1].tokenized), rules[0])
    if other := next((name for name, each in rules if each != settings), None):
        warnings.warn(
            f"{other}: reads text by other rules than {leader}; for perplexity and unknown words, "
            f"every model reads it as {leader} does, and what any of them masks is masked",
            InputWarning,
            stacklevel=4,
        )
