"""The command that serves a model."""

import click

from ngram.cli.options import ModelChoice, default_model, examples, model_options, number_option
from ngram.cli.output import say
from ngram.errors import OptionError, needs_extra


@click.command(
    epilog=examples(
        "ngram serve -m en.ngram",
        "ngram serve -m en.ngram --personal me.db",
        "ngram serve -m en.ngram --host 0.0.0.0 --port 8080",
    )
)
@model_options(neural=True)
@click.option(
    "--host", default="127.0.0.1", show_default=True, metavar="ADDRESS", help="Where to listen."
)
@number_option("--port", "0 picks a free one.", least=0, most=65535, default=8000)
@click.option("--personal", metavar="FILE", help="Learn from the typist, in this file.")
@click.option(
    "--allow-host",
    "names",
    multiple=True,
    metavar="NAME",
    help="A host name to answer to, as behind a proxy. Repeatable.",
)
def serve(
    model: ModelChoice, host: str, port: int, personal: str | None, names: tuple[str, ...]
) -> None:
    """Serve predictions over HTTP, with a page to type in."""
    import logging

    from ngram.public import starter

    with needs_extra("serve"):
        from ngram.serve import access, create_app, proof, running, secret

    if personal is not None and not access.is_loopback(host.lower()):
        raise OptionError(
            f"--personal would show your words to whoever can reach {host!r}; "
            "leave out --host, or give a loopback address"
        )
    logging.basicConfig(format="%(message)s")
    logging.getLogger("ngram.serve").setLevel(logging.INFO)
    with running.listen(host, port) as listener:
        public = not access.is_loopback(listener.getsockname()[0])
        if personal is not None:
            secret.retire_token()
        app = create_app(
            model.paths or (default_model() if starter.uses_starter() else None),
            combine=model.combine,
            personal=personal,
            hosts=None if public and not names else names,
        )
        if not (public or names):  # others may be one of several servers behind a proxy
            app.prover = proof.Prover()
        query = f"?token={app.token}" if app.token else ""
        with app.served.watching():
            running.run(
                app,
                listener,
                lambda url: say(f"Serving on {url}{query} (Ctrl-C stops it)"),
                app.prover,
            )
