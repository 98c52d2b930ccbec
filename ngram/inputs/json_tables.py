"""Read the chosen values of JSON Lines, or of one JSON document that ijson streams, as rows."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from typing import Any, TypeAlias

from ngram.errors import InputError
from ngram.inputs.columns import column_error, folded
from ngram.inputs.compression import as_file
from ngram.inputs.decoding import BLOCK_BYTES
from ngram.inputs.formats import suffix
from ngram.inputs.records import ANY_KEY, Record, cell, cells, objects, sizes, values
from ngram.inputs.rows import NumberedRow, Opened, split_lines

_SCRIPT_PREFIX = r"(?:window\.[\w.]+ = )?"  # Twitter's archive assigns each document to a variable
_STRING = r'"(?:[^"\\]++|\\.)*+"'
_START = re.compile(
    rf'\s*{_SCRIPT_PREFIX}(?:(?:\[\s*)*\{{\s*{_STRING}\s*:|(?:\[\s*)+{_STRING}\s*,\s*["\d])'
)
_LINE = re.compile(r'[\s\ufeff]*([][{}",]|([-\d.]+|true|false|null),?\s*$|$)|\s')
_WHOLE_LINE = re.compile(r"\s*\{.*\}\s*\n\s*[^\s,\]}]")
_OPENING_LINE = re.compile(r"\s*(\[|\{\s*\n)")
_ONLY_LINE = re.compile(rb"\s*\{.*\}\s*")
_SEARCHED_ROWS = 1000
_SAMPLED_BLOCKS = 8
# Numbers stay as they were written. Not being strict allows a raw tab in a string.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_WHOLE_VALUES = re.compile(rb'(?s)(?:[^"]*+%b)*+(?:[^"]*,)?' % _STRING.encode())
_NUMBER = re.compile(
    rb'(?s)((?:%b|[^"\d\-NI\xef]++)*+)(?:(-?\d[-+.\deE]*+)|(NaN|-?Infinity)|\xef\xbb\xbf|(.*))'
    % _STRING.encode()
)
_SURROGATE = re.compile(rb"(?i)\\(?:(\\|ud[89ab]\w\w\\ud[c-f]\w\w)|ud[89a-f]\w\w)")
_CONTROLS_TO_SPACES = bytes.maketrans(bytes(range(32)), b" " * 32)
_Event: TypeAlias = tuple[str, Any]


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
    return _no_column(file.name, [], _sampled_records(file.name, head))


def line_rows(file: Opened, format: str) -> Iterator[NumberedRow]:
    """Give each line's number and wanted values. Each name must occur in the first objects."""
    if format == "json" and not _ONLY_LINE.fullmatch(file.first):
        raise InputError(
            f"{file.name}: is one JSON document, whose rows are not lines; "
            "write it as JSON Lines first, as jq -c '.[]' does for an array"
        )
    records = _line_records(file.name, split_lines(file.blocks))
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
    records = _document_records(file.name, chain(head, file.blocks), file.columns)
    for number, (record, names) in enumerate(records, 1):
        row = []
        for name, inner in zip(file.columns, names, strict=True):
            for value in values(record, inner):
                unseen.pop(name, None)
                row.append(cell(f"{file.name}: row {number}", name, value))
        yield row
    if unseen:
        raise _no_column(file.name, list(unseen), _sampled_records(file.name, head))


def _no_column(file: str, wanted: Sequence[str], records: Iterable[Record]) -> InputError:
    if not (found := sizes(records)):
        return InputError(
            f"{file}: does not begin with JSON objects, so it has no columns; write each text on "
            "a line of its own, as jq -r '.[]' does for an array of strings"
        )
    return column_error(file, wanted, found)


def _line_records(file: str, lines: Iterable[str]) -> Iterator[tuple[int, Record]]:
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


def _document_records(
    file: str, blocks: Iterable[bytes], wanted: Sequence[str]
) -> Iterator[tuple[Record, Sequence[str]]]:
    """Yield each innermost object that has all `wanted` below it, with their names in it."""
    events = _events(file, blocks)
    try:
        for event in events:
            yield from _records(event, events, wanted)
    except RecursionError:
        raise InputError(f"{file}: is not valid JSON (nested too deeply)") from None


def _sampled_records(file: str, blocks: Iterable[bytes]) -> list[Record]:
    """Return the top-level objects of a text that may be cut short, as far as they go."""
    from ijson import ObjectBuilder

    builder = ObjectBuilder()
    builder.event("start_array", None)
    with suppress(InputError):
        for kind, value in _events(file, blocks):
            builder.event(kind, value)
            if kind == "map_key":  # the cut may take its value
                builder.event("null", None)
    return list(chain.from_iterable(map(objects, builder.value)))


def _records(
    event: _Event, events: Iterator[_Event], wanted: Sequence[str]
) -> Iterator[tuple[Record, Sequence[str]]]:
    outer, dot, _ = folded(wanted[0]).partition(".")
    if event[0] == "start_array":
        for item in iter(events.__next__, ("end_array", None)):
            found = _records(item, events, wanted)
            yield next(found, ({}, wanted))  # an item without the column is an empty row
            yield from found
    elif event[0] != "start_map":
        return
    elif dot and all(folded(name).startswith(outer + ".") for name in wanted):
        inner = [name.partition(".")[2] for name in wanted]
        for _, key in iter(events.__next__, ("end_map", None)):
            if outer in (folded(key), ANY_KEY):
                yield from _records(next(events), events, inner)
            elif folded(key) in map(folded, wanted):  # the dot is part of the key
                yield {key: _value(next(events), events)}, wanted
            else:
                _skip(events)
    else:
        yield _value(event, events), wanted


def _value(event: _Event, events: Iterator[_Event]) -> Any:
    if event[0] == "start_array":
        return [_value(item, events) for item in iter(events.__next__, ("end_array", None))]
    if event[0] == "start_map":
        keys = iter(events.__next__, ("end_map", None))
        return {key: _value(next(events), events) for _, key in keys}
    return event[1]


def _skip(events: Iterator[_Event]) -> None:
    depth = 0
    for kind, _ in events:
        depth += kind.startswith("start") - kind.startswith("end")
        if not depth:
            return


def _events(file: str, blocks: Iterable[bytes]) -> Iterator[_Event]:
    import ijson

    try:
        chunks = filter(None, map(_strict, _whole_values(blocks)))
        yield from ijson.basic_parse(ijson.from_iter(chunks), multiple_values=True)
    except (ijson.JSONError, UnicodeError) as error:
        # The message has the cause, then the text around it, which may be cut inside a letter.
        message = error.args[0]
        message = message.decode(errors="ignore") if isinstance(message, bytes) else str(message)
        cause, *around = [" ".join(line.split()) for line in message.split("\n")]
        near = f" near {around[0]!r}" if any(around[:1]) else ""
        cause = cause.rpartition("error: ")[2].replace("premature EOF", "it ends too soon")
        raise InputError(
            f"{file}: is not valid JSON ({cause}{near}); correct it, or export the file again"
        ) from None


def _whole_values(blocks: Iterable[bytes]) -> Iterator[bytes]:
    """Cut the text between values. Each read doubles what is held, which keeps the time linear."""
    stream = as_file(iter(blocks))
    held = re.sub(rf"\A\s*{_SCRIPT_PREFIX}".encode(), b"", stream.read(BLOCK_BYTES))
    while more := stream.read(max(BLOCK_BYTES, len(held))):
        end = whole.end() if (whole := _WHOLE_VALUES.match(held)) else 0
        yield held[:end]
        held = held[end:] + more
        del whole, more  # they may be huge
    yield held


def _strict(chunk: bytes) -> bytes:
    """Rewrite what programs put in JSON and ijson refuses: NaN, raw tabs, half of an emoji.

    Numbers become strings, so that they stay as they were written.
    """
    chunk = _SURROGATE.sub(lambda found: found[0] if found[1] else rb"\ufffd", chunk)
    return _NUMBER.sub(_with_number_quoted, chunk.translate(_CONTROLS_TO_SPACES))


def _with_number_quoted(found: re.Match[bytes]) -> bytes:
    before, number, not_finite, rest = found.groups(b"")
    return before + (b'"%b"' % number if number else b"null" if not_finite else rest)
