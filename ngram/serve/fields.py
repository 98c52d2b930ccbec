"""Read a request's JSON, and refuse what is wrong with it. No message quotes typed text."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import Any

from ngram.errors import NgramError

MAX_K, MAX_PHRASES = 100, 10
MAX_CANDIDATES = 1000
MAX_RANGES = 10_000
MAX_IGNORED = 50_000
MAX_SCORED_CHARACTERS = 100_000  # of a text to check or correct, or of all candidates

Fields = dict[str, Any]

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_decode = json.JSONDecoder().raw_decode  # `decode` spends longer on white space than on the JSON


class RefusedError(NgramError):
    """A request is refused, with this HTTP status and a reason that the client is shown."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


def parse_fields(body: bytes | bytearray) -> Fields:
    try:
        document = body.decode().strip("\ufeff \t\r\n")
        fields, end = _decode(document)
        if end < len(document):
            raise json.JSONDecodeError("Extra data", document, end)
    except UnicodeDecodeError:
        raise RefusedError(400, "the body is not UTF-8; send JSON in UTF-8") from None
    except json.JSONDecodeError as error:
        raise RefusedError(400, f"the body is not JSON: {error}") from None
    except (RecursionError, ValueError):
        raise RefusedError(400, "the JSON nests too deeply, or has too long a number") from None
    if type(fields) is not dict:
        raise RefusedError(400, 'the body must be a JSON object, such as {"text": "i want to"}')
    return fields


def checked(fields: Fields, names: tuple[str, ...]) -> Fields:
    """Check and return the named fields. An optional one that is absent or null is left out."""
    found = {}
    for name in names:
        if (fields[name] is not None or name in _NOT_NULL) if name in fields else name in _REQUIRED:
            found[name] = _CHECKS[name](fields, name)
    return found


def check_scored_size(name: str, characters: int) -> None:
    if characters > MAX_SCORED_CHARACTERS:
        limit = f"{MAX_SCORED_CHARACTERS:,} characters"
        raise RefusedError(413, f'"{name}" has over {limit}; send less at a time')


def _string(fields: Fields, name: str) -> str:
    """Check a string. A lone surrogate becomes U+FFFD, so positions do not move."""
    if type(value := fields.get(name)) is not str:
        raise RefusedError(400, f'"{name}" must be given, as a string')
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def _strings(most: int, fields: Fields, name: str) -> list[str]:
    if type(values := fields.get(name)) is not list or any(type(x) is not str for x in values):
        raise RefusedError(400, f'"{name}" must be given as a list of strings')
    if len(values) > most:
        raise RefusedError(413, f'"{name}" has over {most:,} entries; send fewer')
    return [_SURROGATE.sub("\ufffd", each) for each in values]


def _number(types: tuple[type, ...], least: int, most: int, fields: Fields, name: str) -> Any:
    if type(value := fields[name]) not in types or not least <= value <= most:
        kind = "number" if float in types else "whole number"
        raise RefusedError(400, f'"{name}" must be a {kind} from {least} to {most}')
    return value


def _position(fields: Fields, name: str) -> Any:
    return _number((int,), 0, len(fields["text"]), fields, name)


def _ranges(fields: Fields, name: str) -> list[tuple[int, int]]:
    values = fields[name]
    if type(values) is list and all(type(each) is list and len(each) == 2 for each in values):
        if len(values) > MAX_RANGES:
            raise RefusedError(413, f'"{name}" has over {MAX_RANGES:,} ranges; send fewer')
        edges = [0, *(edge for each in values for edge in each), len(fields["text"])]
        if all(type(edge) is int for edge in edges) and edges == sorted(edges):
            return [(start, end) for start, end in values]
    raise RefusedError(400, f'"{name}" must list [start, end] pairs within the text, in order')


def _flag(fields: Fields, name: str) -> bool:
    if type(value := fields[name]) is not bool:
        raise RefusedError(400, f'"{name}" must be true or false')
    return value


_FLAGS = ("correct", "repeat", "dry_run", "if_finished", "emoji")
_REQUIRED = {"text", "word", "candidates"}
_NOT_NULL = {*_REQUIRED, "k", *_FLAGS}
_CHECKS: dict[str, Callable[[Fields, str], Any]] = {
    **dict.fromkeys(("text", "after", "word", "shortcut", "only", "format", "id"), _string),
    **dict.fromkeys(("caret", "end"), _position),
    **dict.fromkeys(_FLAGS, _flag),
    "source": lambda fields, name: _string(fields, name)[:200],  # an error may quote it
    "k": partial(_number, (int,), 1, MAX_K),
    "phrases": partial(_number, (int,), 0, MAX_PHRASES),
    "confidence": partial(_number, (int, float), 0, 1),
    "candidates": partial(_strings, MAX_CANDIDATES),
    "ignore": partial(_strings, MAX_IGNORED),
    "typed": _ranges,
}
