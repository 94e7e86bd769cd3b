"""What the expert knows: arcs to require, forbid or reverse, and tiers."""

from functools import partial
from typing import Any

import streamlit as st

from bayeslens.arc_edits import Edit, check_edits, edited, effect

from ..session import state
from ..session.state import Notice, Slot
from ..session.values import ModelInUse
from ..session.workspace import Workspace
from ..widgets import in_force, in_use, kept, progress, show

EDITABLE, UNEDITED, PURPOSE = ("hc", "free"), "The search without the edits", "arc edits"
_REFUSAL, _PANEL_OPEN = Notice("refused edit"), Slot[bool]("edit-panel")


def button(work: Workspace, used: ModelInUse) -> None:
    if used.is_saved:
        return
    panel = st.popover("Edit arcs", icon=":material/edit:", key=_PANEL_OPEN.key, on_change="rerun")
    if not panel.open:
        return
    with panel, st.container(width=400, gap="xsmall"):
        if work.active not in EDITABLE and used.has_class:
            lack = "places its arcs by a rule of its own. Those of hill climbing can be edited."
            in_use.offer_switch(work, lack)
            return
        title, tab = kept.tabs("network.editor", ["One arc", "Tiers"])
        with tab:
            (_tiers if title == "Tiers" else _editor)(work, used)


def class_toggle(work: Workspace, used: ModelInUse) -> None:
    def switch(on: bool) -> None:
        with work.transaction():
            if on:
                work.activate("free")
            state.view().set(in_use.NO_CLASS, on or None)

    if not used.is_saved and work.settings.target:
        note = (
            "Learns a free network of all the columns, with none singled out for prediction. "
            "Numbers get quantile bins."
        )
        show.control(st.toggle, "No class", not used.has_class, switch, key="no-class", help=note)


def outcome(work: Workspace, used: ModelInUse) -> None:
    """The edits in force, and what they do to the cross-validated score."""
    model, key = work.settings.model, work.active
    applies = not used.is_saved and (key in EDITABLE or not used.has_class)
    if not (applies and (model.required or model.forbidden or model.tiers)):
        work.stop(PURPOSE)
        return
    with st.container(border=True, gap="xsmall"):
        if used.has_class:
            unedited = work.estimator(required=(), forbidden=(), tiers=())
            comparison, status = work.compare({key: work.estimator(), UNEDITED: unedited}, PURPOSE)
            progress.follow(status, PURPOSE)
            if {key, UNEDITED} <= comparison.runs.keys():
                told = work.cached(("effect", key), lambda: effect(comparison, key, UNEDITED))
                st.markdown(show.literal(told))
        with st.container(horizontal=True, gap="xsmall"):
            in_force.arc_edits(work, "network")


def _change(work: Workspace, used: ModelInUse, **edits: Any) -> None:
    """Refuses edits that no network can follow, which would otherwise go to sleep."""
    settings = work.settings.changed(model=edits)
    with work.transaction():
        if used.has_class:
            model = settings.model.model_copy(update=work.entry().fixed)
            check_edits(model, work.experiment().data)
        work.apply(settings)
        in_use.current(work)


def _tiers(work: Workspace, used: ModelInUse) -> None:
    tiers, nodes = [list(tier) for tier in work.settings.model.tiers], list(used.subject.graph_)

    def place(at: int, names: list[str]) -> None:
        placed = [[name for name in tier if name not in names] for tier in [*tiers, []]]
        placed[at] = names
        _change(work, used, tiers=placed if placed[-1] else placed[:-1])

    st.caption("Causes first. No arc points at an earlier tier, and a column in none is free.")
    for at, tier in enumerate([*tiers, []]):
        several = partial(st.multiselect, options=nodes, format_func=show.brief(nodes))
        show.control(several, f"Tier {at + 1}", tier, partial(place, at), key=f"tier-{at}")


def _editor(work: Workspace, used: ModelInUse) -> None:
    graph, target = used.subject.graph_, used.target
    # Strongest first, so that the panel opens on an arc worth a look.
    arcs = sorted(graph.edges, key=lambda arc: (target in arc, -graph.edges[arc]["strength"]))
    nodes = list(dict.fromkeys([*(arcs[0] if arcs else ()), *graph]))
    left, right = st.columns(2)
    with left:
        parent = kept.pick("From", "network.from", nodes, is_step=False)
    others = [node for node in nodes if node != parent]
    others.sort(key=lambda node: not graph.has_edge(parent, node))
    with right:
        child = kept.pick("To", "network.to", others, is_step=False)
    arc = (child, parent) if graph.has_edge(child, parent) else (parent, child)
    linked = graph.has_edge(*arc)
    now = f"The network has {' → '.join(arc)}." if linked else "They have no arc now."
    st.caption(show.literal(now))

    def apply(edit: Edit) -> None:
        with _REFUSAL.catching():
            pair = arc if edit == "reverse" else (parent, child)
            _change(work, used, **edited(work.settings.model, edit, pair))
            _PANEL_OPEN.set(False)

    with st.container(horizontal=True):
        st.button("Require", on_click=apply, args=["require"], help="Always keep this arc.")
        note = "No arc between them, either way."
        st.button("Forbid", on_click=apply, args=["forbid"], help=note)
        note = "Turn their arc round."
        st.button("Reverse", on_click=apply, args=["reverse"], disabled=not linked, help=note)
    show.notice(_REFUSAL)
