"""A discrete node whose table was fitted for predicting the class, not counted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, Self

import numpy as np

from ..arrays import Floats, Ints, whole_if_possible
from ..data.encoded import Encoded
from ..data.variables import UNKNOWN, Variable
from .discrete import DiscreteFamily
from .family import SavedFamily
from .saved import Rows, Weight, checked_array, require


class SavedTerms(SavedFamily):
    kind: Literal["terms"]
    terms: list[Weight]
    counts: list[Rows]


@dataclass(frozen=True, kw_only=True)
class TermFamily(DiscreteFamily):
    """Its probabilities are the softmax of `terms` over the node's states. With weights, which are
    all alike, it adds the terms as they are."""

    saved_form = SavedTerms

    terms: Floats  # with the axes of `sizes`
    counts: Ints  # of training rows, likewise

    @cached_property
    def log_table(self) -> Floats:
        return self.terms - log_sum(self.terms, -2)

    @cached_property
    def _lookup(self) -> Floats:
        """With one more state on each axis, for not known: a parent is then averaged over."""
        table = self.log_table if self.weights is None else self.weights[0] * self.terms
        for axis in range(len(self.parents)):
            rows = np.moveaxis(self.counts, axis, 0).reshape(self.sizes[axis], -1).sum(axis=1)
            mean = np.average(table, axis, rows + 1e-9, keepdims=True)
            table = np.concatenate([table, mean], axis)
        return np.concatenate([table, np.zeros_like(table[..., :1, :])], -2)

    @property
    def variance(self) -> float:
        """Over the training rows, of what its terms add to the log odds between two classes."""
        terms = self.terms.reshape(-1, self.sizes[-1])
        rows = self.counts.sum(axis=-1).ravel() + 1e-9
        terms = terms - np.average(terms, 0, rows)
        return 2 * float(np.average(terms.var(axis=1), 0, rows)) / max(1 - 1 / terms.shape[1], 0.5)

    def probabilities(self, cells: Ints) -> Floats:
        return np.asarray(np.exp(self.log_table[tuple(cells)]))

    def log_terms(self, cells: Ints, whole_only: bool = False) -> Floats:
        terms: Floats = self._lookup[tuple(np.minimum(cells, self.sizes[:-1, None]))]
        if whole_only:
            terms[(cells == UNKNOWN).any(axis=0)] = 0.0
        return terms

    def complete_cells(self) -> tuple[Ints, Ints]:
        cells = np.nonzero(self.counts)
        return np.array(cells), self.counts[cells]

    def log_variance(self, encoded: Encoded) -> Floats:
        """That of a counted table with the same rows, which the penalty can only lessen."""
        *context, state = encoded.codes[[*self.parents, self.node], 0].tolist()
        if state == UNKNOWN:
            return np.zeros(encoded.n_classes)
        counts = self.counts
        for code in context:
            counts = counts.sum(axis=0) if code == UNKNOWN else counts[code]
        variance = 1 / (counts[state] + 1) - 1 / (counts + 1).sum(axis=0)
        return np.asarray(variance * (1.0 if self.weights is None else self.weights[0] ** 2))

    def save(self, names: Sequence[str]) -> dict[str, Any]:
        return {"kind": "terms", "terms": self.terms.ravel(), "counts": self.counts.ravel()}

    @classmethod
    def load(cls, saved: Any, sizes: Ints, variables: Sequence[Variable], **shared: Any) -> Self:
        what = "a table of terms"
        require(saved.given_class and shared["node"] < len(variables), f"{what} is out of place")
        shape = sizes[[*shared["parents"], shared["node"], -1]]
        terms, counts = (
            checked_array(values, (math.prod(shape.tolist()),), what).reshape(shape)
            for values in (saved.terms, saved.counts)
        )
        return cls(sizes=shape, terms=terms, counts=whole_if_possible(counts), **shared)


def log_sum(logs: Floats, axis: int) -> Floats:
    """Of the exponentials along an axis, which is kept. On small tables it beats SciPy's."""
    peak = logs.max(axis, keepdims=True)
    return np.asarray(peak + np.log(np.exp(logs - peak).sum(axis, keepdims=True)))
