"""A measured figure, its target, and how they are printed."""

import math
import os
import platform
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

MB = 1e6


@dataclass(frozen=True)
class Target:
    text: str
    holds: Callable[[float], bool]
    of_ratio: bool = False


@dataclass(frozen=True)
class Figure:
    """`peer` is KenLM's value unless the name says otherwise. The ratio is peer / ours."""

    name: str
    unit: str
    ours: float
    peer: float | None = None
    target: Target | None = None

    @property
    def ratio(self) -> float | None:
        return None if self.peer is None else self.peer / self.ours

    @property
    def met(self) -> bool | None:
        """None if there is no target, or no peer to hold it against."""
        if self.target is None:
            return None
        value = self.ratio if self.target.of_ratio else self.ours
        return None if value is None else self.target.holds(value)

    def row(self) -> str:
        cells = [
            self.name,
            quantity(self.ours, self.unit),
            quantity(self.peer, self.unit),
            quantity(self.ratio, "x"),
            self.target.text if self.target else "",
            {True: "yes", False: "**no**", None: "no peer" if self.target else ""}[self.met],
        ]
        return f"| {' | '.join(cells)} |"

    def as_json(self) -> dict[str, object]:
        target = self.target.text if self.target else None
        return {**vars(self), "target": target, "ratio": self.ratio, "met": self.met}


def quantity(value: float | None, unit: str) -> str:
    """Three significant digits; two decimals for percentages and perplexities."""
    if value is None:
        return ""
    if isinstance(value, int):
        decimals = 0
    elif unit in ("", "%"):
        decimals = 2
    else:
        decimals = max(0, 2 - math.floor(math.log10(abs(value) or 1)))
    return f"{value:,.{decimals}f}{'' if unit in ('', '%', 'x') else ' '}{unit}"


def at_most(limit: float, unit: str, reason: str = "") -> Target:
    text = f"at most {quantity(limit, unit)}" + (f" ({reason})" if reason else "")
    return Target(text, lambda ours: ours <= limit)


def at_least(limit: float, unit: str) -> Target:
    return Target(f"at least {quantity(limit, unit)}", lambda ours: ours >= limit)


def times_as_fast(factor: float) -> Target:
    return Target(f"at least {factor:,g}x", lambda ratio: ratio >= factor, of_ratio=True)


def markdown_table(figures: Iterable[Figure]) -> str:
    head = ["| Figure | Ours | Peer | Peer / ours | Target | Met |", "|---|--:|--:|--:|---|---|"]
    return "\n".join([*head, *(figure.row() for figure in figures)])


def describe_machine() -> str:
    processor, cores = platform.machine(), os.cpu_count()
    if platform.system() == "Linux":
        named = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
        processor, cores = named[1] if named else processor, len(os.sched_getaffinity(0))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return (
        f"{processor}, {cores} cores, {memory / 1e9:.0f} GB; "
        f"{platform.system()}, Python {platform.python_version()}."
    )
