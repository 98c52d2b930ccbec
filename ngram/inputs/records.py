"""Find the text that a column's name leads to in the nested records of JSON and Parquet."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from ngram.errors import InputError
from ngram.inputs.columns import listed, places

ANY_KEY = "*"

Record = dict[str, Any]

_LISTED_DEPTH = 6
_WEIGHED_CHARACTERS = 2000
_ID = re.compile(r"\d+|(?=.*\d.*\d.*\d)[\w-]{8,}")
_WORD = re.compile(r"(?<!\S)[^\s\d/@_]+(?!\S)|[^\x00-\u2e7f]+")
# The bytes of `Gruß«` and `CAFÉ®` happen to be UTF-8, but only for letters that hardly occur alone.
_RIGHT_AS_IT_IS = re.compile(
    r"(?:[\x00-\x7f]++|[Ç-ÍÒ-ÖÚ-ß][\xa0\xad«»®©´²³]|[à-ï]\xa0[«»]|[×Ø][¼-¾])*+"
)


def values(record: Record, name: str) -> list[Any]:
    """Return the values under a name. A dot leads into an object, or into each object of a list."""
    if name in record:
        return [record[name]]
    if name == ANY_KEY:
        return list(record.values())
    keys = list(record)
    if found := places(name, keys):
        return [record[keys[found[0]]]]
    outer, dot, inner = name.partition(".")
    return [
        value
        for parent in (values(record, outer) if dot else [])
        for child in objects(parent)
        for value in values(child, inner)
    ]


def objects(value: object) -> list[Record]:
    return [
        each for each in (value if isinstance(value, list) else [value]) if isinstance(each, dict)
    ]


def cells(place: str, record: Record, wanted: Iterable[str]) -> list[str]:
    return [cell(place, name, value) for name in wanted for value in values(record, name)]


def cell(place: str, name: str, value: object) -> str:
    """Return the text of a value that `name` led to. An error begins with `place`."""
    text = _text(name, value)
    if text is not None:
        return _encoded_once(text)
    if inner := sizes(objects(value)):
        raise InputError(
            f"{place}: {name!r} is nested, not text; "
            f"give --column one of {listed([f'{name}.{key}' for key in inner])}"
        )
    raise InputError(f"{place}: {name!r} is a list, not text; join its items into one string first")


def _encoded_once(text: str) -> str:
    """Undo the double encoding of Facebook's exports, which write each byte as a character.

    ftfy would leave short messages as they are, such as the Chinese for "you".
    """
    if not (text.isascii() or _RIGHT_AS_IT_IS.fullmatch(text)):
        with suppress(UnicodeError):
            return text.encode("latin-1").decode()
    return text


def _text(name: str, value: object) -> str | None:
    if isinstance(value, str):
        return value
    if isinstance(value, bytes):  # older writers of Parquet do not mark strings as such
        with suppress(UnicodeError):
            return value.decode()
        return ""
    if value in (None, {}) or (isinstance(value, float) and not math.isfinite(value)):
        return ""
    if not isinstance(value, list):
        return None if isinstance(value, dict) else str(value).lower()
    value = [each for each in value if each is not None]
    parts = objects(value)
    texts = [each.get("text") if isinstance(each, dict) else each for each in value]
    strings = [text for text in texts if isinstance(text, str)]
    if parts and all(part.get("type") in ("text", "image", "image_url") for part in parts):
        return "\n\n".join(strings)  # the parts of a message to a chat model
    if len(strings) < len(texts):
        return None
    if parts:  # one text in stretches of several styles, as Telegram writes it
        is_styled = len(parts) < len(value) or name.lower().rpartition(".")[2] == "text"
        return "".join(strings) if is_styled else None
    could_be_words = len(strings) > 1 and not any(" " in text.strip() for text in strings)
    return None if could_be_words else "\n\n".join(strings)


def sizes(records: Iterable[Record]) -> dict[str, int]:
    """Measure how much text lies under each name that --column could be given."""
    found: Counter[str] = Counter()
    seen = set()
    for record in records:
        for name, text in _texts(record, "", _LISTED_DEPTH):
            start = text[:_WEIGHED_CHARACTERS]
            # Senders and labels recur, and ids, dates and links are not made of words.
            is_new = (name, start) not in seen
            seen.add((name, start))
            letters = sum(map(len, _WORD.findall(start))) if is_new else 0
            found[name] += letters * len(text) // max(1, len(start))
    return dict(found)


def _texts(record: Record, prefix: str, depth: int) -> Iterator[tuple[str, str]]:
    is_keyed_by_id = 2 * sum(bool(_ID.fullmatch(key)) for key in record) > max(2, len(record))
    for key, value in record.items():
        name = prefix + (ANY_KEY if is_keyed_by_id else key)
        text = _text(name, value)
        if text is None and depth and objects(value):
            for child in objects(value):
                yield from _texts(child, name + ".", depth - 1)
        else:
            yield name, text or ""
