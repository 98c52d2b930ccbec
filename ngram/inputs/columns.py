"""Match the column names that a user asks for with those that a table has."""

import shlex
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

from ngram.errors import InputError, OptionError

Columns: TypeAlias = str | Sequence[str]

_LISTED = 40
_SHOWN_CHARACTERS = 40


def one_or_many(given: object) -> Iterable[Any]:
    """Return the items of an argument that takes either one value or several."""
    return given if isinstance(given, Iterable) and not isinstance(given, str | bytes) else [given]


def column_names(column: Columns | None) -> tuple[str, ...]:
    """Return the names that `column=` asks for, each once."""
    names = [] if column is None else list(one_or_many(column))
    for name in names:
        if not (isinstance(name, str) and name.strip()):
            raise OptionError(
                f"--column {name!r}: must be a column's name, or its number as text, such as '2'"
            )
    return tuple(dict.fromkeys(names))


def folded(name: str) -> str:
    """Return a name without its letter case, padding and byte order mark."""
    return " ".join(unicodedata.normalize("NFKC", name).strip('\ufeff" ').casefold().split())


def places(wanted: str, names: Sequence[str]) -> list[int]:
    """Return the indexes of a name. Letter case is ignored only if no name matches exactly."""
    exact = [place for place, name in enumerate(names) if name.strip() == wanted.strip()]
    key = folded(wanted)
    return exact or [place for place, name in enumerate(names) if folded(name) == key]


def listed(names: Sequence[str]) -> str:
    """Quote the names on one short line, for a message."""
    shown = [
        repr(name[:_SHOWN_CHARACTERS] + "..." * (len(name) > _SHOWN_CHARACTERS))
        for name in map(str.strip, names)
        if name
    ]
    rest = f" and {len(shown) - _LISTED:,} more" if len(shown) > _LISTED else ""
    return ", ".join(shown[:_LISTED]) + rest


def column_error(file: str, wanted: Sequence[str], sizes: Mapping[str, int]) -> InputError:
    """Return the error for a table that lacks a wanted column, or was given without --column.

    `sizes` has each column's name, and a measure of how much text it holds.
    """
    names = list(sizes)
    if not wanted:
        likeliest = max(names, key=sizes.__getitem__).strip()
        example = shlex.quote(likeliest) if likeliest.isprintable() and likeliest else "NAME"
        return InputError(
            f"{file}: is a table with the columns {listed(names)}; "
            f"name the one that holds the text, as in --column {example}"
        )
    absent = next((name for name in wanted if not places(name, names)), wanted[0])
    remedy = "give --column once for each" if "," in absent else "name one of them with --column"
    return InputError(
        f"{file}: has no column {absent!r}; its columns are {listed(names)}; {remedy}"
    )
