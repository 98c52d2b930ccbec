"""Turn a published network into its prepared copy. Only a first use imports this."""

from collections.abc import Sequence
from pathlib import Path

from safetensors import SafetensorError
from tqdm import tqdm

from ngram.errors import ModelFileError
from ngram.neural.checkpoint import Checkpoint, Find
from ngram.neural.graph import GraphWriter
from ngram.neural.prepared import finish
from ngram.neural.start import start_pass
from ngram.store.atomic import replacing


class _DamagedError(ModelFileError):
    pass


def prepare_folder(folder: Path, path: Path, stamp: str) -> None:
    def find(files: Sequence[str]) -> Path | None:
        return next((folder / file for file in files if (folder / file).is_file()), None)

    _prepare(str(folder), find, path, stamp)


def prepare_download(name: str, revision: str | None, path: Path, stamp: str) -> None:
    from ngram.neural.hub import Repository

    try:
        _prepare(name, Repository(name, revision, afresh=False).find, path, stamp)
    except _DamagedError:
        _prepare(name, Repository(name, revision, afresh=True).find, path, stamp)


def _prepare(name: str, find: Find, path: Path, stamp: str) -> None:
    try:
        checkpoint = Checkpoint(name, find)
        architecture = checkpoint.architecture
        layers = range(architecture.layers)
        with (
            replacing(path) as stream,
            tqdm(layers, "Preparing the network", leave=False, unit="layer", disable=None) as bar,
        ):
            writer = GraphWriter(checkpoint, stream, path.name)
            writer.write_embeddings()
            stream.writelines(part.tobytes() for part in start_pass(checkpoint))
            finish(stream, stamp, architecture, writer.write_layers(bar), checkpoint.tokenizer)
    except (
        ArithmeticError,
        AttributeError,
        KeyError,
        OSError,
        SafetensorError,
        TypeError,
        ValueError,
    ) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else error
        raise _DamagedError(
            f"{name}: cannot be read as a network ({cause}); get its files again"
        ) from error
