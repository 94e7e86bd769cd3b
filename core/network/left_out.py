"""Training rows that are predicted as if they, and the rows that vouch for them, were unseen."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from ..arrays import Floats, Ints

# Bounds the work when units are large groups.
MAX_MATES = 50_000
MIN_ROWS = 200


@dataclass(frozen=True)
class LeftOut:
    rows: Ints
    # mates[start[i]:stop[i]] are the rows that leave with rows[i], itself among them.
    mates: Ints
    start: Ints
    stop: Ints


def leave_out(
    n_rows: int, units: Ints | None, most: int, seed: int = 0, y: Ints | None = None
) -> LeftOut:
    """Up to `most` of the rows, each with the rest of its unit. Given the classes `y`, the rows
    of rare ones are likelier to be drawn."""
    rows = np.arange(n_rows)
    if n_rows > most and y is None:
        rows = np.random.default_rng(seed).choice(n_rows, most, replace=False)
    elif n_rows > most and y is not None:
        waits = np.random.default_rng(seed).random(n_rows) * np.sqrt(np.bincount(y))[y]
        rows = np.argpartition(waits, most)[:most]
    if units is None:
        places = np.arange(len(rows))
        rows.sort()
        return LeftOut(rows, rows, places, places + 1)
    mates = np.argsort(units, kind="stable")
    start = np.searchsorted(units[mates], units[rows], side="left")
    stop = np.searchsorted(units[mates], units[rows], side="right")
    if (stop - start).sum() > MAX_MATES:
        affordable = max(MIN_ROWS, int(MAX_MATES / (stop - start).mean()))
        kept = np.random.default_rng(seed).permutation(len(rows))[:affordable]
        rows, start, stop = rows[kept], start[kept], stop[kept]
    return LeftOut(rows, mates, start, stop)


@njit(cache=True, nogil=True)
def subtract_mates(
    hits: Floats,
    totals: Floats,
    codes: Ints,
    parents: Ints,
    states: Ints,
    classes: Ints,
    rows: Ints,
    mates: Ints,
    start: Ints,
    stop: Ints,
) -> None:
    """Take each row's mates out of its counts, at every level where they share its context."""
    for at, row in enumerate(rows):
        for place in range(start[at], stop[at]):
            mate = mates[place]
            for level in range(len(parents) + 1):
                if level and codes[parents[level - 1], mate] != codes[parents[level - 1], row]:
                    break
                totals[level, at, classes[mate]] -= 1
                hits[level, at, classes[mate]] -= states[mate] == states[row]
