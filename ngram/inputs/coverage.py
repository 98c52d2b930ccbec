"""Count how much of the files of each format was read, and how much was left out."""

from collections.abc import Hashable, Iterable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Self


@dataclass
class Coverage:
    """The amounts that a reader has read and left out so far. Blank lines count as neither."""

    files: int = 0
    read: int = 0
    left_out: int = 0
    unit: str = "lines"
    """What `read` and `left_out` count, such as lines, messages or rows."""

    def count(self, content: Iterable[str]) -> None:
        """Count one unit, as left out if its `content` has no text."""
        has_text = any(map(str.strip, content))
        self.read += has_text
        self.left_out += not has_text


class Ledger(dict[Hashable, tuple[str, Coverage]]):
    """The format and coverage of each file or range. Reading one again replaces its entry."""

    current: ContextVar["Ledger"] = ContextVar("ledger")
    """A command sets this to collect the coverage of every file that it finds from then on."""

    def __reduce__(self) -> tuple[type[Self], tuple[()]]:
        """Pickle an empty ledger, so that a file is sent to a worker without the entries."""
        return type(self), ()

    def totals(self) -> dict[str, Coverage]:
        totals: dict[str, Coverage] = {}
        for format, each in self.values():
            total = totals.setdefault(format, Coverage(unit=each.unit))
            total.files += each.files
            total.read += each.read
            total.left_out += each.left_out
        return dict(sorted(totals.items()))
