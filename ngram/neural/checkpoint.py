"""Read a published network from a folder or the hub. Only JSON and safetensors are read."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401, which teaches numpy bfloat16
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from ngram.errors import ModelFileError
from ngram.neural.architecture import read_architecture
from ngram.neural.tokenizing import for_plain_text, load_tokenizer

Floats = NDArray[np.float32]
Find = Callable[[Sequence[str]], Path | None]

EMBEDDINGS = "model.embed_tokens"

_ROWS = 4096
_WEIGHTS = "model.safetensors"


class Checkpoint:
    """A network's published files.

    `find` gives the path of one of the files named, or None if the network has none of them.
    """

    def __init__(self, name: str, find: Find) -> None:
        self._name = name
        self._find = find
        # The smallest file comes first, so that a network that cannot run is not downloaded.
        self.architecture = read_architecture(name, _read_json(self._file("config.json")))
        self.head = EMBEDDINGS if self.architecture.tied else "lm_head"
        self.tokenizer = self._read_tokenizer()
        self._homes: dict[str, Path] = {}
        for path in self._shards():
            with safe_open(path, "numpy") as shard:
                self._homes |= dict.fromkeys(shard.keys(), path)

    def tensor(self, name: str, shape: tuple[int, ...], rows: slice = slice(None)) -> Floats:
        if name not in self._homes:
            raise ValueError(f"{name} is missing")
        # Opened for each tensor, since the pages of an open file count as the process's memory.
        with safe_open(self._homes[name], "numpy") as shard:
            stored = shard.get_slice(name)
            if tuple(stored.get_shape()) != shape:
                raise ValueError(f"{name} is not of the shape that config.json gives")
            if stored.get_dtype() not in ("BF16", "F16", "F32"):
                raise ValueError(f"{name} is {stored.get_dtype()}, not BF16, F16 or F32")
            floats = np.array(stored[slice(*rows.indices(shape[0]))], np.float32)
        if not np.isfinite(floats).all():
            raise ValueError(f"{name} is not finite")
        return floats

    def rows(self, name: str, count: int, columns: int) -> Iterator[Floats]:
        """Yield a matrix in parts that take little memory."""
        for first in range(0, count, _ROWS):
            rows = slice(first, first + _ROWS)
            yield self.tensor(f"{name}.weight", (count, columns), rows)

    def _file(self, file: str) -> Path:
        path = self._find([file])
        if path is None:
            raise ModelFileError(
                f"{self._name}: has no {file}; "
                "choose a network with config.json, tokenizer.json and safetensors weights"
            )
        return path

    def _read_tokenizer(self) -> bytes:
        text = for_plain_text(_read_json(self._file("tokenizer.json")))
        try:
            tokenizer = load_tokenizer(text)
        except Exception as error:  # the library raises nothing narrower
            raise ValueError(f"tokenizer.json: {error}") from None
        if max(tokenizer.get_vocab().values()) >= self.architecture.size:
            raise ValueError("tokenizer.json has more subwords than the network")
        return text

    def _shards(self) -> list[Path]:
        found = self._find([_WEIGHTS, f"{_WEIGHTS}.index.json"])
        if found and found.name == _WEIGHTS:
            return [found]
        if found:
            files = sorted(set(_read_json(found)["weight_map"].values()))
            if all(Path(file).name == file and file.endswith(".safetensors") for file in files):
                return [self._file(file) for file in files]
        raise ModelFileError(
            f"{self._name}: has no {_WEIGHTS}, and pickled weights are never loaded since they "
            "can run code; choose a network that is saved as safetensors"
        )


def _read_json(path: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError):
        raise ValueError(f"{path.name} is no JSON object") from None
