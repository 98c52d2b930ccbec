"""Tools for understanding a corpus before modelling it. They need the `analysis` extra."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ngram.analysis.features.sentences import Sentences
    from ngram.analysis.vectorizer import NgramVectorizer

__all__ = ["NgramVectorizer", "Sentences"]

# Names load on first use, since scikit-learn takes a second to import.
_HOMES = {"NgramVectorizer": "vectorizer", "Sentences": "features.sentences"}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'ngram.analysis' has no attribute {name!r}")
        from ngram.errors import needs_extra

        with needs_extra("analysis"):
            return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
