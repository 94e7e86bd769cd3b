"""Rows as codes: what structure learning counts and what a network's families read."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..interrupt import checkpoint
from ..seeds import seeded
from .columns import Labels, Numbers, Texts
from .cuts import Binning, Histogram, find_cuts, histogram
from .dataset import Cases, Dataset, per_dataset
from .variables import (
    UNKNOWN,
    Bins,
    Categories,
    Continuous,
    Discrete,
    Variable,
    Words,
    blank_is_state,
)
from .weights import draw_rows

Numeric = Literal["bins", "gaussian"]


@dataclass(frozen=True)
class Encoded:
    """Nodes are numbered as the variables are, and the class comes last."""

    variables: tuple[Variable, ...]
    codes: Ints  # uint16 (nodes, rows); zeros for nodes that are not discrete
    sizes: Ints  # the states of each node; 0 where it is not discrete
    values: dict[int, Any]  # the numbers or word counts of the other nodes
    weights: Floats | None = None  # how many rows of evidence each row is

    @property
    def target(self) -> int:
        return len(self.variables)

    @property
    def n_rows(self) -> int:
        return int(self.codes.shape[1])

    @property
    def effective_rows(self) -> float:
        return self.n_rows if self.weights is None else float(self.weights.sum())

    @property
    def class_shares(self) -> Floats:
        return np.bincount(self.codes[-1], self.weights, self.n_classes) / self.effective_rows

    @property
    def n_classes(self) -> int:
        return int(self.sizes[-1])

    def known(self) -> Flags:
        """(variables, rows): which cells tell a network anything."""
        known: Flags = self.codes[:-1] != UNKNOWN
        for node, cells in self.values.items():
            is_number = isinstance(cells, np.ndarray)
            known[node] = ~np.isnan(cells) if is_number else cells.sum(axis=1) > 0
        return known

    @cached_property
    def has_unknown(self) -> Flags:
        """For each node, whether it is discrete and not known in some row."""
        found: Flags = self.codes.max(axis=1, initial=0) == UNKNOWN
        return found

    @cached_property
    def unknown_nodes(self) -> frozenset[int]:
        return frozenset(np.flatnonzero(self.has_unknown).tolist())

    @cached_property
    def with_unknown_states(self) -> "Encoded":
        """The same rows, with one more state for "not known" where that occurs."""
        codes = np.minimum(self.codes, self.sizes.astype(np.uint16)[:, None])
        return replace(self, codes=codes, sizes=self.sizes + self.has_unknown)

    @cached_property
    def imputed(self) -> "Encoded":
        """Each value that is not known drawn from its column, which adds no dependence."""
        codes = self.codes.copy()
        for node in np.flatnonzero(self.has_unknown).tolist():
            unknown = codes[node] == UNKNOWN
            known = codes[node, ~unknown]
            codes[node, unknown] = seeded(node).choice(known, unknown.sum()) if len(known) else 0
        return replace(self, codes=codes)

    @cached_property
    def kept(self) -> dict[Any, Any]:
        """What was fitted on these rows, for the next model that shares them."""
        return {}

    def select(self, nodes: Ints) -> "Encoded":
        """Only these columns, numbered anew, and the class."""
        if len(nodes) == self.target:
            return self
        kept = [*nodes.tolist(), self.target]
        values = {at: self.values[node] for at, node in enumerate(kept) if node in self.values}
        variables = tuple(self.variables[node] for node in kept[:-1])
        return Encoded(variables, self.codes[kept], self.sizes[kept], values, self.weights)

    def take(self, rows: Ints) -> "Encoded":
        values = {node: cells[rows] for node, cells in self.values.items()}
        weights = None if self.weights is None else self.weights[rows]
        return Encoded(self.variables, self.codes.take(rows, axis=1), self.sizes, values, weights)

    def drawn(self, groups: Ints | None = None, seed: int = 0) -> tuple["Encoded", Ints | None]:
        """Rows without weights, drawn by them, for a method that takes rows one by one; and their
        groups, in which a row's copies stay together."""
        if self.weights is None:
            return self, groups
        rows = draw_rows(self.weights, self.codes[-1], seed)
        if groups is not None or not np.diff(rows).all():
            groups = rows if groups is None else groups[rows]
        return replace(self.take(rows), weights=None), groups


def encode(variables: tuple[Variable, ...], cases: Cases, n_classes: int) -> Encoded:
    codes = np.zeros((len(variables) + 1, cases.n_rows), np.uint16)
    values = {}
    for node, (variable, column) in enumerate(zip(variables, cases.columns, strict=True)):
        if isinstance(variable, Discrete):
            codes[node] = variable.encode(column)
        else:
            values[node] = variable.encode(column)
    return Encoded(variables, codes, node_sizes(variables, n_classes), values)


def node_sizes(variables: tuple[Variable, ...], n_classes: int) -> Ints:
    sizes = [variable.size if isinstance(variable, Discrete) else 0 for variable in variables]
    return np.array([*sizes, n_classes], np.int64)


def encode_training(
    data: Dataset, numeric: Numeric = "bins", binning: Binning = "mdl", bins: int = 5
) -> Encoded:
    """The usual encoding, which models with the same settings share."""
    return _encode_training(data, numeric, binning, bins)


@per_dataset
def _encode_training(data: Dataset, numeric: Numeric, binning: Binning, bins: int) -> Encoded:
    cutter = None if numeric == "gaussian" else lambda hist: find_cuts(hist, binning, bins)
    if variables := data.variables.get(key := (numeric, binning, bins)):
        return encode_dataset(variables, data)
    encoded = encode_with(data, cutter)
    data.variables[key] = encoded.variables
    return encoded


def encode_with(data: Dataset, cutter: Callable[[Histogram], Floats] | None) -> Encoded:
    """Numbers are cut where `cutter` says, or without one stay numbers."""
    variables = tuple(_variable(data, node, cutter) for node in range(len(data.cases.columns)))
    return encode_dataset(variables, data)


def recut(
    data: Dataset, nodes: Ints, cutter: Callable[[Histogram], Floats], encoded: Encoded
) -> Encoded:
    """`encoded`, which has the rows of `data` in bins, with other cuts for these nodes."""
    variables, codes = list(encoded.variables), encoded.codes.copy()
    for node in nodes.tolist():
        if isinstance(column := data.cases.columns[node], Numbers):
            variables[node] = variable = _variable(data, node, cutter)
            codes[node] = variable.encode(column)
    sizes = node_sizes(tuple(variables), encoded.n_classes)
    return replace(encoded, variables=tuple(variables), codes=codes, sizes=sizes)


@per_dataset
def encode_continuous(data: Dataset, fit: Callable[[Numbers], Continuous | None]) -> Encoded:
    """Numbers as `fit` has them, or where it finds no spread as a single bin."""
    variables = tuple(
        (isinstance(column, Numbers) and fit(column))
        or _variable(data, node, lambda _: np.empty(0))
        for node, column in enumerate(data.originals.columns)
    )
    return encode_dataset(variables, data)


def encode_dataset(variables: tuple[Variable, ...], data: Dataset) -> Encoded:
    encoded = encode(variables, data.cases, len(data.classes))
    encoded.codes[-1] = data.y
    return replace(encoded, weights=data.effective_weights) if data.weights else encoded


@per_dataset
def histogram_of(data: Dataset, node: int) -> Histogram:
    column = data.cases.columns[node]
    assert isinstance(column, Numbers)
    return histogram(column.values, data.y, len(data.classes), data.effective_weights)


def _variable(data: Dataset, node: int, cutter: Callable[[Histogram], Floats] | None) -> Variable:
    checkpoint()
    if not isinstance(column := data.cases.columns[node], Numbers):
        return _uncut_variable(data, node)
    parts = column.values[:64], column.values
    if cutter is None and any(np.fmin.reduce(part) < np.fmax.reduce(part) for part in parts):
        return Continuous(column.name)
    # With one value there is no curve to fit, though being blank may still tell something.
    uncut = _uncut_variable(data, node)
    assert isinstance(uncut, Bins)
    cuts = cutter(histogram_of(data, node)).tolist() if cutter else ()
    return Bins(uncut.name, tuple(cuts), uncut.has_blank, uncut.clock)


@per_dataset
def _uncut_variable(data: Dataset, node: int) -> Variable:
    field, column = data.schema.fields[node], data.originals.columns[node]
    if isinstance(column, Labels):
        return Categories.fit(column, field.ignore_blanks)
    if isinstance(column, Texts):
        return Words.fit(column, field.keep_rare)
    blanks = int(np.count_nonzero(column.is_blank()))
    has_blank = blank_is_state(blanks, data.originals.n_rows, field.ignore_blanks)
    return Bins(column.name, (), has_blank, bool(field.clock))
