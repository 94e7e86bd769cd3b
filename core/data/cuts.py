"""Where to cut a column of numbers into bins.

Supervised cuts follow Fayyad and Irani (1993), "Multi-interval discretization of
continuous-valued attributes for classification learning".
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Literal

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..kernels import kernel
from .cells import cross_counts

Binning = Literal["mdl", "quantile", "width"]

# With more distinct values than this, cuts are sought among as many quantiles.
MAX_CANDIDATES = 2048
MAX_BINS = 256
# Weighted networks gain from finer bins than MDL gives, since smoothing covers for thin ones.
FINE_BINS = 6
MAX_RANDOM_CUTS = 8
# Round cuts lie near these quantiles, with at least this many rows beyond the outermost.
ROUND_QUANTILES, FEWEST_BEYOND = np.r_[0.01, 0.03, np.arange(1, 16) / 16, 0.97, 0.99], 5
# A model keeps no word or exact value that fewer rows than this share.
MIN_SUPPORT = 3
# The most significant digits of a number that falls above its own cut.
SIDE_DIGITS = 12
_BELOW_ZERO = -1e-300


@dataclass(frozen=True)
class Histogram:
    """Class counts for runs of neighbouring values, and the cut between each run and the next."""

    counts: Ints  # (runs, classes)
    boundaries: Floats  # (runs - 1,)
    low: float
    high: float

    @cached_property
    def cdf(self) -> Floats:
        """The share of the rows below each boundary."""
        below = np.einsum("rc->r", self.counts).cumsum()
        cdf: Floats = below[:-1] / max(below[-1], 1)
        return cdf

    @cached_property
    def mdl_cuts(self) -> Ints:
        """The positions of the boundaries that MDL accepts."""
        return np.flatnonzero(_mdl_splits(self.counts, n_log_n(int(self.counts.sum()))))


def histogram(values: Floats, y: Ints, n_classes: int, weights: Floats | None = None) -> Histogram:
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
    counts = cross_counts(runs, len(steps) + 2, y, n_classes, weights)
    if weights is not None:  # whole rows, with rounding that does not add up along the runs
        counts = np.diff(np.rint(counts.cumsum(axis=0).round(6)), axis=0, prepend=0).astype(
            np.int64
        )
    return Histogram(counts[:-1], boundaries, ordered[0], ordered[-1])


def find_cuts(hist: Histogram, binning: Binning, bins: int) -> Floats:
    if not len(hist.boundaries):
        return hist.boundaries
    if binning == "width":
        return np.unique(np.linspace(hist.low, hist.high, bins + 1)[1:-1])
    if binning == "quantile":
        return quantile_cuts(hist, np.arange(1, bins) / bins)
    if len(hist.mdl_cuts):
        return hist.boundaries[hist.mdl_cuts]
    # A column that matters only in company earns no cut of its own, but an arc can use one.
    return quantile_cuts(hist, np.array([0.5]))


def quantile_cuts(hist: Histogram, quantiles: Floats) -> Floats:
    """The boundaries nearest to these quantiles, so that ties never empty a bin."""
    below = hist.cdf
    if not len(below):
        return hist.boundaries
    nearest = np.searchsorted((below[:-1] + below[1:]) / 2, quantiles)
    return hist.boundaries[sorted(set(nearest.tolist()))]


def fine_cuts(hist: Histogram) -> Floats:
    """MDL's cuts, with each large bin divided evenly."""
    ends = [0.0, *hist.cdf[hist.mdl_cuts].tolist(), 1.0]
    quantiles = ends[1:-1]
    for low, high in pairwise(ends):
        parts = math.ceil((high - low) * FINE_BINS)
        quantiles += [low + (high - low) * part / parts for part in range(1, parts)]
    return quantile_cuts(hist, np.array(quantiles))


def random_cuts(hist: Histogram, generator: np.random.Generator) -> Floats:
    """A few more cuts than MDL's, scattered where its own are dense, and some of its own."""
    mdl_cuts = hist.cdf[hist.mdl_cuts]
    ends = np.concatenate([[0.0], mdl_cuts if len(mdl_cuts) else [0.5], [1.0]])
    count = min(len(ends) - 2 + int(generator.integers(1, 6)), MAX_RANDOM_CUTS)
    # One cut in each equal stretch, short of the outermost rows.
    places = 0.3 + (np.arange(count) + generator.random(count)) / count * (len(ends) - 1.6)
    kept = mdl_cuts[generator.random(len(mdl_cuts)) < 0.6 * min(1, 3 / max(len(mdl_cuts), 1))]
    return quantile_cuts(hist, np.append(np.interp(places, np.arange(len(ends)), ends), kept))


def round_cuts(values: Floats) -> tuple[float, ...]:
    """About sixteen bins, finer at the ends, each cut at the roundest number near its quantile."""
    ordered = np.sort(values[~np.isnan(values)])
    steps = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1  # the rows below each possible cut
    if not len(steps):
        return ()
    ranks = ROUND_QUANTILES * len(ordered)
    ranks = ranks.clip(*sorted([edge := min(FEWEST_BEYOND, len(ordered) / 2), len(ordered) - edge]))
    nearest = np.unique(steps[np.searchsorted((steps[:-1] + steps[1:]) / 2, ranks)])
    leeway = np.minimum(len(ordered) // 40, np.minimum(nearest, len(ordered) - nearest) // 3)
    spans = zip(
        ordered[nearest - 1 - leeway], ordered[nearest], ordered[nearest + leeway], strict=True
    )
    cuts = np.array(sorted({_roundest(*span) for span in spans}))
    # Of cuts with no row between them, one is enough.
    _, first = np.unique(np.searchsorted(ordered, cuts, "right"), return_index=True)
    return tuple(cuts[first].tolist())


def _roundest(low: float, near: float, high: float) -> float:
    """The number with the fewest digits from `low` to short of `high`, and of those the nearest."""
    if low <= 0 < high:
        return 0.0
    top = math.floor(math.log10(max(abs(low), abs(high))))
    for power in range(top, max(top - SIDE_DIGITS, -300), -1):
        for unit in (10, 5, 2):
            step = unit * 10.0 ** (power - 1)
            for multiple in sorted(
                (math.floor(near / step) + at for at in (-1, 0, 1)),
                key=lambda m: abs(m * step - near),
            ):
                if low <= (cut := float(f"{multiple * unit}e{power - 1}")) < high:
                    return cut
    return float(low / 2 + high / 2)


def safe_quantiles(ordered: Floats, count: int) -> Floats:
    """Up to `count` evenly spaced quantiles of sorted values, short of the outermost rows. None is
    a value that too few rows share: there it lies halfway to the next value."""
    edge = min(MIN_SUPPORT - 1, (len(ordered) - 1) // 3)
    count = min(count, max(2, len(ordered) // MIN_SUPPORT))
    ranks = np.linspace(edge, len(ordered) - 1 - edge, count).round().astype(np.int64)
    values = ordered[ranks]
    first, after = ordered.searchsorted(values), ordered.searchsorted(values, "right")
    upward = (after < len(ordered)) & ((2 * ranks < len(ordered)) | (first == 0))
    between = values / 2 + ordered[np.where(upward, after, first - 1)] / 2
    return np.unique(np.where(after - first >= MIN_SUPPORT, values, between))


def bin_codes(values: Floats, cuts: Floats | Sequence[float], blank: int) -> Ints:
    """The bin of each value. A value on a cut, give or take rounding, falls below it."""
    return codes_by_ends(values, bin_ends(cuts), blank)


def bin_ends(cuts: Floats | Sequence[float]) -> Floats:
    """The largest value that falls below each cut."""
    ends = np.asarray(cuts, dtype=np.float64)
    return np.asarray(ends + 2 * np.spacing(np.abs(ends)))


def cut_below(number: float) -> float:
    """The cut that `number` falls just above: clear of the rounding that `bin_codes` allows."""
    return number - 8 * math.ulp(number) if number else _BELOW_ZERO


def cut_number(cut: float) -> tuple[float, bool]:
    """The number at which a cut was asked for, and whether that falls above the cut."""
    number = 0.0 if cut == _BELOW_ZERO else float(f"{cut:.{SIDE_DIGITS}g}")
    return (number, True) if cut_below(number) == cut else (cut, False)


_n_log_n: list[Floats] = [np.zeros(1)]


def n_log_n(largest: int) -> Floats:
    """A lookup table of n log n that reaches at least `largest`."""
    table = _n_log_n[0]
    if len(table) <= largest:
        counts = np.arange(2 * largest + 1, dtype=np.float64)
        table = _n_log_n[0] = counts * np.log(np.maximum(counts, 1))
    return table


@kernel(light=True)
def codes_by_ends(values: Floats, ends: Floats, blank: int) -> Ints:
    # Each step runs over a block of rows, which leaves no branch to mispredict.
    codes, widest = np.zeros(len(values), np.uint16), 1
    while 2 * widest <= len(ends):
        widest *= 2
    for start in range(0, len(values), 1024):
        block, found = values[start : start + 1024], codes[start : start + 1024]
        if len(ends) <= 24:  # trying every cut vectorises, and beats halving
            for end in ends:
                for row in range(len(block)):
                    found[row] += block[row] > end
        else:
            step = widest
            while step:
                for row in range(len(block)):
                    probe = min(found[row] + step, len(ends))
                    found[row] = probe if block[row] > ends[np.uint64(probe - 1)] else found[row]
                step >>= 1
        for row in range(len(block)):
            if math.isnan(block[row]):
                found[row] = blank
    return codes


@kernel()
def _mdl_splits(counts: Ints, table: Floats) -> Flags:
    """The boundaries that shorten the description length, as a flag for each."""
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
        best, least = start, np.inf  # a literal would have `_cost` compiled for it too
        for middle in range(start + 1, stop):
            cost = _cost(below, start, middle, table)[0] + _cost(below, middle, stop, table)[0]
            if cost < least - 1e-9:
                best, least = middle, cost
        if best == start:
            continue
        whole, rows, classes = _cost(below, start, stop, table)
        left, left_rows, left_classes = _cost(below, start, best, table)
        right, right_rows, right_classes = _cost(below, best, stop, table)
        if left_rows == 0 or right_rows == 0:
            continue
        threshold = (
            math.log(rows - 1)
            + math.log(3.0**classes - 2)
            - classes * whole / rows
            + left_classes * left / left_rows
            + right_classes * right / right_rows
        )
        if whole - least > max(threshold, 1e-9):
            chosen[best - 1] = True
            spans.append((start, best))
            spans.append((best, stop))
    return chosen


@kernel()
def _cost(below: Ints, start: int, stop: int, table: Floats) -> tuple[float, int, int]:
    """Rows times class entropy over a span of runs, its rows, and the classes in it."""
    cost, rows, classes = 0.0, 0, 0
    for label in range(below.shape[1]):
        count = below[stop, label] - below[start, label]
        cost -= table[count]
        rows += count
        classes += count > 0
    return cost + table[rows], rows, classes
