"""A threshold and the costs of two kinds of mistake are the same choice, so only costs are kept.

Elkan (2001), "The foundations of cost-sensitive learning".
"""

import numbers
from collections.abc import Mapping
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..encoding.labels import label_text
from ..errors import InputError
from ..estimators.inputs import class_position, cost_matrix

Costs = Mapping[Any, Mapping[Any, float]]  # {true class: {predicted class: cost}}


def rarest(counts: Ints) -> int:
    """The position of the class with the fewest rows; of equals, the last."""
    return len(counts) - 1 - int(counts[::-1].argmin())


def named_costs(matrix: Floats, classes: Any) -> dict[str, dict[str, float]] | None:
    """The cells that differ from a cost of 1 for each mistake, if any do."""
    names = [label_text(label) for label in classes]
    costs: dict[str, dict[str, float]] = {}
    for truth, predicted in np.argwhere(matrix != 1 - np.eye(len(names))):
        costs.setdefault(names[truth], {})[names[predicted]] = float(matrix[truth, predicted])
    return costs or None


def threshold_costs(
    classes: Any, positive: Any, threshold: float, false_alarm: float = 1.0
) -> dict[str, dict[str, float]] | None:
    """The costs under which `positive` is predicted above this probability. With a threshold of
    0.2, a miss costs as much as four false alarms."""
    if len(classes) != 2:
        raise InputError(
            f"A threshold needs two classes, and there are {len(classes)}. Give costs instead."
        )
    if not isinstance(threshold, numbers.Real) or not 0 < threshold < 1:
        raise InputError(f"The threshold is {threshold!r}, but must lie between 0 and 1.")
    at, matrix = class_position(positive, classes), np.zeros((2, 2))
    matrix[1 - at, at] = false_alarm
    matrix[at, 1 - at] = float(f"{false_alarm * (1 - threshold) / threshold:.12g}")
    return named_costs(matrix, classes)


def cost_threshold(classes: Any, positive: Any, costs: Costs | None) -> float:
    """The probability above which `positive`, one of two classes, is the cheaper prediction."""
    at, matrix = class_position(positive, classes), cost_matrix(costs or {}, classes)
    false_alarm = max(matrix[1 - at, at] - matrix[1 - at, 1 - at], 0)
    miss = max(matrix[at, 1 - at] - matrix[at, at], 0)
    return float(false_alarm / (false_alarm + miss)) if false_alarm + miss else 0.5
