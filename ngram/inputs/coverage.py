"""How much of the files of one format was read, and how much was left out."""

from dataclasses import dataclass


@dataclass
class Coverage:
    """A reader adds to `read` and `left_out` as it goes. Blank lines count as neither."""

    files: int = 0
    read: int = 0
    left_out: int = 0
    unit: str = "lines"
    """What the two counts are of: lines, messages or rows."""
