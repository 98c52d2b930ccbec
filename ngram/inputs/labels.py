"""Read and check the labels that name sources."""

import os
from collections.abc import Collection, Iterable, Mapping
from typing import TypeAlias, TypeVar

from ngram.errors import InputError, LimitError, OptionError
from ngram.inputs.columns import one_or_many
from ngram.inputs.listing import Paths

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


def labelled_paths(paths: Labelled[Paths] | Paths) -> Iterable[tuple[str | None, Paths]]:
    """Pair labels with paths, given a dict or paths of which some have the form LABEL=FILE."""
    if isinstance(paths, Mapping):
        check_labels(paths)
        return paths.items()
    return map(_split_label, one_or_many(paths))


def _split_label(path: str | os.PathLike[str]) -> tuple[str | None, Paths]:
    if isinstance(path, str) and "=" in path and not os.path.exists(path):
        label, _, path = path.partition("=")
        return label, os.path.expanduser(path)
    return None, path
