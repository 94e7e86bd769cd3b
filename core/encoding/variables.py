"""A network's view of each column: its states, fitted on training rows only."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numba import njit
from scipy import sparse
from scipy.special import ndtri

from ..arrays import Floats, Ints
from .columns import Column, Labels, Numbers, Texts
from .cuts import bin_codes
from .labels import BLANK_LABEL, POOLED_LABEL, bin_labels, match

UNKNOWN = 0xFFFF  # the code of a value that is not known

# In a column with more labels than this, those with too few rows share one state.
MANY_LABELS = 50
MIN_ROWS_PER_LABEL = 5
MAX_LABELS = 1000
KNOTS = 33


@dataclass(frozen=True)
class Categories:
    name: str
    labels: tuple[str, ...]
    pooled: tuple[str, ...] = ()
    has_blank: bool = False

    @classmethod
    def fit(cls, column: Labels) -> "Categories":
        *counts, blanks = _tally(column.codes, len(column.labels) + 1).tolist()
        seen = {label: count for label, count in zip(column.labels, counts, strict=True) if count}
        if len(seen) <= MANY_LABELS:
            return cls(column.name, tuple(seen), (), blanks > 0)
        common = sorted(seen, key=seen.__getitem__, reverse=True)[:MAX_LABELS]
        kept = {label for label in common if seen[label] >= MIN_ROWS_PER_LABEL}
        labels = tuple(label for label in seen if label in kept)
        return cls(
            column.name, labels, tuple(label for label in seen if label not in kept), blanks > 0
        )

    @property
    def size(self) -> int:
        return len(self.labels) + bool(self.pooled) + self.has_blank

    @property
    def states(self) -> tuple[str, ...]:
        extra = (POOLED_LABEL,) * bool(self.pooled) + (BLANK_LABEL,) * self.has_blank
        return self.labels + tuple(_unlike(self.labels, label) for label in extra)

    def encode(self, column: Column) -> Ints:
        assert isinstance(column, Labels)
        if column.labels == self.labels and not self.has_blank:
            return _hide(column.codes.astype(np.uint16), column)  # -1 wraps round to UNKNOWN
        found = match(column.labels, self.labels + self.pooled)
        states = np.empty(len(found) + 1, np.uint16)
        states[:-1] = np.where(found < 0, UNKNOWN, np.minimum(found, len(self.labels)))
        states[-1] = self.size - 1 if self.has_blank else UNKNOWN
        return _hide(_recode(column.codes, states), column)


@dataclass(frozen=True)
class Bins:
    name: str
    cuts: tuple[float, ...]
    has_blank: bool = False

    @property
    def size(self) -> int:
        return len(self.cuts) + 1 + self.has_blank

    @property
    def states(self) -> tuple[str, ...]:
        return bin_labels(self.cuts) + (BLANK_LABEL,) * self.has_blank

    def encode(self, column: Column) -> Ints:
        assert isinstance(column, Numbers)
        blank = self.size - 1 if self.has_blank else UNKNOWN
        return _hide(bin_codes(column.values, self.cuts, blank), column)


@dataclass(frozen=True)
class Continuous:
    """With `knots`, values are read off a broken line through them and their `heights`."""

    name: str
    knots: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()

    @classmethod
    def standardised(cls, column: Numbers) -> "Continuous":
        """Halfway between standard and normal scores, which tames skew and outliers."""
        ordered = np.sort(column.values[~np.isnan(column.values)])
        if not len(ordered) or not ordered.std():
            return cls(column.name, (0.0, 1.0), (0.0, 0.0))
        knots = np.unique(ordered[np.linspace(0, len(ordered) - 1, KNOTS).round().astype(int)])
        ranks = (ordered.searchsorted(knots) + ordered.searchsorted(knots, "right")) / 2
        heights = (ndtri(ranks / len(ordered)) + (knots - ordered.mean()) / ordered.std()) / 2
        return cls(column.name, tuple(knots.tolist()), tuple(heights.tolist()))

    def encode(self, column: Column) -> Floats:
        assert isinstance(column, Numbers)
        values = column.known_values()
        return np.interp(values, self.knots, self.heights) if self.knots else values


@dataclass(frozen=True)
class Words:
    name: str
    words: tuple[str, ...]

    @classmethod
    def fit(cls, column: Texts) -> "Words":
        return cls(column.name, tuple(column.words[at] for at in np.unique(column.counts.indices)))

    def encode(self, column: Column) -> Any:
        """Sparse counts of the known words, (rows, words)."""
        assert isinstance(column, Texts)
        position = {word: at for at, word in enumerate(self.words)}
        found = np.array([position.get(word, -1) for word in column.words], np.int64)
        known = np.flatnonzero(found >= 0)
        shape = (len(found), len(self.words))
        counts = column.counts @ sparse.csr_array(
            (np.ones(len(known)), (known, found[known])), shape
        )
        return counts if column.hidden is None else counts.multiply(~column.hidden[:, None]).tocsr()


Discrete = Categories | Bins
Variable = Categories | Bins | Continuous | Words


def _unlike(labels: tuple[str, ...], label: str) -> str:
    while label in labels:
        label = f"({label})"
    return label


def _hide(codes: Ints, column: Column) -> Ints:
    if column.hidden is not None:
        codes[column.hidden] = UNKNOWN
    return codes


@njit(cache=True, nogil=True)
def _tally(codes: Ints, size: int) -> Ints:
    counts = np.zeros(size, np.int64)
    for code in codes:
        counts[code] += 1
    return counts


@njit(cache=True, nogil=True)
def _recode(codes: Ints, states: Ints) -> Ints:
    recoded = np.empty(len(codes), np.uint16)
    for row in range(len(codes)):
        recoded[row] = states[codes[row]]
    return recoded
