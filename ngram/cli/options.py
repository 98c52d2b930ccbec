"""Options and help that several commands share."""

import os
from collections.abc import Callable, Sequence
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import click

from ngram.cli.output import say, say_coverage
from ngram.errors import OptionError

if TYPE_CHECKING:
    from ngram.public.mix import Mix
    from ngram.public.model import Model
    from ngram.public.neural import Neural
    from ngram.public.scoring_keyboard import ScoringKeyboard

Command = TypeVar("Command", bound=Callable[..., Any])

_BATCH_BYTES = 1 << 27  # scoring frees up to this much after each batch, and then needs it again


def stacked(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    """Join decorators into one, which acts as if they were written one above the other."""
    return lambda command: reduce(lambda inner, outer: outer(inner), reversed(decorators), command)


def number_option(
    flag: str, help: str, least: int = 1, most: int | None = None, default: int | None = None
) -> Callable[[Command], Command]:
    """Make an option that takes a whole number from `least` to `most`."""
    kind = click.IntRange(least, most)
    return click.option(flag, type=kind, default=default, show_default=True, metavar="N", help=help)


def list_option(flag: str, metavar: str, help: str) -> Callable[[Command], Command]:
    """Make an option that may be given several times."""
    return click.option(flag, multiple=True, metavar=metavar, help=f"{help} Repeatable.")


def languages_option(
    flag: str, help: str, default: str | None = None
) -> Callable[[Command], Command]:
    """Make an option that gathers languages, repeated or with commas between, into `en,de`."""
    return click.option(
        flag,
        multiple=True,
        metavar="CODE",
        callback=lambda _context, _option, codes: ",".join(codes) if codes else default,
        help=f"{help} Give several as en,de.",
    )


lemmas_option = click.option(
    "--lemmas", is_flag=True, help="Count dictionary forms: mice as mouse. Needs the tagging extra."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
decoding_options = stacked(
    click.option(
        "--encoding",
        default="utf-8",
        show_default=True,
        metavar="NAME",
        help="The encoding of the text, such as cp1252 or utf-16.",
    ),
    click.option(
        "--errors",
        type=click.Choice(["strict", "replace", "ignore"]),
        default="strict",
        show_default=True,
        help="At bytes that are not in that encoding: stop, replace them, or drop them.",
    ),
)
include_option = list_option(
    "--include", "GLOB", "Read only the matching members of a folder or archive."
)
masking_options = stacked(
    list_option("--block", "WORD", "Mask a word or phrase."),
    list_option("--allow", "WORD", "Keep a word that a block list would mask."),
    click.option(
        "--keep-profanity",
        is_flag=True,
        help="Do not mask the words of the default profanity list.",
    ),
)


def _saying_coverage(command: Command) -> Command:
    """Have a command end by saying how it read its files."""

    @wraps(command)
    def saying(**given: Any) -> None:
        from ngram.inputs.coverage import Ledger

        ledger = Ledger()
        token = Ledger.current.set(ledger)
        try:
            command(**given)
        finally:
            Ledger.current.reset(token)
        say_coverage(ledger.totals())

    return cast(Command, saying)


reading_options = stacked(
    click.option(
        "--format",
        metavar="NAME",
        help="Read every file as text, mail, html, chat, subtitles, conllu, wikiextractor, csv, "
        "tsv, json, jsonl or parquet. Default: detect each file's format.",
    ),
    include_option,
    list_option("--column", "NAME", "Read this column of a CSV, TSV, JSON or Parquet table."),
    decoding_options,
    _saying_coverage,
)


def _read_ignored(context: click.Context, _: click.Parameter, paths: Sequence[str]) -> list[str]:
    if context.resilient_parsing:  # a shell is only asking for completions
        return []
    from ngram.keyboard.proofreading.accepted import listed_words

    return [word for path in paths for word in listed_words(path, "--ignore-file")]


right_words_options = stacked(
    click.option(
        "--ignore-file",
        "ignore",
        multiple=True,
        metavar="FILE",
        callback=_read_ignored,
        help="Leave alone the words in this file: one a line, or Hunspell's .dic. Repeatable.",
    ),
    list_option(
        "--dictionary", "FILE", "Add real words of the language, from a file as for --ignore-file."
    ),
)


def text_files(command: Command, required: bool = True) -> Command:
    """Add the FILE... argument and the options for reading it."""
    metavar = "FILE..." if required else "[FILE]..."
    files = click.argument("files", nargs=-1, required=required, metavar=metavar)
    return files(reading_options(command))


def examples(*lines: str) -> str:
    """Format examples for a help page. The backspace line keeps click from wrapping them."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


class ModelChoice(NamedTuple):
    """The values of -m, and of the options for mixes and networks. Models are loaded on demand."""

    paths: tuple[str, ...] = ()
    """The model files, or none for the default model."""
    weights: tuple[float, ...] | None = None
    neural: bool = False
    network: str | None = None
    follow: bool = True

    def load(self, index: bool | None = False, texts: Sequence[str] = ()) -> "list[Model]":
        """Load each model.

        With `index`, those from `paths` get the index for quick scoring. With None, each gets it
        if that saves time on the files `texts`.
        """
        from ngram.cli.indexing import index_pays, known_bytes
        from ngram.public.model import Model
        from ngram.store.file import ModelFile

        def opened(file: ModelFile) -> Model:
            if index is None and not self.neural:
                return Model(file, index=index_pays(sum(file.metadata.ngrams), known_bytes(texts)))
            return Model(file, index=bool(index))

        return [opened(ModelFile.open(path)) for path in self.paths] or [default_model()]

    def single(self) -> "Model":
        """Load the one model of a command that took `model_options(mix=False)`."""
        return self.load()[0]

    def counted(self) -> "Model | Mix":
        """Load the n-gram model or the mix, without the network."""
        return self._mixed(self.load())

    def keyboard(self) -> "Model | Mix | Neural":
        return self.combine(self.load())

    def scorer(self, index: bool | None = False, texts: Sequence[str] = ()) -> "ScoringKeyboard":
        """Load what scores text, which may also be one of KenLM's binary files."""
        from ngram.public.language_model import LanguageModel
        from ngram.scoring.kenlm_binary import BinaryScorer
        from ngram.store.kenlm_file import KenlmFile, is_kenlm_binary
        from ngram.system._heap import keep_freed_blocks

        keep_freed_blocks(_BATCH_BYTES)
        path, *others = self.paths or [os.environ.get("NGRAM_MODEL", "")]
        if not (others or self.neural) and is_kenlm_binary(path):
            return LanguageModel(BinaryScorer(KenlmFile(path, preload=bool(index))))
        return self.combine(self.load(index, texts))

    def combine(self, models: "Sequence[Model]") -> "Model | Mix | Neural":
        """Return the keyboard for these models, which were loaded from `paths`."""
        if not self.neural:
            return self._mixed(models)
        from ngram.public.neural import Neural

        return Neural(self._mixed(models), self.network)

    def _mixed(self, models: "Sequence[Model]") -> "Model | Mix":
        from ngram.public.api import mix

        return models[0] if len(models) == 1 else mix(models, self.weights, follow=self.follow)


def model_options(*, mix: bool = True, neural: bool = False) -> Callable[[Command], Command]:
    """Add -m and, if asked, --weights and --neural. The command gets them as one `model`."""
    meaning = "The model file. Repeat it for a mix." if mix else "The model file."
    help = f"{meaning} Default: $NGRAM_MODEL, else a small starter model."
    options = stacked(
        click.option("-m", "--model", "model_paths", multiple=True, metavar="MODEL", help=help),
        *([weights_option, _fixed_option] if mix else []),
        *([_neural_option, _network_option] if neural else []),
    )

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_choice(
            *,
            model_paths: tuple[str, ...],
            weights: str | None = None,
            fixed_weights: bool = False,
            neural: bool = False,
            network: str | None = None,
            **others: Any,
        ) -> Any:
            if len(model_paths) > 1 and not mix:
                raise click.UsageError("this command works on one model, not a mix; give -m once")
            shares = None if weights is None else read_weights(weights, len(model_paths) or 1)
            neural = neural or network is not None
            choice = ModelChoice(model_paths, shares, neural, network, not fixed_weights)
            return command(model=choice, **others)

        return options(cast(Command, with_choice))

    return decorate


weights_option = click.option(
    "--weights", metavar="W,W...", help="Each model's weight in a mix. Default: equal."
)
_fixed_option = click.option(
    "--fixed-weights", is_flag=True, help="Do not let a mix's weights follow the text."
)
_neural_option = click.option(
    "--neural", is_flag=True, help="Use a pretrained network too. The first use downloads it."
)
_network_option = click.option(
    "--neural-model",
    "network",
    metavar="NAME",
    help="Another network, by its Hugging Face name or its folder. Implies --neural.",
)


def read_weights(text: str, models: int) -> tuple[float, ...]:
    from ngram.mixing.weights import checked_weights

    try:
        numbers = [float(each) for each in text.split(",")]
    except ValueError:
        raise OptionError(
            f"--weights is {text!r}; give numbers with commas between, as in 0.7,0.3"
        ) from None
    return checked_weights(numbers, models)


def default_model() -> "Model":
    """Load the default model, and print a note if that is the starter model."""
    from ngram.public import starter

    if starter.uses_starter():
        say(
            "Using the starter model, a small demonstration. For a real one, run "
            "`ngram build FILE... -o en.ngram`, then pass `-m en.ngram` or set NGRAM_MODEL."
        )
    return starter.default_model()
