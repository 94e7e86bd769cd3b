"""The picture of the network, with the controls that choose a node."""

import time
from typing import Literal

import networkx as nx
import streamlit as st

from bayeslens.estimators.bayesian import BayesClassifier
from bayeslens.figures.network import network_figure
from bayeslens.reading.wording import counted, listed

from .. import show
from ..workspace import Workspace
from . import stability

# Past either of these the whole network is a thicket, so it opens on one node's neighbours.
MANY_NODES, MANY_ARCS = 60, 150
# Of several networks' arcs, only the most frequent are drawn: this many for each node.
ARCS_PER_NODE = 1
# Scrolls no further than it must to show the top of the table. The number makes it run again.
_REVEAL = """<script>/* %d */ {
const title = document.querySelector(".st-key-node-title");
title.style.scrollMarginBottom = "300px";
title.scrollIntoView({block: "nearest", behavior: "smooth"});
}</script>"""


def _learned_arcs(graph: nx.DiGraph, target: str) -> list[tuple[str, str]]:
    """The arcs between columns: the most frequent first, and among those the strongest."""
    arcs = {(a, b): data for a, b, data in graph.edges(data=True) if target not in (a, b)}
    return sorted(arcs, key=lambda arc: (-arcs[arc].get("frequency", 1), -arcs[arc]["strength"]))


def _by_frequency(graph: nx.DiGraph, arcs: list[tuple[str, str]]) -> bool:
    """Whether some arcs are in more networks than others. In AODE each is in one."""
    return len({graph.edges[arc].get("frequency") for arc in arcs}) > 1


def summary(model: BayesClassifier, title: str) -> None:
    arcs, networks = _learned_arcs(model.graph_, model.schema_.target), len(model.model_.networks)
    if hasattr(model, "description_"):
        found = model.description_
    elif not arcs:
        found = f"{title} has no arcs between columns."
    elif _by_frequency(model.graph_, arcs):
        found = (
            f"{title} combines {networks} networks. The commonest arc, {' → '.join(arcs[0])}, is "
            f"in {model.graph_.edges[arcs[0]]['frequency']:.0%} of them."
        )
    else:
        among = f", over {networks} networks" * (networks > 1)
        found = (
            f"{title} learned {counted(len(arcs), 'arc')} between columns{among}. "
            f"The strongest is {' → '.join(arcs[0])}."
        )
    st.markdown(show.literal(found))


def draw(work: Workspace, model: BayesClassifier, has_table: bool) -> str:
    """Gives the name of the chosen node."""
    graph, target = model.graph_, model.schema_.target
    idle = [node for node in nx.isolates(graph) if node != target]
    if 0 < graph.out_degree(target) == len(graph) - len(idle) - 1:
        graph = nx.restricted_view(graph, idle, [])  # or it would be drawn as a free network
    left_out = [*model.unused_, *(node for node in idle if node not in graph)]
    arcs, several = _learned_arcs(graph, target), len(model.model_.networks) > 1
    kept = work.widget_key("chosen node")
    if (selected := st.session_state.get(kept)) not in graph:
        selected = arcs[0][1] if arcs else next(iter(graph.succ[target]), target)
    rare = arcs[ARCS_PER_NODE * len(graph) :] if several else []
    crowded = len(graph) > MANY_NODES or len(arcs) - len(rare) > MANY_ARCS

    def choose(name: str) -> None:
        st.session_state[kept] = name

    def clicked() -> None:
        for point in st.session_state["network"]["selection"]["points"]:
            if point.get("customdata") is not None:
                choose(str(point["customdata"]))
                st.session_state["node clicked"] = True

    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        show.control(
            st.selectbox,
            "Node",
            selected,
            choose,
            key="node",
            options=list(graph),
            width=240,
            label_visibility="collapsed",
        )
        near = st.toggle("Only its neighbours", crowded, key=work.widget_key(f"near {crowded}"))
        shown = st.toggle("Arcs from the class", True, key="class-arcs", persist_state="session")
        refit = has_table and stability.wanted(work, model)
    by_frequency = _by_frequency(graph, arcs)
    if steady := stability.measure(work, model) if refit else None:
        graph = nx.restricted_view(steady.graph, steady.graph.nodes - graph.nodes, [])
    class_arcs: Literal["faint", "hidden"] = "faint" if shown else "hidden"
    rare = [] if near else rare
    figure = network_figure(
        nx.restricted_view(graph, [], rare),
        target,
        selected=selected,
        class_arcs=class_arcs,
        focus=selected if near else None,
        width_by="frequency" if by_frequency or steady else "strength",
    )
    show.figure(figure, "network", key="network", on_select=clicked, selection_mode="points")

    width = "is in more of the networks" if by_frequency else "is a stronger dependence"
    width = "came back in more refits" if steady else width
    notes = [f"Click a node to see its table. A thicker arc {width}; no arc is a claim of cause."]
    if rare:
        notes.append(f"Another {len(rare):,}, rarer or weaker, show among a node's neighbours.")
    if left_out:
        notes.append(f"Not used: {listed(left_out)}.")
    st.caption(show.literal(" ".join(notes + model.notes_)))
    if steady:
        stability.draw(steady)
    return str(selected)


def reveal_table_after_click() -> None:
    """Under a tall network the table is out of sight, and a click would seem to do nothing."""
    if st.session_state.pop("node clicked", False):
        st.html(_REVEAL % time.monotonic_ns(), unsafe_allow_javascript=True)
