"""The command that tells which source a text resembles."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import (
    ModelChoice,
    examples,
    json_option,
    model_options,
    number_option,
    reading_options,
)
from ngram.display import text_table
from ngram.errors import InputError, OptionError

if TYPE_CHECKING:
    from ngram.identify.confusion import Identification

_FILE_NAME = re.compile(
    r"(?i)(~|\.\.?)?/\S+|\S+\.(txt|text|md|csv|tsv|tab|jsonl|ndjson|zip|gz|bz2|xz|zst)"
)
_OTHER_READINGS = "(--file asks about a whole file; --text takes the argument as text)"


@click.command(
    epilog=examples(
        'ngram identify -m en.ngram "lol see you there"',
        "ngram identify -m en.ngram - < lines.txt",
        "ngram identify -m authors.ngram --file unsigned.txt",
        "ngram identify -m en.ngram test/blogs.txt test/news.txt",
        "ngram identify -m authors.ngram --passage-words 100 austen=emma.txt bronte=villette.txt",
    )
)
@model_options(mix=False)
@click.argument("arguments", nargs=-1, required=True, metavar="TEXT | [LABEL=]FILE...")
@click.option("--text", is_flag=True, help="The arguments are text, whatever they look like.")
@click.option("--file", is_flag=True, help="The arguments are files: identify each as a whole.")
@click.option("--test", is_flag=True, help="The arguments are labelled test files.")
@number_option(
    "--passage-words",
    "Test on passages of N words. Default: lines, or paragraphs for a --paragraphs model.",
)
@number_option(
    "--top", "How many distinctive n-grams a test lists for each label. Default: 10.", least=0
)
@reading_options
@json_option
def identify(
    model: ModelChoice,
    arguments: tuple[str, ...],
    text: bool,
    file: bool,
    test: bool,
    as_json: bool,
    passage_words: int | None,
    top: int | None,
    **reading: Any,
) -> None:
    """Tell which source or author a text resembles.

    The model must be built with --by-source. With - for TEXT, answer each line of standard input
    with the likeliest label and its probability; with --column too, each row of a table.

    Given test files, as LABEL=FILE or named after their labels, print accuracy, the confusion
    matrix, precision, recall, F1 and the most telling n-grams.
    """
    testing = {"passage_words": passage_words, "top": top}
    how: dict[str, Any] = {name: value for name, value in testing.items() if value is not None}
    test = test or bool(how)
    if text + file + test > 1:
        raise click.UsageError(
            "give only one of --text, --file and --test (which --passage-words and --top imply)"
        )
    opened = model.single()
    identifier = opened.identifier
    if file:
        for path in arguments:
            answer, name = identifier.identify_files(path, **reading), click.format_filename(path)
            line = f"{_best(answer)}\t{name if name.isprintable() else repr(name)}"
            output.write_result(as_json, {"file": name, "sources": answer}, [line])
    elif arguments == ("-",) and not (text or test):
        from ngram.inputs.corpus import Corpus, standard_input_lines

        for line in standard_input_lines(Corpus("-", **reading), opened.file.metadata.text):
            answer = identifier.identify(line)
            output.write_result(as_json, answer, [_best(answer)])
            sys.stdout.flush()
    elif test or (not text and _are_files(arguments, opened.sources)):
        try:
            result = identifier.evaluate(arguments, **how, **reading)
        except (InputError, OptionError) as error:
            if test or len(arguments) > 1 or "=" in arguments[0]:
                raise
            raise type(error)(f"{error} {_OTHER_READINGS}") from None
        if not test and all(argument.isalpha() for argument in arguments):
            output.say(f"Read {' '.join(arguments)} as test files {_OTHER_READINGS}.")
        output.write_result(as_json, asdict(result), _report(result))
    elif reading["column"] or reading["format"]:
        flag = "--column" if reading["column"] else "--format"
        raise click.UsageError(f"{flag} is for files or -, but the arguments are text")
    else:
        answer = identifier.identify(" ".join(arguments))
        rows = ((label, f"{probability:.4f}") for label, probability in answer.items())
        output.write_result(as_json, answer, output.aligned(rows))


def _are_files(arguments: Sequence[str], labels: Sequence[str]) -> bool:
    """Tell whether the arguments look like file names, even misspelt ones."""

    def is_file(argument: str) -> bool:
        label, equals, path = argument.partition("=")
        if equals and (label in labels or os.path.exists(os.path.expanduser(path))):
            return True
        in_folder = " " not in argument and os.path.isdir(os.path.dirname(argument))
        return in_folder or os.path.exists(argument) or bool(_FILE_NAME.fullmatch(argument))

    files = [argument for argument in arguments if is_file(argument)]
    if 0 < len(files) < len(arguments):
        other = next(argument for argument in arguments if argument not in files)
        raise click.UsageError(
            f"{files[0]!r} looks like a file and {other!r} does not; add --text, --file or --test"
        )
    return bool(files)


def _best(answer: dict[str, float]) -> str:
    label, probability = next(iter(answer.items()))
    return f"{label}\t{probability:.4f}"


def _report(result: "Identification") -> list[str]:
    def percent(share: float | None) -> str:
        return "-" if share is None else f"{share:.2f}%"

    matrix = [[label, *(f"{n:,}" for n in row.values())] for label, row in result.confusion.items()]
    scores = [
        [label, f"{each.items:,}", *map(percent, (each.precision, each.recall, each.f1))]
        for label, each in result.labels.items()
    ]
    lines = [
        *output.aligned([("items", f"{result.items:,}"), ("accuracy", percent(result.accuracy))]),
        "",
        *text_table([["true \\ answer", *result.confusion], *matrix]),
        "",
        *text_table([["label", "items", "precision", "recall", "F1"], *scores]),
    ]
    telling = [(label, ", ".join(found)) for label, found in result.telling.items() if found]
    return [*lines, "", "most telling n-grams", *output.aligned(telling)] if telling else lines
