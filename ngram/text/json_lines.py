"""Read the chosen values of a JSON Lines file."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

from ngram.text.columns import TableError, listed, missing, places, unchosen

_START = re.compile(r'\s*(\[\s*)?\{\s*"([^"\\\n]|\\.)*"\s*:')
_LINE = re.compile(r'[\s\ufeff]*([][{}"]|$)|\s')
_SEARCHED_ROWS = 1000
_LISTED_DEPTH = 4
# Numbers stay as they were written. Not being strict allows a raw tab in a string.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)

_Record = dict[str, Any]


def is_json(head: list[str]) -> bool:
    """Whether the first lines are JSON, and not prose that opens with a piece of it."""
    return bool(_START.match("".join(head))) and all(map(_LINE.match, head[:5]))


def json_cells(file: str, lines: Iterator[str], wanted: Sequence[str]) -> Iterator[list[str]]:
    """The wanted values of each object. Each name must occur in one of the first objects."""
    records = _records(file, lines)
    first: list[tuple[int, _Record]] = []
    unseen = list(wanted)
    for line, record in islice(records, _SEARCHED_ROWS):
        first.append((line, record))
        unseen = [name for name in unseen if not _values(record, name)]
        if not unseen:
            break
    else:
        raise missing(file, unseen, list(_sizes(record for _, record in first)))
    return (
        [_text(file, line, name, value) for name in wanted for value in _values(record, name)]
        for line, record in chain(first, records)
    )


def needs_column(file: str, lines: Iterable[str]) -> TableError:
    """The error for JSON Lines without --column."""
    sizes = _sizes(record for _, record in islice(_records(file, lines), 20))
    if not sizes:
        return TableError(f"{file}: holds no JSON object with a value; give a file that holds text")
    return unchosen(file, list(sizes), max(sizes, key=sizes.__getitem__))


def _records(file: str, lines: Iterable[str]) -> Iterator[tuple[int, _Record]]:
    is_first = True
    for number, line in enumerate(lines, 1):
        text = line.lstrip("\ufeff").strip()
        if not text:
            continue
        if is_first and (text == "{" or re.match(r"\[\s*(\{|$)", text)):
            raise TableError(
                f"{file}: is one JSON {'object' if text == '{' else 'array'}, not JSON Lines; "
                f"write one object a line, as jq -c '{'.' if text == '{' else '.[]'}' does"
            )
        is_first = False
        try:
            record = _DECODER.decode(text)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = "nested too deeply"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
            raise TableError(
                f"{file}: line {number} is not valid JSON ({cause}); "
                "JSON Lines has one whole object a line"
            ) from None
        if not isinstance(record, dict):
            raise TableError(
                f'{file}: line {number} is not a JSON object; write each as {{"text": "..."}}'
            )
        yield number, record


def _values(record: _Record, name: str) -> list[Any]:
    """What a key leads to. Dots lead into an object, or into each object of a list."""
    if name in record:
        return [record[name]]
    keys = list(record)
    if found := places(name, keys):
        return [record[keys[found[0]]]]
    outer, dot, inner = name.partition(".")
    return [
        value
        for parent in (_values(record, outer) if dot else [])
        for child in _objects(parent)
        for value in _values(child, inner)
    ]


def _objects(value: object) -> list[_Record]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def _text(file: str, line: int, name: str, value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool):
        return json.dumps(value)
    if not value or isinstance(value, float):  # the only floats are NaN and Infinity
        return ""
    if inner := _sizes(_objects(value)):
        raise TableError(
            f"{file}: line {line}: {name!r} is nested, not text; "
            f"give --column one of {listed([f'{name}.{key}' for key in inner])}"
        )
    raise TableError(
        f"{file}: line {line}: {name!r} is a list, not text; join its items into one string first"
    )


def _sizes(records: Iterable[_Record], depth: int = _LISTED_DEPTH) -> dict[str, int]:
    """The number of words under each name that --column could be given."""
    sizes: dict[str, int] = {}
    for record in records:
        for key, value in record.items():
            inner = _sizes(_objects(value), depth - 1) if depth else {}
            found = {f"{key}.{name}": size for name, size in inner.items()}
            words = len(value.split()) if isinstance(value, str) else 0
            for name, size in (found or {key: words}).items():
                sizes[name] = sizes.get(name, 0) + size
    return sizes
