"""How far to trust whole networks, judged on rows that none of their learning has seen.

Leaving single rows out is not enough for this: cuts and parents have already seen them.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import Bounds, minimize

from ..arrays import Floats, Ints
from ..encoding.dataset import Cases, Dataset
from ..encoding.folds import inner_splits
from ..seeds import seeded

SHARE_RIDGE = 5.0
OFFSET_RIDGE = 1.0
# Larger tables are judged on this many of their rows.
MAX_ROWS = 30_000
# No single row may count for more than this many nats.
LARGEST_EVIDENCE = 1e4


@dataclass(frozen=True)
class InnerFold:
    training: Dataset  # without the classes that it lacks
    cases: Cases
    y: Ints
    present: Ints  # the positions of its classes among all

    def evidence(self, score: Callable[[Cases], Floats], n_classes: int) -> Floats:
        """(held-out rows, all classes). A class that the fold lacks gets middling evidence."""
        found = score(self.cases)
        found = np.nan_to_num(found - found.max(axis=1, keepdims=True)).clip(min=-LARGEST_EVIDENCE)
        evidence = np.repeat(found.mean(axis=1, keepdims=True), n_classes, axis=1)
        evidence[:, self.present] = found
        return evidence


def inner_folds(data: Dataset, seed: int) -> list[InnerFold]:
    if len(data) > MAX_ROWS:
        rows = np.sort(seeded(seed).choice(len(data), MAX_ROWS, replace=False))
        data = data.take(rows)
    folds = []
    for train, test in inner_splits(data, seed):
        training = data.take(train)
        present = np.flatnonzero(training.class_counts)
        folds.append(
            InnerFold(
                training.without_empty_classes(), data.cases.take(test), data.y[test], present
            )
        )
    return folds


@dataclass(frozen=True)
class Stack:
    shares: Floats
    offsets: Floats  # one for each class
    loss: float


def stack(evidence: Floats, y: Ints, prior: Floats, expected: Floats, with_offsets: bool) -> Stack:
    """The shares of `evidence`, (networks, rows, classes), under which `y` is most likely. With
    few rows they stay near `expected`."""
    n_shares, rows, log_prior = len(expected), np.arange(len(y)), np.log(prior)
    ridge = np.append(np.full(n_shares, SHARE_RIDGE), np.full(len(prior), OFFSET_RIDGE))
    start = np.append(expected, np.zeros(len(prior)))
    flat = evidence.reshape(n_shares, -1)

    def objective(values: Floats) -> tuple[float, Floats]:
        scores = np.einsum("n,nrc->rc", values[:n_shares], evidence) + log_prior + values[n_shares:]
        scores -= scores.max(axis=1, keepdims=True)
        chances = np.exp(scores)
        totals = np.einsum("rc->r", chances)
        loss = np.log(totals).sum() - scores[rows, y].sum() + ridge @ (values - start) ** 2 / 2
        chances /= totals[:, None]
        chances[rows, y] -= 1
        gradient = np.append(
            np.einsum("nx,x->n", flat, chances.ravel()), np.einsum("rc->c", chances)
        )
        return loss, gradient + ridge * (values - start)

    reach = np.inf if with_offsets else 0.0
    bounds = Bounds(
        [0.0] * n_shares + [-reach] * len(prior), [np.inf] * n_shares + [reach] * len(prior)
    )
    found = minimize(
        objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-7}
    )
    return Stack(found.x[:n_shares], found.x[n_shares:], float(found.fun))
