"""Complete commands in a shell with click. Arguments shown as FILE or FOLDER complete as paths."""

import re

import click
from click.shell_completion import shell_complete

from ngram.errors import OptionError

# The commands take paths as plain text, so that the library checks them and words the errors.
_FILE = re.compile(r"MODEL|FILE|PAGE|PLOT|\.[a-z]")
_SHELLS = ("bash", "zsh", "fish")


def answer(command: click.Command, variable: str, request: str) -> int:
    """Print a shell's script or its completions, and return the exit status."""
    _mark_paths(command)
    if shell_complete(command, {}, "ngram", variable, request):
        choices = ", ".join(f"{shell}_source" for shell in _SHELLS)
        raise OptionError(f"{variable} is {request!r}; give one of {choices}")
    return 0


def _mark_paths(command: click.Command) -> None:
    for parameter in command.params:
        if parameter.metavar == "DIR":
            parameter.type = click.Path(file_okay=False)
        elif _FILE.search(parameter.metavar or ""):
            parameter.type = click.Path()
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            if inner := command.get_command(context, name):
                _mark_paths(inner)
