"""Which nodes and arcs of a network are drawn, so that its picture can be read."""

from collections.abc import Hashable
from dataclasses import dataclass

import networkx as nx

from ..interrupt import checkpoint
from ..reading.wording import counted

MAX_NODES = 60  # a network with more columns than this is cut to FEW_NODES
FEW_NODES = 30
MAX_NEIGHBOURS = 12
MIN_ARCS, MAX_ARCS = 8, 80
# For each node drawn: how many arcs may be ones that most networks lack, and how many in all.
RARE_ARCS_PER_NODE, ARCS_PER_NODE = 0.75, 2

Edge = tuple[Hashable, Hashable]


@dataclass(frozen=True)
class Excerpt:
    """The counts are of the whole network or, with a focus, of that node's neighbourhood."""

    graph: nx.DiGraph
    nodes_left_out: int
    arcs_left_out: int  # besides those of a class that is every column's parent

    @property
    def note(self) -> str:
        counts = {"column": self.nodes_left_out, "arc": self.arcs_left_out}
        parts = [counted(count, noun) for noun, count in counts.items() if count]
        return f"The strongest are drawn. Left out: {' and '.join(parts)}." if parts else ""


def idle_nodes(graph: nx.DiGraph, target: Hashable) -> list[Hashable]:
    """The columns without arcs, where the class is a parent of all the others."""
    if target is None:
        return []
    idle = [node for node in nx.isolates(graph) if node != target]
    return idle if 0 < graph.out_degree(target) == len(graph) - len(idle) - 1 else []


def is_free(graph: nx.DiGraph, target: Hashable) -> bool:
    """Whether the class is a node like any other, and not a parent of every column in use."""
    if target is None:
        return True
    in_use = len(graph) - len(idle_nodes(graph, target)) - 1
    return bool(graph.in_degree(target) > 0 or graph.out_degree(target) < in_use)


def excerpt(
    graph: nx.DiGraph, target: Hashable, focus: Hashable = None, keep: Hashable = None
) -> Excerpt:
    """The part of a network around the class, or only the neighbours of `focus`.

    The nodes nearest to that centre stay, and `keep`. Of their arcs the centre's own stay, then
    those of the greatest strength times frequency.
    """
    centre = target if focus is None else focus
    centre = max(graph, key=graph.degree) if centre is None else centre
    scope = set(graph) if focus is None else {focus, *nx.all_neighbors(graph, focus)}
    weights = {
        (a, b): data.get("frequency", 1) * data.get("strength", 1)
        for a, b, data in graph.edges(data=True)
        if a in scope and b in scope
    }
    checkpoint()
    fixed = scope & {target, centre}
    unwanted = {*fixed, *idle_nodes(graph, target)}
    others = [node for node in graph if node in scope and node not in unwanted]
    most = MAX_NODES if len(others) <= MAX_NODES else FEW_NODES
    ranked = _nearest_first(others, centre, weights)
    nodes = (
        fixed | {*ranked[: most if focus in (None, target) else MAX_NEIGHBOURS]} | scope & {keep}
    )
    checkpoint()

    free = is_free(graph, target)
    learned = [arc for arc in weights if free or arc[0] != target]
    inside = [arc for arc in learned if nodes.issuperset(arc)]
    inside.sort(key=lambda arc: (centre not in arc, -weights[arc]))
    chosen = _within_budget(graph, inside, centre, len(nodes))
    drawn = {*chosen, *([] if free else ((target, node) for node in nodes))}

    part = nx.DiGraph()
    part.add_nodes_from(node for node in graph if node in nodes)
    part.add_edges_from((*arc, graph.edges[arc]) for arc in weights if arc in drawn)
    return Excerpt(part, len(scope) - len(nodes), len(learned) - len(chosen))


def _nearest_first(
    nodes: list[Hashable], centre: Hashable, weights: dict[Edge, float]
) -> list[Hashable]:
    """By the number of arcs from the centre, then by the best arc that leads towards it."""
    skeleton = nx.Graph(list(weights))
    skeleton.add_node(centre)
    steps = dict.fromkeys(nodes, len(skeleton)) | nx.shortest_path_length(skeleton, centre)
    best_arc = dict.fromkeys(steps, 0.0)
    for arc, value in weights.items():
        near, far = sorted(arc, key=steps.__getitem__)
        if steps[near] < steps[far]:
            best_arc[far] = max(best_arc[far], value)
    return sorted(nodes, key=lambda node: (steps[node], -best_arc[node]))


def _within_budget(
    graph: nx.DiGraph, arcs: list[Edge], centre: Hashable, n_nodes: int
) -> list[Edge]:
    """The first of `arcs`. If some must go, one direction of each pair is enough."""
    if len(arcs) <= MIN_ARCS:
        return arcs
    pairs: dict[frozenset[Hashable], Edge] = {}
    for arc in arcs:
        pairs.setdefault(frozenset(arc), arc)
    firm = {
        frozenset(arc)
        for arc in arcs
        if centre in arc or graph.edges[arc].get("frequency", 1) > 0.5
    }
    wanted = max(len(firm), round(RARE_ARCS_PER_NODE * n_nodes), MIN_ARCS)
    return list(pairs.values())[: min(wanted, ARCS_PER_NODE * n_nodes, MAX_ARCS)]
