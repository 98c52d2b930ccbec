"""Files that belong to named sources."""

import os
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from functools import partial
from typing import TypeAlias, TypeVar

from ngram.errors import InputError, LimitError, OptionError
from ngram.text.files import Columns, Paths, TextFile, find_files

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
    paths: Labelled[Paths] | Paths, include: Sequence[str] = (), column: Columns = ()
) -> list[tuple[str, TextFile]]:
    """From a dict, or from paths of the form LABEL=FILE. Any other file is labelled by its stem."""
    find = partial(find_files, include=include, column=column)
    if isinstance(paths, Mapping):
        files = [(label, file) for label in paths for file in find(paths[label])]
    else:
        many = isinstance(paths, Iterable) and not isinstance(paths, str | bytes)
        files = [pair for path in (paths if many else [paths]) for pair in _label(path, find)]  # type: ignore[union-attr, arg-type]
    check_labels({label for label, _ in files})
    return files


def _label(
    path: str | os.PathLike[str], find: Callable[[Paths], list[TextFile]]
) -> list[tuple[str, TextFile]]:
    if isinstance(path, str) and "=" in path and not os.path.exists(path):
        label, _, path = path.partition("=")
        return [(label, file) for file in find(os.path.expanduser(path))]
    return [(file.stem, file) for file in find(path)]
