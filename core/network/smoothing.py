"""From counts to probabilities.

Each level of a family leans on the one with a parent fewer:

    p = (count + strength * shorter + pseudo_count) / (total + strength + pseudo_count * states)

Back-off smoothing has a strength for each level and no pseudo-count; textbook smoothing has
only the pseudo-count. Where nothing at all is counted, the shorter context's value stands.
"""

import math

import numpy as np
from numba import njit

from ..arrays import Floats, Ints

STRENGTHS = np.array([1.0, 2.0, 4.0, 8.0, 16.0, 32.0, 64.0, 128.0, 512.0, 2048.0])
# A weak pull toward a middling strength decides where the rows say little.
USUAL_STRENGTH = 4.0
PULL = 0.1


@njit(cache=True, nogil=True, error_model="numpy")
def smooth(
    hits: Floats, totals: Floats, strengths: Floats, pseudo_count: float, size: int, chances: Floats
) -> None:
    """Fill `chances`, (levels + 1, rows * classes), whose first line is the starting point."""
    for level in range(len(hits)):
        strength, shorter, longer = strengths[level], chances[level], chances[level + 1]
        hit, total = hits[level], totals[level]
        for at in range(len(shorter)):
            below = total[at] + strength + pseudo_count * size
            above = hit[at] + strength * shorter[at] + pseudo_count
            longer[at] = above / below if (total[at] >= 0) & (below > 0) else shorter[at]


@njit(cache=True, nogil=True, error_model="numpy", fastmath=True)
def choose_strengths(hits: Floats, totals: Floats, classes: Ints, start: Floats) -> Floats:
    """Level by level, the strength under which the left-out rows are most likely."""
    chosen = np.empty(len(hits))
    shorter, hit, total = start.copy(), np.empty(len(start)), np.empty(len(start))
    for level in range(len(hits)):
        for row, label in enumerate(classes):
            hit[row], total[row] = hits[level, row, label], totals[level, row, label]
        most = -1e300
        for strength in STRENGTHS:
            likelihood = -PULL * math.log(strength / USUAL_STRENGTH) ** 2
            # One logarithm for each run of rows, short enough not to underflow.
            for first in range(0, len(start), 16):
                product = 1.0
                for row in range(first, min(first + 16, len(start))):
                    at = np.uint64(row)
                    product *= (hit[at] + strength * shorter[at]) / (total[at] + strength)
                likelihood += math.log(product + 1e-300)
            if likelihood > most + 1e-6:
                most, chosen[level] = likelihood, strength
        for row in range(len(start)):
            shorter[row] = (hit[row] + chosen[level] * shorter[row]) / (total[row] + chosen[level])
    return chosen
