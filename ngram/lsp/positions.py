"""Convert columns between characters and the code units that the editor counts."""

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Units:
    """The code units of one of the protocol's position encodings."""

    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._width = _CODECS[encoding]

    def count(self, line: str, column: int) -> int:
        """Count the code units before a column."""
        if line.isascii():
            return column
        return len(line[:column].encode(self._codec, "replace")) // self._width

    def column(self, line: str, units: int) -> int:
        """Find the column after so many units, rounding down to a character of the line."""
        if line.isascii():
            return min(units, len(line))
        before = line[:units].encode(self._codec, "replace")[: units * self._width]
        return len(before.decode(self._codec, "ignore"))
