"""Accuracy against size, drawn with --plot."""

from collections.abc import Iterator
from pathlib import Path

from bench.accuracy import top3
from bench.figures import MB, Figure, at_least
from bench.workspace import Workspace

KNESER_NEY = ("--smoothing", "kneser-ney", "--order", 4)
BUDGETS = {"200KB": None, "500KB": None, "1MB": None, "2MB": None, "5MB": 26.0, "10MB": None}
THRESHOLDS = ["0,1", "1,2", "3,5", "9,15", "30,50", "100,150"]


def draw(curves: dict[str, list[tuple[float, float]]], path: Path) -> None:
    from matplotlib.figure import Figure as Canvas

    axes = Canvas(figsize=(7, 4), layout="constrained").subplots()
    for (label, points), marker in zip(curves.items(), "osD^", strict=False):
        axes.plot(*zip(*sorted(points), strict=True), marker=marker, label=label)
    axes.set(xscale="log", xlabel="Model file, MB", ylabel="Next word among three suggestions, %")
    axes.set_xticks(sizes := [0.2, 0.5, 1, 2, 5, 10, 20, 50], [f"{size:g}" for size in sizes])
    axes.grid(alpha=0.3)
    axes.legend(loc="lower right")
    axes.figure.savefig(path, dpi=110)


def figures(work: Workspace) -> Iterator[Figure]:
    def point(*flags: object) -> tuple[float, float]:
        model = work.raw_model(*flags, timed=False)
        return model.bytes / MB, top3(work, model)

    fitted = [point(*KNESER_NEY)]
    for budget, least in BUDGETS.items():
        fitted.append(point(*KNESER_NEY, "--max-size", budget))
        name = f"Top-3 accuracy, Kneser-Ney 4, --max-size {budget}"
        yield Figure(name, "%", fitted[-1][1], target=least and at_least(least, "%"))
    if work.options.plot:
        by_count = [point(*KNESER_NEY, "--prune", thresholds) for thresholds in THRESHOLDS]
        curves = {
            "Kneser-Ney 4, --max-size": fitted,
            "Kneser-Ney 4, --prune (by count)": [fitted[0], *by_count],
            "The default: stupid backoff 3": [point()],
        }
        draw(curves, work.options.plot)
