"""Commands for assistive apps: ranking choices, phrases, letters and emoji."""

from typing import Any

import click

from ngram.cli import output
from ngram.cli.options import ModelChoice, examples, json_option, model_options
from ngram.cli.querying import (
    after_option,
    answer_each,
    emoji_options,
    k_option,
    print_emoji,
    source_option,
    text_options,
)


@click.command(
    epilog=examples(
        'ngram choose -m en.ngram "i would like some" "ice cream" asphalt',
        'ngram choose -m en.ngram "see you" in on at --after "the morning"',
    )
)
@model_options(neural=True)
@click.argument("text")
@click.argument("candidates", nargs=-1, required=True, metavar="CANDIDATE...")
@after_option
@source_option
@json_option
def choose(model: ModelChoice, as_json: bool, **query: Any) -> None:
    """Rank words or phrases by how likely they are to follow TEXT.

    Each line has a candidate, a tab and its share. The best is first, and the shares sum to 1.
    """
    found = model.keyboard().choose(**query)
    rows = [{"candidate": candidate, "share": share} for candidate, share in found]
    lines = (f"{candidate}\t{share:.6f}" for candidate, share in found)
    output.write_result(as_json, {"choices": rows}, lines)


@click.command(epilog=examples('ngram phrases -m en.ngram "looking forw"'))
@text_options
@k_option
def phrases(model: ModelChoice, k: int, source: str | None, **how: Any) -> None:
    """Print phrases that go on from TEXT, or from its half-typed last word.

    With - for TEXT, answer each line of standard input with a line of tab-separated phrases.
    """
    keyboard = model.keyboard()

    def ask(text: str) -> tuple[object, list[str]]:
        found = keyboard.phrases(text, k, source=source)
        return {"phrases": found, "start": keyboard.phrase_start(text, source=source)}, found

    answer_each(ask, **how)


@click.command(epilog=examples('ngram letters -m en.ngram "i want to e"'))
@text_options
def letters(model: ModelChoice, source: str | None, **how: Any) -> None:
    """Print each next character, a tab and its probability. A space ends the word.

    With - for TEXT, answer each line of standard input with one tab-separated line.
    """
    keyboard = model.keyboard()

    def ask(text: str) -> tuple[object, list[str]]:
        found = keyboard.letters(text, source=source)
        lines = (f"{letter}\t{share:.6g}" for letter, share in found.items())
        return {"letters": found}, [line.replace("\n", "\\n") for line in lines]

    answer_each(ask, **how)


@click.command(epilog=examples('ngram emoji -m en.ngram "happy birthday"'))
@emoji_options
def emoji(model: ModelChoice, **query: Any) -> None:
    """Print emoji to follow TEXT, best first.

    With - for TEXT, answer each line of standard input with a line of tab-separated emoji.
    """
    print_emoji(model.counted(), **query)
