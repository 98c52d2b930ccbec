"""The commands that proofread whole files."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import click

from ngram.cli import output
from ngram.cli.options import (
    Command,
    ModelChoice,
    decoding_options,
    examples,
    include_option,
    json_option,
    model_options,
    right_words_options,
)
from ngram.cli.querying import source_option
from ngram.display import printable
from ngram.errors import InputError
from ngram.keyboard.proofreading.findings import (
    SURE,
    Correction,
    Finding,
    checked_confidence,
    sure,
)
from ngram.prose import FORMATS

if TYPE_CHECKING:
    from ngram.cli.drafts import Located, Proof
    from ngram.inputs.verbatim import VerbatimFile
    from ngram.keyboard.keyboard import Keyboard

_FOUND_SOMETHING = 3  # the exit status


def _proofreading_options(command: Command) -> Command:
    for option in (
        json_option,
        source_option,
        click.option(
            "-k",
            type=click.IntRange(min=1),
            default=3,
            metavar="N",
            help="The most fixes to list for a word. Default: 3.",
        ),
        decoding_options,
        include_option,
        click.option(
            "--format",
            type=click.Choice(FORMATS),
            help="The kind of markup. Default: tell it from each file's name and start.",
        ),
        right_words_options,
        click.option(
            "--personal",
            metavar="FILE",
            help="Accept the words in this personal file, which is only read.",
        ),
        click.argument("files", nargs=-1, required=True, metavar="FILE..."),
        model_options(neural=True),
    ):
        command = option(command)
    return command


@click.command(
    epilog=examples(
        "ngram check -m en.ngram draft.txt",
        "ngram check -m en.ngram --ignore-file words.txt --include '*.md' docs/",
    )
)
@_proofreading_options
def check(as_json: bool, **how: Any) -> None:
    """List the words that a writer should look at, and exit with 3 if there are any.

    With - for FILE, read standard input.
    """
    from ngram.cli.drafts import located

    found_any = False

    def batches() -> Iterator[list[tuple["Located", Finding]]]:
        nonlocal found_any
        for file, proof in _proofs(folders=True, thorough=True, **how):
            for batch in located(file.name, proof):
                found_any = found_any or bool(batch)
                yield batch

    if as_json:
        output.write_json_list(
            place._asdict()
            | {"words": each.words, "kind": each.kind, "confidence": each.confidence}
            for batch in batches()
            for place, each in batch
        )
    else:
        for batch in batches():
            output.write_lines(_report(*each) for each in batch)
            sys.stdout.flush()
    if found_any:
        raise click.exceptions.Exit(_FOUND_SOMETHING)


def _report(place: "Located", finding: Finding) -> str:
    typed, fixes = " ".join(place.typed.split()), ", ".join(finding.words) or "(no suggestion)"
    return printable(f"{place.file}:{place.line}:{place.column}: {typed} -> {fixes}")


@click.command(
    epilog=examples(
        "ngram correct -m en.ngram draft.txt > final.txt",
        "ngram correct -m en.ngram --diff drafts/ > fixes.diff",
    )
)
@_proofreading_options
@click.option(
    "--confidence",
    type=float,
    default=SURE,
    metavar="P",
    help=f"Make only the changes that are at least this likely to be right. Default: {SURE}.",
)
@click.option("--diff", is_flag=True, help="Print the changes as a unified diff.")
def correct(confidence: float, diff: bool, as_json: bool, **how: Any) -> None:
    """Print the files with clear misspellings corrected, and every other byte as it was.

    With - for FILE, read standard input. Bytes that --errors lets pass are kept too.
    """
    from ngram.cli.drafts import located

    if diff and as_json:
        raise click.UsageError("--diff and --json are two forms of the result; give one")
    checked_confidence(confidence)
    files = (
        (file, ((text, sure(findings, confidence)) for text, findings in proof))
        for file, proof in _proofs(folders=diff or as_json, thorough=False, **how)
    )
    if as_json:
        output.write_json_list(
            place._asdict() | {"words": each.words}
            for file, changes in files
            for batch in located(file.name, changes)
            for place, each in batch
        )
        return
    for file, changes in files:
        parts = _parts(file, changes)
        for data in _diff(file, parts) if diff else _text(file, parts):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()


def _parts(file: "VerbatimFile", changes: "Proof[Correction]") -> Iterator[tuple[str, str]]:
    """Yield each part of a file before and after the changes that its encoding can hold."""
    for text, corrections in changes:
        done = 0
        for start, end, words in corrections:
            if file.can_hold(words[0]):
                yield text[done:start], text[done:start]
                yield text[start:end], words[0]
                done = end
        yield text[done:], text[done:]


def _text(file: "VerbatimFile", parts: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    yield from (file.encode(new) for _, new in parts)
    yield file.encode("", True)


def _diff(file: "VerbatimFile", parts: Iterable[tuple[str, str]]) -> Iterator[bytes]:
    from ngram.cli.diffs import unified_diff

    def encode(lines: str) -> bytes:
        if file.encode("\n") != b"\n":
            raise InputError(
                f"{file.name}: is in an encoding that patch and Git cannot read; "
                "save it as UTF-8, or list its corrections with --json"
            )
        return file.encode(lines)

    return unified_diff(file.name, parts, encode)


def _proofs(
    model: ModelChoice,
    files: Iterable[str],
    *,
    folders: bool,
    include: tuple[str, ...],
    encoding: str,
    errors: str,
    format: str | None,
    personal: str | None,
    k: int,
    **options: Any,
) -> Iterator[tuple["VerbatimFile", "Proof[Finding]"]]:
    """Yield each file with its findings, which must be taken before the next file.

    The `options` are those of a `Proofreader`.
    """
    from ngram.cli.drafts import Draft, prose_files
    from ngram.keyboard.proofreading.proofreader import Proofreader

    found = prose_files(files, include, encoding, folders=folders)
    drafts = [Draft(stored, encoding, errors, format) for stored in found]
    with ExitStack() as stack:
        keyboard: Keyboard = model.keyboard()
        if personal is not None:
            from ngram.cli.personal_copy import PersonalCopy

            keyboard = stack.enter_context(PersonalCopy(keyboard, personal))
        predictor = keyboard.predictor
        reader = Proofreader(predictor, keyboard.indexes, **options)
        for draft in drafts:
            yield draft.file, draft.proof(reader, k, predictor.scanner.settings.paragraphs)
