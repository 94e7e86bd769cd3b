"""A Bayesian network: variables, and a family for each. It needs no class and no training table."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Real
from typing import Any

import networkx as nx
import numpy as np
import pandas as pd

from ..arrays import Flags, Floats, Ints
from ..data.columns import Numbers
from ..data.dataset import Cases
from ..data.encoded import Encoded, encode, node_sizes
from ..data.labels import find_label
from ..data.variables import UNKNOWN, Bins, Categories, Continuous, Variable
from ..errors import InputError
from ..reading.wording import quoted
from .counted import CountFamily
from .discrete import DiscreteFamily, TableFamily
from .family import Family, Likelihood, add_each
from .gaussian import GaussianFamily
from .junction_tree import MAX_EXACT_TABLES, JunctionTree, build_tree, cells_per_row
from .steps import BLOCK_CELLS, Term, asked_by_step, shown_until, sum_by_step, terms_by_step
from .tables import NodeTable
from .terms import TermFamily
from .words import WordFamily

# For each kind of variable, the first that takes it is the one to fit.
FAMILIES: tuple[type[Family], ...] = (
    CountFamily,
    TableFamily,
    TermFamily,
    GaussianFamily,
    WordFamily,
)


@dataclass(frozen=True)
class Network:
    """Nodes are numbered as the variables are. A class, if there is one, comes last, and has a
    family of its own only where it has parents."""

    variables: tuple[Variable, ...]
    families: tuple[Family, ...]
    n_classes: int = 1

    @classmethod
    def from_tables(
        cls, tables: Mapping[str, tuple[Sequence[str], Sequence[str], Any]]
    ) -> "Network":
        """From each node's states, parents, and probabilities shaped (*parents' states, states)."""
        names, families = list(tables), []
        for name, (states, parents, table) in tables.items():
            shape = tuple(len(tables[other][0]) for other in (*parents, name) if other in tables)
            fits = np.shape(table) == shape and np.min(table) >= 0
            if not (fits and np.allclose(np.sum(table, -1), 1)):
                raise InputError(
                    f"The table of {quoted(name)} needs {len(states)} probabilities that add up to "
                    "1 for each combination of its parents, which must be nodes too."
                )
            nodes = list(map(names.index, parents))
            families.append(TableFamily.of(names.index(name), nodes, table))
        variables = tuple(Categories(name, tuple(tables[name][0])) for name in names)
        network = cls(variables, tuple(families))
        if not nx.is_directed_acyclic_graph(network.arcs):
            raise InputError("The arcs form a cycle. Drop one of them.")
        return network

    def __getstate__(self) -> dict[str, Any]:
        rebuilt = "_likelihoods", "junction_tree", "unweighted"
        return {name: value for name, value in vars(self).items() if name not in rebuilt}

    @cached_property
    def positions(self) -> dict[str, int]:
        return {variable.name: node for node, variable in enumerate(self.variables)}

    @cached_property
    def sizes(self) -> Ints:
        return node_sizes(self.variables, self.n_classes)

    @cached_property
    def first_states(self) -> list[int]:
        """Where each node begins in a list of all states of all nodes."""
        return [0, *self.sizes.cumsum().tolist()]

    @cached_property
    def junction_tree(self) -> JunctionTree:
        return build_tree(self.discrete_families, self.sizes, exact=True)

    @cached_property
    def oversized_families(self) -> list[DiscreteFamily]:
        """Those whose tables the junction tree has no room for."""
        offsets = self.junction_tree.offsets
        return [family for family in self.discrete_families if offsets[family.node] < 0]

    @cached_property
    def unweighted(self) -> "Network":
        """Without weights, and with each node's last parents dropped until it is quick to ask."""
        plain = replace(self, families=tuple(replace(f, weights=None) for f in self.families))
        for most in reversed(range(max((len(f.parents) for f in self.families), default=0))):
            if cells_per_row(plain.discrete_families, self.sizes, exact=True) <= MAX_EXACT_TABLES:
                break
            families = (
                each.with_first_parents(most) if isinstance(each, CountFamily) else each
                for each in plain.families
            )
            plain = replace(plain, families=tuple(families))
        return plain

    def find(self, name: object) -> int:
        if isinstance(name, str) and name in self.positions:
            return self.positions[name]
        return find_label(name, list(self.positions), "There is no node")

    def observe(self, evidence: Mapping[str, Any]) -> Encoded:
        """One row, from each observed node's state or number. None is a blank."""
        codes, values = self._nothing_known.copy(), {}
        if not self.sizes.all():
            curves = (at for at, each in enumerate(self.variables) if isinstance(each, Continuous))
            values = {node: np.array([np.nan]) for node in curves}
        for name, value in evidence.items():
            variable = self.variables[node := self.find(name)]
            is_text = isinstance(value, str)
            if not is_text and pd.isna(value) is True:
                if isinstance(variable, Categories | Bins) and variable.has_blank:
                    codes[node] = variable.size - 1
            elif isinstance(variable, Bins | Continuous) and isinstance(value, Real):
                column = Numbers(name=variable.name, values=np.array([value], np.float64))
                (values if node in values else codes)[node] = variable.encode(column)
            elif node in values:
                raise InputError(f"{quoted(variable.name)} takes a number, not {quoted(value)}.")
            else:
                opening = f"“{variable.name}” has no state"
                codes[node] = find_label(value, variable.states, opening)
        return Encoded(self.variables, codes, self.sizes, values)

    @cached_property
    def _nothing_known(self) -> Ints:
        return np.append(np.where(self.sizes[:-1], UNKNOWN, 0), 0).astype(np.uint16)[:, None]

    @property
    def weighted(self) -> bool:
        return any(family.weights is not None for family in self.families)

    @property
    def discrete_families(self) -> list[DiscreteFamily]:
        return [family for family in self.families if isinstance(family, DiscreteFamily)]

    @property
    def arcs(self) -> nx.DiGraph:
        """Between the numbers of the nodes that have a family, and the class."""
        parents = {family.node: [*family.parents] for family in self.families}
        for family in self.families:
            if family.given_class:
                parents[family.node].append(len(self.variables))
        return nx.DiGraph(parents).reverse()

    def score(self, cases: Cases) -> Floats:
        with np.errstate(over="ignore", invalid="ignore"):
            return self.log_likelihood(encode(self.variables, cases, self.n_classes))

    def log_likelihood(self, encoded: Encoded) -> Floats:
        """(rows, classes): of what is known in each row, up to a term that all classes share.

        A plain network sums out what is not known, exactly. In a weighted one an unknown column
        gives no term, and its children back off to the parents that come before it.
        """
        scores = np.zeros((encoded.n_rows, self.n_classes))
        if self.weighted:
            return add_each(self.families, encoded, scores)
        for add in self._likelihoods:
            add(encoded, scores)
        return scores

    @property
    def backs_off(self) -> bool:
        """Whether simpler tables can stand in for summing out. Given ones have none, and a class
        with parents hears of a column through those in between."""
        target = len(self.variables)
        return not any(isinstance(f, TableFamily) or f.node == target for f in self.families)

    def log_likelihood_by_step(self, cases: Cases, encoded: Encoded, turns: Ints) -> Floats:
        """(columns + 1, rows, classes), as `steps` describes. It ends at `log_likelihood`.

        Every step is exact in a weighted network, and in a plain one if parents come before their
        children. Otherwise a family backs off from a parent whose turn is yet to come.
        """
        if not self.weighted and self._has_parents_first(turns):
            return self._exact_steps(encoded, turns[:, 0])
        if not self.backs_off:
            return asked_by_step(self.score, cases, turns)
        families = [family for family in self.families if family.given_class]
        terms = (Term(each.add_log_likelihood, each.parents, each.node) for each in families)
        scores = terms_by_step(terms, encoded, turns)
        if not self.weighted and (orphans := self._orphans(encoded)).any():
            # A parent that never becomes known is summed out. Its children share what that adds.
            rows = np.flatnonzero(orphans.any(axis=0))
            own = turns if turns.shape[1] == 1 else turns[:, rows]
            shares = sum_by_step(orphans[:, rows] / orphans[:, rows].sum(axis=0), own)
            gap = (exact := self.log_likelihood(encoded.take(rows))) - scores[-1, rows]
            scores[:, rows] += shares[..., None] * np.where(np.isfinite(gap), gap, 0.0)
            scores[-1, rows] = exact
        return scores

    @property
    def _column_families(self) -> list[Family]:
        return [family for family in self.families if family.node < len(self.variables)]

    def _has_parents_first(self, turns: Ints) -> bool:
        turn, families = turns[:, 0].tolist(), self._column_families
        return turns.shape[1] == 1 and all(
            turn[p] < turn[f.node] for f in families for p in f.parents
        )

    def _orphans(self, encoded: Encoded) -> Flags:
        """(variables, rows): the known cells that have a parent which is not."""
        known = encoded.known()
        orphans, partly = np.zeros_like(known), set(np.flatnonzero(~known.all(axis=1)).tolist())
        for family in self._column_families:
            if not partly.isdisjoint(family.parents):
                orphans[family.node] = known[family.node] & ~known[list(family.parents)].all(axis=0)
        return orphans

    def _exact_steps(self, encoded: Encoded, turns: Ints) -> Floats:
        """A column adds its family's term, unless a parent is not known or the class descends from
        it. Only those steps are scored anew."""
        target, anew = len(self.variables), self._orphans(encoded)
        scores = np.zeros((target + 1, encoded.n_rows, self.n_classes))
        if len(self._column_families) < len(self.families):
            anew[list(nx.ancestors(self.arcs, target))] = True
            scores[0] = self.log_likelihood(shown_until(encoded.take(np.zeros(1, int)), turns, 0))
        anew[turns.argmax()] = anew.any(axis=0)  # so that the end is the prediction's
        families = {family.node: family for family in self.families if family.given_class}
        steps, rows = np.nonzero(anew[order := np.argsort(turns)])
        for start in range(0, len(rows), block := max(1, BLOCK_CELLS // target)):
            at = steps[start : start + block] + 1, rows[start : start + block]
            scores[at] = self.log_likelihood(shown_until(encoded.take(at[1]), turns, at[0]))
        for step, node in enumerate(order.tolist(), 1):
            added = scores[step - 1].copy()
            if node in families:
                families[node].add_log_likelihood(encoded, added)
            np.copyto(scores[step], added, where=~anew[node, :, None])
        return scores

    @cached_property
    def _likelihoods(self) -> list[Likelihood]:
        by_kind = defaultdict(list)
        for family in self.families:
            by_kind[family.joint].append(family)
        return [joint(families, self.sizes) for joint, families in by_kind.items()]

    def sample_codes(self, y: Ints, generator: np.random.Generator) -> Ints:
        """(nodes + 1, rows): the discrete nodes' states, drawn for rows of these classes."""
        codes = np.zeros((len(self.variables) + 1, len(y)), np.uint16)
        codes[-1], families = y, {family.node: family for family in self.discrete_families}
        for node in nx.topological_sort(self.arcs):
            if node in families:
                families[node].sample(codes, generator)
        return codes

    def table(self, name: str, classes: pd.Index | None = None) -> NodeTable:
        """A node's table. `classes` are those of a classifier, under the class's name."""
        axes = [pd.Index(variable.states, name=variable.name) for variable in self.variables]
        axes.append(pd.Index([None]) if classes is None else classes)
        for family in self.families:
            if axes[family.node].name == name:
                levels = tuple(axes[node].name for node in (-1, *family.parents))
                weights = None
                if family.weights is not None:  # a regression's parents share one
                    shared = np.minimum(np.arange(len(levels)), family.n_levels - 1)
                    weights = dict(zip(levels, family.weights[shared].tolist(), strict=True))
                parents = levels if family.given_class else levels[1:]
                return NodeTable(name, family.kind, parents, *family.frames(axes), weights)
        raise InputError(f"{quoted(name)} has no table in this network.")


def network_graph(networks: Sequence[Network], target: str | None = None) -> nx.DiGraph:
    """Arcs carry `strength` in bits: what the parent tells of the child beyond its other parents.

    With several networks they also carry `frequency`, the share of networks that have the arc;
    the strength is then the mean over those, and the graph may have cycles.
    """
    names = [*(variable.name for variable in networks[0].variables), target]
    strengths = defaultdict(list)
    # A fully connected network has every arc, which says nothing about any of them.
    drawn = [network for network in networks if network.families]
    for family in (family for network in drawn for family in network.families):
        for parent, strength in family.arc_strengths().items():
            strengths[names[parent], names[family.node]].append(max(strength, 0.0))
    graph = nx.DiGraph(target=target)
    graph.add_nodes_from(names[:-1] if target is None else [target, *names[:-1]])
    for arc, found in strengths.items():
        graph.add_edge(*arc, strength=float(np.mean(found)))
        if len(networks) > 1:
            graph.edges[arc]["frequency"] = len(found) / len(drawn)
    return graph
