"""The command that describes a corpus."""

from typing import Any

import click

from ngram.cli import output
from ngram.cli.building import build, memory_options
from ngram.cli.options import examples, json_option, lemmas_option, text_files
from ngram.cli.progress import progress_bar

_SCANNING = {
    "tokenized",
    "paragraphs",
    "language",
    "block",
    "block_file",
    "allow",
    "keep_profanity",
}


@click.command(
    params=[option for option in build.params if option.name in _SCANNING],
    epilog=examples(
        "ngram report blogs.txt news.txt twitter.txt -o report.html",
        "ngram report austen=austen/ bronte=bronte/ --paragraphs -o novels.html",
    ),
)
@click.option(
    "-o",
    "--output",
    "path",
    default="report.html",
    show_default=True,
    metavar="PAGE",
    help="The HTML file to write, or - for standard output.",
)
@lemmas_option
@text_files
@memory_options
@json_option
def report(files: tuple[str, ...], path: str, lemmas: bool, as_json: bool, **flags: Any) -> None:
    """Describe a corpus in one HTML page.

    Each file is a source, named after the file without its suffix. Write LABEL=FILE or LABEL=FOLDER
    to name and group sources.
    """
    from ngram.errors import OptionError, needs_extra
    from ngram.training.options import BuildOptions

    if as_json and path == "-":
        raise OptionError("--json and `-o -` would both write to standard output; give one")
    options = BuildOptions(**{name: value for name, value in flags.items() if value is not None})
    with needs_extra("analysis"):
        from ngram.analysis.report.page import write_report

    with progress_bar() as progress:
        result = write_report(files, path, options, progress, lemmas)
    if as_json:
        output.write_json(result.as_json())
    output.say(f"Wrote {'the page to standard output' if path == '-' else path}")
    sizes = (
        (label, output.counted(each.words, each.unit)) for label, each in result.sources.items()
    )
    for line in output.aligned(sizes):
        output.say(f"  {line}")
