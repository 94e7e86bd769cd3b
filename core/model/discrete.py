"""A discrete node's conditional probability table, and one that is given as probabilities."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache, partial
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from ..arrays import Floats, Ints, whole_if_possible
from ..data.cells import UNUSED, row_cells
from ..data.encoded import Encoded
from ..data.variables import UNKNOWN, Discrete, Variable
from ..kernels import kernel
from .family import Family, Likelihood, SavedFamily, add_each, entropy
from .junction_tree import TooDenseError, build_tree, sum_out
from .saved import Probability, checked_array, require
from .tables import ALL_ROWS

# A table with no more cells than this, or than there are rows, is read once and then looked up.
MAX_LOOKUP_CELLS = 1 << 15
# One with no more terms than this keeps them, for the next rows and the models that share it.
MAX_KEPT_TERMS = 256
# A table with more cells than this lists only the parent contexts that occurred.
MAX_LISTED_CELLS = 100_000


@dataclass(frozen=True, kw_only=True)
class DiscreteFamily(Family):
    kind, variable_type = "discrete", Discrete

    # The states of each parent, of the node and of the class. In a free network the node may be
    # the class itself, which then lies on the class's axis. An axis that plays no part has one.
    sizes: Ints
    is_class: bool = False

    @property
    def size(self) -> int:
        return int(self.sizes[-1 if self.is_class else -2])

    @property
    def contexts(self) -> Ints:
        """(parents, contexts): every combination of the parents' states, the last fastest."""
        shape = self.sizes[:-2].tolist()
        return np.indices(shape).reshape(len(shape), math.prod(shape))

    def probabilities(self, cells: Ints) -> Floats:
        """(cells, classes) for `cells`, (parents + 1, cells), in which all is known."""
        raise NotImplementedError

    def log_terms(self, cells: Ints, whole_only: bool = False) -> Floats:
        """What the same cells add to the log likelihood: 0 where the node is not known, and if
        `whole_only` where a parent is not."""
        raise NotImplementedError

    def complete_cells(self) -> tuple[Ints, Ints | Floats]:
        """The combinations that were counted, with the axes of `sizes`, and their counts."""
        return np.empty((len(self.sizes), 0), np.int64), np.empty(0, np.int64)

    def cells_in(self, contexts: Ints) -> Ints:
        """Each of the node's states in each context."""
        n_states = int(self.sizes[-2])
        states = np.tile(np.arange(n_states), contexts.shape[1])
        return np.vstack([np.repeat(contexts, n_states, axis=1), states]).astype(np.uint16)

    def table(self, contexts: Ints) -> Floats:
        """Probabilities (contexts, states, classes). The class's own has one state."""
        return self.probabilities(self.cells_in(contexts)).reshape(-1, *self.sizes[-2:])

    def add_log_likelihood(
        self, encoded: Encoded, scores: Floats, whole_only: bool = False
    ) -> None:
        *shape, n_classes = self.sizes.tolist()
        if n_classes < scores.shape[1]:  # the same for every class
            return
        nodes = np.array([*self.parents, UNUSED if self.is_class else self.node])
        n_cells = math.prod([size + 1 for size in shape])
        if n_cells * n_classes <= MAX_KEPT_TERMS and not whole_only:
            _add_by_cell(scores, self._all_terms, encoded.codes, nodes, self.sizes)
        elif n_cells <= min(len(scores), MAX_LOOKUP_CELLS):
            terms = self.log_terms(_every_cell(tuple(shape)), whole_only)
            _add_by_cell(scores, terms, encoded.codes, nodes, self.sizes)
        else:
            cells = row_cells(encoded.codes, nodes, np.arange(len(scores)))
            scores += self.log_terms(cells, whole_only)

    @cached_property
    def _all_terms(self) -> Floats:
        return self.log_terms(_every_cell(tuple(self.sizes[:-1].tolist())))

    @staticmethod
    def joint(families: Sequence["DiscreteFamily"], sizes: Ints) -> Likelihood:
        """A row whose sum would be too large backs off instead, if there are counts to do so."""
        parents = sorted({parent for family in families for parent in family.parents})
        exact = any(isinstance(family, TableFamily) for family in families)
        tree = cache(partial(build_tree, families, sizes, exact))

        def add(encoded: Encoded, scores: Floats) -> object:
            if not parents or not encoded.has_unknown[parents].any():
                return add_each(families, encoded, scores)
            terms, too_costly = sum_out(tree(), encoded.codes)
            if exact and too_costly.any():
                raise TooDenseError
            for family in families:
                family.add_log_likelihood(encoded, terms, whole_only=True)
            if len(rows := np.flatnonzero(too_costly)):
                terms[rows] = add_each(families, encoded.take(rows), np.zeros_like(terms[rows]))
            return np.add(scores, terms, out=scores)

        return add

    def sample(self, codes: Ints, generator: np.random.Generator) -> None:
        """Draw the node's line of `codes`, whose parents and class are filled in."""
        n_rows, shape = codes.shape[1], self.sizes[:-2].tolist()
        if math.prod(shape) <= n_rows:
            contexts, context = self.contexts, np.zeros(n_rows, np.intp)
            for parent, size in zip(self.parents, shape, strict=True):
                context *= size
                context += codes[parent]
        else:
            contexts, context = np.unique(codes[list(self.parents)], axis=1, return_inverse=True)
            context = context.ravel()
        table = self.table(contexts)
        if self.given_class:
            context = context * table.shape[2] + codes[-1]
        ends = table.transpose((2, 0, 1) if self.is_class else (1, 0, 2)).cumsum(axis=0)
        ends = (ends / ends[-1]).reshape(self.size, -1)  # so that a last state of 0 never comes up
        drawn, states = generator.random(n_rows), np.zeros(n_rows, np.uint16)
        for end in ends[:-1]:
            states += end.take(context) <= drawn
        codes[self.node] = states

    def frames(self, axes: Sequence[pd.Index]) -> tuple[pd.DataFrame, pd.DataFrame]:
        (cells, observed), shape = self.complete_cells(), self.sizes[:-2].tolist()
        if math.prod(self.sizes.tolist()) <= MAX_LISTED_CELLS or not (shape and len(observed)):
            contexts = self.contexts
            context = np.ravel_multi_index(tuple(cells[:-2]), shape) if shape else 0
        else:
            contexts, context = np.unique(cells[:-2], axis=1, return_inverse=True)
            context = context.ravel()
        table = self.table(contexts)
        counts = np.zeros(table.shape)
        counts[context, cells[-2], cells[-1]] = observed

        levels, codes = [axes[parent] for parent in self.parents], list(contexts)
        if self.given_class:
            by_class = np.repeat(np.arange(self.sizes[-1]), contexts.shape[1])
            levels, codes = [axes[-1], *levels], [by_class, *np.tile(contexts, self.sizes[-1])]
        if len(levels) > 1:
            index = pd.MultiIndex(levels, codes, names=[level.name for level in levels])
        else:
            index = levels[0][codes[0]] if levels else ALL_ROWS
        order = (1, 0, 2) if self.is_class else (2, 0, 1)
        values, rows = (
            pd.DataFrame(array.transpose(order).reshape(-1, self.size), index, axes[self.node])
            for array in (table, whole_if_possible(counts))
        )
        return values, rows

    def arc_strengths(self) -> dict[int, float]:
        cells, counts = self.complete_cells()
        if not len(counts):  # then every context counts alike
            cells = np.indices(self.sizes.tolist()).reshape(len(self.sizes), -1)
        weights = counts if len(counts) else self.table(self.contexts).ravel()
        own = len(cells) - (1 if self.is_class else 2)

        def conditional_entropy(without: int) -> float:
            given = [axis for axis in range(len(cells)) if axis not in (own, without)]
            return entropy(cells[[*given, own]], weights) - entropy(cells[given], weights)

        axes = {parent: axis for axis, parent in enumerate(self.parents)}
        if self.given_class:
            axes[-1] = len(cells) - 1
        left = conditional_entropy(without=own)
        return {parent: conditional_entropy(axis) - left for parent, axis in axes.items()}

    def as_plain_node(self, target: int) -> "TableFamily":
        """Written out in full, with the class as an ordinary node numbered `target`."""
        table, parents, shape = self.table(self.contexts), self.parents, self.sizes[:-2].tolist()
        if self.given_class:
            table, parents = table.transpose(2, 0, 1), (target, *parents)
            shape = [len(table), *shape]
        return TableFamily.of(self.node, parents, table.reshape(*shape, self.size))


class SavedTable(SavedFamily):
    kind: Literal["table"]
    probabilities: list[Probability]


@dataclass(frozen=True, kw_only=True)
class TableFamily(DiscreteFamily):
    """With no counts to back off to, a row adds nothing unless its parents are summed out."""

    saved_form = SavedTable

    values: Floats  # with the axes of `sizes`

    @classmethod
    def of(cls, node: int, parents: Sequence[int], table: Floats) -> Self:
        """From (*parents' states, states), in a network with no class."""
        values = np.asarray(table, np.float64)[..., None]
        shape = np.array(values.shape)
        return cls(node=node, parents=tuple(parents), given_class=False, sizes=shape, values=values)

    def probabilities(self, cells: Ints) -> Floats:
        return np.asarray(self.values[tuple(cells)])

    def log_terms(self, cells: Ints, whole_only: bool = False) -> Floats:
        known = (cells != UNKNOWN).all(axis=0)
        with np.errstate(divide="ignore"):
            return np.where(known[:, None], np.log(self.probabilities(cells * known)), 0.0)

    def save(self, names: Sequence[str]) -> dict[str, Any]:
        return {"kind": "table", "probabilities": self.values.ravel()}

    @classmethod
    def load(cls, saved: Any, sizes: Ints, variables: Sequence[Variable], **shared: Any) -> Self:
        is_class = shared["node"] == len(variables)
        require(not (saved.weights or (is_class and saved.given_class)), "a table is out of place")
        n_classes = sizes[-1] if saved.given_class or is_class else 1
        n_states = 1 if is_class else sizes[shared["node"]]
        shape = [*sizes[list(shared["parents"])], n_states, n_classes]
        values = checked_array(saved.probabilities, (math.prod(shape),), "a table").reshape(shape)
        require(np.allclose(values.sum(-1 if is_class else -2), 1), "a table does not add up to 1")
        return cls(sizes=np.array(shape), is_class=is_class, values=values, **shared)


@lru_cache(maxsize=256)
def _every_cell(shape: tuple[int, ...]) -> Ints:
    """All combinations of states, with "not known" as one more on each axis."""
    cells = np.indices([size + 1 for size in shape], np.uint16).reshape(len(shape), -1)
    cells[cells == np.array(shape)[:, None]] = UNKNOWN
    return cells


@kernel(light=True)
def _add_by_cell(scores: Floats, terms: Floats, codes: Ints, nodes: Ints, sizes: Ints) -> None:
    n_classes, flat_terms = scores.shape[1], terms.ravel()
    for start in range(0, len(scores), 1024):
        block = scores[start : start + 1024]
        places = np.zeros(len(block), np.uint32)
        for axis, node in enumerate(nodes):
            size, states = np.uint32(sizes[axis]), codes[node, start:]
            for row in range(len(places)):
                state = np.uint32(0 if node == UNUSED else states[row])
                places[row] = places[row] * (size + np.uint32(1)) + min(state, size)
        # The longer loop goes inside.
        if n_classes <= 8:
            for label in range(n_classes):
                for row in range(len(places)):
                    block[row, label] += flat_terms[np.uint64(places[row] * n_classes + label)]
        else:
            for row in range(len(places)):
                for label in range(n_classes):
                    block[row, label] += terms[places[row], label]
