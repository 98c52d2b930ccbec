"""Commands that write a model."""

import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import (
    Command,
    examples,
    json_option,
    languages_option,
    list_option,
    masking_options,
    text_files,
)
from ngram.cli.progress import progress_bar
from ngram.cli.stopping import Stopped
from ngram.display import ngram_rows, size_in_units

if TYPE_CHECKING:
    from ngram.training.pipeline import BuildSummary, Job

compact_option = click.option(
    "--compact",
    is_flag=True,
    help="Write a smaller file, which gives the same answers more slowly.",
)
output_option = click.option(
    "-o", "--output", "path", required=True, metavar="MODEL", help="The file to write."
)

block_file_option = list_option(
    "--block-file", "FILE", "Mask the words or phrases in FILE, one a line."
)

units_option = click.option(
    "--units",
    metavar="characters|FILE",
    help="Split words into characters, or into the subwords of a SentencePiece model.",
)

cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Run on a Dask scheduler's workers, or on `local` ones."
)


def shaping_options(command: Command) -> Command:
    """Add the options that smooth, prune and limit a model."""
    options = [
        click.option(
            "--smoothing",
            type=click.Choice(["stupid-backoff", "kneser-ney"]),
            help="How to estimate probabilities. A build defaults to stupid-backoff. "
            "Kneser-Ney predicts better.",
        ),
        click.option(
            "--prune",
            metavar="0,0,1",
            help="Drop n-grams seen this often or less. Give a number for each order.",
        ),
        click.option(
            "--max-size",
            metavar="SIZE",
            help="Keep the most useful n-grams that fit this size, such as 5MB.",
        ),
        compact_option,
        click.option(
            "--vocab-size", type=int, metavar="N", help="Keep only the N commonest words."
        ),
        click.option(
            "--min-count", type=int, metavar="N", help="Keep only words seen at least N times."
        ),
    ]
    for option in reversed(options):
        command = option(command)
    return command


def memory_options(command: Command) -> Command:
    """Add --threads, --memory and --temp-dir."""
    threads = click.option(
        "--threads",
        type=int,
        metavar="N",
        help="How many threads to use. Default: one for each core.",
    )
    memory = click.option(
        "--memory",
        metavar="SIZE",
        help="The most memory to use, such as 1GB. Default: a safe share of what is free.",
    )
    temp_dir = click.option(
        "--temp-dir",
        metavar="DIR",
        help="Where to keep data that does not fit in memory. Default: $TMPDIR.",
    )
    return threads(memory(temp_dir(command)))


@click.command(
    epilog=examples(
        "ngram build blogs.txt news.txt twitter.txt -o en.ngram",
        "ngram build Coursera-SwiftKey.zip --include 'final/en_US/*' -o en.ngram",
        "ngram build novels/ --paragraphs --order 4 --holdout 0.05 -o novels.ngram",
        "ngram build corpus.txt --smoothing kneser-ney --order 4 --max-size 5MB -o phone.ngram",
        "ngram build blogs.txt news.txt --preset best --by-source -o best.ngram",
        "ngram build notes.txt --word-list en -o notes.ngram",
        "cut -f2 messages.tsv | ngram build - -o messages.ngram",
    )
)
@output_option
@click.option(
    "--preset",
    type=click.Choice(["accurate", "best"]),
    help="Build a slower, larger model that predicts better. `best` trains a network for minutes.",
)
@click.option(
    "--epochs",
    type=float,
    metavar="N",
    help="How often `--preset best` reads the text. Default: more often for a shorter text.",
)
@click.option(
    "--device", metavar="NAME", help="Where `--preset best` trains. Default: a GPU, or else cpu."
)
@click.option(
    "--order", type=int, metavar="N", help="The longest n-gram, 1 to 20. Default: 3; 4 in a preset."
)
@shaping_options
@click.option(
    "--by-source", is_flag=True, help="Keep each source's counts apart. Name one with LABEL=FILE."
)
@units_option
@click.option(
    "--tokenized", is_flag=True, help="Take each line as a sentence, and only split it on spaces."
)
@click.option(
    "--paragraphs", is_flag=True, help="For wrapped text: only a blank line counts as a line end."
)
@languages_option(
    "--language",
    "The language of the abbreviations and profanity list. Default: the word list's, or en.",
)
@languages_option("--word-list", "Add a language's common words, such as en or de.")
@click.option(
    "--counts", multiple=True, metavar="FILE", help="Add a table of words or n-grams with counts."
)
@partial(text_files, required=False)
@click.option(
    "--sample", type=float, metavar="FRACTION", help="Use this share of each file's lines."
)
@click.option("--seed", type=int, metavar="N", help="The seed that picks the lines for --sample.")
@click.option(
    "--holdout",
    type=float,
    metavar="FRACTION",
    help="Keep back this share of lines, and report perplexity on them.",
)
@block_file_option
@masking_options
@memory_options
@cluster_option
@json_option
def build(files: tuple[str, ...], path: str, as_json: bool, **flags: Any) -> None:
    """Build a model from text, tables of counts or a word list.

    Each FILE is plain text, gz, bz2, xz, zst, a zip or tar, a folder, or - for standard input.
    """
    from ngram.training.building import files_job
    from ngram.training.runtime.memory import favour_speed

    if not flags["memory"]:
        favour_speed()
    flags["counts"] = flags["counts"] or None
    if not (files or flags["word_list"] or flags["counts"]):
        raise click.UsageError("Missing argument 'FILE...'; give text, --counts or --word-list.")
    write_model(partial(files_job, files or None), path, as_json, flags)


@click.command(
    epilog=examples(
        "ngram merge old.ngram new.ngram -o all.ngram",
        "ngram merge all.ngram --smoothing kneser-ney --max-size 5MB -o phone.ngram",
    )
)
@click.argument("models", nargs=-1, required=True, metavar="MODEL...")
@output_option
@shaping_options
@memory_options
@cluster_option
@json_option
def merge(models: tuple[str, ...], path: str, as_json: bool, **flags: Any) -> None:
    """Add models together, as if their texts had been counted in one build.

    The models must be unpruned, have their whole vocabulary, and share one order and the same text
    settings.
    """
    from ngram.store.file import ModelFile
    from ngram.training.merging import merge_job

    def job(flags: dict[str, Any]) -> "Job":
        folder = flags.get("temp_dir")
        return merge_job([ModelFile.open_copy(each, folder) for each in models], flags)

    write_model(job, path, as_json, flags)


def write_model(
    job: "Callable[[dict[str, Any]], Job]", path: str, as_json: bool, flags: dict[str, Any]
) -> None:
    """Run a job with a progress bar, and report on the model that it makes."""
    with _telling_if_written(path):
        from ngram.inputs.corpus import SkippedWarning
        from ngram.training.pipeline import run_to_file

        warnings.simplefilter("ignore", SkippedWarning)  # the summary lists them
        given = {name: value for name, value in flags.items() if value is not None}
        with progress_bar() as progress:
            summary = run_to_file(job(given), path, progress)
    if as_json:
        from ngram.inputs.coverage import Ledger

        totals = Ledger.current.get(Ledger()).totals()
        read = {format: asdict(each) for format, each in totals.items()}
        output.write_json(asdict(summary) | {"read": read})
    for line in _describe(summary, path):
        output.say(line)
    if flags.get("holdout") and not summary.holdout:
        output.say("No words were held out; for a perplexity, give more text or raise --holdout.")


@contextmanager
def _telling_if_written(path: str) -> Iterator[None]:
    """If a signal stops the command, say whether the model was written."""

    def inode() -> int | None:
        return os.stat(path).st_ino if os.path.exists(path) else None

    before = inode()
    try:
        yield
    except Stopped as stop:
        if inode() != before:
            stop.outcome = f"{path} was written in full"
        else:
            stop.outcome = "no model was written" if before is None else f"{path} is unchanged"
        raise


def _describe(summary: "BuildSummary", path: str) -> Iterator[str]:
    yield from (f"Read {name}" for name in summary.files)
    yield from (f"Skipped {name}, which is {kind}" for name, kind in summary.skipped.items())
    yield f"Wrote {path}"
    size = "tokens" if summary.words is None else "words"
    totals = {name: getattr(summary, name) for name in (size, "sentences", "vocabulary")}
    rows = [
        *((name, f"{count:,}") for name, count in totals.items() if count is not None),
        *ngram_rows(summary.ngrams),
        ("size", size_in_units(summary.bytes)),
        ("time", f"{summary.seconds:.2f} s"),
    ]
    yield from (f"  {line}" for line in output.aligned(rows))
    if summary.holdout:
        yield "On the held-out text"
        yield from (f"  {line}" for line in output.aligned(output.perplexity_rows(summary.holdout)))
