"""Training rows that are predicted as if they, and the rows that vouch for them, were unseen."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..seeds import seeded

# Bounds the work when units are large groups.
MAX_MATES = 50_000
MIN_ROWS = 200


@dataclass(frozen=True)
class LeftOut:
    rows: Ints
    # mates[spans[0, i]:spans[1, i]] are the rows that leave with rows[i], itself among them.
    mates: Ints
    spans: Ints


def leave_out(
    n_rows: int, units: Ints | None, most: int, seed: int = 0, y: Ints | None = None
) -> LeftOut:
    """Up to `most` of the rows, each with the rest of its unit. Given the classes `y`, the rows
    of rare ones are likelier to be drawn."""
    rows = np.arange(n_rows)
    if n_rows > most and y is None:
        rows = seeded(seed).choice(n_rows, most, replace=False)
    elif n_rows > most and y is not None:
        waits = seeded(seed).random(n_rows) * np.sqrt(np.bincount(y))[y]
        rows = np.argpartition(waits, most)[:most]
    if units is None:
        rows.sort()
        return LeftOut(rows, rows, np.arange(len(rows)) + np.arange(2)[:, None])
    _, unit, sizes = np.unique(units, return_inverse=True, return_counts=True)
    if sizes[unit[rows]].sum() > MAX_MATES:
        affordable = max(MIN_ROWS, int(MAX_MATES / sizes[unit[rows]].mean()))
        rows = seeded(seed).permutation(rows)[:affordable]
    mates = np.flatnonzero(np.isin(unit, unit[rows]))
    mates = mates[np.argsort(unit[mates], kind="stable")]
    starts = np.searchsorted(unit[mates], unit[rows])
    return LeftOut(rows, mates, np.array([starts, starts + sizes[unit[rows]]]))
