"""Plot accuracy against size."""

import os
import warnings
from collections.abc import Sequence
from itertools import cycle
from pathlib import Path

from ngram.display import printable, size_in_units
from ngram.errors import OptionError, needs_extra
from ngram.inputs.formats import PLOT_MARK
from ngram.store.atomic import FilePath, check_output, replacing

with needs_extra("analysis"):
    import matplotlib.style
    from matplotlib.figure import Figure
    from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

Curve = tuple[str, Sequence[tuple[float, float]]]
"""A label, and points of bytes and top-3 accuracy."""

# Each format names its maker in its own way. Without dates, equal plots are equal files.
_METADATA: dict[str, dict[str, str | None]] = {
    ".png": {"Software": PLOT_MARK},
    ".svg": {"Creator": PLOT_MARK, "Date": None},
    ".pdf": {"Creator": PLOT_MARK, "CreationDate": None},
}
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "svg.hashsalt": PLOT_MARK}
_STARTS = (b"\x89PNG", b"<?xml", b"%PDF")
_SEARCHED_BYTES = 1 << 22  # a PDF names its maker at its end
_LONGEST_LABEL = 70  # characters


def check_plot_output(path: FilePath) -> None:
    """Check where a plot is to be written. Only an earlier plot may be replaced."""
    _suffix(path)
    check_output(path, "plot by ngram", _is_plot)


def draw(curves: Sequence[Curve], path: FilePath) -> None:
    suffix = _suffix(path)
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure = _figure(curves)
        with replacing(path) as stream:
            figure.savefig(stream, format=suffix[1:], dpi=110, metadata=_METADATA[suffix])


def _figure(curves: Sequence[Curve]) -> Figure:
    figure = Figure((7, 4 + 0.22 * len(curves)), layout="constrained")
    axes = figure.subplots()
    for (_, points), marker in zip(curves, cycle("osD^vPX")):
        axes.plot(*zip(*sorted(points), strict=True), marker=marker, ls="-" if points[1:] else "")
    sizes = [size for _, points in curves for size, _ in points]
    axes.set(xscale="log", xlim=(min(sizes) / 2, max(sizes) * 2))
    axes.set(xlabel="Model file", ylabel="Next word among three suggestions, %")
    is_wide = max(sizes) > 500 * min(sizes)
    axes.xaxis.set_major_locator(LogLocator(subs=(1,) if is_wide else (1, 2, 5)))
    axes.xaxis.set_major_formatter(FuncFormatter(_tick))
    axes.xaxis.set_minor_locator(NullLocator())
    axes.ticklabel_format(axis="y", useOffset=False)
    axes.grid(alpha=0.3)
    # The labels are set afterwards, since `legend` would drop one that starts with `_`.
    legend = figure.legend(axes.lines, ["-"] * len(curves), loc="outside lower left", frameon=False)
    for text, (label, _) in zip(legend.get_texts(), curves, strict=True):
        label = printable(label)
        text.set_text("…" + label[-_LONGEST_LABEL:] if label[_LONGEST_LABEL:] else label)
    return figure


def _tick(size: float, _: int) -> str:
    return size_in_units(round(size)).replace(".0 ", " ")


def _suffix(path: FilePath) -> str:
    suffix = Path(path).suffix.lower()
    if suffix not in _METADATA:
        raise OptionError(
            f"{os.fspath(path)}: is no name for a plot; end it in one of {', '.join(_METADATA)}"
        )
    return suffix


def _is_plot(path: FilePath) -> bool:
    with open(path, "rb") as stream:
        content = stream.read(_SEARCHED_BYTES)
    return content.startswith(_STARTS) and PLOT_MARK.encode() in content
