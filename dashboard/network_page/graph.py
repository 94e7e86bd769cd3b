"""The picture of the network, with the controls that choose a node."""

from collections.abc import Callable
from typing import Any, Literal

import networkx as nx
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from bayeslens.errors import InputError
from bayeslens.figures import beliefs as cards
from bayeslens.figures.network import network_figure
from bayeslens.formats.writing import stem
from bayeslens.inspection.explanation import percent
from bayeslens.reading.wording import counted, listed

from ..predict_page.case import Case
from ..session import state
from ..session.state import Slot
from ..session.values import ModelInUse
from ..widgets import kept, live, show
from .arcs import Marked, by_frequency

BELIEFS = "Beliefs"
WAYS = BELIEFS, "Structure"
OBSERVATIONS_NAMED = 4
NOT_CAUSE = "An arrow shows dependence, not cause."
NODE_CHOSEN = Slot[bool]("node chosen")  # set for the run after a choice
_CHART = Slot[Any]("network")


def _learned_arcs(graph: nx.DiGraph, target: str | None) -> list[tuple[str, str]]:
    """The arcs between columns: the most frequent first, and among those the strongest."""
    arcs = {(a, b): data for a, b, data in graph.edges(data=True) if target not in (a, b)}
    return sorted(arcs, key=lambda arc: (-arcs[arc].get("frequency", 1), -arcs[arc]["strength"]))


def summary(used: ModelInUse) -> str:
    graph, title, networks = used.subject.graph_, used.title, len(used.model.model_.networks)
    if used.network:
        return f"{title} has {counted(len(graph), 'node')} and {counted(len(graph.edges), 'arc')}."
    if description := getattr(used.model, "description_", None):
        return str(description)
    if not (arcs := _learned_arcs(graph, used.target)):
        return f"{title} has no arcs between columns."
    if by_frequency(graph, used.target):
        return (
            f"{title} combines {networks} networks. The commonest arc, {' → '.join(arcs[0])}, is "
            f"in {graph.edges[arcs[0]]['frequency']:.0%} of them."
        )
    among = f", over {networks} networks" if networks > 1 else ""
    return (
        f"{title} learned {counted(len(arcs), 'arc')} between columns{among}. "
        f"{'The strongest' if arcs[1:] else 'It'} is {' → '.join(arcs[0])}."
    )


def _first_node(used: ModelInUse, graph: nx.DiGraph) -> str:
    """One that matters, and whose table has a learned parent but is still small enough to read."""
    if used.network:
        return str(used.target or max(graph, key=graph.degree))
    model, from_class = used.model, dict(graph.succ[used.target])
    names = sorted(from_class, key=lambda name: -from_class[name]["strength"])
    for name in names[:60] if len(model.model_.networks) == 1 else ():
        if graph.in_degree(name) > 1:
            rows, states = model.node(name).values.shape
            if rows <= 12 and states <= 4:
                return str(name)
    return str(next(iter(names), used.target))


def draw(case: Case, marked: Marked, picker: DeltaGenerator, is_live: bool) -> str:
    """Gives the name of the chosen node. The list of nodes goes into `picker`."""
    used, graph, view = case.used, marked.graph, state.view()
    if not isinstance(selected := view.get("network.node"), str) or selected not in graph:
        selected = used.cached("first node", lambda: _first_node(used, used.subject.graph_))

    def choose(name: str) -> None:
        view.set("network.node", name, is_step=False)
        NODE_CHOSEN.set(True)

    with picker:
        options = {"options": list(graph), "label_visibility": "collapsed"}
        title = show.brief(graph)
        show.control(
            st.selectbox, "Node", selected, choose, key="node", format_func=title, **options
        )
    above, picture = st.container(horizontal=True, vertical_alignment="center"), st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        near = kept.value(st.toggle, "Only the chosen node's neighbours", "network.near", False)
        focus = selected if near else None
        notes = []
        if is_live:
            with picture:
                notes = beliefs(case, marked, focus, selected, choose, above)
        else:
            shown = kept.value(st.toggle, "Arcs from the class", "network.class arcs", True)
            with picture:
                _structure(used, marked, focus, selected, choose, "faint" if shown else "hidden")
        _download(case, marked, focus, is_live)

    told = used.cached("summary", lambda: summary(used))
    if is_live:
        notes.insert(0, told)
    else:
        above.markdown(show.literal(told))
    width = "is in more networks" if marked.width_by == "frequency" else "is a stronger dependence"
    notes.append(f"Click a node's name for its table. A thicker arc {width}.")
    if not (used.is_saved and used.network) and (case.evidence or not is_live):
        notes.append(NOT_CAUSE)
    if left_out := [*used.model.unused_, *marked.idle]:
        notes.append(f"Not used: {listed(left_out)}.")
    st.caption(show.literal(" ".join(notes + used.model.notes_)))
    return str(selected)


def _plan(
    used: ModelInUse, marked: Marked, focus: str | None, keep: str | None, has_bars: bool = True
) -> cards.Plan:
    def make(kept: str | None) -> cards.Plan:
        prior = used.beliefs({}) if has_bars else None
        return used.cached(
            ("plan", marked.key, focus, kept, has_bars),
            lambda: cards.plan(marked.graph, used.target, prior, focus, kept, marked.width_by),
        )

    plan = make(None)
    return plan if keep is None or keep in plan.rows else make(keep)


def beliefs(
    case: Case,
    marked: Marked,
    focus: str | None,
    selected: str | None,
    choose: Callable[[str], None],
    above: DeltaGenerator,
) -> list[str]:
    """The live picture, with what is observed written into `above`. Gives its notes."""
    used, evidence = case.used, case.evidence
    with above:
        st.markdown(show.literal(_observed(case)) + _posterior(case), width="stretch")
        if evidence:
            icon = ":material/close:"
            st.button(
                "Clear all", "clear-evidence", on_click=case.clear, icon=icon, type="tertiary"
            )
    try:
        plan, notes = _plan(used, marked, focus, selected), used.beliefs(evidence).notes
    except InputError as error:
        st.warning(show.literal(error))
        _structure(used, marked, focus, selected, choose, "faint")
        return []
    chosen = selected if state.view().get("network.node") else None
    live.draw(used, plan, evidence, case.observe, "beliefs", choose, chosen, marked.lit)
    return [*notes, *(["An amber mark shows where a bar stood before."] if evidence else [])]


def _observed(case: Case) -> str:
    if not (evidence := case.evidence):
        is_file = case.used.is_saved and case.used.network
        hint = "Click again to clear." if is_file else NOT_CAUSE
        return f"Click any bar to observe that state, and the others follow. {hint}"
    if case.row is not None:
        return f"Observed, as on Predict: {case.describe(case.used.model.schema_.target)}"
    texts = [f"{name} = {case.text(name)}" for name in list(evidence)[:OBSERVATIONS_NAMED]]
    more = len(evidence) - len(texts)
    return f"Observed: {', '.join(texts)}{f' and {more:,} more' if more else ''}."


def _posterior(case: Case) -> str:
    """Of the class that gained most, in Markdown. In a tall network its node is out of sight."""
    used, target = case.used, case.used.target
    if not case.evidence or target is None or target in case.evidence:
        return ""
    try:
        now, prior = used.beliefs(case.evidence)[target], used.beliefs({})[target]
    except InputError:
        return ""
    label = str((now - prior).idxmax())
    told = show.literal(f"{target} = {label}: {percent(now[label])}")
    return f" Now **{told}**, from {show.literal(percent(prior[label]))}."


def _structure(
    used: ModelInUse,
    marked: Marked,
    focus: str | None,
    selected: str | None,
    choose: Callable[[str], None],
    class_arcs: Literal["faint", "hidden"],
) -> None:
    def clicked() -> None:
        for point in _CHART.value["selection"]["points"]:
            if point.get("customdata") is not None:
                choose(str(point["customdata"]))

    figure = network_figure(
        marked.graph,
        used.target,
        selected=selected,
        class_arcs=class_arcs,
        focus=focus,
        width_by=marked.width_by,
        lit=marked.lit,
    )
    options: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"}
    show.figure(figure, "network", camera=False, key=_CHART.key, **options)


def _download(case: Case, marked: Marked, focus: str | None, is_live: bool) -> None:
    """With nothing selected or lit, and no marks of earlier beliefs."""
    used, evidence = case.used, case.evidence

    def svg() -> str:
        try:
            shown = used.beliefs(evidence) if is_live else None
        except InputError:
            shown = None
        return cards.draw(_plan(used, marked, focus, None, bool(shown)), shown).svg()

    name = f"{stem(used.file)}.network.svg"
    show.download_button("Download the figure", svg, name, "image/svg+xml", type="tertiary")
