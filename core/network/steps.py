"""A model's answers as the columns of a row become known, one at a time."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..encoding.dataset import Cases

# A row is asked once for each column, so rows are taken in blocks of about this many cells.
BLOCK_CELLS = 1 << 22


def answers_by_step(answer: Callable[[Cases], Floats], cases: Cases, turns: Ints) -> Floats:
    """(rows, columns + 1, classes): with nothing known, then after each step.

    `turns` is (rows, columns): the step, counted from 0, at which each cell becomes known.
    """
    n_steps = len(cases.columns) + 1
    block, parts = max(1, BLOCK_CELLS // n_steps**2), []
    for start in range(0, cases.n_rows, block):
        rows = np.arange(start, min(start + block, cases.n_rows))
        # Step by step, so that neighbouring rows have the same columns unknown.
        hidden = turns[rows].T[:, None, :] >= np.arange(n_steps)[:, None]
        asked = cases.take(np.tile(rows, n_steps)).hide(hidden.reshape(n_steps - 1, -1))
        parts.append(answer(asked).reshape(n_steps, len(rows), -1).swapaxes(0, 1))
    return np.concatenate(parts)
