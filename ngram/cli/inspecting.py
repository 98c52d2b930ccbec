"""Commands that show what a model holds, and how it reads."""

from collections.abc import Iterator, Mapping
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
from ngram.display import ngram_rows, size_in_units


@click.command(
    epilog=examples(
        "ngram counts -m en.ngram --order 2 --top 20",
        "ngram counts -m en.ngram --order 3 > trigrams.tsv",
    )
)
@model_options(mix=False)
@click.option(
    "--order",
    type=int,
    required=True,
    metavar="N",
    help="The length of the n-grams: 1 for words, 2 for pairs and so on.",
)
@number_option("--top", "Print only the N commonest n-grams.", least=0)
@click.option(
    "--raw",
    is_flag=True,
    help="Add no apostrophes, which makes the output unsafe for spreadsheets.",
)
@json_option
def counts(model: ModelChoice, order: int, top: int | None, raw: bool, as_json: bool) -> None:
    """Print an n-gram table, commonest first.

    Each line is an n-gram, a tab and its count. An n-gram that a spreadsheet would take for a
    formula, or rewrite as a number, gets a leading apostrophe.
    """
    from ngram.inputs.count_tables import as_text

    table = model.single().iter_ngrams(order, top=top)
    if as_json:
        output.write_json_list({"tokens": tokens, "count": count} for tokens, count in table)
        return
    cell = str if raw else as_text
    output.write_lines(f"{cell(' '.join(tokens))}\t{count}" for tokens, count in table)


@click.command(
    epilog=examples(
        "ngram tokenize -m en.ngram letter.txt",
        "echo 'Dr. Oak paid $3.50. Thanks!' | ngram tokenize -",
    )
)
@model_options()
@text_files
@json_option
def tokenize(model: ModelChoice, files: tuple[str, ...], as_json: bool, **reading: Any) -> None:
    """Print text as a model reads it, with one sentence on each line."""
    sentences = model.counted().sentences(files, **reading)
    if as_json:
        output.write_json_list(sentences)
    else:
        output.write_lines(map(" ".join, sentences))


@click.command(epilog=examples("ngram info en.ngram", "ngram info --json en.ngram"))
@click.argument("model_path", metavar="MODEL")
@json_option
def info(model_path: str, as_json: bool) -> None:
    """Show a model's size and the options that built it."""
    from ngram.public.api import load

    fields = load(model_path).info()
    output.write_result(as_json, fields, output.aligned(_rows(fields)))


def _rows(fields: Mapping[str, Any]) -> Iterator[tuple[str, str]]:
    for name, value in fields.items():
        if name == "ngrams":
            yield from ngram_rows(value)
        elif name == "bytes":
            yield "size", size_in_units(value)
        elif name in ("vocabulary", "words", "tokens", "sentences") and value is not None:
            yield name, f"{value:,}"
        else:
            yield name.replace("_", "-"), _shown(value)


def _shown(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)
