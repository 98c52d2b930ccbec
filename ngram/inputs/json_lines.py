"""Read the chosen values of JSON Lines, or of one JSON document, as rows."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from ngram.inputs.columns import TableError, missing, unchosen
from ngram.inputs.formats import suffix
from ngram.inputs.json_documents import SCRIPT_PREFIX, document_records, sampled_records
from ngram.inputs.records import Record, cell, cells, sizes, values
from ngram.inputs.rows import split_lines

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_START = re.compile(
    rf'\s*{SCRIPT_PREFIX}(?:(?:\[\s*)*\{{\s*{_STRING}\s*:|(?:\[\s*)+{_STRING}\s*,\s*["\d])'
)
_LINE = re.compile(r'[\s\ufeff]*([][{}",]|([-\d.]+|true|false|null),?\s*$|$)|\s')
_WHOLE_LINE = re.compile(r"\s*\{.*\}\s*\n\s*[^\s,\]}]")
_OPENING_LINE = re.compile(r"\s*(\[|\{\s*\n)")
_SEARCHED_ROWS = 1000
_SAMPLED_BYTES = 2 << 20
# Numbers stay as they were written. Not being strict allows a raw tab in a string.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)


def is_json(start: str) -> bool:
    """Tell whether a text starts as JSON, and not as prose that opens with a scrap of it."""
    return bool(_START.match(start)) and all(map(_LINE.match, start.split("\n", 5)[1:5]))


def has_lines(file: str, start: str) -> bool:
    """Tell whether a JSON text has one object on each line."""
    if suffix(file) in ("jsonl", "ndjson"):
        return not _OPENING_LINE.match(start)
    return bool(_WHOLE_LINE.match(start))


def needs_column(file: str, blocks: Iterator[bytes]) -> TableError:
    """Return the error for JSON without --column."""
    return _no_column(file, [], sampled_records(file, _head(blocks)))


def line_rows(
    file: str, blocks: Iterator[bytes], wanted: Sequence[str]
) -> Iterator[tuple[int, list[str]]]:
    """Give each line's number and wanted values. Each name must occur in the first objects."""
    records = _records(file, split_lines(blocks))
    first: list[tuple[int, Record]] = []
    unseen = list(wanted)
    for line, record in records:
        first.append((line, record))
        unseen = [name for name in unseen if not values(record, name)]
        if not unseen or len(first) == _SEARCHED_ROWS:
            break
    if unseen:
        raise _no_column(file, unseen, (record for _, record in first))
    return (
        (line, cells(f"{file}: line {line}", record, wanted))
        for line, record in chain(first, records)
    )


def document_rows(file: str, blocks: Iterator[bytes], wanted: Sequence[str]) -> Iterator[list[str]]:
    """Give each object's wanted values. Only the end of a document shows that a name is missing."""
    head = list(_head(blocks))
    unseen = dict.fromkeys(wanted)
    for number, (record, names) in enumerate(document_records(file, chain(head, blocks), wanted)):
        row = []
        for name, inner in zip(wanted, names, strict=True):
            for value in values(record, inner):
                unseen.pop(name, None)
                row.append(cell(f"{file}: row {number + 1}", name, value))
        yield row
    if unseen:
        raise _no_column(file, list(unseen), sampled_records(file, head))


def _head(blocks: Iterator[bytes]) -> Iterator[bytes]:
    size = 0
    while size < _SAMPLED_BYTES and (block := next(blocks, None)) is not None:
        size += len(block)
        yield block


def _no_column(file: str, wanted: Sequence[str], records: Iterable[Record]) -> TableError:
    if not (found := sizes(records)):
        return TableError(
            f"{file}: does not begin with JSON objects, so it has no columns; write each text on "
            "a line of its own, as jq -r '.[]' does for an array of strings"
        )
    if wanted:
        return missing(file, wanted, list(found))
    return unchosen(file, list(found), max(found, key=found.__getitem__))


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
            raise TableError(
                f"{file}: line {number} is not valid JSON ({cause}); "
                "correct it, or export the file again"
            ) from None
        if not isinstance(record, dict):
            raise TableError(
                f'{file}: line {number} is not a JSON object; write each as {{"text": "..."}}'
            )
        del line  # it may be huge
        yield number, record
