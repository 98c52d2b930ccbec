"""Next-word prediction from n-gram counts.

>>> import ngram
>>> ngram.build_from_lines(["i want to go", "we need to rest"]).predict("i want to", k=1)
['go']
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ngram.errors import (
    ClusterError,
    InputError,
    LimitError,
    MergeError,
    ModelFileError,
    NgramError,
    OptionError,
    OutputError,
)

if TYPE_CHECKING:
    from ngram.api import build, build_from_lines, import_arpa, load, merge, predict
    from ngram.model import Model, Suggestion
    from ngram.scoring.evaluation import Perplexity
    from ngram.scoring.lines import LineScores

__version__ = "0.1.0"
__all__ = [
    "ClusterError",
    "InputError",
    "LimitError",
    "LineScores",
    "MergeError",
    "Model",
    "ModelFileError",
    "NgramError",
    "OptionError",
    "OutputError",
    "Perplexity",
    "Suggestion",
    "build",
    "build_from_lines",
    "import_arpa",
    "load",
    "merge",
    "predict",
]

# Names load on first use, so that the command can set up the process before numpy starts.
_HOMES = ("ngram.api", "ngram.model", "ngram.scoring.evaluation", "ngram.scoring.lines")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home in _HOMES if name in __all__ else ():
            if value := getattr(import_module(home), name, None):
                globals()[name] = value
                return value
        raise AttributeError(f"module 'ngram' has no attribute {name!r}")
