"""The default model: the file that NGRAM_MODEL names, or else a small one built from samples."""

import os
import threading
from contextlib import suppress
from contextvars import Context
from functools import lru_cache
from importlib.util import find_spec
from pathlib import Path

from xxhash import xxh3_64_hexdigest

from ngram.errors import ModelFileError, NgramError
from ngram.public.api import build, load
from ngram.public.model import Model
from ngram.store.cache import cache_folder

_VARIABLE = "NGRAM_MODEL"
_SAMPLES = ("blogs.txt", "news.txt", "twitter.txt")
_lock = threading.Lock()


def predict(text: str, k: int = 3) -> list[str]:
    """Predict next words with the model that NGRAM_MODEL names, or else with the starter model."""
    return default_model().predict(text, k)


def uses_starter() -> bool:
    """Test whether the default model is the starter model."""
    return not os.environ.get(_VARIABLE)


def default_model() -> Model:
    """Give the default model. It is loaded once, and again whenever NGRAM_MODEL changes."""
    with _lock:
        return _model_at(os.environ.get(_VARIABLE, ""))


@lru_cache(maxsize=1)
def _model_at(path: str) -> Model:
    if not path:
        return Context().run(_starter)  # so that no command reports the samples as its input
    try:
        return load(path)
    except ModelFileError as error:
        raise ModelFileError(f"{error} (the path comes from {_VARIABLE})") from None


def _starter() -> Model:
    samples = [_sample_folder() / name for name in _SAMPLES]
    wordfreq = find_spec("wordfreq")
    if wordfreq is None or wordfreq.origin is None:
        return build(samples)
    path = None
    with suppress(NgramError):  # it is not there yet, or damaged, or has no folder
        path = _cached_path([*samples, *Path(wordfreq.origin).parent.glob("data/*_en.*")])
        return load(path)
    model = build(samples, word_list="en", smoothing="kneser-ney")
    if path:
        with suppress(NgramError, OSError):
            for outdated in path.parent.glob(f"{path.stem.rpartition('-')[0]}-*.ngram"):
                outdated.unlink(missing_ok=True)
            model.save(path)
    return model


def _cached_path(inputs: list[Path]) -> Path:
    """Name the cached model after this installation, and the state of each file that shapes it."""
    package = Path(__file__).parents[1]
    code = (path for path in package.rglob("*") if path.suffix in (".py", ".so", ".pyd", ".txt"))
    states = [(str(path), path.stat()) for path in sorted([*inputs, *code])]
    state = [(name, status.st_size, status.st_mtime_ns) for name, status in states]
    digests = (xxh3_64_hexdigest(ascii(each).encode()) for each in (package, state))
    return cache_folder() / f"starter-{'-'.join(digests)}.ngram"


def _sample_folder() -> Path:
    # A wheel holds the samples inside the package; a checkout holds them beside it.
    package = Path(__file__).parents[1]
    return package / "data" if (package / "data").is_dir() else package.parent / "data"
