"""Commands that complete a word, continue a text, and measure accuracy."""

from dataclasses import asdict
from typing import Any

import click

from ngram.cli import output
from ngram.cli.options import (
    ModelChoice,
    examples,
    json_option,
    model_options,
    number_option,
    text_files,
)
from ngram.cli.querying import complete_options, no_repeat_option, print_completions, source_option


@click.command(
    epilog=examples(
        'ngram complete -m en.ngram "i want to e"',
        'ngram complete -m en.ngram --json "see you tomorow"',
    )
)
@complete_options
def complete(model: ModelChoice, **query: Any) -> None:
    """Print whole words for the word being typed; after a space, the next word.

    With - for TEXT, answer each line of standard input with a line of tab-separated words.
    """
    print_completions(model.keyboard(), **query)


@click.command(epilog=examples('ngram generate -m en.ngram "i want to" --words 30 --seed 1'))
@model_options(neural=True)
@click.argument("start", nargs=-1, metavar="[TEXT]")
@number_option("--words", "How many words to write.", least=0, default=20)
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same text.")
@source_option
@json_option
def generate(model: ModelChoice, start: tuple[str, ...], as_json: bool, **how: Any) -> None:
    """Continue a text with sampled words."""
    text = model.keyboard().generate(" ".join(start), **how)
    output.write_result(as_json, {"text": text}, [text])


@click.command(epilog=examples("ngram accuracy -m en.ngram --words 20000 heldout.txt"))
@model_options(neural=True)
@text_files
@number_option("--words", "Measure only the first N words of each file.")
@no_repeat_option
@json_option
def accuracy(
    model: ModelChoice, files: tuple[str, ...], no_repeat: bool, as_json: bool, **how: Any
) -> None:
    """Measure how often the next word is suggested, and the keystrokes saved."""
    result = model.keyboard().accuracy(files, repeat=not no_repeat, **how)
    rows = [
        ("words", f"{result.words:,}"),
        ("top-1", f"{result.top1:.2f}%"),
        ("top-3", f"{result.top3:.2f}%"),
        ("keystrokes saved", f"{result.keystroke_savings:.2f}%"),
    ]
    output.write_result(as_json, asdict(result), output.aligned(rows))
