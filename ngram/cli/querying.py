"""Commands that predict and score, and the options of every command that suggests words."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import (
    ModelChoice,
    decoding_options,
    examples,
    json_option,
    model_options,
    number_option,
    stacked,
    text_files,
)

if TYPE_CHECKING:
    from ngram.keyboard.keyboard import Keyboard
    from ngram.keyboard.suggestion import Suggestion

no_repeat_option = click.option(
    "--no-repeat",
    is_flag=True,
    help="Leave out words that were offered before the last letter was typed.",
)
after_option = click.option(
    "--after", default="", metavar="TEXT", help="The text to the right of the caret."
)
k_option = number_option("-k", "How many suggestions to print.", default=3)
source_option = click.option(
    "--source", metavar="LABEL", help="Write as this source. Default: infer it from the text."
)
index_option = click.option(
    "--index/--no-index",
    default=None,
    help="Build an index, which takes memory but speeds up a large text. Default: if it pays.",
)
text_options = stacked(
    model_options(neural=True),
    click.argument("words", nargs=-1, required=True, metavar="TEXT"),
    source_option,
    decoding_options,
    json_option,
)
predict_options = stacked(text_options, k_option, after_option)
emoji_options = stacked(
    model_options(neural=True),
    click.argument("words", nargs=-1, required=True, metavar="TEXT"),
    k_option,
    decoding_options,
    json_option,
)
complete_options = stacked(
    predict_options,
    click.option(
        "--no-correct", is_flag=True, help="Offer only words that start exactly as typed."
    ),
    no_repeat_option,
)


def answer_each(
    ask: Callable[[str], tuple[object, list[str]]],
    words: tuple[str, ...],
    as_json: bool,
    **decoding: str,
) -> None:
    """Print what `ask` returns for a text, or for each line of standard input."""
    interactive = words == ("-",)
    contexts: Iterable[str] = [" ".join(words)]
    if interactive:
        from ngram.inputs.corpus import Corpus, standard_input_lines

        contexts = standard_input_lines(Corpus("-", **decoding))
    for text in contexts:
        document, items = ask(text)
        output.write_result(as_json, document, ["\t".join(items)] if interactive else items)
        sys.stdout.flush()


def print_emoji(keyboard: "Keyboard", k: int, **how: Any) -> None:
    def ask(text: str) -> tuple[object, list[str]]:
        found = keyboard.emoji(text, k)
        return {"emoji": found}, found

    answer_each(ask, **how)


def print_predictions(keyboard: "Keyboard", **query: Any) -> None:
    _print_suggestions(keyboard.rank, ("word", "score", "order"), **query)


def print_completions(
    keyboard: "Keyboard", no_correct: bool, no_repeat: bool, **query: Any
) -> None:
    suggest = partial(keyboard.suggest, correct=not no_correct, repeat=not no_repeat)
    _print_suggestions(suggest, ("word", "score", "order", "start", "kind"), **query)


def _print_suggestions(
    suggest: Callable[..., "list[Suggestion]"],
    fields: Sequence[str],
    k: int,
    source: str | None,
    after: str,
    **how: Any,
) -> None:
    """Print the suggestions for a text, or for each line of standard input."""

    def ask(text: str) -> tuple[object, list[str]]:
        found = suggest(text, k, source=source, after=after)
        rows = [{field: getattr(each, field) for field in fields} for each in found]
        return {"suggestions": rows}, [each.word for each in found]

    answer_each(ask, **how)


@click.command(
    epilog=examples(
        'ngram predict -m en.ngram "i want to"',
        'ngram predict -m en.ngram -k 10 --json "thanks for the"',
        'ngram predict -m en.ngram -m law.ngram --weights 0.7,0.3 "the court"',
        'ngram predict -m en.ngram "see you" --after "the morning"',
        "ngram predict -m en.ngram - < contexts.txt",
    )
)
@predict_options
def predict(model: ModelChoice, **query: Any) -> None:
    """Print the likeliest next words, best first.

    With - for TEXT, answer each line of standard input with a line of tab-separated words.
    """
    print_predictions(model.keyboard(), **query)


@click.command(
    epilog=examples(
        "ngram perplexity -m en.ngram heldout.txt",
        "ngram perplexity -m en.ngram --json heldout/",
    )
)
@model_options(neural=True)
@text_files
@index_option
@json_option
def perplexity(
    model: ModelChoice, files: tuple[str, ...], index: bool | None, as_json: bool, **reading: Any
) -> None:
    """Measure how well a model predicts a text.

    Lower is better. For models with different vocabularies, use `ngram compare`.
    """
    result = model.scorer(index, files).perplexity(files, **reading)
    output.write_result(as_json, asdict(result), output.aligned(output.perplexity_rows(result)))


@click.command(
    epilog=examples(
        "ngram score -m en.ngram crawl.txt",
        "ngram score -m en.ngram --perplexity crawl.txt | paste - crawl.txt | sort -g",
    )
)
@model_options(neural=True)
@text_files
@click.option("--perplexity", "as_perplexity", is_flag=True, help="Print perplexities instead.")
@index_option
@json_option
def score(
    model: ModelChoice,
    files: tuple[str, ...],
    as_perplexity: bool,
    index: bool | None,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print the log10 probability of each line.

    Each input line gives one output line. A line without words gives nan, or null in JSON.
    """
    for batch in model.scorer(index, files).score_files(files, **reading):
        if as_json:
            for row in zip(*(column.tolist() for column in batch.values()), strict=True):
                values = (None if math.isnan(value) else value for value in row)
                output.write_json(dict(zip(batch, values, strict=True)))
        else:
            column = batch.perplexity if as_perplexity else batch.log10
            output.write_lines(map("{:.6f}".format, column.tolist()))
