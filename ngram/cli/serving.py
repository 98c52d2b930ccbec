"""The commands that put a model behind the typing page."""

import stat

import click

from ngram.cli.options import (
    ModelChoice,
    default_model,
    examples,
    json_option,
    model_options,
    number_option,
)
from ngram.cli.output import say, write_json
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


@click.command(
    epilog=examples(
        "ngram site -m en.ngram -o site",
        "ngram site -m en.ngram -m de.ngram -o site",
    )
)
@model_options()
@click.option("-o", "--output", required=True, metavar="FOLDER", help="The folder to write.")
@click.option(
    "--runtime", metavar="FILE", help="The web runtime. Default: the one that `make web` built."
)
@json_option
def site(model: ModelChoice, output: str, runtime: str | None, as_json: bool) -> None:
    """Write the typing page as static files, which run the model in the browser."""
    from ngram.display import size_in_units
    from ngram.serve.site.folder import write_site

    if not output:
        raise OptionError("--output is empty; name a folder, such as site")
    models = model.load()
    sizes = write_site(models, output, weights=model.weights, follow=model.follow, runtime=runtime)
    if as_json:
        write_json({"page_bytes": sizes.page, "model_bytes": sizes.models})
    say(
        f"Wrote {output}: {size_in_units(sizes.page)} for the page, and "
        f"{size_in_units(sizes.models)} for the model. Any static host can serve it."
    )
    say(
        "Publishing it publishes the model: anyone can download it, and read runs of words from "
        "the text that it was built from."
    )
    if any(not each.file.permission_limit & stat.S_IROTH for each in models):
        say("The model's file is private, so its copy is too. A web server may need `chmod a+r`.")
