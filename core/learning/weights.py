"""Weights on the steps of a network's terms, so that columns that overlap do not count twice.

They maximise the likelihood of the class on left-out rows, as in Zaidi et al. (2013),
"Alleviating naive Bayes attribute independence assumption by attribute weighting".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import Bounds, minimize

from ..arrays import Floats, Ints
from ..data.encoded import Encoded
from ..data.left_out import leave_out
from ..interrupt import checkpoint
from ..kernels import kernel
from ..model.family import Family

# Weights on the same level are drawn toward their mean, and that mean weakly toward 0.
RIDGE = 10.0
SHARED_RIDGE = 1.0
FIRST_GUESS = 0.3
MAX_ITERATIONS = 15
# A tenth of the rows is left out, within these bounds, and fewer if the steps would not fit.
FEWEST_ROWS, MOST_ROWS = 1500, 10_000
MAX_STEP_CELLS = 20_000_000
# Rows times classes, for a network that is only being tried.
ROUGH_SCORES = 50_000
LARGEST_STEP = 1e6
# A weighted network of a wider table takes this many columns: those most relevant to the class.
MAX_WEIGHTED_COLUMNS = 200


@dataclass(frozen=True)
class Weighted:
    family: Family
    effects: Floats  # how far each level typically moves the log odds


def weigh(
    families: Sequence[Family],
    encoded: Encoded,
    groups: Ints | None,
    seed: int,
    signed: bool,
    rough: bool = False,
) -> list[Weighted]:
    """Smooth and weight counted families. Unless `signed`, no weight is below 0."""
    y, n_classes = encoded.codes[-1], encoded.n_classes
    affordable = MAX_STEP_CELLS // (n_classes * sum(len(family.parents) + 1 for family in families))
    if rough:
        affordable = min(affordable, ROUGH_SCORES // n_classes)
    wanted = min(max(encoded.n_rows // 10, FEWEST_ROWS), MOST_ROWS, max(affordable, 100))
    left = leave_out(encoded.n_rows, groups, wanted, seed, y)
    fitted = (family.left_out_steps(encoded, left) for family in families)
    smoothed, steps = zip(*fitted, strict=True)
    log_odds, squares = _by_row(np.concatenate(steps), y[left.rows])
    # Rare classes were drawn more often, which only changes the prior.
    log_prior = np.log(np.bincount(y[left.rows], minlength=n_classes) + 0.5)
    levels = np.concatenate([np.arange(len(found)) for found in steps])
    weights = _fit(log_odds, y[left.rows], log_prior, levels, squares, signed)
    effects = np.abs(weights) * np.sqrt(squares / len(left.rows))
    ends = np.cumsum([len(found) for found in steps]).tolist()
    return [
        Weighted(replace(family, weights=weights[start:stop]), effects[start:stop])
        for family, start, stop in zip(smoothed, [0, *ends], ends, strict=False)
    ]


def _fit(
    log_odds: Floats, y: Ints, log_prior: Floats, levels: Ints, squares: Floats, signed: bool
) -> Floats:
    members = np.bincount(levels)
    # Steps differ widely in size, and the search is far quicker with that taken out.
    scale = 1 / np.sqrt(0.1 * squares + RIDGE)

    def objective(scaled: Floats) -> tuple[float, Floats]:
        checkpoint()
        weights = scaled * scale
        loss, gradient = _loss(log_odds, y, log_prior, weights.astype(np.float32))
        means = np.bincount(levels, weights) / members
        apart = weights - means[levels]
        loss += float(RIDGE * apart @ apart + SHARED_RIDGE * means @ means) / 2
        return loss, (gradient + RIDGE * apart + SHARED_RIDGE * (means / members)[levels]) * scale

    found = minimize(
        objective,
        FIRST_GUESS / scale,
        jac=True,
        method="L-BFGS-B",
        bounds=None if signed else Bounds(0, np.inf),
        options={"maxiter": MAX_ITERATIONS, "ftol": 1e-4},
    )
    weights: Floats = found.x * scale
    return weights


@kernel()
def _by_row(steps: Floats, y: Ints) -> tuple[Floats, Floats]:
    """(rows, the classes but the true one, pieces): each piece's log odds against the truth. And
    for each piece, the sum over rows of their mean square."""
    n_pieces, n_rows, n_classes = steps.shape
    turned, squares = np.empty((n_rows, n_classes - 1, n_pieces), np.float32), np.zeros(n_pieces)
    for row in range(n_rows):
        for piece in range(n_pieces):
            own, truth = steps[piece, row], y[row]
            for other in range(n_classes - 1):
                step = own[other + (other >= truth)] - own[truth]
                turned[row, other, piece] = step if abs(step) < LARGEST_STEP else 0.0
        for other in range(n_classes - 1):
            for piece in range(n_pieces):
                squares[piece] += turned[row, other, piece] ** 2
    return turned, squares / max(n_classes - 1, 1)


@kernel(fastmath=True)
def _loss(steps: Floats, y: Ints, log_prior: Floats, weights: Floats) -> tuple[float, Floats]:
    n_rows, n_others, n_pieces = steps.shape
    loss, gradient, odds = 0.0, np.zeros(n_pieces, np.float32), np.empty(n_others)
    for row in range(n_rows):
        largest = 0.0
        for other in range(n_others):
            score = np.float32(0)
            for piece in range(n_pieces):
                score += steps[row, other, piece] * weights[piece]
            odds[other] = score + log_prior[other + (other >= y[row])] - log_prior[y[row]]
            largest = max(largest, odds[other])
        total = math.exp(-largest)
        for other in range(n_others):
            odds[other] = math.exp(odds[other] - largest) if odds[other] > largest - 14 else 0.0
            total += odds[other]
        loss += largest + math.log(total)
        for other in range(n_others):
            if odds[other]:
                proba = np.float32(odds[other] / total)
                for piece in range(n_pieces):
                    gradient[piece] += proba * steps[row, other, piece]
    return loss, gradient
