"""Read the chosen cells of a CSV or TSV table."""

import csv
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice

from ngram.errors import InputError
from ngram.inputs.columns import folded, places
from ngram.inputs.headers import Layout, find_layout
from ngram.inputs.rows import START_BYTES, NumberedRow, Opened, split_lines

MAX_CELL_CHARACTERS = 50_000_000

_UNIT_SEPARATOR = "\x1f"  # the csv module needs a separator even for one column
_Rows = Iterator[tuple[int, list[str]]]
"""Each row with the number of the line on which it begins."""


def delimited_rows(opened: Opened) -> Iterator[NumberedRow]:
    """Find the header at once, and return every row below it. A blank line has no cells."""
    # The whole process shares this limit, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    file, wanted = opened.name, opened.columns
    lines = split_lines(opened.blocks)
    head = list(islice(lines, max(3, len(opened.head) + 1)))
    layout = find_layout(file, list(map(_abridged, head)), wanted)
    lines = islice(chain(iter(head), lines), layout.start, None)  # iter lets go of a long head
    if len(layout.first) == 1 and layout.separator != "\t":
        layout = layout._replace(separator=_UNIT_SEPARATOR)
    if layout.separator == "\t":
        rows = _tab_rows(lines, layout.start, len(layout.first))
    else:
        rows = _quoted_rows(file, lines, layout.start, layout.separator)
    if not layout.has_header:
        return _cells(file, rows, layout, wanted, [int(name) - 1 for name in wanted])
    return _cells(file, islice(rows, 1, None), layout, wanted, _places(file, wanted, layout.first))


def _abridged(line: str) -> str:
    """Drop the middle of a huge line, since the search for a header parses each line many times."""
    if len(line) <= 16 * START_BYTES:
        return line
    # Cut at spaces, to split no doubled quote, and leave a quote as open or closed as it was.
    start = max(line.rfind(" ", 0, START_BYTES), START_BYTES // 2)
    stop = max(line.find(" ", len(line) - START_BYTES), len(line) - START_BYTES)
    return line[:start] + '"' * (line.count('"', start, stop) % 2) + line[stop:]


def _places(file: str, wanted: Sequence[str], names: list[str]) -> list[int]:
    found = [places(name, names) for name in wanted]
    for name, each in zip(wanted, found, strict=True):
        if len(each) > 1:
            raise InputError(
                f"{file}: columns {each[0] + 1} and {each[1] + 1} are both called {name!r}; "
                "rename one of them"
            )
    return list(dict.fromkeys(each[0] for each in found))


def _cells(
    file: str, rows: _Rows, layout: Layout, wanted: Sequence[str], chosen: list[int]
) -> Iterator[NumberedRow]:
    width = len(layout.first)
    if width == 1:  # nothing to separate, so a comma is text and a blank line is an empty cell
        yield from ((line, [layout.separator.join(row)]) for line, row in rows)
        return
    names = sorted(filter(None, map(folded, layout.first))) if layout.has_header else []
    longest = 2 * max(map(len, names), default=0) + 8
    named = max(place + 1 for place, name in enumerate(layout.first) if name.strip())
    needed = named if layout.has_header else width
    before = width
    for line, row in rows:
        if not (row and row[0].strip()) and not any(map(str.strip, row)):
            yield line, [""] if row[1:] else []
            continue
        size = len(row)
        if size < needed:
            # Two short rows that add up to one are a row with a line break outside quotes.
            if size <= max(1, *chosen) or before + size == width + 1:
                raise _ragged(file, line, size, width, "a line break")
        elif size > width and any(map(str.strip, row[width:])):
            raise _ragged(file, line, size, width, repr(layout.separator))
        before = size if size < needed else 0
        cells = [row[place] for place in chosen]
        is_name = len(cells[0].strip()) <= longest and folded(cells[0]) in names
        if is_name and sorted(filter(None, map(folded, row))) == names:
            chosen = _places(file, wanted, row)  # files joined end to end, in any column order
            yield line, None
        else:
            yield line, cells


def _ragged(file: str, line: int, size: int, width: int, culprit: str) -> InputError:
    return InputError(
        f"{file}: line {line} has {size} cell{'s' * (size != 1)}, but the table has {width} "
        f"columns; put a cell that holds {culprit} in double quotes, or correct or remove the line"
    )


def _quoted_rows(file: str, lines: Iterator[str], skipped: int, separator: str) -> _Rows:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for row in reader:
            yield line, row
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        cause = "a quote that is never closed, or is closed in the middle of a cell"
        if "field limit" in str(error):
            cause = f"an unclosed quote, or a cell of over {MAX_CELL_CHARACTERS:,} characters"
        raise InputError(
            f"{file}: the row on line {line} has {cause}; "
            'put the whole cell in double quotes, and write each quote within it as ""'
        ) from None


def _tab_rows(lines: Iterator[str], skipped: int, width: int) -> _Rows:
    """Yield the rows of a TSV table, in which quotes may enclose a cell or be plain text.

    Spreadsheets quote cells and most programs do not, so quotes enclose a cell only where that
    gives a well-formed row.
    """
    ahead: deque[str] = deque()
    number = skipped + 1
    while line := ahead.popleft() if ahead else next(lines, ""):
        row, used = line.removesuffix("\n").split("\t"), 1
        if line.startswith('"') or '\t"' in line:
            taken = [line]
            with suppress(csv.Error):
                source = _continued(taken, ahead, lines, width)
                quoted = next(csv.reader(source, delimiter="\t", strict=True))
                if len(quoted) == width or (len(quoted) == len(row) and len(taken) == 1):
                    row, used = quoted, len(taken)
            ahead.extendleft(reversed(taken[used:]))
        yield number, row
        number += used


def _continued(
    taken: list[str], ahead: deque[str], lines: Iterator[str], width: int
) -> Iterator[str]:
    """Yield the line in `taken` and those after it, unless the first two are whole rows already."""
    yield taken[0]
    while line := ahead.popleft() if ahead else next(lines, ""):
        taken.append(line)
        if len(taken) == 2 and all(each.count("\t") == width - 1 > 0 for each in taken):
            return
        yield line
