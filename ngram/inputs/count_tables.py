"""Read a table of words or n-grams with counts. docs/word-lists.md lists the forms."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from ngram.errors import InputError
from ngram.inputs import combined
from ngram.inputs.rows import HEAD_LINES, split_lines

# Cells that a spreadsheet would not show as they are. Leading apostrophes are part of the
# pattern, so that one can tell an added apostrophe from a token's own.
_NOT_KEPT_AS_TEXT = re.compile(
    r"""'*(?:
        [=+\-@"]                                   # a formula, or the start of a quoted cell
      | (?!(?:0|[1-9]\d{0,10})$)\d[-\d.,:/e% ]*$   # 007, 3.50, 3/4 or 1e5, but not 42
    )""",
    re.VERBOSE | re.ASCII,
)
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,'\s]*(?:[eE][-+]?\d+)?%?")
_WHOLE = re.compile(r"\+?(\d{1,15}|[1-9]\d{0,2}(?:[,'\s]\d{3}){1,4})(?:[.,]00?)?")
_COUNT_NAME = re.compile(r"(?i)n|f|total|(?:.*[ _])?(?:counts?|freq(?:uency)?|occurrences)")
_ENTRY_NAME = re.compile(
    r"(?i)(?:w|word|token|term|phrase|feature|(?:n-?|uni|bi|tri)gram)s?[ _]?\d?"
)
_BAD_COUNT = re.compile(r"(?i)^(?:nan?|n/a|null|none|[-+]?inf(?:inity)?|#.+|\W+)$|\W\d")
_EXPONENT = re.compile(r"[1-9](?:\.\d+)?[eE]\+?(?:0?\d|1[0-4])")
_QUOTED = re.compile(r'"(\S(?:.*\S)?)"')
_COMMENT = re.compile(r'"?#(?:\s[^\t]*[^\s\d][^\t]*|[^\t]*[^\s\d]|)\s*')
_COUNT_LAST, _COUNT_FIRST = "word count", "count word"  # with only spaces between
_TITLE_ROWS = 10
_LONGEST_LINE = 4096  # characters


def as_text(cell: str) -> str:
    """Add a leading apostrophe if a spreadsheet needs one to keep the cell as it is."""
    return "'" + cell if _NOT_KEPT_AS_TEXT.match(cell) else cell


class _Layout(NamedTuple):
    separator: str
    entry: list[int]
    """The columns that hold the words."""
    counts: int
    skipped: int = 0
    """The number of rows that the title and the header take."""


def counted_entries(
    name: str, blocks: Iterator[bytes], keep_offensive: bool
) -> Iterator[tuple[str, int]]:
    """Yield each entry of the decoded `blocks`, with its count."""
    lines = _filled_lines(name, blocks)
    head = list(islice(lines, HEAD_LINES))
    texts = [line for _, line in head]
    if combined.is_combined(texts):
        return combined.entries(name, chain(head, lines), keep_offensive)
    # `#tag 5` is an entry, unless the file shows that it has comments.
    if any(map(_COMMENT.fullmatch, texts)):
        lines = (each for each in chain(head, lines) if not each[1].startswith(("#", '"#')))
        head = list(islice(lines, HEAD_LINES))
    layout = _find_layout(name, [line for _, line in head])
    header = head[layout.skipped - 1][1] if layout.skipped else None
    rows = (each for each in chain(head[layout.skipped :], lines) if each[1] != header)
    return _entries(name, rows, layout)


def _filled_lines(name: str, blocks: Iterator[bytes]) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(split_lines(blocks), 1):
        if len(line) > _LONGEST_LINE:
            raise running_text(name)
        if line.strip().strip(",;"):
            yield number, line.rstrip()


def running_text(name: str) -> InputError:
    return InputError(
        f"{name}: has running text, not only words or n-grams with counts; give it without --counts"
    )


def _cells(line: str, separator: str) -> list[str]:
    if separator == _COUNT_LAST:
        return line.rsplit(None, 1)
    if separator == _COUNT_FIRST:
        return line.split(None, 1)
    if '"' not in line:
        cells = line.split(separator)
    elif separator == "\t":  # programs write quotes as they are, and spreadsheets around a cell
        cells = [
            each[1] if (each := _QUOTED.fullmatch(cell)) else cell for cell in line.split("\t")
        ]
    else:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def _separator(head: list[str]) -> str:
    def rows_with_counts(separator: str) -> int:
        """Count the rows that hold a count, and a header that names one."""
        rows = [_cells(line, separator) for line in head]
        places = {_COUNT_LAST: slice(1, 2), _COUNT_FIRST: slice(1)}.get(separator, slice(None))
        is_named = len(rows[0]) > 1 and any(map(_COUNT_NAME.fullmatch, rows[0][places]))
        return is_named + sum(
            len(row) > 1 and any(map(_NUMBER.fullmatch, row[places])) for row in rows
        )

    if 2 * rows_with_counts("\t") > len(head):
        return "\t"
    # In `cat 1,200` the comma groups digits.
    grouped = all(_WHOLE.fullmatch(line.split()[-1]) for line in head[1:])
    spaced = not any(re.search(r"[,;|:] +\S+$", line) for line in head[1:2] + head[-1:])
    first = [_COUNT_LAST] if grouped and spaced else []
    separators = [*first, ";", ",", "|", ":", _COUNT_LAST, _COUNT_FIRST]
    best = max(separators, key=rows_with_counts)
    if any("\t" in line for line in head) and rows_with_counts(best) <= rows_with_counts("\t"):
        return "\t"
    return best if 2 * rows_with_counts(best) > len(head) else "\t"


def _find_layout(name: str, head: list[str]) -> _Layout:
    if not head:
        return _Layout("\t", [0], 1)
    separator = _separator(head)
    rows = [_cells(line, separator) for line in head]
    skipped = _rows_of_header(rows)
    names = rows[skipped - 1] if skipped else []
    if separator in (_COUNT_LAST, _COUNT_FIRST):
        last = separator == _COUNT_LAST
        return _Layout(separator, [int(not last)], int(last), skipped)
    numeric, textual = _kinds_of_columns(rows[skipped:])
    entry = [at for at, cell in enumerate(names) if _ENTRY_NAME.fullmatch(cell)]
    counts = [at for at, cell in enumerate(names) if _COUNT_NAME.fullmatch(cell)]
    first = (entry or textual or [0])[0]
    counts = counts or [at for at in numeric if at > first] or [at for at in numeric if at < first]
    if counts[1:] or not (counts or len(textual) < 2 or 1 not in textual):
        raise InputError(
            f"{name}: does not show which column has the counts; give it a header that names "
            "one column `word` and one `count`"
        )
    if not counts:  # they may begin further down
        return _Layout(separator, [first], first + 1, skipped)
    joined = [at for at in textual if (at < counts[0]) == (first < counts[0])]
    return _Layout(separator, entry or ([] if names else joined) or [first], counts[0], skipped)


def _rows_of_header(rows: list[list[str]]) -> int:
    """Count the rows of title and header. A header has two names or more, unlike a lone word."""
    counted = (at for at, row in enumerate(rows) if row[1:] and any(map(_NUMBER.fullmatch, row)))
    above = rows[: min(next(counted, 1), _TITLE_ROWS)]
    headers = [
        (any(map(_COUNT_NAME.fullmatch, row)), at + 1)
        for at, row in enumerate(above)
        if any(row[1:]) and not _BAD_COUNT.search(row[1])
    ]
    return max(headers, default=(False, 0))[1]


def _kinds_of_columns(rows: list[list[str]]) -> tuple[list[int], list[int]]:
    """Return the columns that hold mostly numbers, and those that hold mostly text."""
    numeric: list[int] = []
    textual: list[int] = []
    for at in range(max(map(len, rows), default=0)):
        if cells := [row[at] for row in rows if any(row[at : at + 1])]:
            numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
            (numeric if 2 * numbers >= len(cells) else textual).append(at)
    return numeric, textual


def _entries(
    name: str, lines: Iterable[tuple[int, str]], layout: _Layout
) -> Iterator[tuple[str, int]]:
    separator, columns, at, _ = layout
    total = 0
    for number, line in lines:
        row = _cells(line, separator)
        cell = row[at] if at < len(row) else ""
        if cell.isdecimal() and len(cell) < 16:
            count = int(cell)
        elif whole := _WHOLE.fullmatch(cell):
            count = int(re.sub(r"\D", "", whole[1]))
        elif _EXPONENT.fullmatch(cell):
            count = round(float(cell))
        elif line.startswith("#"):
            continue
        elif cell:
            raise InputError(
                f"{name}: line {number} has {cell[:30]!r} for a count; "
                "write a whole number of up to 15 digits, such as 1200"
            )
        else:
            count = 1
        entry = " ".join([row[each] for each in columns if each < len(row)])
        if entry.startswith("'") and _NOT_KEPT_AS_TEXT.match(entry):
            entry = entry[1:]
        if count == total and entry.lower() in ("total", "grand total"):  # a spreadsheet's last row
            continue
        total += count
        if entry and (count or " " not in entry):  # a word that is listed is known
            yield entry, max(count, 1)
