"""Read the chosen values of JSON Lines, or of one JSON document, as rows."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from ngram.errors import InputError
from ngram.inputs.columns import column_error
from ngram.inputs.formats import suffix
from ngram.inputs.json_documents import SCRIPT_PREFIX, document_records, sampled_records
from ngram.inputs.records import Record, cell, cells, sizes, values
from ngram.inputs.rows import NumberedRow, Opened, split_lines

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(
    rf'\s*{SCRIPT_PREFIX}(?:(?:\[\s*)*\{{\s*{_STRING}\s*:|(?:\[\s*)+{_STRING}\s*,\s*["\d])'
)
_LINE = re.compile(r'[\s\ufeff]*([][{}",]|([-\d.]+|true|false|null),?\s*$|$)|\s')
_WHOLE_LINE = re.compile(r"\s*\{.*\}\s*\n\s*[^\s,\]}]")
_OPENING_LINE = re.compile(r"\s*(\[|\{\s*\n)")
_ONLY_LINE = re.compile(rb"\s*\{.*\}\s*")
_SEARCHED_ROWS = 1000
_SAMPLED_BLOCKS = 8
# Numbers stay as they were written. Not being strict allows a raw tab in a string.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def is_json(start: str) -> bool:
    """Tell whether a text starts as JSON, and not as prose that opens with a scrap of it."""
    return bool(_START.match(start)) and all(map(_LINE.match, start.split("\n", 5)[1:5]))


def has_lines(file: Opened) -> bool:
    """Tell whether a JSON text has one object on each line."""
    if suffix(file.name) in ("jsonl", "ndjson"):
        return not _OPENING_LINE.match(file.start)
    return bool(_WHOLE_LINE.match(file.first.decode()))


def needs_column(file: Opened) -> InputError:
    """Return the error for JSON without --column."""
    head = islice(file.blocks, _SAMPLED_BLOCKS)
    return _no_column(file.name, [], sampled_records(file.name, head))


def line_rows(file: Opened, format: str) -> Iterator[NumberedRow]:
    """Give each line's number and wanted values. Each name must occur in the first objects."""
    if format == "json" and not _ONLY_LINE.fullmatch(file.first):
        raise InputError(
            f"{file.name}: is one JSON document, whose rows are not lines; "
            "write it as JSON Lines first, as jq -c '.[]' does for an array"
        )
    records = _records(file.name, split_lines(file.blocks))
    first: list[tuple[int, Record]] = []
    unseen = list(file.columns)
    for line, record in islice(records, _SEARCHED_ROWS):
        first.append((line, record))
        if not (unseen := [name for name in unseen if not values(record, name)]):
            return (
                (line, cells(f"{file.name}: line {line}", record, file.columns))
                for line, record in chain(first, records)
            )
    raise _no_column(file.name, unseen, (record for _, record in first))


def document_rows(file: Opened) -> Iterator[list[str]]:
    """Give each object's wanted values. Only the end of a document shows that a name is missing."""
    head, unseen = list(islice(file.blocks, _SAMPLED_BLOCKS)), dict.fromkeys(file.columns)
    records = document_records(file.name, chain(head, file.blocks), file.columns)
    for number, (record, names) in enumerate(records, 1):
        row = []
        for name, inner in zip(file.columns, names, strict=True):
            for value in values(record, inner):
                unseen.pop(name, None)
                row.append(cell(f"{file.name}: row {number}", name, value))
        yield row
    if unseen:
        raise _no_column(file.name, list(unseen), sampled_records(file.name, head))


def _no_column(file: str, wanted: Sequence[str], records: Iterable[Record]) -> InputError:
    if not (found := sizes(records)):
        return InputError(
            f"{file}: does not begin with JSON objects, so it has no columns; write each text on "
            "a line of its own, as jq -r '.[]' does for an array of strings"
        )
    return column_error(file, wanted, found)


def _records(file: str, lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
    for number, line in enumerate(lines, 1):
        line = line.lstrip("\ufeff")
        if not line or line.isspace():
            continue
        try:
            record = _DECODER.decode(line)
        except (json.JSONDecodeError, RecursionError) as error:
            cause = "nested too deeply"
            if isinstance(error, json.JSONDecodeError):
                cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
            raise InputError(
                f"{file}: line {number} is not valid JSON ({cause}); "
                "correct it, or export the file again"
            ) from None
        if not isinstance(record, dict):
            raise InputError(
                f'{file}: line {number} is not a JSON object; write each as {{"text": "..."}}'
            )
        del line  # it may be huge
        yield number, record
