"""A conditional probability table that is counted from rows, and smoothed as it is read."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field

from ..arrays import Floats, Ints, whole_if_possible
from ..data.cells import UNUSED, merged_cells, row_cells
from ..data.encoded import Encoded
from ..data.left_out import LeftOut
from ..data.variables import UNKNOWN, Variable
from ..reading.wording import quoted
from ..seeds import sample_rows
from .count_tree import CountTree, grow_tree, tree_cells
from .discrete import DiscreteFamily
from .family import SavedFamily
from .saved import MAX_STATES, Amount, Count, checked_array, require
from .smoothing import USUAL_STRENGTH, choose_strengths, read_levels, smooth, state_marginal
from .tables import Factor

CELLS_FOR_SMOOTHING = 2000
# A table of more cells is saved as the gaps between their places, if it has few enough parents:
# one number then stands for a state of each, and a file must not swell on loading.
MAX_SPELLED_CELLS, MAX_PACKED_PARENTS = 1000, 6

_NO_SPANS = np.zeros((2, 0), np.int64)
_EACH_ALONE = np.arange(CELLS_FOR_SMOOTHING) + np.arange(2)[:, None]


class SavedCounts(SavedFamily):
    kind: Literal["counts"]
    strengths: list[Amount]
    pooling: list[Amount] | None = None
    pseudo_count: Amount = 0.0
    states: dict[str, list[Annotated[int, Field(ge=0, lt=MAX_STATES + 2)]]] = Field({})
    gaps: list[Annotated[int, Field(ge=1, lt=2**53)]] = Field([])
    counts: list[Count] = Field(min_length=1)


@dataclass(frozen=True, kw_only=True)
class CountFamily(DiscreteFamily):
    saved_form = SavedCounts

    tree: CountTree
    prior_strength: Floats  # for each level; see `smoothing`
    pooling: Floats
    pseudo_count: float = 0.0

    @property
    def marginal(self) -> Floats:
        """How common each state is overall: where backing off ends."""
        keys, counts, n_root = self.tree.keys, self.tree.counts, int(self.tree.first_entry[1])
        return state_marginal(keys, counts, n_root, self.sizes, self.is_class)

    def cells(self) -> tuple[Ints, Floats]:
        """As `complete_cells`, and also those with a parent not known: the state past its last."""
        return tree_cells(self.tree, self.sizes)

    def complete_cells(self) -> tuple[Ints, Floats]:
        cells, counts = self.cells()
        complete = (cells < self.sizes[:, None]).all(axis=0)
        return cells[:, complete], counts[complete]

    def probabilities(self, cells: Ints) -> Floats:
        return np.asarray(self._by_level(cells)[0][-1])

    def log_terms(self, cells: Ints, whole_only: bool = False) -> Floats:
        proba, totals = self._by_level(cells)
        if self.weights is not None:
            # Weighted steps between levels add up to this mix of the levels themselves.
            mix = -np.diff(self.weights, prepend=0, append=0)
            return np.asarray(np.einsum("l,lrc->rc", mix, np.log(proba, out=proba)))
        with np.errstate(divide="ignore"):
            terms: Floats = np.log(proba[-1] / proba[0] if self.is_class else proba[-1])
        if whole_only:
            terms[totals[-1] < 0] = 0.0
        return terms

    def _by_level(self, cells: Ints) -> tuple[Floats, Floats]:
        proba, totals = read_levels(*self.tree, self.sizes, self.is_class, cells, cells, _NO_SPANS)
        smooth(proba, totals, self.prior_strength, self.pooling, self.pseudo_count, self.size)
        return proba, totals

    def dispersion(self, cells: Ints) -> tuple[Floats, Floats]:
        """(levels, cells, classes) twice: each probability p, and its variance over p (1 - p).

        A level is a Dirichlet posterior, plus the doubt of the level that it leans on.
        """
        proba, totals = self._by_level(cells)
        found, shorter = np.empty_like(totals[1:]), np.zeros_like(totals[0])
        # A larger strength was chosen from the same few rows, and is no ground for being surer.
        trusted = np.minimum([self.prior_strength, self.pooling], USUAL_STRENGTH).T
        for level, rows in enumerate(totals[1:].clip(min=0)):
            strength, pooled = trusted[level]
            if pooled:
                everyone = rows.sum(axis=1, keepdims=True)
                one_row = everyone / (everyone + strength) / (rows + pooled)
            else:
                one_row = 1 / (rows + strength + self.pseudo_count * self.size)
            own = one_row / (1 + one_row) + (strength > 0) * (1 - rows * one_row) ** 2 * shorter
            own = np.minimum(own, 1 / (rows + 1))
            shorter = found[level] = np.where(totals[level + 1] < 0, shorter, own)
        return proba[1:], found

    def log_variance(self, encoded: Encoded) -> Floats:
        if encoded.codes[self.node, 0] == UNKNOWN:
            return np.zeros(encoded.n_classes)
        proba, dispersion = self.dispersion(encoded.codes[[*self.parents, self.node], :1])
        variances = (dispersion * (1 - proba) / proba)[:, 0]
        if self.weights is None:
            return np.asarray(variances[-1])
        # A level's rows are among those of the one before, so each step errs on its own.
        return np.asarray(self.weights**2 @ np.diff(variances, axis=0, prepend=0).clip(min=0))

    def factor(self, encoded: Encoded, title: str) -> Factor:
        context = encoded.codes[list(self.parents), :1]
        state = 0 if self.is_class else int(encoded.codes[self.node, 0])
        cells, observed = self.cells()
        here = (cells[:-2] == context).all(axis=0)
        counts: Floats = np.zeros(self.sizes[-2:])
        counts[cells[-2, here], cells[-1, here]] = observed[here]
        totals = np.full_like(counts[0], counts.sum()) if self.is_class else counts.sum(axis=0)
        textbook = not self.prior_strength.any()
        added = (self.pseudo_count, self.pseudo_count * self.size) if textbook else None
        with np.errstate(divide="ignore"):
            logs = np.log(self.table(context)[0, state])
        return Factor(title, logs, counts[state], totals, added)

    def save(self, names: Sequence[str]) -> dict[str, Any]:
        cells, counts = self.cells()
        axes = family_axes(len(names) - 1, self.node, self.parents, self.given_class)
        where: dict[str, Any]
        if len(counts) > MAX_SPELLED_CELLS and (shape := _packed_shape(self.sizes)):
            where = {"gaps": np.diff(np.ravel_multi_index(tuple(cells), shape), prepend=-1)}
        else:
            states = {names[node]: cells[at] for at, node in enumerate(axes) if node != UNUSED}
            where = {"states": states}
        return {
            "kind": "counts",
            "strengths": self.prior_strength,
            "pooling": self.pooling if self.pooling.any() else None,
            "pseudo_count": self.pseudo_count,
            **where,
            "counts": whole_if_possible(counts),
        }

    @classmethod
    def load(cls, saved: Any, sizes: Ints, variables: Sequence[Variable], **shared: Any) -> Self:
        what, axes = f"the table of {quoted(saved.node)}", family_axes(len(variables), **shared)
        is_class, shape = shared["node"] == len(variables), axis_sizes(sizes, axes)
        require(sum(saved.counts) < 2**53, f"{what} counts too many rows")
        if saved.gaps:
            cells = _packed_cells(saved, shape, what)
        else:
            cells = _spelled_cells(saved, shape, axes, variables, what)
        require(not is_class or len(np.unique(cells[-1])) == shape[-1], f"{what} lacks a class")
        levels = (len(shape) - 1,)
        strength = checked_array(saved.strengths, levels, what)
        pooling = checked_array(saved.pooling, levels, what) if saved.pooling else 0 * strength
        require(strength[pooling > 0].all(), f"{what} lacks a strength")
        tree = grow_tree(cells, shape, np.array(saved.counts, np.float64))
        shared.update(prior_strength=strength, pooling=pooling, pseudo_count=saved.pseudo_count)
        return cls(sizes=shape, is_class=is_class, tree=tree, **shared)

    @classmethod
    def fit(cls, encoded: Encoded, pseudo_count: float | None, **shared: Any) -> Self:
        """Without a pseudo-count it backs off, with strengths chosen by leave-one-out."""
        is_class, nodes = shared["node"] == encoded.target, family_axes(encoded.target, **shared)
        sizes = axis_sizes(encoded.sizes, nodes)
        cells, counts = observed_cells(encoded, nodes)
        return cls.from_cells(cells, counts, pseudo_count, sizes=sizes, is_class=is_class, **shared)

    @classmethod
    def from_cells(
        cls, cells: Ints, counts: Floats, pseudo_count: float | None, **shared: Any
    ) -> Self:
        """From what `observed_cells` gives. `shared` has the `sizes` and `is_class` too."""
        sizes = shared["sizes"]
        tree = grow_tree(cells, sizes, counts)
        strength: Floats = np.zeros(len(sizes) - 1)
        pooling = strength
        if pseudo_count is None:
            # Drawn from the distinct cells, so that the order of the rows plays no part.
            if len(counts) > CELLS_FOR_SMOOTHING:
                cells, counts = tree_cells(tree, sizes)
                drawn = sample_rows(len(counts), CELLS_FOR_SMOOTHING)
                cells, counts = cells.take(drawn, axis=1), counts[drawn]
            levels = read_levels(*tree, sizes, shared["is_class"], cells, cells, _EACH_ALONE)
            pools = shared.get("given_class", True)
            strength, pooling = choose_strengths(*levels, cells[-1], counts, pools)
        shared.update(prior_strength=strength, pooling=pooling, pseudo_count=pseudo_count or 0.0)
        return cls(tree=tree, **shared)

    def left_out_steps(self, encoded: Encoded, left: LeftOut) -> tuple[Self, Floats]:
        nodes = family_axes(encoded.target, self.node, self.parents, self.given_class)
        cells, group = (row_cells(encoded.codes, nodes, at) for at in (left.rows, left.group_rows))
        proba, totals = read_levels(*self.tree, self.sizes, self.is_class, cells, group, left.spans)
        repeats = np.ones(len(left.rows))
        strength, pooling = choose_strengths(proba, totals, cells[-1], repeats, self.given_class)
        smooth(proba, totals, strength, pooling, 0.0, self.size)
        logs = np.log(proba, dtype=np.float32)
        return replace(self, prior_strength=strength, pooling=pooling), logs[1:] - logs[:-1]

    def with_first_parents(self, most: int) -> Self:
        """The plain table that it backs off to, from the same counts."""
        if len(self.parents) <= most:
            return self
        (cells, counts), axes = self.cells(), [*range(most), -2, -1]
        return replace(
            self,
            parents=self.parents[:most],
            sizes=self.sizes[axes],
            tree=grow_tree(cells[axes], self.sizes[axes], counts),
            prior_strength=self.prior_strength[: most + 1],
            pooling=self.pooling[: most + 1],
        )

    def truncated(self, encoded: Encoded, n_levels: int) -> Self:
        strength, pooling = self.prior_strength[:n_levels], self.pooling[:n_levels]
        shorter = super().truncated(encoded, n_levels)
        return replace(shorter, prior_strength=strength, pooling=pooling)


def _packed_shape(sizes: Ints) -> list[int]:
    """With a state more for each parent, which may be not known. Empty if it cannot be packed."""
    shape = [*(sizes[:-2] + 1).tolist(), *sizes[-2:].tolist()]
    return shape if len(shape) - 2 <= MAX_PACKED_PARENTS and math.prod(shape) < 2**53 else []


def _packed_cells(saved: SavedCounts, sizes: Ints, what: str) -> Ints:
    shape = _packed_shape(sizes)
    require(shape and not saved.states, f"{what} must list its states, and only those")
    require(len(saved.gaps) == len(saved.counts), f"{what} has lists of different lengths")
    require(sum(saved.gaps) <= math.prod(shape), f"{what} has a value that its column lacks")
    return np.array(np.unravel_index(np.cumsum(saved.gaps) - 1, shape), np.uint16)


def _spelled_cells(
    saved: SavedCounts, sizes: Ints, axes: Ints, variables: Sequence[Variable], what: str
) -> Ints:
    used = np.flatnonzero(axes != UNUSED)
    # The one name that is no column's is the class's.
    names = [variable.name for variable in variables]
    names += saved.states.keys() - set(names)
    require(len(saved.states) == len(used), f"{what} names the wrong columns")
    cells = np.zeros((len(sizes), len(saved.counts)), np.uint16)
    for at in used:
        states = saved.states.get(names[min(axes[at], len(names) - 1)], ())
        require(len(states) == len(saved.counts), f"{what} has lists of different lengths")
        limit = sizes[at] + (at < len(saved.parents))  # a parent may be not known
        require(max(states) < limit, f"{what} has a value that its column lacks")
        cells[at] = states
    return cells


def family_axes(target: int, node: int, parents: tuple[int, ...], given_class: bool = True) -> Ints:
    """The node on each axis of a family's counts."""
    if node == target:
        return np.array([*parents, UNUSED, node])
    return np.array([*parents, node, target if given_class else UNUSED])


def axis_sizes(sizes: Ints, nodes: Ints) -> Ints:
    return np.array([1 if node == UNUSED else sizes.item(node) for node in nodes.tolist()])


def observed_cells(
    encoded: Encoded, nodes: Ints, weights: Floats | None = None
) -> tuple[Ints, Floats]:
    """Cells, which may repeat, and the rows in each. `weights` are above 0.

    A parent that is not known has the state past its last. Rows without the node are left out.
    """
    used, whole = [node for node in nodes.tolist() if node != UNUSED], encoded
    if incomplete := not encoded.unknown_nodes.isdisjoint(used):
        encoded = encoded.with_unknown_states
    n_cells = math.prod(map(encoded.sizes.item, used))
    if weights is None and n_cells <= 2 * encoded.n_rows:
        cells, repeats = merged_cells(encoded.codes, nodes, encoded.sizes, n_cells)
        counts: Floats = repeats.astype(np.float64)
    else:
        cells = row_cells(encoded.codes, nodes, np.arange(encoded.n_rows))
        counts = np.ones(encoded.n_rows) if weights is None else weights
    if incomplete:
        known = cells[-2] < axis_sizes(whole.sizes, nodes)[-2]
        cells, counts = cells.compress(known, axis=1), counts[known]
    return cells, counts
