"""Options and help that several commands share."""

from collections.abc import Callable, Sequence
from functools import wraps
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar, cast

import click

import ngram
from ngram.cli.output import say, say_coverage

if TYPE_CHECKING:
    from ngram.keyboard.keyboard import Keyboard
    from ngram.public.mix import Mix
    from ngram.public.model import Model

Command = TypeVar("Command", bound=Callable[..., Any])

lemmas_option = click.option(
    "--lemmas", is_flag=True, help="Count dictionary forms: mice as mouse. Needs the tagging extra."
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


def decoding_options(command: Command) -> Command:
    """Add --encoding and --errors."""
    encoding = click.option(
        "--encoding",
        default="utf-8",
        show_default=True,
        metavar="NAME",
        help="The encoding of the text, such as cp1252 or utf-16.",
    )
    errors = click.option(
        "--errors",
        type=click.Choice(["strict", "replace", "ignore"]),
        default="strict",
        show_default=True,
        help="At bytes that are not in that encoding: stop, replace them, or drop them.",
    )
    return encoding(errors(command))


include_option = click.option(
    "--include",
    multiple=True,
    metavar="GLOB",
    help="Read only the matching members of a folder or archive. Repeatable.",
)


def reading_options(command: Command) -> Command:
    """Add the options for reading files, and have the command say how it read them."""
    format = click.option(
        "--format",
        metavar="NAME",
        help="Read every file as text, mail, html, chat, subtitles, conllu, wikiextractor, csv, "
        "tsv, json, jsonl or parquet. Default: detect each file's format.",
    )
    column = click.option(
        "--column",
        multiple=True,
        metavar="NAME",
        help="Read this column of a CSV, TSV, JSON or Parquet table. Repeatable.",
    )

    @wraps(command)
    def telling(**given: Any) -> None:
        from ngram.inputs.coverage import Ledger

        ledger = Ledger()
        token = Ledger.current.set(ledger)
        try:
            command(**given)
        finally:
            Ledger.current.reset(token)
        say_coverage(ledger.totals())

    return format(include_option(column(decoding_options(cast(Command, telling)))))


def masking_options(command: Command) -> Command:
    """Add --block, --allow and --keep-profanity."""
    block = click.option(
        "--block", multiple=True, metavar="WORD", help="Mask a word or phrase. Repeatable."
    )
    allow = click.option(
        "--allow",
        multiple=True,
        metavar="WORD",
        help="Keep a word that a block list would mask. Repeatable.",
    )
    keep = click.option(
        "--keep-profanity",
        is_flag=True,
        help="Do not mask the words of the default profanity list.",
    )
    return block(allow(keep(command)))


def right_words_options(command: Command) -> Command:
    """Add --ignore-file, which arrives as the words in `ignore`, and --dictionary."""
    ignore = click.option(
        "--ignore-file",
        "ignore",
        multiple=True,
        metavar="FILE",
        callback=_read_ignored,
        help="Leave alone the words in this file: one a line, or Hunspell's .dic. Repeatable.",
    )
    dictionary = click.option(
        "--dictionary",
        multiple=True,
        metavar="FILE",
        help="Add real words of the language, from a file as for --ignore-file. Repeatable.",
    )
    return ignore(dictionary(command))


def _read_ignored(context: click.Context, _: click.Parameter, paths: Sequence[str]) -> list[str]:
    if context.resilient_parsing:  # a shell is only asking for completions
        return []
    from ngram.keyboard.proofreading.accepted import listed_words

    return [word for path in paths for word in listed_words(path, "--ignore-file")]


def text_files(command: Command, required: bool = True) -> Command:
    """Add the FILE... argument and the options for reading it."""
    metavar = "FILE..." if required else "[FILE]..."
    files = click.argument("files", nargs=-1, required=required, metavar=metavar)
    return files(reading_options(command))


def examples(*lines: str) -> str:
    """Format examples for a help page. The backspace line keeps click from wrapping them."""
    return "\b\nExamples:\n" + "\n".join(f"  {line}" for line in lines)


class ModelChoice(NamedTuple):
    """The values of -m, --weights, --neural and --neural-model. Models are loaded on demand."""

    paths: tuple[str, ...] = ()
    """The model files, or none for the default model."""
    weights: tuple[float, ...] | None = None
    neural: bool = False
    network: str | None = None

    def single(self) -> "Model":
        """Load the one model of a command that took `model_options(mix=False)`."""
        (model,) = self._load()
        return model

    def counted(self) -> "Model | Mix":
        """Load the n-gram model or the mix, without the network."""
        return self._mixed(self._load())

    def keyboard(self) -> "Keyboard":
        return self.combine(self._load())

    def combine(self, models: "Sequence[Model]") -> "Keyboard":
        """Return the keyboard for these models, which were loaded from `paths`."""
        mixed = self._mixed(models)
        return ngram.Neural(mixed, self.network) if self.neural else mixed

    def _mixed(self, models: "Sequence[Model]") -> "Model | Mix":
        return models[0] if len(models) == 1 else ngram.mix(models, self.weights)

    def _load(self) -> "list[Model]":
        return [ngram.load(path) for path in self.paths] or [default_model()]


def model_options(*, mix: bool = True, neural: bool = False) -> Callable[[Command], Command]:
    """Add -m and, if asked, --weights and --neural. The command gets them as one `model`."""
    meaning = "The model file. Repeat it for a mix." if mix else "The model file."
    options = [
        click.option(
            "-m",
            "--model",
            "model_paths",
            multiple=True,
            metavar="MODEL",
            help=f"{meaning} Default: $NGRAM_MODEL, else a small starter model.",
        )
    ]
    if mix:
        options.append(_weights_option)
    if neural:
        options += [_neural_option, _network_option]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_choice(
            *,
            model_paths: tuple[str, ...],
            weights: str | None = None,
            neural: bool = False,
            network: str | None = None,
            **others: Any,
        ) -> Any:
            if len(model_paths) > 1 and not mix:
                raise click.UsageError("this command works on one model, not a mix; give -m once")
            shares = None if weights is None else _read_weights(weights, len(model_paths) or 1)
            choice = ModelChoice(model_paths, shares, neural or network is not None, network)
            return command(model=choice, **others)

        decorated = cast(Command, with_choice)
        for option in reversed(options):
            decorated = option(decorated)
        return decorated

    return decorate


_weights_option = click.option(
    "--weights", metavar="W,W...", help="Each model's weight in a mix. Default: equal."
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


def _read_weights(text: str, models: int) -> tuple[float, ...]:
    from ngram.mixing.weights import checked_weights

    try:
        numbers = [float(each) for each in text.split(",")]
    except ValueError:
        raise ngram.OptionError(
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
