"""The graph to draw, with what is to be said of its arcs."""

from collections.abc import Hashable

import networkx as nx

from bayeslens.figures.excerpt import idle_nodes
from bayeslens.figures.layout import Arc
from bayeslens.learning.equivalence import NetworkDifference, compare_networks, essential_graph

from ..session.values import ModelInUse


class Marked:
    """`graph` is a copy, which the tools may change. `lit` arcs stand out."""

    def __init__(self, used: ModelInUse) -> None:
        whole = used.subject.graph_
        self.idle = idle_nodes(whole, used.target)
        self.graph: nx.DiGraph = used.cached("marked", lambda: _marked(used, self.idle))
        self.lit: list[Arc] = []
        varies = used.cached("by frequency", lambda: by_frequency(whole, used.target))
        self.width_by = "frequency" if varies else "strength"
        self.key: tuple[object, ...] = ()  # names how `graph` differs from the model's

    def compare_with(self, truth: nx.DiGraph, name: object) -> NetworkDifference:
        """Marks the arcs that are missing, extra or reversed."""
        found, self.graph = compare_networks(self.graph, truth), self.graph.copy()
        self.graph.add_edges_from(arc for arc in found.missing if set(arc) <= set(self.graph))
        for mark in ("missing", "extra", "reversed"):
            nx.set_edge_attributes(self.graph, dict.fromkeys(getattr(found, mark), mark), "mark")
        self.key += (name,)
        return found


def _marked(used: ModelInUse, idle: list[Hashable]) -> nx.DiGraph:
    """An augmented network's arcs are for prediction. Only a free one invites reading as causes."""
    graph = nx.DiGraph(nx.restricted_view(used.subject.graph_, idle, []))
    settings = used.searched_with
    required = [tuple(arc) for arc in settings.get("required", ())]
    if settings.get("class_arcs") == "learned":
        knowledge = required, settings["forbidden"], settings.get("tiers", ())
        undirected = dict.fromkeys(essential_graph(graph, *knowledge), "undirected")
        nx.set_edge_attributes(graph, undirected, "mark")
    nx.set_edge_attributes(graph, dict.fromkeys(required, "required"), "mark")
    return graph


def by_frequency(graph: nx.DiGraph, target: str | None) -> bool:
    """Whether some arcs are in more networks than others. In AODE each is in one."""
    arcs = graph.edges(data="frequency")
    return len({frequency for *ends, frequency in arcs if target not in ends}) > 1
