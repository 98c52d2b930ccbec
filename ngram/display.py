"""Format names, sizes and tables for people to read."""

import re
from collections.abc import Iterable, Sequence

_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """Escape the control characters and undecodable bytes that a file's name may hold."""
    return _UNPRINTABLE.sub(lambda found: repr(found[0])[1:-1], text)


def size_in_units(size: float) -> str:
    """Format a number of bytes in decimal units, such as `17.3 MB`."""
    if size < 1000:
        return f"{size} bytes"
    for unit in ("kB", "MB", "GB", "TB"):  # noqa: B007
        size /= 1000
        if size < 999.95:
            break
    return f"{size:.1f} {unit}"


def ngram_rows(counts: Iterable[int]) -> list[tuple[str, str]]:
    """Return a row for the number of n-grams of each order."""
    return [(f"{order}-grams", f"{count:,}") for order, count in enumerate(counts, 1)]


def text_table(rows: Sequence[Sequence[str]]) -> list[str]:
    """Format rows for a terminal. Each starts with its label, and figures align on the right."""
    from rich.cells import cell_len, set_cell_size

    first, *widths = (max(map(cell_len, column)) for column in zip(*rows, strict=True))

    def right(cell: str, width: int) -> str:
        return " " * (width - cell_len(cell)) + cell

    return [
        "  ".join([set_cell_size(label, first), *map(right, figures, widths)])
        for label, *figures in rows
    ]


def html_table(caption: str, rows: Iterable[Sequence[str]], header: Sequence[str] = ()) -> str:
    """Format rows as HTML for a notebook. Each starts with its label, and cells are escaped."""
    from html import escape

    def cells(tag: str, texts: Sequence[str]) -> str:
        return "".join(f"<{tag}>{escape(printable(text))}</{tag}>" for text in texts)

    head = f"<thead><tr>{cells('th', header)}</tr></thead>" if header else ""
    body = "".join(f"<tr>{cells('th', row[:1])}{cells('td', row[1:])}</tr>" for row in rows)
    # The classes keep MathJax from reading `$…$` as a formula.
    return (
        f'<table class="tex2jax_ignore mathjax_ignore">{cells("caption", [caption])}'
        f"{head}<tbody>{body}</tbody></table>"
    )
