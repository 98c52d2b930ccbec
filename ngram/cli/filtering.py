"""The command that keeps the lines that a model finds likely."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import click

from ngram.cli.options import ModelChoice, examples, model_options, text_files
from ngram.cli.output import say


@click.command(
    "filter",
    epilog=examples(
        "ngram filter -m en.ngram crawl.txt.gz --max-perplexity 1000 > clean.txt",
        "ngram filter -m en.ngram posts.jsonl --column text --max-perplexity 1000 > clean.jsonl",
    ),
)
@model_options(neural=True)
@text_files
@click.option(
    "--max-perplexity",
    "most",
    type=float,
    metavar="N",
    help="Keep lines whose perplexity is at most N.",
)
@click.option(
    "--min-perplexity",
    "least",
    type=float,
    metavar="N",
    help="Keep lines whose perplexity is at least N.",
)
def filter_(
    model: ModelChoice,
    files: tuple[str, ...],
    most: float | None,
    least: float | None,
    **reading: Any,
) -> None:
    """Print the lines, or with --column the rows, whose perplexity is within the limits.

    The lines stay unchanged and in order. Those without words are dropped. To choose a limit, look
    at `ngram score --perplexity`.
    """
    if most is None and least is None:
        raise click.UsageError("Missing option '--max-perplexity'.")
    from ngram.inputs.corpus import Corpus
    from ngram.inputs.selecting import Selection
    from ngram.scoring.filtering import check_limits

    lowest, highest = least or 0, math.inf if most is None else most
    check_limits(lowest, highest)
    judge = model.scorer()

    def choose(items: Iterable[Any], key: Callable[[Any], str] | None) -> Iterator[Any]:
        return judge.filter(items, highest, min_perplexity=lowest, key=key)

    settings, selection = judge.predictor.scanner.settings, Selection(choose)
    for file in Corpus(files, **reading).files(settings, repeats=True):
        sys.stdout.buffer.writelines(selection.of(file))
    sys.stdout.buffer.flush()
    say(f"Kept {selection.kept:,} of {selection.read:,} {'rows' if reading['column'] else 'lines'}")
