"""Write results to standard output, and messages to standard error."""

import json
import re
import sys
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

import click

from ngram.display import printable

if TYPE_CHECKING:
    from ngram.inputs.coverage import Coverage
    from ngram.scoring.evaluation import Perplexity

_LINES_PER_WRITE = 1024
_to_json = json.JSONEncoder(ensure_ascii=False).encode
_HIGH_CONTROL = re.compile(r"[\x7f-\x9f]")  # JSON lets these pass, and terminals obey them


def say(message: str) -> None:
    """Write one line to standard error."""
    click.echo(printable(message), err=True)


def say_coverage(totals: "dict[str, Coverage]") -> None:
    """Say how each kind of file was read. Plain text alone loses nothing, and needs no line."""
    if set(totals) == {"text"}:
        return
    sys.stdout.flush()
    for format, each in totals.items():
        read = counted(each.read, each.unit.removesuffix("s"))
        say(f"Read {counted(each.files, 'file')} as {format}: {read}, {each.left_out:,} left out")


def write_lines(lines: Iterable[str]) -> None:
    """Stream lines to standard output."""
    lines = iter(lines)
    while batch := list(islice(lines, _LINES_PER_WRITE)):
        sys.stdout.write("\n".join(batch) + "\n")


def write_json(value: object) -> None:
    """Write a value as one line of JSON."""
    write_lines([_harmless(_to_json(value))])


def write_result(as_json: bool, value: object, lines: Iterable[str]) -> None:
    """Write `value` if --json was given, and otherwise the lines that show it to a person."""
    write_lines([_harmless(_to_json(value))] if as_json else lines)


def write_json_list(items: Iterable[object]) -> None:
    """Stream one JSON list, an item a line."""
    lines = map(_to_json, items)
    first = next(lines, "")  # a failure to start leaves no half-open list behind
    sys.stdout.write("[" + _harmless(first))
    while batch := list(islice(lines, _LINES_PER_WRITE)):
        sys.stdout.write(",\n " + _harmless(",\n ".join(batch)))
    sys.stdout.write("]\n")


def _harmless(json_text: str) -> str:
    return _HIGH_CONTROL.sub(lambda control: f"\\u{ord(control[0]):04x}", json_text)


def aligned(rows: Iterable[tuple[str, str]]) -> list[str]:
    """Return lines of labels and values, with the values in one column."""
    rows = list(rows)
    width = max(len(label) for label, _ in rows)
    return [f"{label:{width}}  {value}" for label, value in rows]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def perplexity_rows(result: "Perplexity") -> list[tuple[str, str]]:
    """Return rows for perplexity, and for the unknown words and vocabulary that qualify it."""
    return [
        ("perplexity", f"{result.perplexity:,.2f}"),
        ("without unknown", f"{result.perplexity_known:,.2f}"),
        ("tokens", f"{result.tokens:,}"),
        ("unknown", f"{result.unknown:,} ({result.unknown_rate:.2%})"),
        ("of which masked", f"{result.masked:,}"),
        ("sentences", f"{result.sentences:,}"),
        ("vocabulary", f"{result.vocabulary:,}"),
    ]
