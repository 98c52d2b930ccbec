"""Next-word prediction from n-gram counts.

>>> import ngram
>>> ngram.build_from_lines(["i want to go", "we need to rest"]).predict("i want to", k=1)
['go']
"""

from ngram.errors import (
    ClusterError,
    InputError,
    InputWarning,
    LimitError,
    MergeError,
    ModelFileError,
    NgramError,
    OptionError,
    OutputError,
    PersonalFileError,
)
from ngram.version import __version__ as __version__

TYPE_CHECKING = False  # importing typing would double the time in which Ctrl-C is not caught
if TYPE_CHECKING:
    from ngram.comparison.measuring import compare, compare_lines
    from ngram.comparison.table import Comparison
    from ngram.keyboard.accuracy import Accuracy
    from ngram.keyboard.edits import Edit
    from ngram.keyboard.proofreading.findings import Correction, Finding
    from ngram.keyboard.suggestion import Suggestion
    from ngram.personal.editing import Forgotten
    from ngram.personal.learning import Learned
    from ngram.public.api import build, build_from_lines, import_arpa, load, merge, mix
    from ngram.public.mix import Mix
    from ngram.public.model import Model
    from ngram.public.neural import Neural
    from ngram.public.personal import Personal
    from ngram.public.starter import predict
    from ngram.scoring.evaluation import Perplexity
    from ngram.scoring.line_scores import LineScores

__all__ = [
    "Accuracy",
    "ClusterError",
    "Comparison",
    "Correction",
    "Edit",
    "Finding",
    "Forgotten",
    "InputError",
    "InputWarning",
    "Learned",
    "LimitError",
    "LineScores",
    "MergeError",
    "Mix",
    "Model",
    "ModelFileError",
    "Neural",
    "NgramError",
    "OptionError",
    "OutputError",
    "Perplexity",
    "Personal",
    "PersonalFileError",
    "Suggestion",
    "build",
    "build_from_lines",
    "compare",
    "compare_lines",
    "import_arpa",
    "load",
    "merge",
    "mix",
    "predict",
]

# Names load on first use, so that the command can set up the process before numpy starts.
_HOMES = {
    "Accuracy": "keyboard.accuracy",
    "Comparison": "comparison.table",
    "Correction": "keyboard.proofreading.findings",
    "Edit": "keyboard.edits",
    "Finding": "keyboard.proofreading.findings",
    "Forgotten": "personal.editing",
    "Learned": "personal.learning",
    "LineScores": "scoring.line_scores",
    "Mix": "public.mix",
    "Model": "public.model",
    "Neural": "public.neural",
    "Perplexity": "scoring.evaluation",
    "Personal": "public.personal",
    "Suggestion": "keyboard.suggestion",
    "compare": "comparison.measuring",
    "compare_lines": "comparison.measuring",
    "predict": "public.starter",
}


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        from importlib import import_module

        if name in ("ctc", "kenlm"):
            return import_module(f"ngram.{name}")
        if name not in __all__:
            raise AttributeError(f"module 'ngram' has no attribute {name!r}")
        try:
            import_module("ngram._cython")
        except ModuleNotFoundError:
            raise ImportError(
                f"Python found the source in {__path__[0]}, which is not compiled; work in "
                "another folder, or compile it in place with `pip install -e .`"
            ) from None
        globals()[name] = getattr(import_module(f"ngram.{_HOMES.get(name, 'public.api')}"), name)
        return globals()[name]
