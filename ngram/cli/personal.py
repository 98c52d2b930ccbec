"""Commands for a typist's own file."""

import os
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import ModelChoice, examples, json_option, model_options, stacked, text_files
from ngram.cli.querying import (
    complete_options,
    emoji_options,
    predict_options,
    print_completions,
    print_emoji,
    print_predictions,
)
from ngram.errors import PersonalFileError

if TYPE_CHECKING:
    from ngram.public.personal import Personal

_file_argument = click.argument("path", metavar="PERSONAL_FILE")
_file_options = stacked(model_options(neural=True), _file_argument)
_word_options = stacked(
    _file_options, click.argument("given", nargs=-1, required=True, metavar="WORD...")
)


def _open(model: ModelChoice, path: str, *, create: bool, predicts: bool = False) -> "Personal":
    """Open a personal file. The network is loaded only for a command that `predicts`."""
    from ngram.public.personal import Personal

    if not create:
        check_exists(path)
    return Personal(model.keyboard() if predicts else model.counted(), path)


def check_exists(path: str) -> None:
    """Refuse a mistyped name, which must not pass for an empty personal file."""
    try:
        os.stat(path)
    except FileNotFoundError:
        raise PersonalFileError(
            f"{path}: no such file; check the name, or start one with `ngram personal learn`"
        ) from None
    except OSError as error:
        raise PersonalFileError(f"{path}: {error.strerror}; check the path") from None


@click.group(
    epilog=examples(
        "ngram personal learn -m en.ngram me.db letters.txt",
        'ngram personal complete -m en.ngram me.db "see you in Up"',
        "ngram personal forget -m en.ngram me.db Uppercross",
    )
)
def personal() -> None:
    """Learn from your own writing, in a file apart from the model."""


@personal.command(epilog=examples("ngram personal learn -m en.ngram me.db - < letter.txt"))
@_file_options
@text_files
def learn(model: ModelChoice, path: str, files: tuple[str, ...], **how: Any) -> None:
    """Learn from text files, or with - from standard input."""
    with _open(model, path, create=True) as me:
        tokens, words, ngrams = me.learn_files(files, **how)
        held = output.counted(len(me.words()), "word")
        output.say(f"Learned {output.counted(tokens, 'token')}. {path} now holds {held}.")
    if words or ngrams:
        evicted = f"{output.counted(words, 'word')} and {output.counted(ngrams, 'n-gram')}"
        output.say(f"Its limits evicted {evicted}, the least used.")


@personal.command(epilog=examples("ngram personal words -m en.ngram me.db --blocked"))
@_file_options
@click.option("--added", is_flag=True, help="Print only the added words.")
@click.option("--blocked", is_flag=True, help="Print the blocked words instead.")
@json_option
def words(model: ModelChoice, path: str, added: bool, blocked: bool, as_json: bool) -> None:
    """Print the learned and added words, starting with those most used lately."""
    if added and blocked:
        raise click.UsageError("give --added or --blocked, not both")
    with _open(model, path, create=False) as me:
        found = me.added() if added else me.blocked() if blocked else me.words()
    output.write_result(as_json, {"words": found}, found)


@personal.command(epilog=examples("ngram personal shortcuts -m en.ngram me.db"))
@_file_options
@json_option
def shortcuts(model: ModelChoice, path: str, as_json: bool) -> None:
    """Print each shortcut, a tab and its phrase."""
    with _open(model, path, create=False) as me:
        found = me.shortcuts()
    lines = (f"{key}\t{' '.join(text.split())}" for key, text in found.items())
    output.write_result(as_json, {"shortcuts": found}, lines)


@personal.command(
    epilog=examples(
        "ngram personal add -m en.ngram me.db Uppercross",
        'ngram personal add -m en.ngram me.db --shortcut omw "on my way"',
    )
)
@_word_options
@click.option("--shortcut", help="Offer the words, as one phrase, when this is typed.")
def add(model: ModelChoice, path: str, given: tuple[str, ...], shortcut: str | None) -> None:
    """Offer words from now on, spelled as given."""
    with _open(model, path, create=True) as me:
        for word in given if shortcut is None else [" ".join(given)]:
            me.add(word, shortcut=shortcut)


def _word_command(name: str, summary: str, *, create: bool) -> None:
    example = examples(f"ngram personal {name} -m en.ngram me.db Uppercross")

    @personal.command(name, help=summary, epilog=example)
    @_word_options
    def command(model: ModelChoice, path: str, given: tuple[str, ...]) -> None:
        with _open(model, path, create=create) as me:
            for word in given:
                getattr(me, name)(word)


@personal.command(epilog=examples("ngram personal forget -m en.ngram me.db Uppercross"))
@_word_options
@click.option("--only", type=click.Choice(["word", "shortcut"]), help="Erase only this kind.")
@click.option("--dry-run", is_flag=True, help="List what would be erased, and erase nothing.")
def forget(model: ModelChoice, path: str, given: tuple[str, ...], only: Any, dry_run: bool) -> None:
    """Erase words or shortcuts, and all that was learned about them."""
    verb = "Would erase" if dry_run else "Erasing"
    with _open(model, path, create=False) as me:
        for word in given:
            words, shortcuts, kept = me.forget(word, only=only, dry_run=True)
            names = [*map(repr, words), *(f"the shortcut {each!r}" for each in shortcuts)]
            output.say(f"{verb} {', '.join(names) or f'nothing for {word!r}'}.")
            for each in kept:
                output.say(f"The shortcut {each!r} holds {word!r}, and stays until you forget it.")
            if not dry_run:
                me.forget(word, only=only)


_word_command("block", "Never offer these words.", create=True)
_word_command("unblock", "Offer blocked words again.", create=False)


@personal.command(epilog=examples('ngram personal predict -m en.ngram me.db "see you in"'))
@_file_argument
@predict_options
def predict(model: ModelChoice, path: str, **query: Any) -> None:
    """Print the likeliest next words, using the personal file too."""
    with _open(model, path, create=False, predicts=True) as me:
        print_predictions(me, **query)


@personal.command(epilog=examples('ngram personal complete -m en.ngram me.db "see you in Up"'))
@_file_argument
@complete_options
def complete(model: ModelChoice, path: str, **query: Any) -> None:
    """Print whole words for the word being typed, using the personal file too."""
    with _open(model, path, create=False, predicts=True) as me:
        print_completions(me, **query)


@personal.command(epilog=examples('ngram personal emoji -m en.ngram me.db "happy birthday"'))
@_file_argument
@emoji_options
def emoji(model: ModelChoice, path: str, **query: Any) -> None:
    """Print emoji to follow TEXT, using the personal file too."""
    with _open(model, path, create=False) as me:
        print_emoji(me, **query)
