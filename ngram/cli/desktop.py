"""The command that types on the Linux desktop."""

import os
import sys
from contextlib import ExitStack
from functools import partial

import click

from ngram.cli.options import ModelChoice, examples, model_options
from ngram.cli.output import say
from ngram.cli.querying import no_repeat_option
from ngram.errors import needs_extra


@click.command(
    epilog=examples("ngram ibus -m en.ngram", "ngram ibus -m en.ngram --personal me.db --install")
)
@model_options(neural=True)
@click.option("--personal", metavar="FILE", help="Learn the sentences you type, in this file.")
@no_repeat_option
@click.option("--install", is_flag=True, help="Have the desktop start it, with these options.")
def ibus(model: ModelChoice, personal: str | None, no_repeat: bool, install: bool) -> None:
    """Suggest words in the programs of a Linux desktop, as an IBus input method."""
    with needs_extra("ibus"):
        from ngram.ibus import component, engine
    from ngram.keyboard.keyboard import Keyboard
    from ngram.public.personal import Personal
    from ngram.text.units import require_words

    keyboard: Keyboard = model.keyboard()
    require_words(keyboard.predictor.scanner.settings, "an input method")
    with ExitStack() as stack:
        if personal is not None:
            keyboard = stack.enter_context(Personal(keyboard, personal))
        if install:
            for path in component.install(_command(model, personal) + ["--no-repeat"] * no_repeat):
                say(f"Wrote {path}")
            say("Log out and in again, and then add ngram to your input sources.")
        else:
            ready = partial(say, "Ready. Switch to it with `ibus engine ngram`.")
            engine.run(keyboard, not no_repeat, ready)


def _command(model: ModelChoice, personal: str | None) -> list[str]:
    """Write the options out, so that they mean the same in any folder and environment."""
    words = [sys.executable, "-P", "-m", "ngram", "ibus"]
    for path in model.paths or filter(None, [os.environ.get("NGRAM_MODEL")]):
        words += "-m", os.path.abspath(path)
    if model.weights:
        words += "--weights", ",".join(map(str, model.weights))
    words += ["--fixed-weights"] * (not model.follow) + ["--neural"] * model.neural
    if name := model.network:
        words += "--neural-model", os.path.abspath(name) if os.path.exists(name) else name
    if personal is not None:
        words += "--personal", os.path.abspath(personal)
    return words
