"""Write changes to a file as a unified diff, which `patch -p1` and `git apply` accept."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from pathlib import Path

_CONTEXT = 3  # lines
_LINE = re.compile(r"[^\n]*\n|[^\n]+")  # for patch, only LF ends a line
_NEEDS_QUOTES = re.compile(r'[\x00-\x1f"\\\x7f-\x9f\ud800-\udfff]')

Pair = tuple[str, str]
"""Some text before and after the changes. The two are equal where nothing changes."""


def unified_diff(
    name: str, parts: Iterable[Pair], encode: Callable[[str], bytes]
) -> Iterator[bytes]:
    """Yield the diff a hunk at a time, or nothing if no part changes.

    `parts` make up the whole file in order. Its lines keep their own encoding and line ends.
    """
    header = f"--- {_label('a', name)}\n+++ {_label('b', name)}\n".encode()
    growth = 0
    for first, hunk in _hunks(_whole_lines(parts)):
        rows = list(_rows(hunk))
        old, new = (sum(sign != other for sign, _ in rows) for other in "+-")
        place = f"@@ -{first},{old} +{first + growth},{new} @@\n"
        yield header + place.encode() + encode("".join(sign + _ended(line) for sign, line in rows))
        header, growth = b"", growth + new - old


def _label(side: str, name: str) -> str:
    """Name a file as Git does: from the current folder if it lies below, else from the root.

    Links are followed, since neither Git nor patch changes a file through one.
    """
    path, here = Path(os.path.realpath(name)), Path.cwd().resolve()
    relative = path.relative_to(here if path.is_relative_to(here) else path.anchor)
    label = f"{side}/{relative.as_posix()}"
    if _NEEDS_QUOTES.search(label):
        return f'"{_NEEDS_QUOTES.sub(_octal, label)}"'
    return label + "\t" * (" " in label)


def _octal(character: re.Match[str]) -> str:
    return "".join(f"\\{byte:03o}" for byte in os.fsencode(character[0]))


def _whole_lines(parts: Iterable[Pair]) -> Iterator[Pair]:
    """Regroup the parts by line. A change that reaches over a line's end joins its lines."""
    olds: list[str] = []
    news: list[str] = []
    for old, new in parts:
        if old != new:
            olds.append(old)
            news.append(new)
            continue
        for line in _LINE.findall(old):
            olds.append(line)
            news.append(line)
            if line.endswith("\n"):
                yield "".join(olds), "".join(news)
                olds, news = [], []
    if olds:
        yield "".join(olds), "".join(news)


def _hunks(lines: Iterable[Pair]) -> Iterator[tuple[int, list[Pair]]]:
    """Yield each run of nearby changes with its context, and the number of its first line."""
    hunk: list[Pair] = []
    unchanged: deque[Pair] = deque()  # since the latest change
    first = number = 1
    for old, new in lines:
        if old != new:
            first = first if hunk else number - len(unchanged)
            hunk += *unchanged, (old, new)
            unchanged.clear()
        else:
            unchanged.append((old, new))
            if hunk and len(unchanged) > 2 * _CONTEXT:
                yield first, hunk + list(unchanged)[:_CONTEXT]
                hunk = []
            while not hunk and len(unchanged) > _CONTEXT:
                unchanged.popleft()
        number += old.count("\n")
    if hunk:
        yield first, hunk + list(unchanged)[:_CONTEXT]


def _rows(hunk: list[Pair]) -> Iterator[tuple[str, str]]:
    for is_same, pairs in groupby(hunk, lambda pair: pair[0] == pair[1]):
        old, new = map("".join, zip(*pairs, strict=True))
        for sign, text in [(" ", old)] if is_same else [("-", old), ("+", new)]:
            yield from ((sign, line) for line in _LINE.findall(text))


def _ended(line: str) -> str:
    return line if line.endswith("\n") else line + "\n\\ No newline at end of file\n"
