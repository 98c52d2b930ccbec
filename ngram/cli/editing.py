"""The command that editors run."""

from contextlib import closing

import click

from ngram.cli.options import ModelChoice, examples, model_options, right_words_options
from ngram.errors import needs_extra


@click.command(epilog=examples("ngram lsp -m en.ngram", "ngram lsp -m en.ngram --personal me.db"))
@model_options(neural=True)
@click.option("--personal", metavar="FILE", help="Learn what you write and save, in this file.")
@right_words_options
@click.option("--stdio", is_flag=True, hidden=True, expose_value=False)  # some editors add it
def lsp(
    model: ModelChoice, personal: str | None, ignore: list[str], dictionary: tuple[str, ...]
) -> None:
    """Suggest and correct in an editor, as a language server on standard input and output."""
    with needs_extra("lsp"):
        from ngram.lsp import transport
        from ngram.lsp.server import Server
    from ngram.lsp.session import Backend

    stdout = transport.take_stdout()
    with closing(Backend(model.keyboard(), personal, ignore, dictionary)) as backend:
        transport.run(Server(backend), stdout)
