"""Run a command as a process: set up its streams, and report a failure in one line."""

import io
import os
import sys
import warnings

import click

from ngram.cli.output import say
from ngram.cli.stopping import Stopped, discard_output
from ngram.errors import InputWarning, NgramError, OptionError
from ngram.system.portable import is_broken_pipe

_COMPLETION = "_NGRAM_COMPLETE"


def run(command: click.Command) -> int:
    """Run `command` on the process's arguments, and return the exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    warnings.simplefilter("default", InputWarning)
    warnings.showwarning = _note
    if sys.stdout is None:
        sys.stdout = open(os.devnull, "w")  # noqa: SIM115
    try:
        try:
            if request := os.environ.get(_COMPLETION):
                from ngram.cli.shell import answer

                return answer(command, _COMPLETION, request)
            with command.make_context("ngram", sys.argv[1:]) as context:
                command.invoke(context)
        finally:
            if not isinstance(sys.exception(), Stopped):
                sys.stdout.flush()
    except click.exceptions.Exit as request:
        return request.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except NgramError as error:
        return _fail(str(error), 2 if isinstance(error, OptionError) else 1)
    except MemoryError:
        return _fail("out of memory; try a smaller job, such as a lower --order or a --sample")
    except OSError as error:
        discard_output()
        if is_broken_pipe(error):  # the reader, such as `head`, has all that it wants
            return 0
        return _fail(f"{error.filename or 'cannot finish the output'}: {error.strerror or error}")
    return 0


def _note(message: object, *_: object, **__: object) -> None:
    say(f"Note: {message}")


def _fail(message: str, status: int = 1) -> int:
    say(f"Error: {message}")
    return status
