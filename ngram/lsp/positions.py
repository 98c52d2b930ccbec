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
        return len(line[:column].encode(self._codec, "surrogatepass")) // self._width

    def column(self, line: str, units: int) -> int:
        """Find the column after so many units, rounding down to a character of the line."""
        low, high = 0, min(units, len(line))
        if line.isascii():
            return high
        while low < high:  # `units` are still to go from `low`, so each round encodes half as much
            middle = (low + high + 1) // 2
            if (taken := self.count(line[low:middle], middle - low)) <= units:
                low, units = middle, units - taken
                high = min(high, low + units)
            else:
                high = middle - 1
        return low
