"""Commands that do what a keyboard does."""

from dataclasses import asdict
from functools import partial
from typing import Any

import click

from ngram.cli import output
from ngram.cli.options import ModelChoice, examples, json_option, model_options, text_files
from ngram.cli.querying import (
    answer,
    no_correct_option,
    no_repeat_option,
    query_options,
    source_option,
)


@click.command(
    epilog=examples(
        'ngram complete -m en.ngram "i want to e"',
        'ngram complete -m en.ngram --json "see you tomorow"',
    )
)
@query_options
@no_correct_option
@no_repeat_option
def complete(model: ModelChoice, no_correct: bool, no_repeat: bool, **query: Any) -> None:
    """Print whole words for the word being typed; after a space, the next word.

    With - for TEXT, answer each line of standard input with a line of tab-separated words.
    """
    suggest = partial(model.keyboard().suggest, correct=not no_correct, repeat=not no_repeat)
    answer(suggest, ("word", "score", "order", "start", "kind"), **query)


@click.command(epilog=examples('ngram generate -m en.ngram "i want to" --words 30 --seed 1'))
@model_options(neural=True)
@click.argument("start", nargs=-1, metavar="[TEXT]")
@click.option(
    "--words",
    type=click.IntRange(min=0),
    default=20,
    metavar="N",
    help="How many words to write. Default: 20.",
)
@click.option("--seed", type=int, metavar="N", help="The same seed gives the same text.")
@source_option
@json_option
def generate(model: ModelChoice, start: tuple[str, ...], as_json: bool, **how: Any) -> None:
    """Continue a text with sampled words."""
    text = model.keyboard().generate(" ".join(start), **how)
    if as_json:
        output.write_json({"text": text})
    else:
        output.write_lines([text])


@click.command(epilog=examples("ngram accuracy -m en.ngram --words 20000 heldout.txt"))
@model_options(neural=True)
@text_files
@click.option(
    "--words",
    type=click.IntRange(min=1),
    metavar="N",
    help="Measure only the first N words of each file.",
)
@no_repeat_option
@json_option
def accuracy(
    model: ModelChoice, files: tuple[str, ...], no_repeat: bool, as_json: bool, **how: Any
) -> None:
    """Measure how often the next word is suggested, and the keystrokes saved."""
    result = model.keyboard().accuracy(files, repeat=not no_repeat, **how)
    if as_json:
        output.write_json(asdict(result))
        return
    rows = [
        ("words", f"{result.words:,}"),
        ("top-1", f"{result.top1:.2f}%"),
        ("top-3", f"{result.top3:.2f}%"),
        ("keystrokes saved", f"{result.keystroke_savings:.2f}%"),
    ]
    output.write_lines(output.aligned(rows))
