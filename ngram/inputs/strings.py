"""Turn text that is given as Python strings into pieces to scan."""

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, TypeAlias

from ngram.errors import InputError
from ngram.inputs.decoding import check_lines, encode_lines, read_lines
from ngram.text.paragraphs import unwrapped_paragraphs
from ngram.text.pieces import Piece, cut

if TYPE_CHECKING:
    from ngram.inputs.files import TextFile

Text: TypeAlias = "TextFile | Lines"


class Lines:
    """Strings that can be read in the same way as a `TextFile` with those lines."""

    name = "lines"

    def __init__(self, lines: Iterable[str | None]) -> None:
        self._lines = lines

    def read(self, *, stray_cr: bool = False) -> Iterator[bytes]:
        return read_lines(present(self._lines), stray_cr=stray_cr)

    def pieces(self, paragraphs: bool) -> Iterator[Piece]:
        return cut(self.read(), paragraphs)


def no_words(texts: Sequence[Text]) -> InputError:
    return InputError(f"{texts[0].name}: no words to measure; give some text")


def present(lines: Iterable[str | None]) -> Iterator[str]:
    """Yield the lines, with an empty one for each missing value: None, NaN or pandas's NA."""
    if isinstance(lines, Mapping) or hasattr(lines, "columns"):  # these iterate over their labels
        raise InputError(
            f"lines must be an iterable of str, not a {type(lines).__name__}; "
            "pass one column, such as table['text']"
        )
    check_lines(lines)
    return (each if type(each) is str else _or_empty(each) for each in lines)


def _or_empty(item: Any) -> Any:
    is_missing = item is None or item is getattr(sys.modules.get("pandas"), "NA", None)
    return "" if is_missing or (isinstance(item, Real) and item != item) else item


def text_pieces(text: str, paragraphs: bool) -> Iterator[Piece]:
    return cut(read_lines([text]), paragraphs)


def line_pieces(lines: Iterable[str], paragraphs: bool) -> Iterator[Piece]:
    """Cut items into pieces, one line each. A break within an item becomes a CR."""

    def one_line(line: str) -> str:
        if not (isinstance(line, str) and ("\n" in line or "\r" in line)):
            return line
        return "\r".join(unwrapped_paragraphs(line)) if paragraphs else line.replace("\n", "\r")

    check_lines(lines)
    return cut(encode_lines(map(one_line, lines)), paragraphs=False)
