"""A discrete node's conditional probability table."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numba import njit

from ..arrays import Floats, Ints
from ..encoding.encoded import Encoded
from ..encoding.variables import UNKNOWN
from .count_tree import (
    NOT_KNOWN,
    CountTree,
    cell_numbers,
    count_cells,
    distinct_rows,
    grow_tree,
    read_counts,
    tree_cells,
)
from .left_out import LeftOut, subtract_mates
from .smoothing import choose_strengths, smooth


@dataclass(frozen=True)
class DiscreteFamily:
    """P(node | class, parents). The node may be the class itself, in a free network."""

    node: int
    parents: tuple[int, ...]  # besides the class, in the order of backing off: strongest first
    given_class: bool
    is_class: bool
    # The states of each parent, of the node and of the class. The class as a node is counted
    # on the class's axis, and an axis that plays no part has one state.
    sizes: Ints
    tree: CountTree
    strengths: Floats
    pseudo_count: float = 0.0
    weights: Floats | None = None  # on each level's step; None is the plain table

    @property
    def size(self) -> int:
        return int(self.sizes[-1 if self.is_class else -2])

    @cached_property
    def shares(self) -> Floats:
        """How common each state is overall: where backing off ends."""
        root = slice(0, self.tree.first_entry[1])
        counts = np.zeros((self.sizes[-2] + 1, self.sizes[-1]))
        counts.flat[self.tree.keys[root]] = self.tree.counts[root]
        totals = counts[-1] if self.is_class else counts[:-1].sum(axis=1) + 1
        shares: Floats = totals / totals.sum()
        return shares

    def cells(self) -> tuple[Ints, Ints]:
        """The combinations that occurred, with the axes of `sizes`, and their counts."""
        return tree_cells(self.tree, self.sizes)

    def add_evidence(self, encoded: Encoded, scores: Floats, whole_only: bool = False) -> None:
        """Add this family's term to `scores`, (rows, classes).

        A row with a parent not known gets the table of the parents before it, or nothing if
        `whole_only`, when the caller sums that parent out.
        """
        if not (self.given_class or self.is_class):
            return
        codes, parents = encoded.codes, np.array(self.parents, np.int64)
        rows, like = distinct_rows(
            *self.tree[:2], codes, parents, self._states(codes), self.sizes[-2]
        )
        hits, totals = self._counts(codes, rows)
        chances = self._smooth(hits, totals, self._start(codes, rows))
        if self.weights is not None:
            terms = np.einsum(
                "l,lrc->rc", -np.diff(self.weights, prepend=0, append=0), np.log(chances)
            )
        else:
            with np.errstate(divide="ignore"):
                terms = np.log(chances[-1] / chances[0] if self.is_class else chances[-1])
            if whole_only:
                terms[totals[-1] < 0] = 0.0
        _add_rows(scores, terms, like)

    def table(self, contexts: Ints) -> Floats:
        """Probabilities (contexts, states, classes) for parents' states (parents, contexts).

        The class's own table is (contexts, 1, classes).
        """
        n_states, depth = int(self.sizes[-2]), len(self.parents)
        codes = np.empty((depth + 1, contexts.shape[1] * n_states), np.uint16)
        codes[:-1] = np.repeat(contexts, n_states, axis=1)
        codes[-1] = np.tile(np.arange(n_states), contexts.shape[1])
        alone = replace(self, node=depth, parents=tuple(range(depth)))
        rows = np.arange(codes.shape[1])
        chances = alone._smooth(*alone._counts(codes, rows), alone._start(codes, rows))
        table: Floats = chances[-1].reshape(-1, n_states, self.sizes[-1])
        return table

    def fit_strengths(self, encoded: Encoded, left: LeftOut) -> "DiscreteFamily":
        return self._with_strengths(encoded, left, *self._left_out_counts(encoded, left))

    def left_out_steps(self, encoded: Encoded, left: LeftOut) -> tuple["DiscreteFamily", Floats]:
        """The family smoothed, and what each level adds to its term: (levels, rows, classes)."""
        counts = self._left_out_counts(encoded, left)
        family = self._with_strengths(encoded, left, *counts)
        start = self._start(encoded.codes, left.rows)
        logs = np.log(family._smooth(*counts, start).astype(np.float32))
        return family, logs[1:] - logs[:-1]

    def _with_strengths(
        self, encoded: Encoded, left: LeftOut, hits: Floats, totals: Floats
    ) -> "DiscreteFamily":
        start = self.shares[encoded.codes[self.node, left.rows]]
        classes = self._classes(encoded.codes)[left.rows]
        return replace(self, strengths=choose_strengths(hits, totals, classes, start))

    def _left_out_counts(self, encoded: Encoded, left: LeftOut) -> tuple[Floats, Floats]:
        codes, parents = encoded.codes, np.array(self.parents, np.int64)
        hits, totals = self._read(codes, left.rows)
        subtract_mates(
            *(hits, totals, codes, parents, self._states(codes), self._classes(codes)),
            *(left.rows, left.mates, left.start, left.stop),
        )
        return hits, self._context_totals(totals)

    def _counts(self, codes: Ints, rows: Ints) -> tuple[Floats, Floats]:
        hits, totals = self._read(codes, rows)
        return hits, self._context_totals(totals)

    def _read(self, codes: Ints, rows: Ints) -> tuple[Floats, Floats]:
        parents = np.array(self.parents, np.int64)
        counts: tuple[Floats, Floats] = read_counts(
            *self.tree, codes, parents, self._states(codes), rows, *self.sizes[-2:]
        )
        return counts

    def _context_totals(self, totals: Floats) -> Floats:
        if self.is_class:
            totals[:] = np.maximum(totals.sum(axis=2, keepdims=True), NOT_KNOWN)
        return totals

    def _smooth(self, hits: Floats, totals: Floats, start: Floats) -> Floats:
        chances = np.empty((len(hits) + 1, *hits.shape[1:]))
        chances[0] = start
        hits, totals, flat = (array.reshape(len(array), -1) for array in (hits, totals, chances))
        smooth(hits, totals, self.strengths, self.pseudo_count, self.size, flat)
        return chances

    def _start(self, codes: Ints, rows: Ints) -> Floats:
        if self.is_class:
            return self.shares
        states = codes[self.node, rows]
        return np.where(states == UNKNOWN, 1.0, self.shares.take(states, mode="clip"))[:, None]

    def _states(self, codes: Ints) -> Ints:
        return np.zeros(codes.shape[1], np.uint16) if self.is_class else codes[self.node]

    def _classes(self, codes: Ints) -> Ints:
        by_class = self.given_class or self.is_class
        return codes[-1] if by_class else np.zeros(codes.shape[1], np.uint16)


def count_family(
    encoded: Encoded, node: int, parents: tuple[int, ...], given_class: bool, pseudo_count: float
) -> DiscreteFamily:
    is_class = node == encoded.target
    used = np.array([True] * len(parents) + [not is_class, given_class or is_class])
    axes = np.array([*parents, node, encoded.target])
    sizes = np.where(used, encoded.sizes[axes], 1)
    dense_size = math.prod(sizes.tolist())
    if dense_size <= 2 * encoded.n_rows:
        # Rows that agree are merged first, which is far quicker than sorting them.
        counts = count_cells(cell_numbers(encoded.codes, axes[used], encoded.sizes), dense_size)
        occurred = np.flatnonzero(counts)
        cells, weights = np.array(np.unravel_index(occurred, sizes), np.uint16), counts[occurred]
    else:
        cells, weights = encoded.codes[axes], np.ones(encoded.n_rows, np.int32)
        cells[~used] = 0
    tree, strengths = grow_tree(cells, sizes, weights), np.zeros(len(parents) + 1)
    return DiscreteFamily(
        node, parents, given_class, is_class, sizes, tree, strengths, pseudo_count
    )


@njit(cache=True, nogil=True)
def _add_rows(scores: Floats, terms: Floats, like: Ints) -> None:
    for row in range(len(like)):
        for label in range(scores.shape[1]):
            scores[row, label] += terms[like[row], label]
