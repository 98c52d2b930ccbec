"""Keep a list of words or n-grams with their counts from passing as text."""

import re
from itertools import pairwise

from ngram.errors import InputError

_COUNT = r"(?P<count>\d{1,3}(?:,\d{3}){1,5}|\d{1,18})"
_SEPARATOR = r"(?P<separator> *\t|[,;:|] ?| +)"
_FORMS = (
    re.compile(rf"(?P<entry>[^\t]{{1,100}}?){_SEPARATOR}{_COUNT}"),
    re.compile(rf"(?P<padding> *){_COUNT}{_SEPARATOR}(?P<entry>[^\t]+)"),
)
_HEADER = re.compile(r"(?i).{0,40}(count|freq|occurrences|\bn\b).{0,40}|#.*")
_LONGEST_NGRAM = 8
_UNIQ_WIDTHS = (4, 7)


def refuse_count_list(file: str, head: list[str]) -> None:
    """Stop if each of the first lines is an entry and its count."""
    lines = [line for line in map(str.rstrip, head) if line]
    for form in _FORMS:
        has_header = bool(lines and not form.fullmatch(lines[0]) and _HEADER.fullmatch(lines[0]))
        rows, misses = [], 0
        for line in lines[has_header:]:
            if row := form.fullmatch(line):
                rows.append(row)
            elif (misses := misses + 1) > len(lines) // 50:  # uniq -c counts the empty line too
                break
        else:
            if len(rows) > 1 and _are_counts(rows):
                raise InputError(
                    f"{file}: is a list of words or n-grams with counts, such as "
                    f"{rows[0][0].strip()[:40]!r}, not running text; build from it "
                    "with --counts, or give the text that was counted"
                )


def _are_counts(rows: list[re.Match[str]]) -> bool:
    counts = [int(row["count"].replace(",", "")) for row in rows]
    steps = [after - before for before, after in pairwise(counts)]
    entries = {row["entry"] for row in rows}
    if 10 * len(entries) < 9 * len(rows) or 2 * steps.count(1) > len(steps):  # numbered lines
        return False
    if "padding" in rows[0].re.groupindex and rows[0]["padding"]:
        are_words = not any(" " in entry for entry in entries)
        return are_words or all(row.end("count") in _UNIQ_WIDTHS for row in rows)
    sizes = {len(entry.split()) for entry in entries}
    falls = max(steps) <= 0 < counts[-1]
    if max(sizes) > _LONGEST_NGRAM or not (falls or max(counts) > 9 or sizes == {1}):  # labels
        return False
    if all("\t" in row["separator"] for row in rows):
        return falls or len(sizes) == 1 or max(sizes) <= 5
    # A few short sentences may happen to end in numbers.
    if len(rows) < 10:
        return len(rows) > 2 and len(sizes) == 1 and (falls or sizes == {1})
    return falls or len(sizes) == 1
