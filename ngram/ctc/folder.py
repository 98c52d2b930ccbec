"""Save a decoder's model in the folder that pyctcdecode lays out, and read it again."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from pathlib import Path
from typing import Any

from ngram import kenlm
from ngram.errors import InputError, OptionError
from ngram.public.language_model import LanguageModel
from ngram.public.mix import Mix
from ngram.public.model import Model
from ngram.store.atomic import FilePath

# These names are pyctcdecode's.
_ALPHABET, _MODELS = "alphabet.json", "language_model"
_WEIGHTS, _UNIGRAMS = "attrs.json", "unigrams.txt"


def _save(model: LanguageModel, folder: Path, numbers: Iterator[int]) -> object:
    """Write a model's files. Return a file's name, or a mix's arguments with names in them."""
    if isinstance(model, Mix):
        models = [_save(each, folder, numbers) for each in model.models]
        return {"models": models, "weights": model.weights, "follow": model.follow}
    if not isinstance(model, Model):
        raise OptionError("a predictor without a model file cannot be saved; pickle it instead")
    name = f"model-{next(numbers)}.ngram"
    model.save(folder / name)
    return name


def save(
    folder: FilePath, model: LanguageModel, unigrams: Iterable[str], weights: dict[str, Any]
) -> None:
    described = weights | {"model": _save(model, Path(folder), count(1))}
    Path(folder, _WEIGHTS).write_text(json.dumps(described), encoding="utf-8")
    Path(folder, _UNIGRAMS).write_text("".join(f"{each}\n" for each in unigrams), encoding="utf-8")


def _open(described: Any, folder: Path) -> LanguageModel:
    if isinstance(described, str):
        return kenlm.open_model(folder / Path(described).name)
    models = [_open(each, folder) for each in described["models"]]
    return Mix(models, described["weights"], follow=bool(described["follow"]))


def read(path: FilePath) -> tuple[list[str], LanguageModel, dict[str, Any]]:
    """Return the labels, the model and the options of a decoder that was saved, also by KenLM's."""
    folder = Path(path, _MODELS)
    try:
        labels = list(json.loads(Path(path, _ALPHABET).read_bytes())["labels"])
        saved = json.loads((folder / _WEIGHTS).read_bytes())
        options: dict[str, Any] = {
            **{name: float(saved[name]) for name in ("alpha", "beta", "unk_score_offset")},
            "lm_score_boundary": bool(saved["score_boundary"]),
            "unigrams": (folder / _UNIGRAMS).read_text(encoding="utf-8").split() or None,
        }
        others = {each.name for each in folder.glob("[!._]*")} - {_WEIGHTS, _UNIGRAMS}
        return labels, _open(saved.get("model") or min(others), folder), options
    except kenlm.LoadError:
        raise
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path}: holds no whole decoder ({error}); "
            "give the folder that save_to_dir or save_pretrained wrote"
        ) from None
