"""A network's view of each column: its states, fitted on training rows only."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from ..arrays import Floats, Ints
from .cells import count_cells
from .columns import Column, Labels, Numbers, Texts
from .cuts import MIN_SUPPORT, bin_ends, codes_by_ends, safe_quantiles
from .labels import BLANK_LABEL, POOLED_LABEL, bin_labels, match

UNKNOWN = 0xFFFF  # the code of a value that is not known

# In a column with more labels than this, those with too few rows share one state.
MANY_LABELS = 50
MIN_ROWS_PER_LABEL = 5
MAX_LABELS = 1000
N_QUANTILES = 33
# A blank is a state with this many rows, or in a small table this share of them.
MIN_BLANKS, MIN_BLANK_SHARE = 10, 0.1


def blank_is_state(blanks: int, n_rows: int, ignore_blanks: bool) -> bool:
    """Otherwise a blank is not known. A column with nothing else still needs one state."""
    enough = min(MIN_BLANKS, max(MIN_SUPPORT, MIN_BLANK_SHARE * n_rows))
    return blanks == n_rows or (blanks >= enough and not ignore_blanks)


def kept_labels(seen: Mapping[str, float], crowded: bool = False) -> tuple[str, ...]:
    """Those with a state of their own, by their rows. A `crowded` column has a pool already."""
    if len(seen) <= MANY_LABELS and not crowded:
        return tuple(seen)
    common = sorted(seen, key=seen.__getitem__, reverse=True)[:MAX_LABELS]
    kept = {label for label in common if seen[label] >= MIN_ROWS_PER_LABEL}
    return tuple(label for label in seen if label in kept)


@dataclass(frozen=True)
class Categories:
    """One state is shared by the `pooled` labels, or with `pools_others` by all that are not in
    `labels`, whose names need then not be kept."""

    name: str
    labels: tuple[str, ...]
    pooled: tuple[str, ...] = ()
    has_blank: bool = False
    pools_others: bool = False

    @classmethod
    def fit(cls, column: Labels, ignore_blanks: bool) -> "Categories":
        *counts, blanks = count_cells(column.codes, len(column.labels) + 1).tolist()
        seen = {label: count for label, count in zip(column.labels, counts, strict=True) if count}
        labels = kept_labels(seen)
        has_blank = blank_is_state(blanks, len(column.codes), ignore_blanks)
        return cls(column.name, labels, (), has_blank, len(labels) < len(seen))

    @property
    def size(self) -> int:
        return len(self.labels) + bool(self.pooled or self.pools_others) + self.has_blank

    @property
    def states(self) -> tuple[str, ...]:
        extra = {POOLED_LABEL: self.pooled or self.pools_others, BLANK_LABEL: self.has_blank}
        return self.labels + tuple(_unlike(self.labels, label) for label in extra if extra[label])

    def recode(self, labels: tuple[str, ...]) -> Ints:
        """The state of each label, and lastly that of a blank."""
        found = match(labels, self.labels + self.pooled)
        unseen = len(self.labels) if self.pools_others else UNKNOWN
        states = np.empty(len(found) + 1, np.uint16)
        states[:-1] = np.where(found < 0, unseen, np.minimum(found, len(self.labels)))
        states[-1] = self.size - 1 if self.has_blank else UNKNOWN
        return states

    def encode(self, column: Column) -> Ints:
        assert isinstance(column, Labels)
        if column.labels == self.labels and not self.has_blank:
            return _hide(column.codes.astype(np.uint16), column)  # -1 wraps round to UNKNOWN
        return _hide(self.recode(column.labels).take(column.codes), column)

    def decode(self, codes: Ints) -> Labels:
        """Cells that have these states."""
        blank = self.size - 1 if self.has_blank else self.size
        cells = np.where(codes == blank, -1, codes.astype(np.int32))
        labels = self.labels + self.pooled[:1] if self.pooled else self.states[:blank]
        return Labels(name=self.name, codes=cells, labels=labels)


@dataclass(frozen=True)
class Bins:
    name: str
    cuts: tuple[float, ...]
    has_blank: bool = False
    clock: bool = False

    @property
    def size(self) -> int:
        return len(self.cuts) + 1 + self.has_blank

    @property
    def states(self) -> tuple[str, ...]:
        labels = bin_labels(self.cuts, self.clock)
        return (*labels, BLANK_LABEL) if self.has_blank else labels

    def encode(self, column: Column) -> Ints:
        assert isinstance(column, Numbers)
        blank = self.size - 1 if self.has_blank else UNKNOWN
        return _hide(codes_by_ends(column.values, self._ends, blank), column)

    @cached_property
    def _ends(self) -> Floats:
        return bin_ends(self.cuts)

    def decode(self, codes: Ints) -> Numbers:
        """The middle of each bin, as if the outer two were of the mean width."""
        cuts = np.array(self.cuts or [0.0])
        width = np.ptp(cuts) / len(cuts) or max(abs(cuts[0]), 1) / 2
        ends = np.r_[cuts[0] - width, self.cuts, cuts[-1] + width]
        middles = np.append(ends[:-1] / 2 + ends[1:] / 2, np.nan)
        return Numbers(name=self.name, values=middles[codes], clock=self.clock)


@dataclass(frozen=True)
class Continuous:
    """With a `quantile_map`, values are read off the broken line through its points."""

    name: str
    quantile_map: tuple[tuple[float, ...], tuple[float, ...]] | None = None  # values, their scores
    states: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def standardised(cls, column: Numbers) -> "Continuous":
        """Halfway between standard and normal scores, which tames skew and outliers."""
        ordered = np.sort(column.values[~np.isnan(column.values)])
        varies = len(ordered) and ordered.std()
        if not varies or len(quantiles := safe_quantiles(ordered, N_QUANTILES)) < 2:
            return cls(column.name, ((0.0, 1.0), (0.0, 0.0)))
        ranks = (ordered.searchsorted(quantiles) + ordered.searchsorted(quantiles, "right")) / 2
        scores = (ndtri(ranks / len(ordered)) + (quantiles - ordered.mean()) / ordered.std()) / 2
        return cls(column.name, (tuple(quantiles.tolist()), tuple(scores.tolist())))

    @classmethod
    def clipped(cls, column: Numbers) -> "Continuous | None":
        """Held within the training range, beyond which the widest bell curve would always win."""
        ordered = np.sort(column.values[~np.isnan(column.values)])
        ends = tuple(safe_quantiles(ordered, 2).tolist()) if len(ordered) else ()
        return cls(column.name, (ends, ends)) if len(ends) == 2 else None

    def encode(self, column: Column) -> Floats:
        assert isinstance(column, Numbers)
        values = column.known_values()
        return np.interp(values, *self.quantile_map) if self.quantile_map else values


@dataclass(frozen=True)
class Words:
    name: str
    words: tuple[str, ...]

    @classmethod
    def fit(cls, column: Texts, keep_rare: bool) -> "Words":
        rows = np.bincount(column.counts.indices, minlength=len(column.words))
        kept = np.flatnonzero(rows >= (1 if keep_rare else MIN_SUPPORT))
        return cls(column.name, tuple(column.words[at] for at in kept))

    @property
    def states(self) -> tuple[str, ...]:
        return self.words

    def encode(self, column: Column) -> Any:
        """Sparse counts of the known words, (rows, words)."""
        assert isinstance(column, Texts)
        position = {word: at for at, word in enumerate(self.words)}
        found = np.array([position.get(word, -1) for word in column.words], np.int64)
        known = np.flatnonzero(found >= 0)
        shape = (len(found), len(self.words))
        selection = sparse.csr_array((np.ones(len(known)), (known, found[known])), shape)
        counts = column.counts @ selection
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
