"""Draw the report's plots as SVG. Labels stay in the HTML, where any script renders."""

import io
import re
from collections.abc import Callable
from typing import NamedTuple

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, NullLocator, PercentFormatter

from ngram.analysis.report.measures import Curve, Report

INK, GRID, PAPER = "#1c2733", "#e6eaee", "#ffffff"
GREY = "#8f9ba7"
# The page's style sheet sets these, for light and for dark.
_VARIABLES = {INK: "var(--ink)", GRID: "var(--rule)", PAPER: "var(--paper)"}
# After Okabe and Ito, for readers who confuse red and green.
PALETTE = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#9467bd", "#a07d38")

_STYLE = {
    "svg.fonttype": "none",
    "font.size": 12,
    "axes.grid": True,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.axisbelow": True,
    "grid.color": GRID,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
}
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_GROUP_ID = re.compile(r'(?<=<g) id="[^"]*"')  # would repeat from one plot to the next


class Chart(NamedTuple):
    """A plot in a wide and a narrow form, since shrunken text cannot be read on a phone."""

    wide: str
    narrow: str


def source_colours(report: Report) -> dict[str, str]:
    """Return a colour for each source, or none if there are too many to tell apart."""
    fits = len(report.sources) <= len(PALETTE)
    return dict(zip(report.sources, PALETTE, strict=False)) if fits else {}


def zipf_chart(report: Report) -> Chart:
    def draw(axes: Axes) -> None:
        _draw_curves(axes, report, lambda curve: curve.counts)
        if zipf := report.total.zipf:
            ends = np.array([1, report.total.types])
            axes.plot(ends, np.exp(zipf.intercept) * ends**zipf.slope, "--", color=INK, lw=1)
        axes.set(yscale="log", xlabel=f"Rank of the {report.total.unit}", ylabel="Occurrences")
        axes.set_ylim(0.8, max(12, axes.get_ylim()[1]))
        axes.yaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_minor_locator(NullLocator())

    return _chart("zipf", draw)


def coverage_chart(report: Report) -> Chart:
    def draw(axes: Axes) -> None:
        _draw_curves(axes, report, lambda curve: curve.covered)
        for percent, types in report.total.coverage.items():
            left = axes.get_xlim()[0]
            axes.plot([left, types], [percent] * 2, ":", color=INK, lw=0.8)
            axes.plot(types, percent, "o", color=INK, mec=PAPER, ms=7)
            offset = (6, -13 if percent == 90 else 3)  # keeps 90 clear of 95
            label = f"{types:,} for {percent}%"
            axes.annotate(label, (left, percent), offset, textcoords="offset points", color=INK)
        axes.set(ylim=(0, 105), xlabel="Vocabulary size", ylabel="Share of the text covered")
        axes.yaxis.set_major_formatter(PercentFormatter())

    return _chart("coverage", draw)


def _draw_curves(axes: Axes, report: Report, height: Callable[[Curve], np.ndarray]) -> None:
    colours, total = source_colours(report), report.total
    for label, source in report.sources.items() if len(report.sources) > 1 else ():
        axes.plot(source.curve.ranks, height(source.curve), color=colours.get(label, GREY), lw=1.1)
    marker = "." if total.types <= 30 else ""
    axes.plot(total.curve.ranks, height(total.curve), color=INK, lw=2, marker=marker)
    axes.set(xscale="log", xlim=(0.9, max(11, 1.3 * total.types)))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.xaxis.set_minor_locator(NullLocator())


def _chart(name: str, draw: Callable[[Axes], None]) -> Chart:
    return Chart(_svg(name, draw, 760, 320), _svg(f"{name}-narrow", draw, 288, 270))


def _svg(name: str, draw: Callable[[Axes], None], width: int, height: int) -> str:
    """Return a figure as an SVG element for use in HTML, without prologue or namespaces."""
    left, bottom, right, top = 64, 42, 14, 8  # margins in points, the unit of the size
    document = io.StringIO()
    # The salt makes ids differ between plots, but not between runs.
    with matplotlib.style.context(["default", _STYLE, {"svg.hashsalt": name}]):
        figure = Figure((width / 72, height / 72))
        figure.subplots_adjust(left / width, bottom / height, 1 - right / width, 1 - top / height)
        draw(figure.add_subplot())
        figure.savefig(document, format="svg", metadata=_NO_METADATA, transparent=True)
    content = document.getvalue().partition("<svg")[2].partition(">")[2]
    for colour, variable in _VARIABLES.items():
        content = content.replace(colour, variable)
    return f'<svg viewBox="0 0 {width} {height}">{_GROUP_ID.sub("", content)}'
