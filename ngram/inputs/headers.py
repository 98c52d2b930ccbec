"""Find the separator and the header of a CSV or TSV table in its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from ngram.errors import InputError
from ngram.inputs.columns import column_error, folded, listed, places
from ngram.inputs.formats import has_table_suffix

_TITLE_LINES = 50
_SAMPLE_ROWS = 30
_SEPARATORS = "\t,;|"
_DECLARED = re.compile(r'(?i)"?sep=([^"\n])"?[,;\t]*\s*')
_NAME = re.compile(r"(?=.{1,40}$)[_#@]*[^\W\d_][^\s,;|!?]*( [^\s,;|!?]+){0,3}(?<![.:])")
_NUMBER = re.compile(r"[-+]?\d[\d.,:/T -]*")


class Layout(NamedTuple):
    """A guess at a table's separator and first row, with a sample of the rows below."""

    separator: str
    start: int
    """The index of the line on which the first row begins."""
    first: list[str]
    below: list[list[str]]
    is_spaced: bool = False
    """Whether a space follows the first line's separators, as in prose."""
    has_header: bool = True

    @property
    def agreement(self) -> float:
        """Return the share of the rows below that are as wide as the first."""
        same = sum(len(row) == len(self.first) for row in self.below)
        return same / len(self.below) if self.below else 1.0

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.first)


def find_layout(file: str, head: list[str], wanted: Sequence[str]) -> Layout:
    """Find the layout that has the wanted columns."""
    are_numbers = all(name.isascii() and name.isdigit() and len(name) < 9 for name in wanted)
    if are_numbers and (layout := _numbered(file, head, wanted)):
        return layout
    best = None
    for sample in _samples(
        head, _TITLE_LINES, lambda row: all(places(name, row) for name in wanted)
    ):
        # A title can be the very name of a column, so a lone name yields to a fuller header.
        if best is None or (
            sample.filled > best.filled
            and (sample.start == best.start or (best.filled == 1 and _heads_rows(sample)))
        ):
            best = sample
    if best and not _is_data(best, head):
        return best
    guess = _likeliest(head)
    is_table = guess.filled > 1 and guess.agreement >= 0.8 and _has_names(guess)
    if not (is_table or has_table_suffix(file)):
        raise InputError(
            f"{file}: has no header with the column {listed(wanted)}; with --column every file "
            "must be a table, so read prose in a command of its own, or leave it out with --include"
        )
    raise _no_column(file, wanted, guess, _has_names(guess))


def refuse_table(file: str, head: list[str], is_declared: bool) -> None:
    """Refuse a declared table, or a clear one: rows of one width, with a header or with ids."""
    if is_declared:
        guess = _likeliest(head)
        raise _no_column(file, [], guess, _has_names(guess))
    for sample in _samples(head, 6, _is_header):
        if _is_evident_header(sample):
            raise _no_column(file, [], sample, has_header=True)
    for sample in _samples(head, 1):
        if _is_evident_data(sample):
            raise _no_column(file, [], sample, has_header=False)


def _samples(
    head: list[str], lines: int, accepts: Callable[[list[str]], bool] = bool
) -> Iterator[Layout]:
    """Yield a layout for each separator and early line whose row `accepts` approves."""
    declared = _DECLARED.fullmatch(head[0]) if head else None
    for start in range(bool(declared), min(lines, len(head))):
        present = [separator for separator in _SEPARATORS if separator in head[start]]
        if head[start].count('"') % 2:  # a name with a line break
            present = list(_SEPARATORS)
        for separator in declared[1] if declared else present or ",":
            rows = _rows(head[start:], separator)
            first = next(rows, [])
            if any(map(str.strip, first)) and accepts(first):
                below = (row for row in rows if any(map(str.strip, row)))
                is_spaced = head[start].count(separator + " ") >= len(first) - 1
                yield Layout(separator, start, first, list(islice(below, _SAMPLE_ROWS)), is_spaced)


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    """Parse rows leniently, since the separator is a guess. An unfinished last row is left out."""
    reader = csv.reader([*lines, "\0"], delimiter=separator, skipinitialspace=True)
    with suppress(csv.Error):
        for row in reader:
            if reader.line_num <= len(lines):
                yield row


def _likeliest(head: list[str]) -> Layout:
    """Choose the first row that is full and as wide as most below it, or else the first line."""
    samples = list(_samples(head, _TITLE_LINES))
    for sample in samples:
        widths = Counter(sum(bool(cell.strip()) for cell in row) for row in sample.below)
        usual = widths.most_common(1)[0][0] if widths else 0
        is_full = sample.filled >= max(2, usual - (not sample.first[0]))
        if is_full and sample.agreement > 0.8 and (sample.below or sample is samples[0]):
            rivals = [each for each in samples if each.start == sample.start]
            return max(rivals, key=lambda each: (each.agreement, each.separator == "\t"))
    named = (sample for sample in samples[:4] if sample.filled > 1 and _has_names(sample))
    return next(named, samples[0] if samples else Layout(",", 0, [], []))


def _numbered(file: str, head: list[str], wanted: Sequence[str]) -> Layout | None:
    """Return the layout of a headerless table whose columns are wanted by number, or else None."""
    guess = _likeliest(head)
    width = len(guess.first)
    names = [cell for cell in guess.first if cell]
    if names == list(map(str, range(len(names)))):  # pandas names unnamed columns so
        return None
    if not all(1 <= int(name) <= width for name in wanted):
        return None
    if _has_names(guess) and width > 1 and _differs_from_rows(guess):
        raise _no_column(file, wanted, guess, has_header=True)
    # With no header to mark the end of a title, every line is a row.
    start = int(bool(_DECLARED.fullmatch(head[0])))
    return guess._replace(start=start, has_header=False)


def _is_data(sample: Layout, head: list[str]) -> bool:
    """Tell whether the row with the wanted names is only a data row under the real header."""
    return any(
        above.separator == sample.separator
        and len(above.first) == len(sample.first)
        and above.filled >= max(2, sample.filled)
        and above.agreement > 0.8
        and (_is_header(above.first) or not _is_header(sample.first))
        and not (_is_header(sample.first) and _differs_from_rows(sample))
        for above in _samples(head, sample.start)
    )


def _is_header(row: list[str]) -> bool:
    return all(_NAME.fullmatch(cell) for cell in map(str.strip, row) if cell)


def _heads_rows(sample: Layout) -> bool:
    return bool(sample.below) and sample.agreement > 0.8 and _has_names(sample)


def _has_names(sample: Layout) -> bool:
    cells = [cell for cell in map(str.strip, sample.first) if cell]
    return 2 * sum(bool(_NAME.fullmatch(cell)) for cell in cells) > len(cells)


def _columns(sample: Layout) -> list[list[str]]:
    rows = [row for row in sample.below if len(row) == len(sample.first)]
    return [[row[place].strip() for row in rows] for place in range(len(sample.first))]


def _differs_from_rows(sample: Layout) -> bool:
    """Tell whether the first row has short, unique names above numbers or longer text."""
    columns = _columns(sample)
    return (
        _is_header(sample.first)
        and not any(
            folded(name) in map(folded, cells)
            for name, cells in zip(sample.first, columns, strict=True)
            if name.strip()
        )
        and any(
            2 * sum(bool(cell) and not _NAME.fullmatch(cell) for cell in cells) > len(cells)
            for cells in columns
        )
    )


def _is_evident_header(sample: Layout) -> bool:
    if sample.filled < 2 or len(sample.below) < (5 if sample.start else 2):
        return False
    if sample.agreement < 0.9 or not _differs_from_rows(sample):
        return False
    columns = _columns(sample)
    if not any(columns[0]):  # indented text
        return False
    # Phrases between commas could be verse, but hardly single words above a column of numbers.
    is_plain = not any(" " in name.strip() for name in sample.first)
    has_numbers = any(all(map(_NUMBER.fullmatch, cells)) for cells in columns)
    return has_numbers or (is_plain and not sample.is_spaced) or sample.separator == "\t"


def _is_evident_data(sample: Layout) -> bool:
    """Tell whether there are many rows of one width, with a column of bare numbers."""
    # Commas also group digits, so with them only a first column counts.
    columns = _columns(sample)[: 1 if sample.separator == "," else None]
    return (
        len(sample.first) >= (2 if sample.separator == "\t" else 3)
        and len(sample.below) >= 10
        and sample.agreement == 1
        and not sample.is_spaced
        and any(all(map(str.isdigit, cells)) for cells in columns)
    )


def _no_column(file: str, wanted: Sequence[str], sample: Layout, has_header: bool) -> InputError:
    """Return an error that suggests the column with the most words."""
    if not sample.first:
        return InputError(f"{file}: has no header that can be read; check its first lines")
    # Ids are no words, and usually come first, so the later column wins a tie.
    words = [" ".join(cells).split() for cells in _columns(sample)]
    sizes = [
        len(words) * sum(not re.search(r"\d", word) for word in column) + place
        for place, column in enumerate(words)
    ]
    if has_header:
        return column_error(file, wanted, dict(zip(sample.first, sizes, strict=True)))
    return InputError(
        f"{file}: is a table whose first row is {listed(sample.first)}; give --column a name from "
        f"it or, if that is no header, a number, as in --column {sizes.index(max(sizes)) + 1}"
    )
