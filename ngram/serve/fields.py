"""Read a request's JSON, and refuse what is wrong with it. No message quotes typed text."""

import json
import re
from typing import Any

from ngram.prose.formats import FORMATS

MAX_K = 100
MAX_CANDIDATES = 1000
MAX_RANGES = 10_000
MAX_IGNORED = 50_000
MAX_SCORED_CHARACTERS = 100_000  # of a text to check or correct, or of all candidates

Fields = dict[str, Any]

_SURROGATE = re.compile(r"[\ud800-\udfff]")
_decode = json.JSONDecoder().raw_decode  # `decode` spends longer on white space than on the JSON


class RefusedError(Exception):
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


def string(fields: Fields, name: str) -> str:
    """Return a required string. A lone surrogate becomes U+FFFD, so positions do not move."""
    value = fields.get(name)
    if type(value) is not str:
        raise RefusedError(400, f'"{name}" must be given, as a string')
    return value if value.isascii() else _SURROGATE.sub("\ufffd", value)


def optional_string(fields: Fields, name: str) -> str:
    return "" if fields.get(name) is None else string(fields, name)


def check_scored_size(name: str, characters: int) -> None:
    if characters > MAX_SCORED_CHARACTERS:
        limit = f"{MAX_SCORED_CHARACTERS:,} characters"
        raise RefusedError(413, f'"{name}" has over {limit}; send less at a time')


def _strings(fields: Fields, name: str, most: int) -> list[str]:
    values = fields.get(name)
    if type(values) is list and len(values) > most:
        raise RefusedError(413, f'"{name}" has over {most:,} entries; send fewer')
    if type(values) is not list or not all(type(each) is str for each in values):
        raise RefusedError(400, f'"{name}" must be given as a list of strings')
    return [_SURROGATE.sub("\ufffd", each) for each in values]


def candidates(fields: Fields) -> list[str]:
    values = _strings(fields, "candidates", MAX_CANDIDATES)
    check_scored_size("candidates", sum(map(len, values)))
    return values


def ignored_words(fields: Fields) -> list[str]:
    return [] if fields.get("ignore") is None else _strings(fields, "ignore", MAX_IGNORED)


def text_format(fields: Fields) -> str:
    name = "text" if fields.get("format") is None else string(fields, "format")
    if name not in FORMATS:
        raise RefusedError(400, f'"format" must be one of {", ".join(FORMATS)}')
    return name


def probability(fields: Fields, name: str, default: float) -> float:
    value = default if fields.get(name) is None else fields[name]
    if type(value) not in (int, float) or not 0 <= value <= 1:
        raise RefusedError(400, f'"{name}" must be a number from 0 to 1')
    return float(value)


def optional_ranges(fields: Fields, name: str, length: int) -> list[tuple[int, int]] | None:
    if (values := fields.get(name)) is None:
        return None
    if type(values) is list and all(type(each) is list and len(each) == 2 for each in values):
        if len(values) > MAX_RANGES:
            raise RefusedError(413, f'"{name}" has over {MAX_RANGES:,} ranges; send fewer')
        edges = [0, *(edge for each in values for edge in each), length]
        if all(type(edge) is int for edge in edges) and edges == sorted(edges):
            return [(start, end) for start, end in values]
    raise RefusedError(400, f'"{name}" must list [start, end] pairs within the text, in order')


def flag(fields: Fields, name: str, default: bool) -> bool:
    value = fields.get(name, default)
    if type(value) is not bool:
        raise RefusedError(400, f'"{name}" must be true or false')
    return value


def query(fields: Fields) -> tuple[str, int, str | None]:
    """Return the fields that every query has: `text`, `k` and `source`."""
    k = fields.get("k", 3)
    if type(k) is not int or not 1 <= k <= MAX_K:
        raise RefusedError(400, f'"k" must be a whole number from 1 to {MAX_K}')
    source = None if fields.get("source") is None else string(fields, "source")[:200]
    return string(fields, "text"), k, source
