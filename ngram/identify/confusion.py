"""Compute accuracy, precision and recall from a test on labelled text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class LabelScores:
    """The scores of one label, in percent. A score with nothing to measure is None."""

    items: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True)
class Identification:
    items: int
    accuracy: float
    """The percentage of items that got the right label."""
    confusion: dict[str, dict[str, int]]
    """confusion[true label][answer] is a number of items."""
    labels: dict[str, LabelScores]
    telling: dict[str, list[str]]
    """The n-grams of the training text that set each label apart, best first."""

    @classmethod
    def of_matrix(
        cls, labels: Sequence[str], matrix: NDArray[np.int64], telling: Mapping[str, list[str]]
    ) -> Self:
        """Compute the scores from a matrix with a row per true label and a column per answer."""
        confusion, scores = {}, {}
        for number, label in enumerate(labels):
            row = matrix[number].tolist()
            right, items, answers = row[number], sum(row), int(matrix[:, number].sum())
            confusion[label] = dict(zip(labels, row, strict=True))
            scores[label] = LabelScores(
                items,
                precision=_percent(right, answers),
                recall=_percent(right, items),
                f1=_percent(2 * right, items + answers),
            )
        total = int(matrix.sum())
        return cls(total, 100 * int(matrix.trace()) / total, confusion, scores, dict(telling))


def _percent(part: int, whole: int) -> float | None:
    return 100 * part / whole if whole else None
