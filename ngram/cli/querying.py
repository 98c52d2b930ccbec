"""Commands that put questions to a model."""

import math
import sys
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import click

from ngram.cli import output
from ngram.cli.options import (
    decoding_options,
    examples,
    json_option,
    model_option,
    open_model,
    text_files,
)


@click.command(
    epilog=examples(
        'ngram predict -m en.ngram "i want to"',
        'ngram predict -m en.ngram -k 10 --json "thanks for the"',
        "ngram predict -m en.ngram - < contexts.txt",
    )
)
@model_option
@click.argument("words", nargs=-1, required=True, metavar="TEXT")
@click.option(
    "-k", type=click.IntRange(min=1), default=3, metavar="N", help="How many words. Default: 3."
)
@decoding_options
@json_option
def predict(
    model_path: str | None, words: tuple[str, ...], k: int, as_json: bool, **decoding: str
) -> None:
    """Print the likeliest next words, best first.

    With - for TEXT, answer each line of standard input with a line of tab-separated words.
    """
    model = open_model(model_path)
    interactive = words == ("-",)
    contexts: Iterable[str] = [" ".join(words)]
    if interactive:
        from ngram.text.files import standard_input_lines

        contexts = standard_input_lines(**decoding)
    for text in contexts:
        if as_json:
            suggestions = [
                {"word": each.word, "score": each.score, "order": each.order}
                for each in model.rank(text, k=k)
            ]
            output.write_json({"suggestions": suggestions})
        else:
            best = model.predict(text, k=k)
            output.write_lines(["\t".join(best)] if interactive else best)
        sys.stdout.flush()


@click.command(
    epilog=examples(
        "ngram perplexity -m en.ngram heldout.txt",
        "ngram perplexity -m en.ngram --json heldout/",
    )
)
@model_option
@text_files
@json_option
def perplexity(
    model_path: str | None, files: tuple[str, ...], as_json: bool, **reading: Any
) -> None:
    """Measure how well a model predicts a text.

    Lower is better. Figures can be compared only between models with the same vocabulary.
    """
    result = open_model(model_path).perplexity(files, **reading)
    if as_json:
        output.write_json(asdict(result))
    else:
        output.write_lines(output.aligned(output.perplexity_rows(result)))


@click.command(
    epilog=examples(
        "ngram score -m en.ngram crawl.txt",
        "ngram score -m en.ngram --perplexity crawl.txt | paste - crawl.txt | sort -g",
    )
)
@model_option
@text_files
@click.option("--perplexity", "as_perplexity", is_flag=True, help="Print perplexities instead.")
@json_option
def score(
    model_path: str | None,
    files: tuple[str, ...],
    as_perplexity: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print the log10 probability of each line.

    Output line i belongs to input line i. A line without words gives nan, or null in JSON.
    """
    for batch in open_model(model_path).score_files(files, **reading):
        if as_json:
            for row in zip(*(column.tolist() for column in batch), strict=True):
                values = (None if math.isnan(value) else value for value in row)
                output.write_json(dict(zip(batch._fields, values, strict=True)))
        else:
            column = batch.perplexity if as_perplexity else batch.log10
            output.write_lines(map("{:.6f}".format, column.tolist()))
