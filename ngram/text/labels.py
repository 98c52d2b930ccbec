"""Files that belong to named sources."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TypeAlias, TypeVar

from ngram.errors import InputError, LimitError, OptionError
from ngram.text.files import Paths, TextFile, find_files

Value = TypeVar("Value")
Labelled: TypeAlias = Mapping[str, Value]

MAX_SOURCES = 256


def check_labels(labels: Collection[object]) -> None:
    if not labels:
        raise InputError("no sources were given; name at least one")
    for label in labels:
        if not (isinstance(label, str) and label.strip() and label.isprintable()):
            raise OptionError(f"{label!r} is no label for a source; use a word such as news")
    if len(labels) > MAX_SOURCES:
        raise LimitError(
            f"{len(labels):,} sources are more than the limit of {MAX_SOURCES}; "
            "group the files, as in LABEL=FOLDER"
        )


def labelled_files(
    paths: Labelled[Paths] | Paths, include: Sequence[str] = ()
) -> list[tuple[str, TextFile]]:
    """From a dict, or from paths of the form LABEL=FILE. Any other file is labelled by its stem."""
    if isinstance(paths, Mapping):
        files = [(label, file) for label in paths for file in find_files(paths[label], include)]
    else:
        many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
        files = [pair for path in (paths if many else [paths]) for pair in _label(path, include)]  # type: ignore[union-attr, arg-type]
    check_labels({label for label, _ in files})
    return files


def _label(path: str | os.PathLike[str], include: Sequence[str]) -> list[tuple[str, TextFile]]:
    if isinstance(path, str) and "=" in path and not os.path.exists(path):
        label, _, path = path.partition("=")
        return [(label, file) for file in find_files(os.path.expanduser(path), include)]
    return [(file.stem, file) for file in find_files(path, include)]
