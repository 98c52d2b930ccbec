"""The functions that make or find a model."""

import os
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from ngram.keyboard.keyboard import Keyboard
from ngram.public.model import Model
from ngram.scoring.predictor import Predictor
from ngram.store.atomic import FilePath
from ngram.store.file import ModelFile

if TYPE_CHECKING:
    from ngram.inputs.corpus import Paths, ReadOptions
    from ngram.inputs.labels import Labelled
    from ngram.public.mix import Mix
    from ngram.training.pipeline import Job


def _make(job: "Job") -> Model:
    from ngram.training.pipeline import run_in_memory

    return Model(*run_in_memory(job))


def build(paths: "Paths | Labelled[Paths] | None" = None, **options: Any) -> Model:
    """Build a model from files, folders or archives. Options are named as the flags are.

    A dict from labels to paths keeps those sources apart. With `word_list` or `counts`, no paths
    are needed.
    """
    from ngram.training.building import files_job

    return _make(files_job(paths, options))


def build_from_lines(lines: "Iterable[str] | Labelled[Iterable[str]]", **options: Any) -> Model:
    """Build a model from any iterable of lines, with the options of `build`."""
    from ngram.training.building import lines_job

    return _make(lines_job(lines, options))


def import_arpa(
    path: FilePath,
    *,
    raw_text: bool | None = None,
    units: FilePath | None = None,
    bits: int | None = None,
    compact: bool = False,
    language: str | Sequence[str] | None = None,
    block: Iterable[str] = (),
    block_file: FilePath | Sequence[FilePath] | None = None,
    allow: Iterable[str] = (),
    keep_profanity: bool = False,
    encoding: str = "utf-8",
    errors: str = "strict",
    threads: int | None = None,
    memory: int | str | None = None,
    temp_dir: FilePath | None = None,
) -> Model:
    """Import an ARPA file, or a binary trie of KenLM's.

    With `raw_text` the model reads text by our rules, and otherwise as KenLM does.

    By default, only our own export of a raw-text model is read as raw text. `bits` rounds
    each order's probabilities and backoffs to 2**bits values, for a smaller model.
    """
    from ngram.training.importing import import_job

    masking = {"block": block, "block_file": block_file, "allow": allow}
    rules = {"raw_text": raw_text, "language": language, "keep_profanity": keep_profanity}
    reading = {"encoding": encoding, "errors": errors}
    running = {"threads": threads, "memory": memory, "temp_dir": temp_dir}
    coding = {"bits": bits, "compact": compact, "units": units}
    return _make(import_job(path, {**masking, **rules, **reading, **running, **coding}))


def merge(models: Iterable[Model | FilePath], **options: Any) -> Model:
    """Add unpruned models together. Options are named as the flags of `ngram merge` are."""
    from ngram.training.merging import merge_job

    given = [models] if isinstance(models, Model | str | os.PathLike) else models
    folder = options.get("temp_dir")
    files = [
        each.file if isinstance(each, Model) else ModelFile.open_copy(each, folder)
        for each in given
    ]
    return _make(merge_job(files, options))


def mix(
    models: "Iterable[Model | Mix | Predictor | FilePath]",
    weights: Iterable[float] | None = None,
    *,
    follow: bool = True,
    tune_on: "Paths | None" = None,
    **reading: "Unpack[ReadOptions]",
) -> "Mix":
    """Make a weighted sum of any models, made at run time.

    The weights are equal, unless they are given or fitted to the text in the files `tune_on`.
    Along each line they move towards the models that predict it, unless `follow` is false.
    """
    from ngram.public.mix import Mix

    given = [models] if isinstance(models, Keyboard | Predictor | str | os.PathLike) else models
    opened = [load(each) if isinstance(each, str | os.PathLike) else each for each in given]
    return Mix(opened, weights, follow=follow, tune_on=tune_on, **reading)


def load(path: FilePath, *, mmap: bool = False, index: bool = False) -> Model:
    """Read a model file, after checking that it is whole.

    With `mmap`, processes share the file's pages, and it must not be written to while in use.
    `index` spends about 17 bytes an n-gram on the fastest scoring. A blend has no index.
    """
    return Model(ModelFile.open(path, mmap), index=index)
