"""Where to cut a column of numbers into bins.

Supervised cuts follow Fayyad and Irani (1993), "Multi-interval discretization of
continuous-valued attributes for classification learning".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit

from ..arrays import Flags, Floats, Ints

Binning = Literal["mdl", "quantile", "width"]

# With more distinct values than this, cuts are sought among as many quantiles.
MAX_CANDIDATES = 2048
MAX_BINS = 256


@dataclass(frozen=True)
class Histogram:
    """Class counts for runs of neighbouring values, and the cut between each run and the next."""

    counts: Ints  # (runs, classes)
    boundaries: Floats  # (runs - 1,)
    low: float
    high: float


def histogram(values: Floats, y: Ints, n_classes: int) -> Histogram:
    ordered = np.sort(values)
    ordered = ordered[: np.searchsorted(ordered, np.nan)]
    if not len(ordered):
        return Histogram(np.zeros((1, n_classes), np.int64), np.empty(0), 0.0, 0.0)
    steps = np.flatnonzero(ordered[1:] != ordered[:-1])
    if len(steps) > MAX_CANDIDATES:
        quantiles = np.linspace(0, len(ordered), MAX_CANDIDATES, endpoint=False).astype(np.int64)
        steps = np.unique(steps[np.searchsorted(steps, quantiles).clip(max=len(steps) - 1)])
    boundaries = ordered[steps] / 2 + ordered[steps + 1] / 2
    runs = bin_codes(values, boundaries, blank=len(steps) + 1)
    counts = np.bincount(
        runs.astype(np.int64) * n_classes + y, minlength=(len(steps) + 2) * n_classes
    )
    return Histogram(counts.reshape(-1, n_classes)[:-1], boundaries, ordered[0], ordered[-1])


def find_cuts(seen: Histogram, binning: Binning, bins: int) -> Floats:
    if not len(seen.boundaries):
        return seen.boundaries
    if binning == "width":
        return np.unique(np.linspace(seen.low, seen.high, bins + 1)[1:-1])
    if binning == "quantile":
        return quantile_cuts(seen, np.arange(1, bins) / bins)
    cuts: Floats = seen.boundaries[_mdl_splits(seen.counts, n_log_n(int(seen.counts.sum())))]
    # A column that matters only in company earns no cut of its own, but an arc can use one.
    return cuts if len(cuts) else quantile_cuts(seen, np.array([0.5]))


def quantile_cuts(seen: Histogram, shares: Floats) -> Floats:
    """The boundaries nearest to these shares of the rows, so that ties never empty a bin."""
    if not len(seen.boundaries):
        return seen.boundaries
    below = np.cumsum(seen.counts.sum(axis=1))
    nearest = np.abs(below[:-1, None] - shares * below[-1]).argmin(axis=0)
    return np.unique(seen.boundaries[nearest])


def bin_codes(values: Floats, cuts: Floats | Sequence[float], blank: int) -> Ints:
    """The bin of each value. A value on a cut, give or take rounding, falls below it."""
    ends = np.asarray(cuts, dtype=np.float64)
    padded = np.full(1 << len(ends).bit_length(), np.inf)
    padded[: len(ends)] = ends + 2 * np.spacing(np.abs(ends))
    codes: Ints = _search(values, padded, blank)
    return codes


_n_log_n: list[Floats] = [np.zeros(1)]


def n_log_n(largest: int) -> Floats:
    """A lookup table of n log n that reaches at least `largest`."""
    table = _n_log_n[0]
    if len(table) <= largest:
        counts = np.arange(2 * largest + 1, dtype=np.float64)
        table = _n_log_n[0] = counts * np.log(np.maximum(counts, 1))
    return table


@njit(cache=True, nogil=True)
def _search(values: Floats, ends: Floats, blank: int) -> Ints:
    # Each halving step runs over a block of rows, which leaves no branch to mispredict.
    codes = np.zeros(len(values), np.uint16)
    for start in range(0, len(values), 1024):
        block, found = values[start : start + 1024], codes[start : start + 1024]
        step = len(ends) >> 1
        while step:
            probes = ends[step - 1 :]
            for row in range(len(block)):
                found[row] += step * (block[row] > probes[found[row]])
            step >>= 1
        for row in range(len(block)):
            if math.isnan(block[row]):
                found[row] = blank
    return codes


@njit(cache=True, nogil=True)
def _mdl_splits(counts: Ints, table: Floats) -> Flags:
    """The boundaries that pay for themselves, as a flag for each."""
    n_runs, n_classes = counts.shape
    below = np.zeros((n_runs + 1, n_classes), np.int64)
    for run in range(n_runs):
        for label in range(n_classes):
            below[run + 1, label] = below[run, label] + counts[run, label]
    chosen = np.zeros(n_runs - 1, np.bool_)
    spans = [(0, n_runs)]
    done = 0
    while done < len(spans) < 2 * MAX_BINS - 1:
        start, stop = spans[done]
        done += 1
        best, least = -1, np.inf
        for middle in range(start + 1, stop):
            cost = _cost(below, start, middle, table)[0] + _cost(below, middle, stop, table)[0]
            if cost < least - 1e-9:
                best, least = middle, cost
        if best < 0:
            continue
        whole, rows, classes = _cost(below, start, stop, table)
        left, left_rows, left_classes = _cost(below, start, best, table)
        right, right_rows, right_classes = _cost(below, best, stop, table)
        if left_rows == 0 or right_rows == 0:
            continue
        price = (
            math.log(rows - 1)
            + math.log(3.0**classes - 2)
            - classes * whole / rows
            + left_classes * left / left_rows
            + right_classes * right / right_rows
        )
        if whole - least > max(price, 1e-9):
            chosen[best - 1] = True
            spans.append((start, best))
            spans.append((best, stop))
    return chosen


@njit(cache=True, nogil=True)
def _cost(below: Ints, start: int, stop: int, table: Floats) -> tuple[float, int, int]:
    """Rows times class entropy over a span of runs, its rows, and the classes in it."""
    cost, rows, classes = 0.0, 0, 0
    for label in range(below.shape[1]):
        count = below[stop, label] - below[start, label]
        cost -= table[count]
        rows += count
        classes += count > 0
    return cost + table[rows], rows, classes
