"""Greedy search over networks: add, remove or reverse whichever arc gains the most.

Tabu search and restarts go on from the first local optimum, and keep the best network met.
"""

import math
from copy import copy
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..checks import check_count
from ..kernels import kernel
from ..seeds import seeded
from .constraints import Constraints
from .parents import Structure
from .scores import MAX_LINKED_COLUMNS, Scorer, top_features

ADD, REMOVE, REVERSE = range(3)
MoveKind = Literal["add", "remove", "reverse"]
KINDS: tuple[MoveKind, ...] = ("add", "remove", "reverse")
# A later move must beat an earlier one by this much, so that rounding never breaks a tie.
TOLERANCE = 1e-7
ARCS_PERTURBED = 5
MOVES_PER_NODE = 100
# Among copied rows every arc gains. So beyond this many, a node's parents may have no more
# combinations than the table has distinct rows.
FEW_CONTEXTS = 4096
MAX_STEPS = 1000  # of `tabu` and of `restarts`


@dataclass(frozen=True)
class Move:
    kind: MoveKind
    parent: int  # of the arc as it was, when it is reversed
    child: int
    gain: float


class Search:
    """A network, and what toggling each arc would do to its score."""

    def __init__(self, scorer: Scorer, constraints: Constraints) -> None:
        self.scorer, self.constraints = scorer, constraints
        self.sizes = np.maximum(scorer.encoded.sizes, 1).tolist()
        self.arcs = constraints.required.copy()  # (parent, child)
        self.gains = np.empty(self.arcs.shape)
        self._barred = np.where(constraints.allowed.T, 0.0, -np.inf)  # (child, parent)
        self._takes_arcs, self._most_states = (
            np.ravel(constraints.allowed.any(axis=0)),
            max(self.sizes),
        )
        self.moves: list[Move] = []
        self.gained = 0.0
        # A smaller gain is rounding error, for which an arc would be reversed back and forth.
        self.rounding = 1e-9 * scorer.encoded.n_rows
        for node in range(len(self.arcs)):
            self._rescore(node)

    def climb(self) -> None:
        for _ in range(MOVES_PER_NODE * len(self.arcs)):
            if not (move := self.best_move(self.rounding)):
                break
            self.apply(move)

    def best_move(self, at_least: float, tabu_arcs: Ints | None = None) -> Move | None:
        gains = self.gains
        if tabu_arcs is not None:
            gains = gains.copy()
            parents, children = tabu_arcs.T
            gains[parents, children] = gains[children, parents] = -np.inf
        kind, parent, child, gain = _best_move(np.flatnonzero(self.arcs), gains, at_least)
        return None if kind < 0 else Move(KINDS[kind], parent, child, gain)

    def apply(self, move: Move) -> None:
        self.arcs[move.parent, move.child] = move.kind == "add"
        self._rescore(move.child)
        if move.kind == "reverse":
            self.arcs[move.child, move.parent] = True
            self._rescore(move.parent)
        self.moves.append(move)
        self.gained += move.gain

    def fork(self) -> "Search":
        twin = copy(self)
        twin.arcs, twin.gains, twin.moves = self.arcs.copy(), self.gains.copy(), self.moves.copy()
        return twin

    def structure(self) -> Structure:
        """The parent that would be missed most comes first."""
        structure, target = {}, self.scorer.encoded.target
        for node in range(len(self.arcs)):
            parents = self._parents(node)
            columns = [parent for parent in parents if parent != target]
            if len(columns) > 1:
                losses = {parent: self._removal(node, parents, parent) for parent in columns}
                columns.sort(key=lambda parent: round(losses[parent], 6))
            structure[node] = (target, *columns) if target in parents else tuple(columns)
        return structure

    def _parents(self, node: int) -> tuple[int, ...]:
        return tuple(self.arcs[:, node].nonzero()[0].tolist())

    def _removal(self, node: int, parents: tuple[int, ...], parent: int) -> float:
        rest = tuple(other for other in parents if other != parent)
        return self.scorer.family(node, rest) - self.scorer.family(node, parents)

    def _rescore(self, node: int) -> None:
        parents = self._parents(node)
        gains = (
            self.scorer.gains(node, parents) if self._takes_arcs[node] else np.zeros(len(self.arcs))
        )
        gains += self._barred[node]
        if len(parents) - (len(gains) - 1 in parents) >= self.constraints.max_parents:
            gains[:-1] = -np.inf
        contexts = math.prod([self.sizes[parent] for parent in parents], start=1.0)
        if contexts * self._most_states > FEW_CONTEXTS:
            most = max(FEW_CONTEXTS, self.scorer.distinct_rows)
            gains[:-1][contexts * np.array(self.sizes[:-1]) > most] = -np.inf
        for parent in parents:
            if not self.constraints.required[parent, node]:
                gains[parent] = self._removal(node, parents, parent)
        self.gains[:, node] = gains


def hill_climb(
    scorer: Scorer, constraints: Constraints, tabu: int, restarts: int, seed: int
) -> tuple[Structure, list[Move]]:
    """In a very wide table the search covers the top features, and any with a required arc.
    Each of the others has the class for a parent if it must, or if that gains."""
    check_count("tabu", tabu, 0, MAX_STEPS)
    check_count("restarts", restarts, 0, MAX_STEPS)
    encoded, target, required = scorer.encoded, scorer.encoded.target, constraints.required
    constrained = np.setdiff1d(np.nonzero(required[:target]), target)
    nodes = np.union1d(top_features(encoded, MAX_LINKED_COLUMNS), constrained)
    best = _tabu_search(Search(scorer.among(nodes), constraints.select(nodes)), tabu)
    for restart in range(restarts):
        search = _tabu_search(_perturb(best.fork(), seeded(seed, restart)), tabu)
        if search.gained > best.gained + best.rounding + TOLERANCE:
            best = search

    ids = [*nodes.tolist(), target]
    found = {ids[at]: tuple(ids[p] for p in parents) for at, parents in best.structure().items()}
    moves = [Move(move.kind, ids[move.parent], ids[move.child], move.gain) for move in best.moves]
    for node in sorted(set(range(target)) - found.keys()):
        if required[target, node]:
            found[node] = (target,)
        elif constraints.allowed[target, node] and scorer.relevance[node] > TOLERANCE:
            found[node] = (target,)
            moves.append(Move("add", target, node, scorer.relevance[node]))
        else:
            found[node] = ()
    return found, moves


def _tabu_search(best: Search, tabu: int) -> Search:
    """Climb. Then take up to `tabu` steps in a row that gain nothing, undoing none of them."""
    best.climb()
    search, stalled = best.fork(), 0
    start = len(search.moves)
    while stalled < tabu:
        recent = [(move.parent, move.child) for move in search.moves[start:][-tabu:]]
        move = search.best_move(-np.inf, np.array(recent, np.int64).reshape(-1, 2))
        if move is None:
            break
        search.apply(move)
        stalled += 1
        if search.gained > best.gained + best.rounding + TOLERANCE:
            search.climb()
            best, stalled = search.fork(), 0
    return best


def _perturb(search: Search, generator: np.random.Generator) -> Search:
    """Reverse a few arcs at random, or remove those that cannot be reversed."""
    free = np.argwhere(search.arcs & ~search.constraints.required)
    for parent, child in generator.permutation(free)[:ARCS_PERTURBED].tolist():
        gain, back = search.gains[parent, child], search.gains[child, parent]
        indirect = _ancestors(np.flatnonzero(search.arcs), len(search.arcs))[1]
        if back > -np.inf and not indirect[child, parent]:
            search.apply(Move("reverse", parent, child, gain + back))
        else:
            search.apply(Move("remove", parent, child, gain))
    return search


@kernel()
def _ancestors(arcs: Ints, n_nodes: int) -> tuple[Flags, Flags]:
    """Each node's ancestors, and those that reach it by a path of two arcs or more. `arcs` are
    rising places in a flat matrix of (parent, child)."""
    ancestors, indirect = np.zeros((2, n_nodes, n_nodes), np.bool_)
    # A node is ready once its parents are done.
    waiting, ready, first_arc = np.zeros((3, n_nodes + 1), np.int64)
    for arc in arcs:
        waiting[arc % n_nodes] += 1
        first_arc[arc // n_nodes + 1] += 1
    n_ready = 0
    for node in range(n_nodes):
        first_arc[node + 1] += first_arc[node]
        ready[n_ready] = node
        n_ready += waiting[node] == 0
    for at in range(n_nodes):
        parent = ready[at]
        for other in range(n_nodes):
            ancestors[parent, other] |= indirect[parent, other]
        for arc in arcs[first_arc[parent] : first_arc[parent + 1]]:
            child = arc - parent * n_nodes
            for other in range(n_nodes):
                indirect[child, other] |= ancestors[parent, other]
            ancestors[child, parent] = True
            waiting[child] -= 1
            ready[n_ready] = child
            n_ready += waiting[child] == 0
    return ancestors, indirect


@kernel()
def _best_move(arcs: Ints, gains: Floats, at_least: float) -> tuple[int, int, int, float]:
    """Ties go to additions, then removals, then reversals; within each, to the earliest columns."""
    n_nodes = len(gains)
    barred, indirect = _ancestors(arcs, n_nodes)  # a node can have no ancestor for a child
    for arc in arcs:
        barred[arc // n_nodes, arc % n_nodes] = True
    best, bar = (-1, -1, -1, at_least), at_least + TOLERANCE
    for parent in range(n_nodes):
        n_better = 0  # this loop vectorises, and spares the next for most parents
        for child in range(n_nodes):
            n_better += (gains[parent, child] > bar) & ~barred[parent, child]
        for child in range(n_nodes if n_better else 0):
            gain = gains[parent, child]
            if gain > bar and not barred[parent, child]:
                best, bar = (ADD, parent, child, gain), gain + TOLERANCE
    for kind in range(REMOVE, REVERSE + 1):
        for arc in arcs:
            parent, child = divmod(arc, n_nodes)
            gain = gains[parent, child] + (gains[child, parent] if kind == REVERSE else 0.0)
            if gain > bar and not (kind == REVERSE and indirect[child, parent]):
                best, bar = (kind, parent, child, gain), gain + TOLERANCE
    return best
