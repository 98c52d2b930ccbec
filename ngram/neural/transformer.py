"""A pretrained network that gives the logits of a text's next subword."""

import os
import re
import threading
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
import xxhash
from numpy.typing import NDArray

from ngram.errors import ModelFileError, needs_extra
from ngram.neural.prepared import FORMAT, Prepared, read_prepared
from ngram.store.cache import cache_folder

DEFAULT_NETWORK = "HuggingFaceTB/SmolLM2-135M"
REVISIONS = {DEFAULT_NETWORK: "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"}
_HUB_NAME = r"(\w[\w.-]*/)?\w[\w.-]*"

_CHARACTERS_PER_SUBWORD = 4  # a little under the mean of English
_LONGEST_WORD = 32
_MOST_ROWS = 128  # of logits that are held at once

_opened: WeakValueDictionary[tuple[Path, str], "Transformer"] = WeakValueDictionary()
_opening = threading.Lock()


class Transformer:
    """A pretrained network with its tokenizer, which has `size` subwords."""

    def __init__(self, prepared: Prepared) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read on import
        with needs_extra("neural"):
            from ngram.neural.session import Session
            from ngram.neural.tokenizing import load_tokenizer

        self.tokenizer = load_tokenizer(prepared.tokenizer)
        self.size = prepared.architecture.size
        self.window = prepared.architecture.window
        self._start = prepared.architecture.start
        self._session = Session(prepared)

    def encode(self, text: str) -> list[int]:
        """List the subwords that the network reads: the start token, and the end of the text."""
        # Characters are cut first, so that the time does not grow with the text.
        if cut := _window_start(len(text), self.window * _CHARACTERS_PER_SUBWORD):
            text = text[cut:]
            text = text[max(0, text.find(" ", 0, min(_LONGEST_WORD, self.window))) :]
        text = text.encode(errors="replace").decode()  # a lone surrogate is no UTF-8
        subwords = self.tokenizer.encode(text).ids
        return [self._start, *subwords[_window_start(len(subwords), self.window - 1) :]]

    def logits(self, subwords: Sequence[int]) -> NDArray[np.float32]:
        """Give the logits of the subword that follows those from `encode`."""
        return self._session.logits(list(subwords), [len(subwords)])[0]

    def each_logits(self, texts: Iterable[list[int]]) -> Iterator[NDArray[np.float32]]:
        """Yield `logits` for each text's subwords. Texts that extend each other share passes."""
        longest: list[int] = []
        lengths: list[int] = []
        for subwords in texts:
            if subwords[: len(longest)] != longest or len(lengths) == _MOST_ROWS:
                yield from self._session.logits(longest, lengths)
                lengths = []
            longest = subwords
            lengths.append(len(subwords))
        if lengths:
            yield from self._session.logits(longest, lengths)


def _window_start(length: int, window: int) -> int:
    """Find the window's start, which moves half a window at a time to keep the KV cache valid."""
    stride = (window + 1) // 2
    return max(0, -((window - length) // stride) * stride)


def open_transformer(name: str | os.PathLike[str] | None = None) -> Transformer:
    """Open the network of a folder or a hub name. Callers in one process share it."""
    source: str | Path = DEFAULT_NETWORK if name is None else os.fspath(name)
    if name is not None and os.path.isdir(name):
        source = Path(name).resolve()
    elif isinstance(name, os.PathLike) or not re.fullmatch(_HUB_NAME, str(source)):
        raise ModelFileError(
            f"{source or repr(source)}: is no folder and no hub name; "
            f"name the folder that holds config.json, or a network such as {DEFAULT_NETWORK}"
        )
    stamp = _stamp(source)
    key = xxhash.xxh3_64_hexdigest(os.fsencode(source))
    path = cache_folder().resolve() / f"network-{FORMAT}-{key}.bin"
    with _opening:
        transformer = _opened.get((path, stamp))
        if transformer is None:
            prepared = read_prepared(path, stamp) or _prepare(source, path, stamp)
            transformer = _opened[path, stamp] = Transformer(prepared)
        return transformer


def _stamp(source: str | Path) -> str:
    """Make a stamp that changes when a network's files do, without reading them."""
    if isinstance(source, str):
        return REVISIONS.get(source, "")
    files = sorted([*source.glob("*.json"), *source.glob("*.safetensors")])
    states = [(file.name, file.stat()) for file in files if file.is_file()]
    return repr([(name, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for name, each in states])


def _prepare(source: str | Path, path: Path, stamp: str) -> Prepared:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")  # read on import
    with needs_extra("neural"):
        from ngram.neural.preparing import prepare_download, prepare_folder

        if isinstance(source, Path):
            prepare_folder(source, path, stamp)
        else:
            prepare_download(source, REVISIONS.get(source), path, stamp)
    prepared = read_prepared(path, stamp)
    if prepared is None:
        raise ModelFileError(f"{path}: changed as soon as it was written; try again")
    return prepared
