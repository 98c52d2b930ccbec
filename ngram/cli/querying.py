"""Commands that put questions to a model."""

import math
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import asdict
from typing import Any

import click

import ngram
from ngram.cli import output
from ngram.cli.options import (
    Command,
    ModelChoice,
    decoding_options,
    examples,
    json_option,
    model_options,
    text_files,
)
from ngram.keyboard.suggestion import Suggestion

no_correct_option = click.option(
    "--no-correct", is_flag=True, help="Offer only words that start exactly as typed."
)

no_repeat_option = click.option(
    "--no-repeat",
    is_flag=True,
    help="Leave out words that were offered before the last letter was typed.",
)

after_option = click.option(
    "--after", default="", metavar="TEXT", help="The text to the right of the caret."
)

k_option = click.option(
    "-k",
    type=click.IntRange(min=1),
    default=3,
    metavar="N",
    help="How many suggestions to print. Default: 3.",
)

source_option = click.option(
    "--source", metavar="LABEL", help="Write as this source. Default: infer it from the text."
)

index_option = click.option(
    "--index", is_flag=True, help="Build an index, which takes memory but speeds up a large text."
)


def scoring_model(choice: ModelChoice, index: bool) -> "ngram.Model | ngram.Mix":
    if not (index and choice.paths):
        return choice.counted()
    models = [ngram.load(path, index=True) for path in choice.paths]
    return ngram.mix(models, choice.weights) if models[1:] else models[0]


def text_options(command: Command) -> Command:
    """Add the model's options, the source, and what `answer_each` takes."""
    words = click.argument("words", nargs=-1, required=True, metavar="TEXT")
    asking = words(source_option(decoding_options(json_option(command))))
    return model_options(neural=True)(asking)


def query_options(command: Command) -> Command:
    """Add the model's options, and what `answer` takes."""
    return text_options(k_option(after_option(command)))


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
        if as_json:
            output.write_json(document)
        else:
            output.write_lines(["\t".join(items)] if interactive else items)
        sys.stdout.flush()


def answer(
    suggest: Callable[..., list[Suggestion]],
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
@query_options
def predict(model: ModelChoice, **query: Any) -> None:
    """Print the likeliest next words, best first.

    With - for TEXT, answer each line of standard input with a line of tab-separated words.
    """
    answer(model.keyboard().rank, ("word", "score", "order"), **query)


@click.command(
    epilog=examples(
        "ngram perplexity -m en.ngram heldout.txt",
        "ngram perplexity -m en.ngram --json heldout/",
    )
)
@model_options()
@text_files
@index_option
@json_option
def perplexity(
    model: ModelChoice, files: tuple[str, ...], index: bool, as_json: bool, **reading: Any
) -> None:
    """Measure how well a model predicts a text.

    Lower is better. For models with different vocabularies, use `ngram compare`.
    """
    result = scoring_model(model, index).perplexity(files, **reading)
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
@model_options()
@text_files
@click.option("--perplexity", "as_perplexity", is_flag=True, help="Print perplexities instead.")
@index_option
@json_option
def score(
    model: ModelChoice,
    files: tuple[str, ...],
    as_perplexity: bool,
    index: bool,
    as_json: bool,
    **reading: Any,
) -> None:
    """Print the log10 probability of each line.

    Each input line gives one output line. A line without words gives nan, or null in JSON.
    """
    for batch in scoring_model(model, index).score_files(files, **reading):
        if as_json:
            for row in zip(*(column.tolist() for column in batch.values()), strict=True):
                values = (None if math.isnan(value) else value for value in row)
                output.write_json(dict(zip(batch, values, strict=True)))
        else:
            column = batch.perplexity if as_perplexity else batch.log10
            output.write_lines(map("{:.6f}".format, column.tolist()))
