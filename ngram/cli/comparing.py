"""The command that measures several models on one text."""

from typing import Any

import click

from ngram.cli import output
from ngram.cli.options import examples, json_option, number_option, reading_options
from ngram.cli.progress import progress_bar
from ngram.cli.querying import no_repeat_option

_TEXT = "--text"


class _WithSeveralTexts(click.Command):
    """A command whose `--text` takes several values, which click has no option for."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        stop = args.index("--") if "--" in args else len(args)
        spelled: list[str] = []
        in_texts = False
        for each in args[:stop]:
            if each.startswith("-") and each != "-":
                in_texts = each.partition("=")[0] == _TEXT
            elif in_texts and spelled[-1] != _TEXT:
                spelled.append(_TEXT)
            spelled.append(each)
        return super().parse_args(ctx, spelled + args[stop:])


@click.command(
    cls=_WithSeveralTexts,
    options_metavar="",
    epilog=examples(
        "ngram compare small.ngram full.ngram --text heldout.txt",
        "ngram compare *.ngram --text heldout/ --words 20000 -o accuracy.png",
    ),
)
@click.argument("models", nargs=-1, metavar="MODEL... --text FILE... [OPTIONS]")
@click.option(
    _TEXT,
    "files",
    multiple=True,
    required=True,
    metavar="FILE...",
    help="The text to measure on, which no model should have been built from.",
)
@click.option(
    "-o",
    "--output",
    "path",
    metavar="PLOT",
    help="Also plot accuracy against size, as .png, .svg or .pdf.",
)
@number_option("--words", "Measure typing on only the first N words of each file.")
@no_repeat_option
@reading_options
@json_option
def compare(
    models: tuple[str, ...],
    files: tuple[str, ...],
    path: str | None,
    no_repeat: bool,
    as_json: bool,
    **how: Any,
) -> None:
    """Measure several models on one text.

    Prints each model's size, perplexity, unknown words, top-1 and top-3 accuracy, keystrokes saved,
    and microseconds for a prediction. Perplexity is measured over all the words that any of the
    models knows.
    """
    from ngram.comparison import measuring

    if not models:
        raise click.UsageError("there is no model to compare; name the models before --text")
    if path is not None:
        from ngram.comparison.plot import check_plot_output

        check_plot_output(path)
    with progress_bar() as progress:
        result = measuring.compare(models, files, repeat=not no_repeat, progress=progress, **how)
    fields = {**vars(result), "models": [each._asdict() for each in result]}
    output.write_result(as_json, fields, [str(result)])
    if path is not None:
        result.plot(path)
        output.say(f"Wrote {path}")
