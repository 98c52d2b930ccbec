"""The `ngram` command. Each command imports what it needs as it runs, so that it starts quickly."""

import gc
import os

import click

from ngram import __version__
from ngram.cli.building import build
from ngram.cli.converting import export, import_
from ngram.cli.inspecting import counts, info, tokenize
from ngram.cli.options import examples
from ngram.cli.process import run
from ngram.cli.querying import perplexity, predict, score


@click.group(
    commands=[build, predict, perplexity, score, counts, tokenize, info, export, import_],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog=examples(
        "ngram build blogs.txt news.txt twitter.txt -o en.ngram",
        'ngram predict -m en.ngram "i want to"',
        "ngram perplexity -m en.ngram heldout.txt",
        "ngram build --help",
    ),
)
@click.version_option(__version__, message="ngram %(version)s")
def commands() -> None:
    """Build n-gram models from text, and predict the next word."""


def main() -> None:
    """Run the command line and exit."""
    # numpy starts a BLAS thread for each core as it loads. They spin, and nothing here uses them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000)  # imports make many objects and no garbage
    run(commands)
