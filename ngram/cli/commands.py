"""The list of commands. Only the command that runs is imported, so that it starts quickly."""

from importlib import import_module

import click

from ngram.cli.options import examples
from ngram.version import __version__

# Each command, and the module of this package that holds it.
MODULES = {
    "build": "building",
    "predict": "querying",
    "complete": "completing",
    "choose": "assisting",
    "phrases": "assisting",
    "letters": "assisting",
    "check": "correcting",
    "correct": "correcting",
    "generate": "completing",
    "accuracy": "completing",
    "identify": "identifying",
    "personal": "personal",
    "perplexity": "querying",
    "compare": "comparing",
    "score": "querying",
    "filter": "filtering",
    "counts": "inspecting",
    "tokenize": "inspecting",
    "info": "inspecting",
    "serve": "serving",
    "lsp": "editing",
    "report": "reporting",
    "topics": "topics",
    "merge": "building",
    "compact": "converting",
    "export": "converting",
    "import": "converting",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in MODULES:
            return None
        members = vars(import_module(f"{__package__}.{MODULES[cmd_name]}")).values()
        return next(
            each for each in members if isinstance(each, click.Command) and each.name == cmd_name
        )


@click.group(
    cls=_Commands,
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
