"""The functions that make or find a model."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from ngram.model import Model
from ngram.store.atomic import FilePath
from ngram.store.file import ModelFile

if TYPE_CHECKING:
    from ngram.text.files import Paths


def build(paths: "Paths", **options: Any) -> Model:
    """Build a model from files, folders or archives. Options are named as the flags are."""
    from ngram.training.options import BuildOptions
    from ngram.training.pipeline import build_model, texts_in_files

    checked = BuildOptions(**options)
    return Model(*build_model(texts_in_files(paths, checked), checked))


def build_from_lines(lines: Iterable[str], **options: Any) -> Model:
    """As `build`, from any iterable of lines."""
    from ngram.training.options import BuildOptions
    from ngram.training.pipeline import build_model, texts_in_lines

    return Model(*build_model(texts_in_lines(lines), BuildOptions(**options)))


def load(path: FilePath) -> Model:
    """Map a model file into memory, after checking that it is whole."""
    return Model(ModelFile.open(path))


def predict(text: str, k: int = 3) -> list[str]:
    """The next words by the model that NGRAM_MODEL names, or else by the starter model."""
    from ngram.starter import default_model

    return default_model().predict(text, k)
