"""The list of commands. Only the command that runs is imported, so that it starts quickly."""

from copy import copy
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
    "emoji": "assisting",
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
    "site": "serving",
    "lsp": "editing",
    "ibus": "desktop",
    "report": "reporting",
    "topics": "topics",
    "merge": "building",
    "compact": "converting",
    "export": "converting",
    "import": "converting",
}


def _refuse_repeats(command: click.Command, parent: click.Context, args: list[str]) -> None:
    """Refuse two values for an option that takes one, of which click would keep only the last."""
    context = click.Context(command, parent, command.name, resilient_parsing=True)
    single = [
        each for each in command.params if isinstance(each, click.Option) and not each.multiple
    ]
    gathering = copy(command)
    gathering.params = [copy(each) for each in command.params]
    for each in gathering.params:
        each.multiple = isinstance(each, click.Option)
    values, rest, _ = gathering.make_parser(context).parse_args(list(args))
    for option in single:
        given = list(dict.fromkeys(values.get(option.name or "", ())))
        if given[1:] and option.is_flag:
            alike = (each for each in single if each.name == option.name)
            flags = [flag for each in alike for flag in each.opts + each.secondary_opts]
            raise click.UsageError(f"only one of {' and '.join(flags)} can hold; give one", context)
        if given[1:]:
            flags, shown = option.opts, " and ".join(map(repr, given))
            raise click.UsageError(
                f"{'/'.join(flags)} takes one value, but was given {shown}; give it once", context
            )
    if (
        isinstance(command, click.Group)
        and rest
        and (inner := command.get_command(context, rest[0]))
    ):
        _refuse_repeats(inner, context, rest[1:])


class _Commands(click.Group):
    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:  # else a shell is only asking for completions
            _refuse_repeats(command, ctx, rest)
        return name, command, rest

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
